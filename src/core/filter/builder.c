#include <math.h>

#include "core/filter/builder.h"
#include "core/filter/list.h"
#include "core/filter/sort.h"

/*
 * Up to this many keys are counted exactly. With more, a filter's fill tells their number well
 * enough to decide when it is full and whether two halves can be merged.
 */
#define MOST_KEPT 1024

_Static_assert(MOST_KEPT < BB_DISTINCT_UNSPLIT, "a filter that may grow needs keys in mixed order");

/* No kind takes 256 bits for a key, so up to this capacity the size needs no checking. */
#define SURELY_FITS (BB_MAX_VALUE_SIZE / 32)

/* A packed builder starts with this, and goes on with a filter's bytes or with hashes. */
typedef struct Packed
{
	BbKeyType key_type;
	uint64_t capacity;
	double fpp;
	uint32_t kind;
	uint32_t has_filter;
} Packed;

void
bb_builder_init(BbBuilder *builder, const BbRecipe *recipe)
{
	if (recipe->capacity > SURELY_FITS)
		bb_check_value_size((double) bb_plan_bytes(recipe));
	*builder = (BbBuilder){.waiting = builder->first_words,
						   .room = BB_BUILDER_FIRST_WORDS / recipe->kind->hash_words,
						   .recipe = *recipe};
}

/* The textbook size is near enough, and far quicker than a plan. */
double
bb_builder_most_memory(const BbRecipe *recipe)
{
	double each = recipe->kind->place_bits == 1
					  ? -log2(recipe->fpp) / M_LN2 / 8
					  : (double) bb_hash_size(recipe->kind) * recipe->kind->most_copies;

	return recipe->capacity == 0 ? INFINITY : each * (double) recipe->capacity;
}

void
bb_builder_free(BbBuilder *builder)
{
	if (builder->waiting != builder->first_words)
		bb_free(builder->waiting);
	if (builder->distinct != NULL)
		bb_distinct_free(builder->distinct);
	if (builder->filter != NULL)
		bb_filter_free(builder->filter);
	bb_free(builder->filter);
}

static void
add_to_filter(void *filter, const uint64_t *hashes, size_t count)
{
	bb_filter_add(filter, hashes, count);
}

/* The filter must have the builder's keys. */
static void
switch_to_filter(BbBuilder *builder, BbFilter filter)
{
	builder->filter = bb_alloc(sizeof(BbFilter));
	*builder->filter = filter;
	builder->filter->key_type = builder->key_type;
	if (builder->distinct != NULL)
		bb_distinct_free(builder->distinct);
	builder->distinct = NULL;
}

static BbFilter
with_distinct_keys(const BbBuilder *builder, BbFilter filter)
{
	if (builder->distinct != NULL)
		bb_distinct_visit(builder->distinct, add_to_filter, &filter);
	return filter;
}

/* Planning a layer takes longer than a batch of keys, so it is done once. */
static uint32_t
most_listed(BbBuilder *builder)
{
	const BbRecipe *recipe = &builder->recipe;

	if (builder->first_unlisted == 0)
	{
		BbLayer layer = bb_plan_layer(recipe->kind, recipe->capacity, recipe->fpp);

		builder->first_unlisted = (uint32_t) bb_list_limit(recipe->kind, &layer) + 1;
	}
	return builder->first_unlisted - 1;
}

static bool
gives_way_to_table(const BbRecipe *recipe)
{
	return recipe->capacity != 0 && recipe->kind->place_bits == 1;
}

/* A kind that grows counts the keys that change its table. For another, the bits set a floor. */
static uint64_t
fewest_keys(const BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	const BbLayer *table = filter->layers;

	return kind->keeps_rate
			   ? table->keys
			   : bb_layer_count_filled(kind, table, table) / kind->hashes(&table->shape);
}

/* To try the table is the quickest way to learn that it is due, and then it is needed anyway. */
static void
consider_filter(BbBuilder *builder)
{
	uint64_t known = bb_distinct_known(builder->distinct).keys;
	uint64_t held = bb_distinct_held(builder->distinct);

	if (!gives_way_to_table(&builder->recipe) || held <= MOST_KEPT)
		return;

	uint64_t most = BB_MAX(most_listed(builder), MOST_KEPT);
	uint64_t first_try = most + most / (builder->recipe.kind->keeps_rate ? 64 : 8);

	if (known <= most && (most == MOST_KEPT || held <= BB_MAX(first_try, builder->next_try)))
		return;

	BbFilter filter = with_distinct_keys(builder, bb_filter_create_table(&builder->recipe));

	builder->next_try = (uint32_t) (held + held / 4);
	if (known > most || fewest_keys(&filter) > most)
		switch_to_filter(builder, filter);
	else
		bb_filter_free(&filter);
}

static void
take_batch(BbBuilder *builder, const uint64_t *hashes, size_t count)
{
	if (builder->filter != NULL)
	{
		bb_filter_add(builder->filter, hashes, count);
		return;
	}
	if (builder->distinct == NULL)
		builder->distinct = bb_distinct_create(builder->recipe.kind);
	bb_distinct_add(builder->distinct, hashes, count);
	consider_filter(builder);
}

static void
flush(BbBuilder *builder)
{
	take_batch(builder, builder->waiting, builder->count);
	builder->count = 0;
}

void
bb_builder_make_room(BbBuilder *builder)
{
	size_t size = sizeof(uint64_t) * builder->recipe.kind->hash_words * builder->room;

	if (builder->room == BB_HASH_BATCH)
	{
		flush(builder);
		return;
	}
	if (builder->waiting == builder->first_words)
		builder->waiting = memcpy(bb_alloc(2 * size), builder->first_words, size);
	else
		builder->waiting = bb_realloc(builder->waiting, 2 * size);
	builder->room *= 2;
}

void
bb_builder_settle(BbBuilder *builder)
{
	if (builder->distinct == NULL && builder->filter == NULL)
	{
		BbKept kept = bb_drop_repeats(builder->waiting, builder->count, builder->recipe.kind);

		builder->count = kept.hashes;
		builder->waiting_keys = kept.keys;
		return;
	}
	flush(builder);
	if (builder->distinct != NULL)
	{
		bb_distinct_settle(builder->distinct);
		consider_filter(builder);
	}

	/* A window asks after every row, and a list in order is quicker to keep up than to make. */
	if (builder->distinct != NULL && builder->was_settled && gives_way_to_table(&builder->recipe) &&
		most_listed(builder) > MOST_KEPT)
		switch_to_filter(builder, with_distinct_keys(builder, bb_filter_create(&builder->recipe)));
	builder->was_settled = true;
	if (builder->filter != NULL && builder->filter->layers[0].listed)
		bb_filter_settle(builder->filter);
}

/* These two are for a settled builder that has no filter. */
static BbKept
count_kept(const BbBuilder *builder)
{
	BB_ASSERT(builder->count == 0 || (builder->distinct == NULL && builder->filter == NULL));
	return builder->distinct != NULL ? bb_distinct_known(builder->distinct)
									 : (BbKept){builder->count, builder->waiting_keys};
}

static void
visit_hashes(const BbBuilder *builder, BbHashVisitor *visit, void *context)
{
	BB_ASSERT(builder->filter == NULL);
	if (builder->distinct != NULL)
		bb_distinct_visit(builder->distinct, visit, context);
	else
		visit(context, builder->waiting, builder->count);
}

static uint64_t *
sorted_hashes(const BbBuilder *builder)
{
	if (builder->distinct != NULL)
		return bb_distinct_sorted(builder->distinct);

	size_t size = builder->count * sizeof(uint64_t);
	uint64_t *hashes = memcpy(bb_alloc(size), builder->waiting, size);

	bb_sort_hashes(hashes, builder->count);
	return hashes;
}

static void
fill_in_order(BbFilter *filter, uint64_t *hashes, size_t count)
{
	const BbKind *kind = filter->recipe.kind;
	size_t capacity = filter->recipe.capacity;

	/* In sorted order, each layer would get one range of hashes, and crowd them into one corner. */
	if (count > capacity)
		bb_shuffle_hashes(hashes, count);
	if (kind->build == NULL)
		bb_filter_add(filter, hashes, count);
	else if (count <= capacity)
		kind->build(&filter->layers[0], hashes, count);
	else
	{
		BbLayer *overflow = bb_filter_grow(filter, count - capacity);

		bb_sort_hashes(hashes + capacity, count - capacity);
		kind->build(overflow, hashes + capacity, count - capacity);
		bb_sort_hashes(hashes, capacity);
		kind->build(&filter->layers[0], hashes, capacity);
	}
}

/*
 * Where repeats take room, enlarge the one table until all fit. Growth would part a key's copies,
 * and a key that is in two layers cannot be removed.
 */
static void
fill_one_table(BbFilter *filter, const uint64_t *hashes, size_t count)
{
	const BbKind *kind = filter->recipe.kind;
	uint64_t capacity = filter->recipe.capacity;

	if (count <= capacity && bb_table_takes_all(kind, filter->layers, hashes, count))
		return;
	capacity = BB_MAX(capacity, kind->capacity_for(hashes, count));
	do
	{
		BbLayer larger = bb_plan_layer(kind, capacity, filter->recipe.fpp);

		bb_free(filter->layers[--filter->layer_count].allocation);
		bb_filter_append(filter, &larger);
		capacity += capacity / 8 + 1;
	} while (!bb_table_takes_all(kind, filter->layers, hashes, count));
}

BbBuffer
bb_builder_finish(BbBuilder *builder)
{
	/* How many keys changed a layer depends on their order, so the count is not what is stored. */
	if (builder->filter != NULL)
	{
		BbFilter view = *builder->filter;
		BbLayer only = view.layers[0];

		if (view.layer_count == 1 && !only.listed)
		{
			only.keys = 0;
			only.stale = true;
			view.layers = &only;
		}
		return bb_filter_write(&view);
	}

	BbKept kept = count_kept(builder);
	BbRecipe recipe = builder->recipe;

	BB_ASSERT(kept.keys > 0);
	recipe.capacity = recipe.capacity == 0 ? kept.keys : recipe.capacity;

	bool is_listed = builder->recipe.capacity != 0 && kept.hashes <= most_listed(builder);
	BbFilter filter = is_listed ? bb_filter_create(&recipe) : bb_filter_create_table(&recipe);
	bool is_overfilled = kept.keys > recipe.capacity;

	filter.key_type = builder->key_type;
	if (is_listed)
		visit_hashes(builder, add_to_filter, &filter);
	else if (recipe.kind->wants_order || (recipe.kind->keeps_rate && is_overfilled))
	{
		uint64_t *hashes = sorted_hashes(builder);

		if (recipe.kind->capacity_for != NULL && (!is_overfilled || kept.hashes > kept.keys))
			fill_one_table(&filter, hashes, kept.hashes);
		else
			fill_in_order(&filter, hashes, kept.hashes);
		bb_free(hashes);
	}
	else
	{
		visit_hashes(builder, add_to_filter, &filter);
		filter.layers[0].keys = kept.keys;
	}

	BbBuffer value = bb_filter_write(&filter);

	bb_filter_free(&filter);
	return value;
}

typedef struct Packing
{
	BbBuffer bytes;
	size_t hash_size;
} Packing;

static void
pack_hashes(void *context, const uint64_t *hashes, size_t count)
{
	Packing *packing = context;

	bb_buffer_append(&packing->bytes, hashes, count * packing->hash_size);
}

BbBuffer
bb_builder_pack(BbBuilder *builder)
{
	const BbRecipe *recipe = &builder->recipe;
	Packed header = {builder->key_type, recipe->capacity, recipe->fpp, recipe->kind->code,
					 builder->filter != NULL};
	Packing packing = {.hash_size = recipe->kind->hash_words * sizeof(uint64_t)};
	BbBuffer value = header.has_filter ? bb_filter_write(builder->filter) : (BbBuffer){0};
	size_t size = sizeof(header) + value.size + count_kept(builder).hashes * packing.hash_size;

	/* Sized here, since a buffer does not grow past the limit on values. */
	packing.bytes.data = (uint8_t *) bb_alloc(BB_BUFFER_HEADROOM + size) + BB_BUFFER_HEADROOM;
	packing.bytes.capacity = size;
	bb_buffer_append(&packing.bytes, &header, sizeof(header));
	if (header.has_filter)
		bb_source_read(&(BbSource){.data = value.data, .size = value.size}, 0, value.size,
					   bb_buffer_extend(&packing.bytes, value.size));
	else
		visit_hashes(builder, pack_hashes, &packing);
	bb_buffer_free(&value);

	/* They are in order of hash, and may overfill the table that they go to. */
	if (!header.has_filter && gives_way_to_table(recipe) && recipe->kind->keeps_rate)
		bb_shuffle_hashes((BbU64 *) (packing.bytes.data + sizeof(header)),
						  count_kept(builder).hashes);
	return packing.bytes;
}

BbPackedBuilder
bb_builder_unpack(BbSaved *saved)
{
	Packed header;

	memcpy(&header, bb_saved_take(saved, sizeof(header)), sizeof(header));

	BbPackedBuilder packed = {
		.recipe = {bb_kind_of_code((uint8_t) header.kind), header.capacity, header.fpp},
		.key_type = header.key_type,
		.has_filter = header.has_filter != 0};
	const BbRecipe *recipe = &packed.recipe;

	bb_saved_require(recipe->kind != NULL && recipe->capacity <= UINT32_MAX &&
					 recipe->fpp >= BB_LEAST_FPP && recipe->fpp <= BB_MOST_FPP);
	bb_saved_require(bb_key_type_is_valid(&packed.key_type) &&
					 bb_key_type_is_set(&packed.key_type) &&
					 packed.key_type.letters[0] != BB_FAMILY_INT32);
	if (!packed.has_filter)
	{
		packed.rest = (BbSource){.data = saved->at, .size = saved->left};
		bb_saved_require((saved->left > 0 || !saved->is_from_outside) &&
						 saved->left % bb_hash_size(recipe->kind) == 0);
		return packed;
	}
	packed.rest = bb_saved_value(saved, saved->left, bb_filter_validate);

	BbFilter filter = bb_filter_header(&packed.rest);

	bb_saved_require(gives_way_to_table(recipe) && filter.recipe.kind == recipe->kind &&
					 bb_key_type_equal(&filter.key_type, &packed.key_type));
	bb_filter_free(&filter);
	return packed;
}

static void
absorb_filter(BbBuilder *builder, const BbSource *value)
{
	BbFilter other = bb_filter_load(value);

	if (builder->filter == NULL)
	{
		switch_to_filter(builder, with_distinct_keys(builder, other));
		return;
	}
	bb_filter_unite(builder->filter, &other);
	bb_filter_free(&other);
}

void
bb_builder_absorb(BbBuilder *builder, const BbPackedBuilder *packed)
{
	BbSource rest = packed->rest;
	size_t words = builder->recipe.kind->hash_words;
	size_t hash_size = words * sizeof(uint64_t);

	BB_ASSERT(packed->recipe.kind == builder->recipe.kind &&
			  packed->recipe.capacity == builder->recipe.capacity &&
			  packed->recipe.fpp == builder->recipe.fpp);
	if (packed->has_filter)
	{
		absorb_filter(builder, &rest);
		return;
	}
	for (size_t at = 0, count; at < rest.size; at += count * hash_size)
	{
		if (bb_builder_is_full(builder))
			bb_builder_make_room(builder);
		count = BB_MIN((rest.size - at) / hash_size, builder->room - builder->count);
		bb_source_read(&rest, at, count * hash_size,
					   (uint8_t *) (builder->waiting + builder->count * words));
		builder->count += (uint32_t) count;
	}
}
