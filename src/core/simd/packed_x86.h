/* The kernels on packed sets that AVX2 and AVX-512 share. Most blocks fit one vector of 16 bytes.
 */
#ifndef BB_SIMD_PACKED_X86_H
#define BB_SIMD_PACKED_X86_H

#include "core/simd/set_x86.h"

/* The string-compare instruction as "which of these are among those", as a bit mask. */
#define ANY_BYTE (_SIDD_UBYTE_OPS | _SIDD_CMP_EQUAL_ANY | _SIDD_BIT_MASK)

/* Store the chosen bytes side by side, unless there is no output; gives how many they are. */
BB_INLINE size_t
keep_bytes(uint8_t *out, size_t done, __m128i lows, uint32_t mask)
{
	const uint64_t each_byte = 0x0101010101010101U;

	if (out != NULL)
	{
		bb_store64(out + done, _pext_u64((uint64_t) lows[0], _pdep_u64(mask, each_byte) * 0xFF));
		bb_store64(out + done + popcount(mask & 0xFF),
				   _pext_u64((uint64_t) lows[1], _pdep_u64(mask >> 8, each_byte) * 0xFF));
	}
	return popcount(mask);
}

BB_INLINE uint32_t
filter_blocks_by_bits(BbPacked a, const uint8_t *b, uint32_t flip, uint8_t *out, uint8_t *counts)
{
	const __m128i powers = _mm_set1_epi64x((long long) 0x8040201008040201U);
	const __m128i nibble = _mm_set1_epi8(15);
	size_t count = 0;

	for (uint32_t block = a.first; block < a.first + a.span; block++)
	{
		const uint8_t *end = a.lows + *a.counts++;
		__m128i lower_half = load_bytes(b + (size_t) 32 * block);
		__m128i upper_half = load_bytes(b + (size_t) 32 * block + 16);
		ptrdiff_t left = end - a.lows;
		size_t before = count;

		do
		{
			__m128i lows = load_bytes(end - left);
			__m128i index = _mm_srli_epi16(lows, 3) & nibble;
			__m128i bit = _mm_shuffle_epi8(powers, lows & nibble);
			__m128i bytes = _mm_blendv_epi8(_mm_shuffle_epi8(lower_half, index),
											_mm_shuffle_epi8(upper_half, index), lows);
			uint32_t found = (uint32_t) _mm_movemask_epi8(_mm_cmpeq_epi8(bytes & bit, bit));

			count += keep_bytes(out, count, lows, _bzhi_u32(found ^ flip, (uint32_t) left));
			left -= 16;
		} while (left > 0);
		if (out != NULL)
			counts[block] = (uint8_t) (count - before);
		a.lows = end;
	}
	return (uint32_t) count;
}

static uint32_t
packed_filter_bits(const BbPacked *a, const uint8_t *b, bool present, uint8_t *lows,
				   uint8_t *counts)
{
	uint32_t flip = present ? 0 : 0xFFFF;

	return lows == NULL ? filter_blocks_by_bits(*a, b, flip, NULL, NULL)
						: filter_blocks_by_bits(*a, b, flip, lows, counts);
}

/* Which of up to 16 bytes are among up to 16 others. Longer counts are taken as 16. */
BB_INLINE uint32_t
among(__m128i these, int these_count, const uint8_t *those, int those_count)
{
	return (uint32_t) _mm_cvtsi128_si32(
		_mm_cmpestrm(load_bytes(those), those_count, these, these_count, ANY_BYTE));
}

/* b_lows starts at a's first block. */
BB_INLINE uint32_t
filter_blocks_by_blocks(BbPacked a, const uint8_t *b_lows, const uint8_t *b_counts, uint32_t flip,
						uint8_t *out, uint8_t *counts)
{
	size_t count = 0;

	for (uint32_t block = a.first; block < a.first + a.span; block++)
	{
		int left = *a.counts++;
		int others = b_counts[block];
		const uint8_t *end = a.lows + left;
		size_t before = count;

		do
		{
			__m128i lows = load_bytes(end - left);
			uint32_t found = among(lows, left, b_lows, others);

			for (int at = 16; bb_unlikely(at < others); at += 16)
				found |= among(lows, left, b_lows + at, others - at);
			if (flip != 0)
				found = _bzhi_u32(found ^ flip, (uint32_t) left);
			count += keep_bytes(out, count, lows, found);
			left -= 16;
		} while (bb_unlikely(left > 0));
		if (out != NULL)
			counts[block] = (uint8_t) (count - before);
		a.lows = end;
		b_lows += others;
	}
	return (uint32_t) count;
}

static uint32_t
packed_filter_packed(const BbPacked *a, const BbPacked *b, bool present, uint8_t *lows,
					 uint8_t *counts)
{
	uint8_t room[BB_BLOCKS] = {0};
	const uint8_t *b_counts = all_counts(b, room);
	const uint8_t *b_lows = b->lows + sum_bytes(b_counts, a->first);

	if (present && lows == NULL)
		return filter_blocks_by_blocks(*a, b_lows, b_counts, 0, NULL, NULL);
	return filter_blocks_by_blocks(*a, b_lows, b_counts, present ? 0 : 0xFFFF, lows, counts);
}

BB_INLINE __m128i
last_of_eight(__m128i numbers)
{
	return _mm_shuffle_epi8(numbers, _mm_set1_epi16(0x0F0E));
}

static void
array_to_packed(BbArray array, uint8_t *lows, uint8_t *counts)
{
	uint16_t ends[BB_BLOCKS] = {0};
	__m128i earlier = _mm_setzero_si128();

	split_blocks(array, lows, ends);
	for (size_t block = array.lows[0] >> 8 & ~7U;
		 block <= (size_t) array.lows[array.count - 1] >> 8; block += 8)
	{
		__m128i upto = load_bytes(ends + block);

		upto = _mm_max_epu16(upto, _mm_slli_si128(upto, 2));
		upto = _mm_max_epu16(upto, _mm_slli_si128(upto, 4));
		upto = _mm_max_epu16(_mm_max_epu16(upto, _mm_slli_si128(upto, 8)), earlier);

		__m128i sizes =
			_mm_sub_epi16(upto, _mm_alignr_epi8(upto, earlier, 14)) & _mm_set1_epi16(0xFF);

		_mm_storel_epi64((__m128i *) (counts + block), _mm_packus_epi16(sizes, sizes));
		earlier = last_of_eight(upto);
	}
}

static void
array_locate_packed(BbArray a, const BbPacked *b, uint16_t *places)
{
	uint8_t room[BB_BLOCKS] = {0};
	const uint8_t *counts = all_counts(b, room);
	const uint8_t *lows = b->lows;
	uint16_t starts[BB_BLOCKS];
	__m128i earlier = _mm_setzero_si128();

	for (size_t block = 0; block < BB_BLOCKS; block += 8)
	{
		__m128i sizes = _mm_cvtepu8_epi16(_mm_loadl_epi64((const __m128i *) (counts + block)));
		__m128i upto = _mm_add_epi16(sizes, _mm_slli_si128(sizes, 2));

		upto = _mm_add_epi16(upto, _mm_slli_si128(upto, 4));
		upto = _mm_add_epi16(upto, _mm_slli_si128(upto, 8));
		_mm_storeu_si128((__m128i *) (starts + block),
						 _mm_add_epi16(_mm_sub_epi16(upto, sizes), earlier));
		earlier = _mm_add_epi16(earlier, last_of_eight(upto));
	}
	for (size_t i = 0; i < a.count; i++)
	{
		uint32_t start = starts[a.lows[i] >> 8];
		uint32_t count = counts[a.lows[i] >> 8];
		__m128i low = _mm_set1_epi8((char) a.lows[i]);
		__m128i block = load_bytes(lows + start);
		uint32_t smaller =
			~(uint32_t) _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_max_epu8(block, low), block));
		uint32_t same = (uint32_t) _mm_movemask_epi8(_mm_cmpeq_epi8(block, low));

		places[i] =
			(uint16_t) (bb_unlikely(count > 16)
							? locate_in_block(lows, start, start + count, (uint8_t) a.lows[i])
							: 2 * (start + popcount(_bzhi_u32(smaller, count))) +
								  (_bzhi_u32(same, count) != 0));
	}
}

/* One round of a bitonic network, in both halves. */
BB_INLINE __m256i
order_pairs(__m256i bytes, char distance)
{
	const __m256i places = _mm256_broadcastsi128_si256(
		_mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
	const __m256i step = _mm256_set1_epi8(distance);
	__m256i other = _mm256_shuffle_epi8(bytes, places ^ step);

	return _mm256_blendv_epi8(_mm256_min_epu8(bytes, other), _mm256_max_epu8(bytes, other),
							  _mm256_cmpeq_epi8(places & step, step));
}

/* Up to 16 bytes. The padding is 255, which sorts to the end, past the bytes that count. */
BB_INLINE __m128i
padded_bytes(const uint8_t *bytes, size_t count)
{
	const __m128i up = _mm_setr_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16);

	return load_bytes(bytes) | _mm_cmpgt_epi8(up, _mm_set1_epi8((char) BB_MIN(count, 16)));
}

BB_INLINE __m256i
merge_vectors(__m128i rising, __m128i other)
{
	const __m128i down = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
	__m128i falling = _mm_shuffle_epi8(other, down);
	__m256i both = _mm256_set_m128i(_mm_max_epu8(rising, falling), _mm_min_epu8(rising, falling));

	return order_pairs(order_pairs(order_pairs(order_pairs(both, 8), 4), 2), 1);
}

/* Merges 16 at a time with repeats kept, and then drops those. */
static uint32_t
merge_long_block(BbOp op, const uint8_t *a, size_t a_count, const uint8_t *b, size_t b_count,
				 uint8_t *out)
{
	size_t total = a_count + b_count;

	if (a_count == 0 || b_count == 0)
	{
		for (size_t at = 0; at < total; at += 16)
			memcpy(out + at, (a_count == 0 ? b : a) + at, 16);
		return (uint32_t) total;
	}

	__m128i merged[2 * 256 / 16 + 1];
	__m128i larger = padded_bytes(a, a_count);
	size_t vectors = 0;
	size_t count = 0;
	uint32_t carry = 0;

	for (size_t i = 16, j = 0; i < a_count || j < b_count;)
	{
		uint32_t next_a = a[BB_MIN(i, a_count)] | (i >= a_count) << 8;
		uint32_t next_b = b[BB_MIN(j, b_count)] | (j >= b_count) << 8;
		size_t take_a = -(size_t) (next_a <= next_b);
		__m256i both = merge_vectors(
			larger, padded_bytes(take_a ? a + i : b + j,
								 ((a_count - i) & take_a) | ((b_count - j) & ~take_a)));

		i += 16 & take_a;
		j += 16 & ~take_a;
		merged[vectors++] = _mm256_castsi256_si128(both);
		larger = _mm256_extracti128_si256(both, 1);
	}
	merged[vectors] = merged[vectors + 1] = larger;
	for (size_t at = 0; at < total; at += 16)
	{
		__m128i lows = merged[at / 16];
		__m128i later = _mm_alignr_epi8(merged[at / 16 + 1], lows, 1);
		uint32_t left = (uint32_t) BB_MIN(total - at, 17);
		uint32_t repeated =
			_bzhi_u32((uint32_t) _mm_movemask_epi8(_mm_cmpeq_epi8(lows, later)), left - 1);
		uint32_t dropped = op == BB_OR ? repeated : repeated | repeated << 1 | carry;

		count += keep_bytes(out, count, lows, _bzhi_u32(~dropped & 0xFFFF, left));
		carry = repeated >> 15;
	}
	return (uint32_t) count;
}

BB_INLINE uint32_t
merge_short_block(BbOp op, const uint8_t *a, size_t a_count, const uint8_t *b, size_t b_count,
				  uint8_t *out)
{
	if (bb_unlikely(a_count > 16 || b_count > 16))
		return merge_long_block(op, a, a_count, b, b_count, out);

	__m256i both = merge_vectors(padded_bytes(a, a_count), padded_bytes(b, b_count));
	uint32_t total = (uint32_t) (a_count + b_count);
	__m128i lower = _mm256_castsi256_si128(both);
	__m128i upper = _mm256_extracti128_si256(both, 1);
	__m256i earlier = _mm256_alignr_epi8(both, _mm256_inserti128_si256(both, lower, 1), 15);
	uint32_t repeats =
		_bzhi_u32((uint32_t) _mm256_movemask_epi8(_mm256_cmpeq_epi8(both, earlier)) & ~1U, total);
	uint32_t kept = _bzhi_u32(~(op == BB_OR ? repeats : repeats | repeats >> 1), total);
	size_t count = keep_bytes(out, 0, lower, kept & 0xFFFF);

	return (uint32_t) (total <= 16 ? count : count + keep_bytes(out, count, upper, kept >> 16));
}

static uint32_t
packed_merge(BbOp op, const BbPacked *a, const BbPacked *b, uint8_t *lows, uint8_t *counts)
{
	return op == BB_OR ? merge_blocks(merge_short_block, BB_OR, a, b, lows, counts)
					   : merge_blocks(merge_short_block, BB_XOR, a, b, lows, counts);
}

#define X86_KERNELS                                                                                \
	X86_ARRAY_KERNELS,                                                                             \
		.array_to_packed = array_to_packed, .array_locate_packed = array_locate_packed,            \
		.packed_filter_packed = packed_filter_packed, .packed_filter_bits = packed_filter_bits,    \
		.packed_merge = packed_merge

#endif
