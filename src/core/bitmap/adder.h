/*
 * The full adder: up to three sets that each stand for a binary digit become two, the ids in an odd
 * number of them and the ids in at least two. Counting folds and bsi arithmetic are made of it.
 */
#ifndef BB_ADDER_H
#define BB_ADDER_H

#include "core/base/buffer.h"
#include "core/bitmap/combine.h"

#define BB_MAX_ADDENDS 3

typedef struct BbAdder
{
	BbAccumulator sum;
	BbAccumulator carry;
} BbAdder;

/* The sum may be left referring to the bytes of the first chunk, or of a stored one. */
extern void bb_add_chunks(BbAdder *adder, const BbChunk *chunks, uint32_t count);

extern void bb_add_bitmaps(const BbSource *bitmaps, uint32_t count, BbBuffer *sum, BbBuffer *carry);

#endif
