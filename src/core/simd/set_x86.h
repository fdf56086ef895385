/*
 * The kernels on arrays and runs that AVX2 and AVX-512 share. They work on 16 numbers at a time,
 *and rest on two functions that the including file defines:
 *
 *	load_padded(lows, count)	up to 16 numbers, reading no more; the other lanes are 65535
 *	emit(out, lanes, mask)		store the chosen lanes side by side
 */
#ifndef BB_SIMD_SET_X86_H
#define BB_SIMD_SET_X86_H

#include "core/simd/set_loops.h"

/* Below this many numbers in all, setting up vectors costs more than a plain merge. */
#define FEW_NUMBERS 8

BB_INLINE __m128i
load_bytes(const void *at)
{
	return _mm_loadu_si128((const __m128i *) at);
}

BB_INLINE __m256i
load_lanes(const void *at)
{
	return _mm256_loadu_si256((const __m256i *) at);
}

/* One bit for each 16-bit lane of a comparison's result. */
BB_INLINE uint32_t
lane_mask(__m256i matches)
{
	return (uint32_t) _mm_movemask_epi8(
		_mm_packs_epi16(_mm256_castsi256_si128(matches), _mm256_extracti128_si256(matches, 1)));
}

BB_INLINE uint32_t
first_lanes(uint32_t mask, size_t count)
{
	return _bzhi_u32(mask & 0xFFFF, (uint32_t) BB_MIN(count, 16));
}

/* Which of 16 numbers are among the 8 that start here: each pair is tried in both orders. */
BB_INLINE uint32_t
among_eight(__m256i these, const BbU16 *those)
{
	__m256i swapped = _mm256_slli_epi32(these, 16) | _mm256_srli_epi32(these, 16);
	__m256i straight = _mm256_setzero_si256();
	__m256i crossed = _mm256_setzero_si256();

	for (size_t i = 0; i < 8; i += 2)
	{
		__m256i pair = _mm256_set1_epi32((int) bb_load32(those + i));

		straight |= _mm256_cmpeq_epi16(these, pair);
		crossed |= _mm256_cmpeq_epi16(swapped, pair);
	}
	return lane_mask(straight | _mm256_slli_epi32(crossed, 16) | _mm256_srli_epi32(crossed, 16));
}

/*
 * For each 16 of a, look through b from where the last 16 left off. A look at the end of b steps
 * back so as not to read past it; seeing some numbers twice does no harm.
 */
static uint32_t
array_filter_array(BbArray a, BbArray b, bool present, BbU16 *out)
{
	BbU16 padded[16];

	if (b.count < 16)
	{
		_mm256_storeu_si256((__m256i *) padded,
							_mm256_min_epu16(load_padded(b.lows, b.count),
											 _mm256_set1_epi16((short) b.lows[b.count - 1])));
		b = (BbArray){padded, 16};
	}

	size_t last_look = b.count - 16;
	size_t count = 0;
	uint32_t found = 0;

	for (size_t i = 0, j = 0; i < a.count;)
	{
		size_t left = a.count - i;
		__m256i these = load_padded(a.lows + i, left);
		const BbU16 *those = b.lows + BB_MIN(j, last_look);
		bool finished = (a.lows[i + BB_MIN(left, 16) - 1] <= those[15]) | (j >= last_look);
		uint32_t all_if_finished = -(uint32_t) finished;

		found |= among_eight(these, those) | among_eight(these, those + 8);

		uint32_t mask = first_lanes(present ? found : ~found, left) & all_if_finished;

		if (out != NULL)
			emit(out + count, these, mask);
		count += popcount(mask);
		found &= ~all_if_finished;
		i += 16 & all_if_finished;
		j += 16 & ~all_if_finished;
	}
	return (uint32_t) count;
}

/* Sort 16 numbers that first rise and then fall (Batcher's bitonic network). */
BB_INLINE __m256i
sort_bitonic(__m256i lanes)
{
	__m256i other = _mm256_permute4x64_epi64(lanes, 0x4E);

	lanes =
		_mm256_blend_epi32(_mm256_min_epu16(lanes, other), _mm256_max_epu16(lanes, other), 0xF0);
	other = _mm256_shuffle_epi32(lanes, 0x4E);
	lanes =
		_mm256_blend_epi32(_mm256_min_epu16(lanes, other), _mm256_max_epu16(lanes, other), 0xCC);
	other = _mm256_shuffle_epi32(lanes, 0xB1);
	lanes =
		_mm256_blend_epi32(_mm256_min_epu16(lanes, other), _mm256_max_epu16(lanes, other), 0xAA);
	other = _mm256_slli_epi32(lanes, 16) | _mm256_srli_epi32(lanes, 16);
	return _mm256_blend_epi16(_mm256_min_epu16(lanes, other), _mm256_max_epu16(lanes, other), 0xAA);
}

BB_INLINE __m256i
reverse_lanes(__m256i lanes)
{
	const __m128i order = _mm_setr_epi8(14, 15, 12, 13, 10, 11, 8, 9, 6, 7, 4, 5, 2, 3, 0, 1);

	return _mm256_permute4x64_epi64(_mm256_shuffle_epi8(lanes, _mm256_broadcastsi128_si256(order)),
									0x4E);
}

/* Merge with repeats kept. The padding sorts to the end, past the numbers that count. */
BB_INLINE void
merge_with_repeats(BbArray a, BbArray b, BbU16 *out)
{
	__m256i larger = load_padded(a.lows, a.count);

	for (size_t i = 16, j = 0; i < a.count || j < b.count; out += 16)
	{
		uint32_t next_a = i < a.count ? a.lows[i] : UINT32_MAX;
		uint32_t next_b = j < b.count ? b.lows[j] : UINT32_MAX;
		size_t take_a = -(size_t) (next_a <= next_b);
		const BbU16 *from = take_a ? a.lows + i : b.lows + j;
		__m256i next =
			reverse_lanes(load_padded(from, ((a.count - i) & take_a) | ((b.count - j) & ~take_a)));

		i += 16 & take_a;
		j += 16 & ~take_a;
		_mm256_storeu_si256((__m256i *) out, sort_bitonic(_mm256_min_epu16(larger, next)));
		larger = sort_bitonic(_mm256_max_epu16(larger, next));
	}
	_mm256_storeu_si256((__m256i *) out, larger);
}

static void
arrays_interleave(BbArray a, BbArray b, BbU16 *out)
{
	if (a.count + b.count < FEW_NUMBERS)
		plain_arrays_interleave(a, b, out);
	else
		merge_with_repeats(a, b, out);
}

static uint32_t
array_merge(BbOp op, BbArray a, BbArray b, BbU16 *out)
{
	size_t total = a.count + b.count;

	if (total < FEW_NUMBERS)
		return plain_array_merge(op, a, b, out);

	BbU16 merged[BB_MAX_SPARSE + BB_KERNEL_SLACK];
	size_t count = 0;
	uint32_t carry = 0;

	merge_with_repeats(a, b, merged);
	_mm256_storeu_si256((__m256i *) (merged + total),
						_mm256_set1_epi16((short) ~merged[total - 1]));
	for (size_t i = 0; i < total; i += 16)
	{
		__m256i lanes = load_lanes(merged + i);
		uint32_t repeated = lane_mask(_mm256_cmpeq_epi16(lanes, load_lanes(merged + i + 1)));
		uint32_t dropped = op == BB_OR ? repeated : repeated | repeated << 1 | carry;
		uint32_t mask = first_lanes(~dropped, total - i);

		emit(out + count, lanes, mask);
		count += popcount(mask);
		carry = repeated >> 15;
	}
	return (uint32_t) count;
}

static uint32_t
array_count_runs(BbArray array)
{
	uint32_t starts = array.count;

	for (size_t i = 1; i < array.count; i += 16)
	{
		size_t left = array.count - i;
		__m256i steps = _mm256_sub_epi16(load_padded(array.lows + i, left),
										 load_padded(array.lows + i - 1, left));

		starts -= popcount(lane_mask(_mm256_cmpeq_epi16(steps, _mm256_set1_epi16(1))));
	}
	return starts;
}

/*
 * Up to 8 runs, with each first number inverted and both made signed. One minimum then gives both
 * ends of an overlap, and one sum its length less two. Lanes past the end overlap nothing.
 */
BB_INLINE __m256i
load_runs(const BbU16 *runs, size_t count)
{
	__m256i given = _mm256_cmpgt_epi32(_mm256_set1_epi32((int) count),
									   _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));

	return _mm256_blendv_epi8(_mm256_set1_epi16(INT16_MIN),
							  _mm256_maskload_epi32((const int *) runs, given) ^
								  _mm256_set1_epi32((int) 0x80007FFF),
							  given);
}

static uint32_t
runs_count_and(BbArray a, BbArray b)
{
	__m256i total = _mm256_setzero_si256();
	uint32_t pairs = 0;

	for (size_t i = 0, j = 0; i < a.count && j < b.count; pairs += 64)
	{
		__m256i these = load_runs(a.lows + 2 * i, a.count - i);
		__m256i those = load_runs(b.lows + 2 * j, b.count - j);
		size_t a_ends = -(size_t) (a.lows[2 * BB_MIN(i + 8, a.count) - 1] <=
								   b.lows[2 * BB_MIN(j + 8, b.count) - 1]);

		for (int turn = 0; turn < 8; turn++)
		{
			__m256i overlaps =
				_mm256_madd_epi16(_mm256_min_epi16(these, those), _mm256_set1_epi16(1));

			total = _mm256_add_epi32(total, _mm256_max_epi32(overlaps, _mm256_set1_epi32(-2)));
			those = turn == 3 ? _mm256_permute4x64_epi64(those, 0x4E)
							  : _mm256_shuffle_epi32(those, 0x39);
		}
		i += 8 & a_ends;
		j += 8 & ~a_ends;
	}

	__m128i half = _mm_add_epi32(_mm256_castsi256_si128(total), _mm256_extracti128_si256(total, 1));

	half = _mm_hadd_epi32(half, half);
	return (uint32_t) _mm_cvtsi128_si32(_mm_hadd_epi32(half, half)) + 2 * pairs;
}

#define X86_ARRAY_KERNELS                                                                          \
	SHARED_KERNELS, .array_count_runs = array_count_runs, .runs_count_and = runs_count_and,        \
					.array_filter_array = array_filter_array, .array_merge = array_merge,          \
					.arrays_interleave = arrays_interleave

#endif
