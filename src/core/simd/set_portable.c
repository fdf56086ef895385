#include "core/simd/set_loops.h"

static uint32_t
array_count_runs(BbArray array)
{
	uint16_t starts = 1;

	for (size_t i = 1; i < array.count; i++)
		starts += (uint16_t) (array.lows[i] - array.lows[i - 1]) != 1;
	return starts;
}

static uint32_t
array_filter_array(BbArray a, BbArray b, bool present, BbU16 *out)
{
	size_t i = 0;
	size_t count = 0;

	for (size_t j = 0; i < a.count && j < b.count;)
	{
		uint16_t left = a.lows[i];
		uint16_t right = b.lows[j];

		if (out != NULL)
			out[count] = left;
		count += present ? left == right : left < right;
		i += left <= right;
		j += right <= left;
	}
	if (present)
		return (uint32_t) count;
	if (out != NULL)
		memcpy(out + count, a.lows + i, 2 * (a.count - i));
	return (uint32_t) (count + a.count - i);
}

static uint32_t
bits_count_and(const uint8_t *a, const uint8_t *b)
{
	uint64_t count = 0;

	for (size_t at = 0; at < BB_BITS_SIZE; at += 8)
		count += popcount(bb_load64(a + at) & bb_load64(b + at));
	return (uint32_t) count;
}

static uint32_t
bits_count_runs(const uint8_t *bits, uint32_t enough)
{
	const BbU64 *words = (const BbU64 *) bits;
	uint32_t starts = popcount(words[0] & ~(words[0] << 1));

	for (size_t i = 1; i < BB_BITS_WORDS && starts < enough; i++)
		starts += popcount(words[i] & ~(words[i] << 1 | words[i - 1] >> 63));
	return starts;
}

static void
array_to_packed(BbArray array, uint8_t *lows, uint8_t *counts)
{
	uint16_t ends[BB_BLOCKS] = {0};
	uint16_t end = 0;

	split_blocks(array, lows, ends);
	for (size_t block = array.lows[0] >> 8; block <= (size_t) array.lows[array.count - 1] >> 8;
		 block++)
	{
		uint16_t start = end;

		end = BB_MAX(end, ends[block]);
		counts[block] = (uint8_t) (end - start);
	}
}

static uint32_t
packed_filter_bits(const BbPacked *a, const uint8_t *b, bool present, uint8_t *lows,
				   uint8_t *counts)
{
	BbU16 array[BB_MAX_SPARSE + BB_KERNEL_SLACK];
	uint32_t count = array_filter_bits((BbArray){array, packed_to_array(a, array)}, b, present,
									   lows != NULL ? array : NULL);

	if (lows != NULL && count > 0)
		array_to_packed((BbArray){array, count}, lows, counts);
	return count;
}

static uint32_t
packed_filter_packed(const BbPacked *a, const BbPacked *b, bool present, uint8_t *lows,
					 uint8_t *counts)
{
	uint8_t bits[BB_BITS_SIZE] = {0};

	plain_packed_into_bits(BB_OR, b, bits);
	return packed_filter_bits(a, bits, present, lows, counts);
}

static void
array_locate_packed(BbArray a, const BbPacked *b, uint16_t *places)
{
	uint8_t room[BB_BLOCKS] = {0};
	const uint8_t *counts = all_counts(b, room);
	uint16_t starts[BB_BLOCKS + 1] = {0};

	for (size_t block = 0; block < BB_BLOCKS; block++)
		starts[block + 1] = starts[block] + counts[block];
	for (size_t i = 0; i < a.count; i++)
		places[i] = (uint16_t) locate_in_block(b->lows, starts[a.lows[i] >> 8],
											   starts[(a.lows[i] >> 8) + 1], (uint8_t) a.lows[i]);
}

static uint32_t
merge_block(BbOp op, const uint8_t *a, size_t a_count, const uint8_t *b, size_t b_count,
			uint8_t *out)
{
	size_t count = 0;

	for (size_t i = 0, j = 0; i + j < a_count + b_count;)
	{
		uint32_t left = i < a_count ? a[i] : UINT32_MAX;
		uint32_t right = j < b_count ? b[j] : UINT32_MAX;

		out[count] = (uint8_t) BB_MIN(left, right);
		count += (op == BB_OR) | (left != right);
		i += left <= right;
		j += right <= left;
	}
	return (uint32_t) count;
}

static uint32_t
packed_merge(BbOp op, const BbPacked *a, const BbPacked *b, uint8_t *lows, uint8_t *counts)
{
	return merge_blocks(merge_block, op, a, b, lows, counts);
}

static uint32_t
runs_count_and(BbArray a, BbArray b)
{
	uint32_t count = 0;

	for (size_t i = 0, j = 0; i < a.count && j < b.count;)
	{
		int32_t first = BB_MAX(a.lows[2 * i], b.lows[2 * j]);
		int32_t last = BB_MIN(a.lows[2 * i + 1], b.lows[2 * j + 1]);
		bool a_ends = a.lows[2 * i + 1] == last;

		count += (uint32_t) BB_MAX(last + 1 - first, 0);
		i += a_ends;
		j += !a_ends;
	}
	return count;
}

const BbSetKernels bb_set_portable[1] = {{
	SHARED_KERNELS,
	.array_count_runs = array_count_runs,
	.runs_count_and = runs_count_and,
	.bits_count_and = bits_count_and,
	.bits_count = plain_bits_count,
	.bits_count_runs = bits_count_runs,
	.array_to_packed = array_to_packed,
	.array_locate_packed = array_locate_packed,
	.packed_merge = packed_merge,
	.bits_to_array = plain_bits_to_array,
	.bits_to_packed = plain_bits_to_packed,
	.packed_into_bits = plain_packed_into_bits,
	.array_filter_array = array_filter_array,
	.packed_filter_packed = packed_filter_packed,
	.packed_filter_bits = packed_filter_bits,
	.array_merge = plain_array_merge,
	.arrays_interleave = plain_arrays_interleave,
}};
