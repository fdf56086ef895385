/*
 * A chunk is the part of a set that shares all but the low 16 bits of its ids; the shared bits are
 * its key. This is Roaring's idea (Chambi, Lemire, Kaser and Godin, arXiv:1402.6407), with a fourth
 * encoding for middling densities. A BbChunk is a view of encoded bytes that lie elsewhere.
 *
 *	array	the lows, ascending, two bytes each
 *	packed	their low bytes; a count for each block of 256 in a span; the span's first block
 *	runs	the first and last low of each run, ascending, with gaps between them
 *	bitset	a bit for each low
 */
#ifndef BB_CHUNK_H
#define BB_CHUNK_H

#include "core/simd/set.h"

#define BB_CHUNK_IDS 65536
#define BB_MIN_KEY (-((int64_t) 1 << 47))
#define BB_MAX_KEY (((int64_t) 1 << 47) - 1)

/* So that 16 bytes follow a packed chunk's lows, for vector loads. */
#define BB_MIN_SPAN 15

/* The count of a computed bitset that nobody has needed yet. */
#define BB_UNCOUNTED UINT32_MAX

/* The numbers are stored; they also run from the sparsest kind to the densest. */
typedef enum BbEncoding
{
	BB_ARRAY,
	BB_PACKED,
	BB_RUNS,
	BB_BITSET
} BbEncoding;

typedef struct BbChunk
{
	const uint8_t *bytes;
	uint32_t size;
	uint32_t count;
	BbEncoding kind;
	bool stored; /* it is part of a value, so it is encoded already and stays where it is */
} BbChunk;

typedef struct __attribute__((packed, may_alias)) BbRun
{
	uint16_t first;
	uint16_t last;
} BbRun;

/* Room for any stored chunk, and for what a kernel writes past it. */
typedef union BbSpace
{
	_Alignas(64) uint8_t bytes[BB_BITS_SIZE + BB_KERNEL_SLACK];
	uint16_t lows[(BB_BITS_SIZE + BB_KERNEL_SLACK) / 2];
	BbRun runs[(BB_BITS_SIZE + BB_KERNEL_SLACK) / 4];
} BbSpace;

BB_INLINE int64_t
bb_key(int64_t id)
{
	return id >> 16;
}

BB_INLINE uint32_t
bb_low(int64_t id)
{
	return (uint16_t) id;
}

BB_INLINE int64_t
bb_id(int64_t key, uint32_t low)
{
	return key * BB_CHUNK_IDS + low;
}

BB_INLINE BbChunk
bb_array_chunk(const void *lows, uint32_t count)
{
	return (BbChunk){.bytes = lows, .size = 2 * count, .count = count, .kind = BB_ARRAY};
}

/* Field by field, since copying a whole chunk that was just written stalls the CPU. */
BB_INLINE void
bb_set_array(BbChunk *chunk, const void *lows, uint32_t count)
{
	chunk->bytes = lows;
	chunk->size = 2 * count;
	chunk->count = count;
	chunk->kind = BB_ARRAY;
	chunk->stored = false;
}

BB_INLINE BbChunk
bb_runs_chunk(const BbRun *runs, uint32_t run_count, uint32_t count)
{
	return (BbChunk){
		.bytes = (const uint8_t *) runs, .size = 4 * run_count, .count = count, .kind = BB_RUNS};
}

BB_INLINE BbChunk
bb_bitset_chunk(const uint8_t *bits)
{
	return (BbChunk){.bytes = bits, .size = BB_BITS_SIZE, .count = BB_UNCOUNTED, .kind = BB_BITSET};
}

BB_INLINE BbArray
bb_as_array(const BbChunk *chunk)
{
	return (BbArray){(const BbU16 *) chunk->bytes, chunk->count};
}

BB_INLINE BbPacked
bb_as_packed(const BbChunk *chunk)
{
	return (BbPacked){.lows = chunk->bytes,
					  .counts = chunk->bytes + chunk->count,
					  .first = chunk->bytes[chunk->size - 1],
					  .span = chunk->size - chunk->count - 1};
}

BB_INLINE const BbRun *
bb_as_runs(const BbChunk *chunk)
{
	return (const BbRun *) chunk->bytes;
}

BB_INLINE uint32_t
bb_run_count(const BbChunk *chunk)
{
	return chunk->size / 4;
}

BB_INLINE uint32_t
bb_chunk_count(const BbChunk *chunk)
{
	return chunk->count != BB_UNCOUNTED ? chunk->count
										: bb_kernels()->bits_count(chunk->bytes, BB_BITS_WORDS);
}

/* Given a size that it knows, gcc inlines a string instruction that is slower than the library. */
BB_INLINE void
bb_clear(void *bytes, size_t size)
{
	__asm__("" : "+r"(size));
	memset(bytes, 0, size);
}

/* How many of the ascending lows are below the bound. It has no branch to mispredict. */
BB_INLINE uint32_t
bb_array_rank(BbArray array, uint32_t bound)
{
	size_t below = 0;

	if (array.count == 0)
		return 0;
	for (size_t left = array.count; left > 1; left -= left / 2)
		below += -(size_t) (array.lows[below + left / 2] < bound) & left / 2;
	return (uint32_t) below + (array.lows[below] < bound);
}

/* chunk_check.c. Both fail with BB_BAD_BYTES. */

/* What must hold for the other functions to stay in bounds, beyond the sizes. */
extern void bb_chunk_check_shape(const BbChunk *chunk);

/* The rest of being well-formed: order, and a true count. */
extern void bb_chunk_check_members(const BbChunk *chunk);

/* chunk_search.c */

extern bool bb_chunk_has(const BbChunk *chunk, uint32_t low);

/* How many members are below the bound, which is at most BB_CHUNK_IDS. */
extern uint32_t bb_chunk_rank(const BbChunk *chunk, uint32_t bound);

/* The member that has this many below it. */
extern uint32_t bb_chunk_nth(const BbChunk *chunk, uint32_t below);

/* chunk_convert.c. Outputs need BB_KERNEL_SLACK bytes to spare. */

/* The members as an array: the chunk's own bytes, or else written to the given room. */
extern BbArray bb_chunk_to_array(const BbChunk *chunk, BbU16 *room);

/* The members as runs, likewise; the room must hold one for each member, or for every other low. */
extern BbChunk bb_chunk_to_runs(const BbChunk *chunk, BbRun *room);

/* The members as a bitset, always written to the given place. */
extern void bb_chunk_to_bits(const BbChunk *chunk, uint8_t *bits);

/* The same, but for a bitset, whose own bytes serve. */
BB_INLINE const uint8_t *
bb_chunk_as_bits(const BbChunk *chunk, BbSpace *room)
{
	if (chunk->kind == BB_BITSET)
		return chunk->bytes;
	bb_chunk_to_bits(chunk, room->bytes);
	return room->bytes;
}

/* bits = bits OP chunk, for any operation but BB_AND. */
extern void bb_chunk_into_bits(BbOp op, const BbChunk *chunk, uint8_t *bits);

/* chunk_encode.c */

/* No more than the runs that it has, and as a rule not far from that or from 2,048. */
extern uint32_t bb_chunk_least_runs(const BbChunk *chunk);

/* Whether encoding would only copy it. It may say no when unsure. The chunk is not empty. */
extern bool bb_chunk_is_encoded(const BbChunk *chunk);

/*
 * A chunk in the same space, from a kernel's packed output: an array if it has few. False if a
 * block is full.
 */
extern bool bb_chunk_of_blocks(BbSpace *lows, uint32_t count, const uint8_t *counts,
							   BbChunk *chunk);

/* The most that encoding the chunk can write. */
BB_INLINE size_t
bb_chunk_encode_room(const BbChunk *chunk)
{
	return BB_MIN(2 * (size_t) chunk->count, BB_BITS_SIZE) + BB_KERNEL_SLACK;
}

/*
 * Write the chunk in the encoding that it is stored in, which depends on its members alone. The
 * input may be an array or runs of any length. An empty chunk gives a count of 0.
 */
extern BbChunk bb_chunk_encode(const BbChunk *chunk, uint8_t *out);

#endif
