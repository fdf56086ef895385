/* Set operations on chunks. Each picks its kernel by the kinds and sizes of the two. */
#ifndef BB_COMBINE_H
#define BB_COMBINE_H

#include "core/bitmap/chunk.h"

/* A running result. Its value starts as any chunk, and moves into the spaces as it changes. */
typedef struct BbAccumulator
{
	BbChunk value;
	BbSpace spaces[2];
} BbAccumulator;

/* value = value OP operand. The result refers to the operand's bytes only if they are stored. */
extern void bb_accumulate(BbAccumulator *accumulator, BbOp op, const BbChunk *operand);

/* Turn the value into a bitset of the accumulator's own, which takes many operands fastest. */
extern uint8_t *bb_accumulator_bits(BbAccumulator *accumulator);

/* The space that the value is not in. */
BB_INLINE BbSpace *
bb_accumulator_spare(BbAccumulator *accumulator)
{
	return &accumulator->spaces[accumulator->value.bytes == accumulator->spaces[0].bytes];
}

extern uint32_t bb_chunk_count_and(const BbChunk *a, const BbChunk *b);

#endif
