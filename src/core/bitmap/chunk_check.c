/* Checking a chunk that comes from stored or given bytes. */
#include "core/bitmap/chunk.h"
#include "core/base/envelope.h"

void
bb_chunk_check_shape(const BbChunk *chunk)
{
	if (chunk->kind == BB_RUNS &&
		bb_kernels()->runs_count((BbArray){(const BbU16 *) chunk->bytes, bb_run_count(chunk)}) !=
			chunk->count)
		bb_malformed("bitmap", "A chunk's runs are out of order or disagree with its count.");
	if (chunk->kind == BB_PACKED)
	{
		BbPacked packed = bb_as_packed(chunk);

		if (packed.first + packed.span > BB_BLOCKS ||
			bb_kernels()->sum_bytes(packed.counts, packed.span) != chunk->count)
			bb_malformed("bitmap", "A chunk's blocks disagree with its count.");
	}
}

void
bb_chunk_check_members(const BbChunk *chunk)
{
	if (chunk->kind == BB_BITSET &&
		bb_kernels()->bits_count(chunk->bytes, BB_BITS_WORDS) != chunk->count)
		bb_malformed("bitmap", "A chunk's bits disagree with its count.");
	if (chunk->kind == BB_ARRAY || chunk->kind == BB_PACKED)
	{
		BbSpace space;
		BbArray array = bb_chunk_to_array(chunk, space.lows);
		uint16_t faults = 0;

		for (size_t i = 1; i < array.count; i++)
			faults |= array.lows[i] <= array.lows[i - 1];
		if (faults != 0)
			bb_malformed("bitmap", "A chunk's ids are out of order.");
	}
}
