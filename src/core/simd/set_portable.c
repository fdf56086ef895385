#include "core/simd/set_loops.h"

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

const BbSetKernels bb_set_portable[1] = {{
	SHARED_KERNELS,
	.bits_count_and = plain_bits_count_and,
	.bits_count_runs = plain_bits_count_runs,
	.bits_to_array = plain_bits_to_array,
	.bits_to_packed = plain_bits_to_packed,
	.packed_into_bits = plain_packed_into_bits,
	.array_filter_array = plain_array_filter_array,
	.packed_filter_packed = packed_filter_packed,
	.packed_filter_bits = packed_filter_bits,
	.array_merge = plain_array_merge,
}};
