/* A chunk in another encoding. */
#include "core/bitmap/chunk.h"

static void
expand_runs(const BbChunk *chunk, BbU16 *out)
{
	typedef uint16_t Lanes __attribute__((vector_size(16), aligned(1), may_alias));
	const BbRun *runs = bb_as_runs(chunk);

	for (size_t i = 0; i < bb_run_count(chunk); i++)
	{
		BbU16 *end = out + (runs[i].last + 1 - runs[i].first);
		Lanes lanes = (Lanes){0, 1, 2, 3, 4, 5, 6, 7} + runs[i].first;

		for (; out < end; out += 8, lanes += 8)
			*(Lanes *) out = lanes;
		out = end;
	}
}

BbArray
bb_chunk_to_array(const BbChunk *chunk, BbU16 *room)
{
	BbPacked packed;

	switch (chunk->kind)
	{
		case BB_ARRAY:
			return bb_as_array(chunk);
		case BB_PACKED:
			packed = bb_as_packed(chunk);
			bb_kernels()->packed_to_array(&packed, room);
			break;
		case BB_RUNS:
			expand_runs(chunk, room);
			break;
		case BB_BITSET:
			/* The room was sized by the count, which a damaged value can get wrong. */
			if (chunk->stored)
				bb_chunk_check_members(chunk);
			return (BbArray){room, bb_kernels()->bits_to_array(chunk->bytes, room)};
	}
	return (BbArray){room, chunk->count};
}

static BbChunk
array_to_runs(BbArray array, BbRun *runs)
{
	size_t last = 0;

	runs[0].first = array.lows[0];
	for (size_t i = 1; i < array.count; i++)
	{
		/* As if a run ended here; if none does, the next step writes over it. */
		runs[last].last = array.lows[i - 1];
		runs[last + 1].first = array.lows[i];
		last += (uint16_t) (array.lows[i] - array.lows[i - 1]) != 1;
	}
	runs[last].last = array.lows[array.count - 1];
	return bb_runs_chunk(runs, (uint32_t) last + 1, array.count);
}

/* A run starts, or has just ended, wherever a bit differs from the one before. */
static BbChunk
bits_to_runs(const BbChunk *chunk, BbRun *runs)
{
	const BbU64 *words = (const BbU64 *) chunk->bytes;
	uint64_t edges[BB_BITS_WORDS];

	if (chunk->stored)
		bb_chunk_check_members(chunk);
	edges[0] = words[0] ^ words[0] << 1;
	for (size_t i = 1; i < BB_BITS_WORDS; i++)
		edges[i] = words[i] ^ (words[i] << 1 | words[i - 1] >> 63);

	uint32_t edge_count = bb_kernels()->bits_to_array((const uint8_t *) edges, (void *) runs);
	uint32_t run_count = (edge_count + 1) / 2;

	if (edge_count % 2 != 0)
		runs[run_count - 1].last = 0;
	for (size_t i = 0; i < run_count; i++)
		runs[i].last--;
	return bb_runs_chunk(runs, run_count, bb_chunk_count(chunk));
}

BbChunk
bb_chunk_to_runs(const BbChunk *chunk, BbRun *room)
{
	BbSpace space;

	if (chunk->kind == BB_RUNS)
		return *chunk;
	if (chunk->kind == BB_BITSET)
		return bits_to_runs(chunk, room);
	return array_to_runs(bb_chunk_to_array(chunk, space.lows), room);
}

BB_INLINE void
runs_into_bits(BbOp op, const BbRun *runs, size_t run_count, BbU64 *words)
{
	for (size_t i = 0; i < run_count; i++)
	{
		size_t word = runs[i].first / 64;
		size_t last_word = runs[i].last / 64;
		uint64_t mask = UINT64_MAX << runs[i].first % 64;

		if (word < last_word)
		{
			words[word] = BB_APPLY(op, words[word], mask);
			mask = UINT64_MAX;
			while (++word < last_word)
				words[word] = BB_APPLY(op, words[word], UINT64_MAX);
		}
		words[word] = BB_APPLY(op, words[word], mask & UINT64_MAX >> (63 - runs[i].last % 64));
	}
}

void
bb_chunk_into_bits(BbOp operation, const BbChunk *chunk, uint8_t *bits)
{
	BB_ASSERT(operation != BB_AND);

	BbPacked packed;

	switch (chunk->kind)
	{
		case BB_ARRAY:
			bb_kernels()->array_into_bits(operation, bb_as_array(chunk), bits);
			break;
		case BB_PACKED:
			packed = bb_as_packed(chunk);
			bb_kernels()->packed_into_bits(operation, &packed, bits);
			break;
		case BB_RUNS:
			BB_FOR_CONSTANT_OP(operation, runs_into_bits(op, bb_as_runs(chunk), bb_run_count(chunk),
														 (BbU64 *) bits));
			break;
		case BB_BITSET:
			bb_kernels()->bits_combine(operation, bits, bits, chunk->bytes);
			break;
	}
}

void
bb_chunk_to_bits(const BbChunk *chunk, uint8_t *bits)
{
	if (chunk->kind == BB_BITSET)
		memcpy(bits, chunk->bytes, chunk->size);
	else
	{
		bb_clear(bits, BB_BITS_SIZE);
		bb_chunk_into_bits(BB_OR, chunk, bits);
	}
}
