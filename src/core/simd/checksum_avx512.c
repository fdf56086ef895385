#include "core/simd/checksum.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>
#include <string.h>

BB_BEGIN_AVX512

#define XXH_INLINE_ALL
#define XXH_VECTOR XXH_AVX512
#include <xxhash.h>

uint64_t
bb_checksum_avx512(const void *bytes, size_t size, uint64_t seed)
{
	return XXH3_64bits_withSeed(bytes, size, seed);
}

BB_END_TARGET
#endif
