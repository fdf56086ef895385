#include "core/filter/batch.h"
#include "core/filter/blocks.h"
#include "core/simd/filter.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>

BB_BEGIN_AVX2

/* Lane i gets the draw's index i in its low 9 bits, which start at bit i of byte i. */
BB_INLINE __m256i
spread(uint64_t draw)
{
	__m256i pairs = _mm256_shuffle_epi8(
		_mm256_set1_epi64x((long long) draw),
		_mm256_setr_epi32(0x0100, 0x0201, 0x0302, 0x0403, 0x0504, 0x0605, 0x0706, 0));

	return _mm256_srlv_epi32(pairs, _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

BB_INLINE bool
block_has(const uint8_t *block, uint64_t draw, uint32_t count)
{
	__m256i indexes = spread(draw);
	__m256i lanes = _mm256_srli_epi32(indexes, 5);
	__m256 low = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *) block), lanes);
	__m256 high = _mm256_permutevar8x32_ps(_mm256_loadu_ps((const float *) (block + 32)), lanes);
	__m256 words = _mm256_blendv_ps(low, high, _mm256_castsi256_ps(_mm256_slli_epi32(indexes, 23)));

	/* Each wanted bit moves to the top of its lane. */
	__m256i bits = _mm256_sllv_epi32(_mm256_castps_si256(words),
									 _mm256_andnot_si256(indexes, _mm256_set1_epi32(31)));

	return _bzhi_u32(~(uint32_t) _mm256_movemask_ps(_mm256_castsi256_ps(bits)), count) == 0;
}

/* A shift by 64 or more gives 0, so only the word that holds an index gets a bit. */
BB_INLINE bool
block_set(uint8_t *block, uint64_t draw, uint32_t count)
{
	const __m256i one = _mm256_set1_epi64x(1);
	__m256i old_low = _mm256_loadu_si256((const __m256i *) block);
	__m256i old_high = _mm256_loadu_si256((const __m256i *) (block + 32));
	__m256i rest = _mm256_set1_epi64x((long long) draw);
	__m256i low = _mm256_setzero_si256();
	__m256i high = low;

	for (uint32_t i = 0; i < count; i++, rest = _mm256_srli_epi64(rest, BB_BIT_INDEX_BITS))
	{
		__m256i index = rest & _mm256_set1_epi64x(511);

		low |= _mm256_sllv_epi64(one, index ^ _mm256_setr_epi64x(0, 64, 128, 192));
		high |= _mm256_sllv_epi64(one, index ^ _mm256_setr_epi64x(256, 320, 384, 448));
	}
	_mm256_storeu_si256((__m256i *) block, old_low | low);
	_mm256_storeu_si256((__m256i *) (block + 32), old_high | high);
	return !(_mm256_testc_si256(old_low, low) & _mm256_testc_si256(old_high, high));
}

#define KERNELS bb_filter_kernels_avx2
#include "core/simd/filter_loops.h"

BB_END_TARGET
#endif
