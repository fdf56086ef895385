/*
 * The geometry that "blocked" and "counting" share (Putze, Sanders and Singler, "Cache-, Hash- and
 * Space-Efficient Bloom Filters").
 *
 * A table is one or more lines of 64-byte blocks. A key picks one block in each line, and takes
 * "width" places in it. Blocks fill unevenly, which costs more space the lower the rate is, so a
 * low rate is split over several lines. These are independent, and their rates multiply exactly.
 */
#ifndef BB_FILTER_BLOCKS_H
#define BB_FILTER_BLOCKS_H

#include "core/filter/layer.h"

#define BB_BLOCK_SIZE 64

/* A place in a block of bits is named by 9 bits of a drawn word, so a word names 7. */
#define BB_BIT_INDEX_BITS 9
#define BB_BITS_PER_DRAW 7

typedef struct BbBlockRules
{
	uint32_t places;	 /* in a block */
	uint32_t most_width; /* places that a key takes in one */
	uint32_t most_lines;
	double line_bits; /* a line is asked for a rate down to 2 to the minus this */
} BbBlockRules;

/* Width and lines depend on the rate alone, so that filters of any sizes can be intersected. */
extern BbShape bb_blocks_plan(const BbKind *kind, double keys, double rate);
extern bool bb_blocks_is_shape(const BbKind *kind, const BbShape *shape);
extern double bb_blocks_keys(const BbKind *kind, const BbLayer *layer);
extern double bb_blocks_rate(const BbKind *kind, const BbLayer *layer);
extern uint64_t bb_blocks_size(const BbShape *shape);
extern uint32_t bb_blocks_hashes(const BbShape *shape);

/* Where the key's block in a line starts. */
BB_INLINE size_t
bb_block_offset(const BbShape *shape, uint64_t hash, uint32_t line)
{
	uint64_t pick = line == 0 ? hash : bb_hash_draw(hash, 3 * line - 1);

	return (line * shape->cells + bb_hash_scale(pick, shape->cells)) * BB_BLOCK_SIZE;
}

/* The first or second word that names the key's places in that block. */
BB_INLINE uint64_t
bb_block_draw(uint64_t hash, uint32_t line, uint32_t which)
{
	return bb_hash_draw(hash, 3 * line + which);
}

static inline void
bb_blocks_prefetch(const BbLayer *layer, BbHash hash)
{
	for (uint32_t line = 0; line < layer->shape.lines; line++)
		__builtin_prefetch(layer->data + bb_block_offset(&layer->shape, hash.first, line));
}

#endif
