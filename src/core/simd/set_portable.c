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
packed_filter_bits(const BbPacked *a, const uint8_t *b, bool present, BbU16 *out)
{
	BbU16 lows[BB_MAX_SPARSE + BB_KERNEL_SLACK];

	return array_filter_bits((BbArray){lows, packed_to_array(a, lows)}, b, present, out);
}

static uint32_t
packed_filter_packed(const BbPacked *a, const BbPacked *b, bool present, BbU16 *out)
{
	uint8_t bits[BB_BITS_SIZE] = {0};

	plain_packed_into_bits(BB_OR, b, bits);
	return packed_filter_bits(a, bits, present, out);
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
	.bits_count_runs = plain_bits_count_runs,
	.bits_to_array = plain_bits_to_array,
	.bits_to_packed = plain_bits_to_packed,
	.packed_into_bits = plain_packed_into_bits,
	.array_filter_array = array_filter_array,
	.packed_filter_packed = packed_filter_packed,
	.packed_filter_bits = packed_filter_bits,
	.array_merge = plain_array_merge,
	.arrays_interleave = plain_arrays_interleave,
}};
