/*
 * Blocks of 128 four-bit counters. A counter that reaches 15 stays there: it no longer knows how
 * many keys rely on it.
 */
#include "core/filter/batch.h"
#include "core/filter/blocks.h"

#define INDEX_BITS 7
#define COUNTERS (1U << INDEX_BITS)
#define STUCK 15U

static const BbBlockRules rules = {
	.places = COUNTERS, .most_width = 64 / INDEX_BITS, .most_lines = 9, .line_bits = 7};

static uint64_t
places(const BbShape *shape)
{
	return 2 * bb_blocks_size(shape);
}

/* The counter that the low bits of the word name. */
BB_INLINE uint32_t
counter_at(const uint8_t *block, uint64_t word)
{
	return block[word % COUNTERS / 2] >> word % 2 * 4 & STUCK;
}

static inline bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	bool present = true;

	for (uint32_t line = 0; present && line < layer->shape.lines; line++)
	{
		const uint8_t *block = bb_layer_read(
			layer, window, bb_block_offset(&layer->shape, hash.first, line), BB_BLOCK_SIZE);
		uint64_t word = bb_block_draw(hash.first, line, 0);

		for (uint32_t i = 0; i < layer->shape.width; i++, word >>= INDEX_BITS)
			present &= counter_at(block, word) != 0;
	}
	return present;
}

/* Step the key's counters up or down, and tell whether any of them left or reached 0. */
BB_INLINE bool
step_counters(BbLayer *layer, BbHash hash, bool up)
{
	bool crossed = false;

	for (uint32_t line = 0; line < layer->shape.lines; line++)
	{
		uint8_t *block = layer->data + bb_block_offset(&layer->shape, hash.first, line);
		uint64_t word = bb_block_draw(hash.first, line, 0);

		for (uint32_t i = 0; i < layer->shape.width; i++, word >>= INDEX_BITS)
		{
			uint32_t counter = counter_at(block, word);
			uint32_t step = (uint32_t) (counter != STUCK && (up || counter != 0)) << word % 2 * 4;

			block[word % COUNTERS / 2] += up ? step : -step;
			crossed |= counter == (up ? 0 : 1);
		}
	}
	return crossed;
}

static inline BbInsertion
insert_one(BbLayer *layer, BbHash hash)
{
	return step_counters(layer, hash, true) ? BB_INSERTED_NEW : BB_INSERTED_AGAIN;
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	bb_batch_probe(*layer, hashes, 1, count, found, bb_blocks_prefetch, contains);
}

static size_t
insert(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys)
{
	return bb_batch_insert(layer, hashes, 1, count, most_keys, bb_blocks_prefetch, insert_one);
}

static void
remove_one(BbLayer *layer, BbHash hash)
{
	BB_ASSERT(contains(layer, NULL, hash));
	if (step_counters(layer, hash, false) && layer->keys > 0)
		layer->keys--;
}

static bool
merge(BbLayer *layer, const BbLayer *other)
{
	BB_ASSERT(bb_shape_equal(&layer->shape, &other->shape));
	for (uint64_t block = 0; block < layer->shape.cells * layer->shape.lines; block++)
	{
		uint8_t *restrict into = layer->data + block * BB_BLOCK_SIZE;
		const uint8_t *from = other->data + block * BB_BLOCK_SIZE;

		bb_pace(block);
		for (size_t i = 0; i < BB_BLOCK_SIZE; i++)
		{
			uint8_t low = (into[i] & STUCK) + (from[i] & STUCK);
			uint8_t high = (into[i] >> 4) + (from[i] >> 4);

			into[i] = (uint8_t) (BB_MIN(low, STUCK) | BB_MIN(high, STUCK) << 4);
		}
	}
	return true;
}

const BbKind bb_kind_counting = {
	.name = "counting",
	.code = 3,
	.hash_words = 1,
	.most_copies = STUCK,
	.place_bits = 4,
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
	.remove = remove_one,
	.merge = merge,
};
