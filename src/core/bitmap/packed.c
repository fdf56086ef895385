#include "core/bitmap/packed.h"

static uint32_t
run_filter(const BbChunk *chunk, const BbChunk *other, bool present, uint8_t *lows, uint8_t *counts)
{
	BbPacked packed = bb_as_packed(chunk);
	BbSpace space;

	if (other->kind != BB_PACKED)
		return bb_kernels()->packed_filter_bits(&packed, bb_chunk_as_bits(other, &space), present,
												lows, counts);

	BbPacked other_packed = bb_as_packed(other);

	return bb_kernels()->packed_filter_packed(&packed, &other_packed, present, lows, counts);
}

uint32_t
bb_packed_count(const BbChunk *packed, const BbChunk *other, bool present)
{
	return run_filter(packed, other, present, NULL, NULL);
}

/* Only a damaged chunk's result can fail to add up. */
BbChunk
bb_packed_filter(const BbChunk *packed, const BbChunk *other, bool present, BbSpace *out)
{
	uint8_t counts[BB_BLOCKS] = {0};
	uint32_t count = run_filter(packed, other, present, out->bytes, counts);
	BbChunk result;

	return count > 0 && bb_chunk_of_blocks(out, count, counts, &result)
			   ? result
			   : bb_array_chunk(out->lows, 0);
}

uint32_t
bb_filter_by_packed(BbArray array, const BbChunk *packed, bool present, BbU16 *out)
{
	BbPacked set = bb_as_packed(packed);
	uint16_t places[BB_MAX_LOCATED];
	uint32_t count = 0;

	BB_ASSERT(array.count <= BB_MAX_LOCATED);
	bb_kernels()->array_locate_packed(array, &set, places);
	for (size_t i = 0; i < array.count; i++)
	{
		if (out != NULL)
			out[count] = array.lows[i];
		count += places[i] % 2 == present;
	}
	return count;
}

/* Sixteen bytes can be read past the lows, and written past the output. */
BB_INLINE uint8_t *
copy_lows(uint8_t *out, const uint8_t *from, size_t count)
{
	if (count > 256)
		memcpy(out, from, count);
	else
		for (size_t at = 0; at == 0 || at < count; at += 16)
			memcpy(out + at, from + at, 16);
	return out + count;
}

/* The stretches between the array's members are copied as they are. */
static uint32_t
patch(BbOp op, const BbChunk *chunk, BbArray array, uint8_t *lows, uint8_t *counts)
{
	BbPacked packed = bb_as_packed(chunk);
	uint16_t places[BB_MAX_LOCATED];
	uint8_t *out = lows;
	uint32_t done = 0;

	BB_ASSERT(array.count <= BB_MAX_LOCATED);
	bb_kernels()->array_locate_packed(array, &packed, places);
	memcpy(counts + packed.first, packed.counts, packed.span);
	for (size_t i = 0; i < array.count; i++)
	{
		uint32_t place = BB_MAX(places[i] / 2U, done);
		uint32_t was_there = (places[i] % 2) & (place < chunk->count);
		uint32_t stays = op == BB_OR || (op == BB_XOR && !was_there);

		out = copy_lows(out, packed.lows + done, place - done);
		*out = (uint8_t) array.lows[i];
		out += stays;
		done = place + was_there;
		counts[array.lows[i] >> 8] += stays - was_there;
	}
	return (uint32_t) (copy_lows(out, packed.lows + done, chunk->count - done) - lows);
}

bool
bb_packed_combine(BbOp op, const BbChunk *packed, const BbChunk *other, BbSpace *out,
				  BbChunk *result)
{
	uint8_t counts[BB_BLOCKS] = {0};
	uint32_t count;

	BB_ASSERT(op != BB_AND && (op == BB_AND_NOT || packed->count + other->count <= BB_MAX_SPARSE));
	if (other->kind == BB_ARRAY)
		count = patch(op, packed, bb_as_array(other), out->bytes, counts);
	else
	{
		BbPacked sets[] = {bb_as_packed(packed), bb_as_packed(other)};

		count = bb_kernels()->packed_merge(op, &sets[0], &sets[1], out->bytes, counts);
	}
	return count <= BB_MAX_SPARSE && bb_chunk_of_blocks(out, count, counts, result);
}
