#include "core/simd/set.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>

BB_BEGIN_AVX2

BB_INLINE __m256i
load_padded(const BbU16 *lows, size_t count)
{
	if (count >= 16)
		return _mm256_loadu_si256((const __m256i *) lows);

	/* Masked loads come only in pairs of lanes, so an odd last number is put in apart. */
	const __m256i position =
		_mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
	__m256i in_pairs = _mm256_cmpgt_epi16(_mm256_set1_epi16((short) (count & 14)), position);
	__m256i last = _mm256_set1_epi16((short) lows[count - 1]);

	return _mm256_blendv_epi8(last, _mm256_maskload_epi32((const int *) lows, in_pairs), in_pairs) |
		   _mm256_cmpgt_epi16(position, _mm256_set1_epi16((short) (count - 1)));
}

BB_INLINE void
emit(BbU16 *out, __m256i lanes, uint32_t mask)
{
	uint64_t quarters[4];

	memcpy(quarters, &lanes, sizeof(quarters));
	for (size_t i = 0; i < 4; i++, mask >>= 4)
	{
		bb_store64(out, _pext_u64(quarters[i], _pdep_u64(mask, 0x0001000100010001U) * 0xFFFF));
		out += __builtin_popcount(mask & 15);
	}
}

#include "core/simd/packed_x86.h"

/* Counts bits by table look-up on each half byte (Mula, Kurz and Lemire, arXiv:1611.07612). */
BB_INLINE __m256i
count_in_bytes(__m256i bits)
{
	const __m256i table =
		_mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
	const __m256i nibble = _mm256_set1_epi8(15);

	return _mm256_add_epi8(_mm256_shuffle_epi8(table, bits & nibble),
						   _mm256_shuffle_epi8(table, _mm256_srli_epi16(bits, 4) & nibble));
}

static uint32_t
bits_count_and(const uint8_t *a, const uint8_t *b)
{
	__m256i total = _mm256_setzero_si256();

	for (size_t start = 0; start < BB_BITS_SIZE; start += 512)
	{
		__m256i counts = _mm256_setzero_si256();

		for (size_t at = start; at < start + 512; at += 32)
			counts =
				_mm256_add_epi8(counts, count_in_bytes(load_lanes(a + at) & load_lanes(b + at)));
		total += _mm256_sad_epu8(counts, _mm256_setzero_si256());
	}
	return (uint32_t) (total[0] + total[1] + total[2] + total[3]);
}

static uint32_t
bits_count(const uint8_t *bits, uint32_t words)
{
	return words == BB_BITS_WORDS ? bits_count_and(bits, bits) : plain_bits_count(bits, words);
}

static uint32_t
bits_count_runs(const uint8_t *bits, uint32_t enough)
{
	__m256i before =
		_mm256_setr_epi64x(0, (long long) bb_load64(bits), (long long) bb_load64(bits + 8),
						   (long long) bb_load64(bits + 16));
	uint32_t starts = 0;

	for (size_t start = 0; start < BB_BITS_SIZE && starts < enough; start += 512)
	{
		__m256i counts = _mm256_setzero_si256();

		for (size_t at = start; at < start + 512; at += 32)
		{
			__m256i words = load_lanes(bits + at);

			counts =
				_mm256_add_epi8(counts, count_in_bytes(words & ~(_mm256_slli_epi64(words, 1) |
																 _mm256_srli_epi64(before, 63))));
			before = load_lanes(bits + BB_MIN(at + 24, BB_BITS_SIZE - 32));
		}
		counts = _mm256_sad_epu8(counts, _mm256_setzero_si256());
		starts += (uint32_t) (counts[0] + counts[1] + counts[2] + counts[3]);
	}
	return starts;
}

const BbSetKernels bb_set_avx2[1] = {{
	X86_KERNELS,
	.bits_count_and = bits_count_and,
	.bits_count = bits_count,
	.bits_count_runs = bits_count_runs,
	.bits_to_array = plain_bits_to_array,
	.bits_to_packed = plain_bits_to_packed,
	.packed_into_bits = plain_packed_into_bits,
}};

BB_END_TARGET
#endif
