#include "core/filter/batch.h"
#include "core/filter/blocks.h"
#include "core/simd/filter.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>

BB_BEGIN_AVX512

BB_INLINE bool
block_has(const uint8_t *block, uint64_t draw, uint32_t count)
{
	__m512i indexes = _mm512_srlv_epi64(_mm512_set1_epi64((long long) draw),
										_mm512_setr_epi64(0, 9, 18, 27, 36, 45, 54, 63));
	__m512i words =
		_mm512_permutexvar_epi64(_mm512_srli_epi64(indexes, 6), _mm512_loadu_si512(block));

	return _mm512_mask_testn_epi64_mask((__mmask8) ((1U << count) - 1), words,
										_mm512_rolv_epi64(_mm512_set1_epi64(1), indexes)) == 0;
}

/* A shift by 64 or more gives 0, so only the word that holds an index gets a bit. */
BB_INLINE bool
block_set(uint8_t *block, uint64_t draw, uint32_t count)
{
	const __m512i firsts = _mm512_setr_epi64(0, 64, 128, 192, 256, 320, 384, 448);
	__m512i old = _mm512_loadu_si512(block);
	__m512i rest = _mm512_set1_epi64((long long) draw);
	__m512i bits = _mm512_setzero_si512();

	for (uint32_t i = 0; i < count; i++, rest = _mm512_srli_epi64(rest, BB_BIT_INDEX_BITS))
		bits |= _mm512_sllv_epi64(_mm512_set1_epi64(1), (rest & _mm512_set1_epi64(511)) ^ firsts);
	_mm512_storeu_si512(block, old | bits);
	return _mm512_test_epi64_mask(~old, bits) != 0;
}

#define KERNELS bb_filter_kernels_avx512
#include "core/simd/filter_loops.h"

BB_END_TARGET
#endif
