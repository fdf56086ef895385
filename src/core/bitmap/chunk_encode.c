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
	uint32_t runs; /* or fewer, but still too many to store */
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
		census.runs =
			bb_kernels()->bits_count_runs(chunk->bytes, BB_MIN(census.count / 2, BB_BITS_SIZE / 4));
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

/* Put the counts and the first block after the lows. False if a full block has lost its count. */
static bool
finish_packed(const Census *census, const uint8_t *counts, uint8_t *out)
{
	memcpy(out + census->count, counts + census->first_block, census->span);
	out[census->count + census->span] = (uint8_t) census->first_block;
	return bb_kernels()->sum_bytes(counts + census->first_block, census->span) == census->count;
}

static bool
pack(const BbChunk *chunk, const Census *census, uint8_t *out)
{
	uint8_t counts[BB_BLOCKS] = {0};
	BbSpace space;

	if (chunk->kind == BB_BITSET)
		bb_kernels()->bits_to_packed(chunk->bytes, out, counts);
	else
		bb_kernels()->array_to_packed(bb_chunk_to_array(chunk, space.lows), out, counts);
	return finish_packed(census, counts, out);
}

static void
find_span(Census *census, const uint8_t *counts, uint32_t first_block, uint32_t length)
{
	uint32_t start = 0;

	while (start + 8 < length && bb_load64(counts + start) == 0)
		start += 8;
	while (start + 8 < length && bb_load64(counts + length - 8) == 0)
		length -= 8;

	/* There are at least 8 counts, and if all are 0, any span will do. */
	start = BB_MIN(start, BB_MAX(length, 8) - 8);
	length = BB_MAX(length, 8);
	length -= (uint32_t) __builtin_clzll(bb_load64(counts + length - 8) | 1) / 8;
	start += (uint32_t) __builtin_ctzll(bb_load64(counts + start) | (uint64_t) 1 << 63) / 8;
	set_span(census, first_block + start, first_block + length - 1);
}

bool
bb_chunk_of_blocks(BbSpace *lows, uint32_t count, const uint8_t *counts, BbChunk *chunk)
{
	Census census = {.count = count};

	find_span(&census, counts, 0, BB_BLOCKS);
	if (!finish_packed(&census, counts, lows->bytes))
		return false;
	*chunk = (BbChunk){lows->bytes, count + census.span + 1, count, BB_PACKED, false};
	if (count <= census.span)
	{
		BbU16 array[BB_BLOCKS + BB_KERNEL_SLACK];

		*chunk = bb_array_chunk(
			memcpy(lows, bb_chunk_to_array(chunk, array).lows, 2 * (size_t) count), count);
	}
	return true;
}

/* In a packed chunk, lows that follow each other may lie in blocks that do not. */
uint32_t
bb_chunk_least_runs(const BbChunk *chunk)
{
	uint16_t runs = 1;

	if (chunk->kind != BB_PACKED)
		return BB_MAX(take_census(chunk).runs, 1);
	for (size_t i = 1; i < chunk->count; i++)
		runs += (uint8_t) (chunk->bytes[i] - chunk->bytes[i - 1]) != 1;
	return runs;
}

static bool
is_rightly_packed(const BbChunk *chunk)
{
	BbPacked packed = bb_as_packed(chunk);
	Census census = {.count = chunk->count, .runs = bb_chunk_least_runs(chunk)};

	find_span(&census, packed.counts, packed.first, packed.span);
	return census.first_block == packed.first && census.span == packed.span &&
		   choose_kind(&census, true) == BB_PACKED;
}

bool
bb_chunk_is_encoded(const BbChunk *chunk)
{
	BB_ASSERT(chunk->count != 0);

	if (chunk->kind == BB_PACKED)
		return is_rightly_packed(chunk);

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
