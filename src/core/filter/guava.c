/*
 * Guava writes a byte for its strategy, a byte for the number of hashes, a count of 64-bit words
 * and the words, all big-endian. It does not record the funnel, the capacity or the rate.
 */
#include <inttypes.h>
#include <math.h>

#include "core/base/envelope.h"
#include "core/filter/filter.h"
#include "core/filter/guava.h"
#include "core/filter/list.h"
#include "core/base/name.h"

#define HEADER_SIZE 6

/* MURMUR128_MITZ_64, which Guava writes, and the one that it has replaced. */
#define STRATEGY 1
#define OLD_STRATEGY 0

typedef struct Funnel
{
	const char *name;
	BbKeyType key_type;
} Funnel;

static const Funnel funnels[] = {{"long", {{BB_FAMILY_NUMBER}}},
								 {"integer", {{BB_FAMILY_INT32}}},
								 {"string", {{BB_FAMILY_STRING}}},
								 {"bytes", {{BB_FAMILY_BYTEA}}}};

static const Funnel *
funnel_named(const char *name)
{
	for (size_t i = 0; i < sizeof(funnels) / sizeof(funnels[0]); i++)
		if (bb_name_matches(name, strlen(name), funnels[i].name))
			return &funnels[i];
	bb_fail(BB_BAD_PARAMETER, "unknown funnel", "Use long, integer, string or bytes.",
			"The funnel is \"%.64s\".", name);
}

static void
swap_words(uint8_t *words, uint64_t count)
{
	for (uint64_t i = 0; i < count; i++)
	{
		bb_pace(i);
		bb_store64(words + 8 * i, __builtin_bswap64(bb_load64(words + 8 * i)));
	}
}

static void
check_export(const BbFilter *filter, const Funnel *funnel)
{
	BbKeyType key_type = filter->key_type;

	if (filter->recipe.kind != NULL && filter->recipe.kind != &bb_kind_classic)
		bb_fail(BB_UNSUPPORTED, "Guava cannot read this kind of filter",
				"Build the filter as classic.", "The filter's kind is %s.",
				filter->recipe.kind->name);
	if (filter->layer_count != 1)
		bb_fail(BB_BAD_PARAMETER, "Guava reads only filters of one layer",
				"Start from bloom_empty, unite only filters of one shape, and do not rotate.",
				"The filter has %" PRIu32 " layers.", filter->layer_count);
	if (!bb_key_type_unify(&key_type, &funnel->key_type))
		bb_fail(BB_BAD_PARAMETER, "funnel does not match the filter's keys",
				"Use long for a filter built in SQL from integers, string for text, and bytes for "
				"bytea.",
				"The filter has %s keys, and the funnel is %s.",
				bb_key_type_name(&filter->key_type).text, funnel->name);
}

BbBuffer
bb_guava_export(const BbSource *value, const char *funnel)
{
	BbFilter filter = bb_filter_header(value);
	BbBuffer bytes = {0};

	check_export(&filter, funnel_named(funnel));

	const BbShape *shape = &filter.layers[0].shape;
	BbSource table = bb_source_part(value, filter.layers[0].offset,
									bb_layer_size(&bb_kind_classic, filter.layers));
	uint8_t *at = bb_buffer_extend(&bytes, HEADER_SIZE + 8 * shape->cells);

	at[0] = STRATEGY;
	at[1] = (uint8_t) shape->width;
	bb_store32(at + 2, __builtin_bswap32((uint32_t) shape->cells));
	if (filter.layers[0].listed)
	{
		bb_layer_allocate(&bb_kind_classic, filter.layers, value, filter.layers[0].offset);
		bb_list_to_table(&bb_kind_classic, filter.layers);
		table = (BbSource){.data = filter.layers[0].data, .size = 8 * shape->cells};
	}
	bb_source_read(&table, 0, table.size, at + HEADER_SIZE);
	swap_words(at + HEADER_SIZE, shape->cells);
	bb_filter_free(&filter);
	return bytes;
}

static BbShape
read_shape(const uint8_t *bytes, size_t size)
{
	if (size < HEADER_SIZE)
		bb_malformed("Guava", "The header is cut short.");

	BbShape shape = {
		.cells = __builtin_bswap32(bb_load32(bytes + 2)), .width = bytes[1], .lines = 1};

	if (bytes[0] > STRATEGY)
		bb_malformed("Guava", "The hashing strategy is unknown.");
	if (shape.width == 0 || shape.cells == 0)
		bb_malformed("Guava", "The filter has no hashes or no bits.");
	if (size != HEADER_SIZE + 8 * shape.cells)
		bb_malformed("Guava", "The count of words does not match the size.");
	if (bytes[0] == OLD_STRATEGY)
		bb_fail(BB_UNSUPPORTED, "cannot read Guava's old hashing strategy",
				"Rebuild the filter with a current Guava.", "The strategy is MURMUR128_MITZ_32.");
	return shape;
}

BbBuffer
bb_guava_import(const uint8_t *bytes, size_t size, const char *funnel)
{
	BbFilter filter = {.key_type = funnel_named(funnel)->key_type};
	BbShape shape = read_shape(bytes, size);

	/* The capacity and the rate for which this shape is the best. */
	filter.recipe =
		(BbRecipe){.kind = &bb_kind_classic,
				   .capacity = (uint64_t) ceil(64 * (double) shape.cells * M_LN2 / shape.width),
				   .fpp = fmax(ldexp(1, -(int) shape.width), BB_LEAST_FPP)};

	BbLayer *layer = bb_filter_append(&filter, &(BbLayer){.shape = shape,
														  .data = (uint8_t *) bytes + HEADER_SIZE,
														  .capacity = filter.recipe.capacity,
														  .rate = (float) filter.recipe.fpp,
														  .stale = true});

	swap_words(layer->data, shape.cells);

	BbBuffer value = bb_filter_write(&filter);

	bb_filter_free(&filter);
	return value;
}
