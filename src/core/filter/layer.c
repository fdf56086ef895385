#include <math.h>

#include "core/filter/layer.h"
#include "core/base/name.h"
#include "core/simd/filter.h"

#define CACHE_LINE 64

/* A pass over a table goes this many bytes at a time, with a chance to cancel between them. */
#define PASS_STEP ((uint64_t) 4 * 1024 * 1024)

static const BbKind *const kinds[] = {&bb_kind_blocked, &bb_kind_classic, &bb_kind_counting,
									  &bb_kind_cuckoo, &bb_kind_ribbon};

#define KIND_COUNT (sizeof(kinds) / sizeof(kinds[0]))

const BbKind *
bb_kind_of_code(uint8_t code)
{
	for (size_t i = 0; i < KIND_COUNT; i++)
		if (kinds[i]->code == code)
			return kinds[i];
	return NULL;
}

const BbKind *
bb_kind_named(const char *name)
{
	for (size_t i = 0; i < KIND_COUNT; i++)
		if (bb_name_matches(name, strlen(name), kinds[i]->name))
			return kinds[i];
	bb_fail(BB_BAD_PARAMETER, "unknown kind of filter",
			"Use blocked, classic, counting, cuckoo or ribbon.", "The kind is \"%.64s\".", name);
}

void
bb_layer_allocate(const BbKind *kind, BbLayer *layer, const BbSource *source, size_t offset)
{
	uint64_t size = bb_layer_size(kind, layer);
	uint8_t *memory = bb_alloc(size + CACHE_LINE);

	layer->allocation = memory;
	layer->room = layer->filled;
	layer->data = memory + -(uintptr_t) memory % CACHE_LINE;
	if (source != NULL)
		bb_source_read(source, offset, size, layer->data);
	else
		for (uint64_t at = 0; at < size; at += PASS_STEP)
		{
			bb_check_cancel();
			memset(layer->data + at, 0, BB_MIN(size - at, PASS_STEP));
		}
}

BbLayer
bb_layer_copy(const BbKind *kind, const BbLayer *layer)
{
	BbLayer copy = *layer;

	bb_layer_allocate(kind, &copy,
					  &(BbSource){.data = layer->data, .size = bb_layer_size(kind, layer)}, 0);
	return copy;
}

uint64_t
bb_layer_count_filled(const BbKind *kind, const BbLayer *a, const BbLayer *b)
{
	uint64_t size = kind->size(&a->shape);
	uint64_t filled = 0;

	BB_ASSERT(kind->place_bits != 0 && bb_shape_equal(&a->shape, &b->shape));
	for (uint64_t at = 0; at < size; at += PASS_STEP)
	{
		bb_check_cancel();
		filled += bb_filter_kernels()->count_filled(a->data + at, b->data + at,
													BB_MIN(size - at, PASS_STEP), kind->place_bits);
	}
	return filled;
}

/*
 * A layer counts the keys that change it, but after a merge only its fill tells how many it has.
 * The margin is six standard errors, so that a layer never takes itself for full too early.
 */
void
bb_layer_measure(const BbKind *kind, BbLayer *layer)
{
	if (!layer->stale)
		return;
	layer->stale = false;
	if (!layer->listed)
		layer->united = 0;
	if (kind->place_bits == 0 || layer->listed)
		return;
	layer->filled = bb_layer_count_filled(kind, layer, layer);

	double estimate = kind->keys(kind, layer);
	double margin = 4 * sqrt(estimate / kind->hashes(&layer->shape));
	double keys = fmin(fmax((double) layer->keys, estimate - margin), ceil(estimate + margin));

	layer->keys = (uint64_t) fmin(keys, UINT32_MAX);
}

void
bb_layer_before_adding(const BbKind *kind, BbLayer *layer)
{
	if (layer->origin != BB_OF_TWO && layer->united == 0)
		return;
	layer->origin = layer->origin == BB_OF_TWO ? BB_OF_MANY : layer->origin;
	layer->stale = true;
	bb_layer_measure(kind, layer);
}

void
bb_layer_or(BbLayer *layer, const BbLayer *other, uint64_t size)
{
	uint8_t *restrict into = layer->data;
	const uint8_t *restrict from = other->data;

	BB_ASSERT(bb_shape_equal(&layer->shape, &other->shape));
	for (uint64_t at = 0; at < size;)
	{
		bb_check_cancel();
		for (uint64_t end = BB_MIN(size, at + PASS_STEP); at < end; at++)
			into[at] |= from[at];
	}
}

double
bb_linear_count(uint64_t filled, uint64_t places, double chance)
{
	/* A full table is taken to lack half a place, which keeps the estimate finite. */
	double fill = fmin((double) filled, (double) places - 0.5) / (double) places;

	return filled == 0 ? 0 : log1p(-fill) / log1p(-chance);
}
