/*
 * Choosing how a chunk is stored: in the smallest encoding, but for two cases where the saving is
 * slight and the loss of speed is not. Past BB_MAX_SPARSE ids a chunk is never packed, and an array
 * is packed only if that saves a fifth.
 */
#include "core/bitmap/chunk.h"

/* Runs must save this much: they cost their group the short directory that arrays can share. */
#define RUNS_HANDICAP 4

typedef struct Census
{
	uint32_t count;
	uint32_t runs;
	uint32_t first_block;
	uint32_t span;
} Census;

static void
set_span(Census *census, uint32_t first_block, uint32_t last_block)
{
	census->span = BB_MAX((uint8_t) (last_block - first_block) + 1U, BB_MIN_SPAN);
	census->first_block = BB_MIN(first_block, BB_BLOCKS - census->span);
}

BB_INLINE Census
take_census(const BbChunk *chunk)
{
	Census census = {.count = bb_chunk_count(chunk)};

	if (census.count == 0)
		return census;
	if (chunk->kind == BB_BITSET)
	{
		const BbU64 *words = (const BbU64 *) chunk->bytes;
		uint32_t first = 0;
		uint32_t last = BB_BITS_WORDS - 1;

		while (first < last && words[first] == 0)
			first++;
		while (first < last && words[last] == 0)
			last--;
		set_span(&census, first / 4, last / 4);
		census.runs = bb_kernels()->bits_count_runs(chunk->bytes);
	}
	else
	{
		set_span(&census, chunk->bytes[1], chunk->bytes[chunk->size - 1]);
		census.runs = chunk->kind == BB_RUNS ? bb_run_count(chunk)
											 : bb_kernels()->array_count_runs(bb_as_array(chunk));
	}
	return census;
}

BB_INLINE BbEncoding
choose_kind(const Census *census, bool may_pack)
{
	uint32_t packed_size = census->count + census->span + 1;
	BbEncoding kind = BB_ARRAY;
	uint32_t size = 2 * census->count;

	if (census->count > BB_MAX_SPARSE)
	{
		kind = BB_BITSET;
		size = BB_BITS_SIZE;
	}
	else if (may_pack && 5 * packed_size <= 4 * size)
	{
		kind = BB_PACKED;
		size = packed_size;
	}
	return 4 * census->runs + RUNS_HANDICAP < size ? BB_RUNS : kind;
}

static void
array_to_packed(BbArray array, uint8_t *lows, uint8_t *counts)
{
	uint16_t ends[BB_BLOCKS] = {0};
	uint16_t end = 0;

	for (size_t i = 0; i < array.count; i++)
		lows[i] = (uint8_t) array.lows[i];
	for (size_t i = 0; i < array.count; i++)
		ends[array.lows[i] >> 8] = (uint16_t) (i + 1);
	for (size_t block = 0; block < BB_BLOCKS; block++)
	{
		uint16_t start = end;

		end = BB_MAX(end, ends[block]);
		counts[block] = (uint8_t) (end - start);
	}
}

/* False if a block is full, since its count does not fit a byte. */
static bool
pack(const BbChunk *chunk, const Census *census, uint8_t *out)
{
	uint8_t counts[BB_BLOCKS];
	BbSpace space;

	if (chunk->kind == BB_BITSET)
		bb_kernels()->bits_to_packed(chunk->bytes, out, counts);
	else
		array_to_packed(bb_chunk_to_array(chunk, space.lows), out, counts);
	memcpy(out + census->count, counts + census->first_block, census->span);
	out[census->count + census->span] = (uint8_t) census->first_block;
	return bb_kernels()->sum_bytes(counts + census->first_block, census->span) == census->count;
}

bool
bb_chunk_is_encoded(const BbChunk *chunk)
{
	BB_ASSERT(chunk->count != 0);

	/* Beyond this an array may well be packed, and taking its census twice would cost. */
	if (chunk->kind != BB_RUNS && (chunk->kind != BB_ARRAY || chunk->count > BB_BLOCKS))
		return false;

	Census census = take_census(chunk);

	return choose_kind(&census, true) == chunk->kind;
}

BbChunk
bb_chunk_encode(const BbChunk *chunk, uint8_t *out)
{
	BbSpace space;
	BbChunk source = *chunk;

	if (source.kind == BB_PACKED)
		source = bb_array_chunk(bb_chunk_to_array(chunk, space.lows).lows, chunk->count);

	Census census = take_census(&source);
	BbEncoding kind = choose_kind(&census, true);
	BbChunk result = {.bytes = out, .count = census.count, .kind = kind};

	source.count = census.count;
	if (census.count == 0)
		return result;
	if (kind == BB_PACKED && !pack(&source, &census, out))
		kind = choose_kind(&census, false);
	switch (kind)
	{
		case BB_PACKED:
			result.size = census.count + census.span + 1;
			break;
		case BB_ARRAY:
			result = bb_array_chunk(bb_chunk_to_array(&source, (BbU16 *) out).lows, census.count);
			break;
		case BB_RUNS:
			result = bb_chunk_to_runs(&source, (BbRun *) out);
			break;
		case BB_BITSET:
			bb_chunk_to_bits(&source, out);
			result.size = BB_BITS_SIZE;
			break;
	}
	if (result.bytes != out)
		result.bytes = memcpy(out, result.bytes, result.size);
	return result;
}
