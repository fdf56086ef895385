#include <stdlib.h>
#include <string.h>

#include "core/simd/level.h"

BbSimdLevel bb_simd_level = BB_SIMD_PORTABLE;

static BbSimdLevel
level_of_cpu(void)
{
#ifdef BB_HAVE_X86_KERNELS
	__builtin_cpu_init();
	if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
		  __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")))
		return BB_SIMD_PORTABLE;
	if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
		__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
		__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2") &&
		__builtin_cpu_supports("avx512vpopcntdq") && __builtin_cpu_supports("gfni"))
		return BB_SIMD_AVX512;
	return BB_SIMD_AVX2;
#else
	return BB_SIMD_PORTABLE;
#endif
}

BbSimdLevel
bb_simd_best_level(void)
{
	const char *cap = getenv("BITBLOOM_SIMD");
	BbSimdLevel level = level_of_cpu();

	if (cap != NULL && strcmp(cap, "portable") == 0)
		return BB_SIMD_PORTABLE;
	if (cap != NULL && strcmp(cap, "avx2") == 0)
		return BB_MIN(level, BB_SIMD_AVX2);
	return level;
}
