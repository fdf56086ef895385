/* Finding one member of a chunk. Only the chunk's sizes need have been checked. */
#include "core/bitmap/chunk.h"
#include "core/base/envelope.h"

/* Selecting in a bitset skips this many words at a time. */
#define STRIDE 64

static _Noreturn void
miscounted(void)
{
	bb_malformed("bitmap", "A chunk holds fewer ids than its count.");
}

/* Where the lows of the bound's block start and end. */
static void
find_block(const BbChunk *chunk, uint32_t bound, uint32_t *start, uint32_t *end)
{
	BbPacked packed = bb_as_packed(chunk);
	uint32_t block = bound / 256;
	uint32_t before = block < packed.first ? 0 : BB_MIN(block - packed.first, packed.span);

	*start = *end = bb_kernels()->sum_bytes(packed.counts, before);
	if (block - packed.first < packed.span)
		*end += packed.counts[before];
	if (*end > chunk->count)
		miscounted();
}

bool
bb_chunk_has(const BbChunk *chunk, uint32_t low)
{
	if (chunk->kind == BB_BITSET)
		return chunk->bytes[low / 8] >> low % 8 & 1;
	if (chunk->kind == BB_PACKED)
	{
		uint32_t start;
		uint32_t end;

		find_block(chunk, low, &start, &end);
		return memchr(chunk->bytes + start, (uint8_t) low, end - start) != NULL;
	}

	/* The ends of runs ascend as an array does; an odd rank falls inside a run. */
	BbArray array = {(const BbU16 *) chunk->bytes, chunk->size / 2};
	uint32_t rank = bb_array_rank(array, low);

	return (array.lows[BB_MIN(rank, array.count - 1)] == low) |
		   (chunk->kind == BB_RUNS && rank % 2);
}

uint32_t
bb_chunk_rank(const BbChunk *chunk, uint32_t bound)
{
	BB_ASSERT(bound <= BB_CHUNK_IDS);

	const BbRun *runs = bb_as_runs(chunk);
	uint32_t rank = 0;
	uint32_t end;

	switch (chunk->kind)
	{
		case BB_ARRAY:
			return bb_array_rank(bb_as_array(chunk), bound);
		case BB_PACKED:
			find_block(chunk, bound, &rank, &end);
			while (rank < end && chunk->bytes[rank] < bound % 256)
				rank++;
			break;
		case BB_RUNS:
			for (size_t i = 0; i < bb_run_count(chunk) && runs[i].first < bound; i++)
				rank += BB_MIN(runs[i].last + 1U, bound) - runs[i].first;
			break;
		case BB_BITSET:
			rank = bb_kernels()->bits_count(chunk->bytes, bound / 64);
			if (bound % 64 != 0)
				rank += (uint32_t) __builtin_popcountll(((const BbU64 *) chunk->bytes)[bound / 64]
														<< (64 - bound % 64));
			break;
	}
	return rank;
}

static uint32_t
nth_of_bitset(const uint8_t *bits, uint32_t below)
{
	uint32_t word = 0;

	for (uint32_t stride = STRIDE; stride > 0; stride /= 8)
		for (;; word += stride)
		{
			if (word >= BB_BITS_WORDS)
				miscounted();

			uint32_t count = bb_kernels()->bits_count(bits + (size_t) 8 * word, stride);

			if (below < count)
				break;
			below -= count;
		}

	uint64_t rest = ((const BbU64 *) bits)[word];

	for (; below > 0; below--)
		rest &= rest - 1;
	return 64 * word + (uint32_t) __builtin_ctzll(rest);
}

uint32_t
bb_chunk_nth(const BbChunk *chunk, uint32_t below)
{
	if (below >= chunk->count)
		miscounted();
	if (chunk->kind == BB_ARRAY)
		return bb_as_array(chunk).lows[below];
	if (chunk->kind == BB_BITSET)
		return nth_of_bitset(chunk->bytes, below);
	if (chunk->kind == BB_PACKED)
	{
		BbPacked packed = bb_as_packed(chunk);
		uint32_t seen = 0;

		for (uint32_t block = 0; block < packed.span; block++)
		{
			seen += packed.counts[block];
			if (below < seen)
				return (uint16_t) ((packed.first + block) * 256 + packed.lows[below]);
		}
		miscounted();
	}
	for (const BbRun *run = bb_as_runs(chunk); run < bb_as_runs(chunk) + bb_run_count(chunk); run++)
	{
		uint32_t length = (uint16_t) (run->last - run->first) + 1U;

		if (below < length)
			return (uint16_t) (run->first + below);
		below -= length;
	}
	miscounted();
}
