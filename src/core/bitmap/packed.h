/* Set operations that keep a packed chunk packed. Those that give a bool fail if a block fills up.
 */
#ifndef BB_PACKED_H
#define BB_PACKED_H

#include "core/bitmap/chunk.h"

/* Up to this many in an array, finding each in a packed chunk is faster than unpacking that. */
#define BB_MAX_LOCATED 512

/* The members that are, or are not, in the other, which is not an array. */
extern uint32_t bb_packed_count(const BbChunk *packed, const BbChunk *other, bool present);
extern BbChunk bb_packed_filter(const BbChunk *packed, const BbChunk *other, bool present,
								BbSpace *out);

/* Likewise those of a short array; only counted with no output. */
extern uint32_t bb_filter_by_packed(BbArray array, const BbChunk *packed, bool present, BbU16 *out);

/*
 * With a short array, for any operation but BB_AND; or with another packed chunk, for BB_OR or
 * BB_XOR. The two hold at most BB_MAX_SPARSE together.
 */
extern bool bb_packed_combine(BbOp op, const BbChunk *packed, const BbChunk *other, BbSpace *out,
							  BbChunk *result);

#endif
