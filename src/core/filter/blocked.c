/* The default kind: blocks of 512 bits. Its probes and inserts are in simd/filter_loops.h. */
#include "core/filter/blocks.h"
#include "core/simd/filter.h"

/* Past 10.2 bits of rate, a line would take more than 1.09 times the textbook's space. */
static const BbBlockRules rules = {.places = 8 * BB_BLOCK_SIZE,
								   .most_width = 2 * BB_BITS_PER_DRAW,
								   .most_lines = 3,
								   .line_bits = 10.2};

static uint64_t
places(const BbShape *shape)
{
	return 8 * bb_blocks_size(shape);
}

static bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	return bb_filter_kernels()->contains(layer, window, hash);
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	bb_filter_kernels()->probe(layer, hashes, count, found);
}

static size_t
insert(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys)
{
	return bb_filter_kernels()->insert(layer, hashes, count, most_keys);
}

static bool
merge(BbLayer *layer, const BbLayer *other)
{
	bb_layer_or(layer, other, bb_blocks_size(&layer->shape));
	return true;
}

/*
 * A block stands for a range of hashes, so its keys lie in at most two neighbouring blocks of a
 * smaller table, at the same places.
 */
static void
intersect(BbLayer *layer, const BbLayer *other)
{
	uint64_t cells = layer->shape.cells;
	uint64_t fewer = other->shape.cells;

	BB_ASSERT(fewer <= cells && layer->shape.width == other->shape.width &&
			  layer->shape.lines == other->shape.lines);
	for (uint64_t block = 0; block < cells * layer->shape.lines; block++)
	{
		uint8_t *restrict into = layer->data + block * BB_BLOCK_SIZE;
		const uint8_t *low = other->data + block * fewer / cells * BB_BLOCK_SIZE;
		const uint8_t *high = other->data + ((block + 1) * fewer - 1) / cells * BB_BLOCK_SIZE;

		bb_pace(block);
		for (size_t i = 0; i < BB_BLOCK_SIZE; i++)
			into[i] &= low[i] | high[i];
	}
}

const BbKind bb_kind_blocked = {
	.name = "blocked",
	.code = 1,
	.hash_words = 1,
	.most_copies = 1,
	.place_bits = 1,
	.keeps_rate = true,
	.blocks = &rules,
	.plan = bb_blocks_plan,
	.is_shape = bb_blocks_is_shape,
	.size = bb_blocks_size,
	.places = places,
	.hashes = bb_blocks_hashes,
	.keys = bb_blocks_keys,
	.rate = bb_blocks_rate,
	.contains = contains,
	.probe = probe,
	.insert = insert,
	.merge = merge,
	.intersect = intersect,
	.intersects_any_size = true,
};
