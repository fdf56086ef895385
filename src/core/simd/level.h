/*
 * The instruction set that kernels use. Each family of kernels has one file for each level, and
 * picks among them by bb_simd_level. Every level gives the same bytes.
 */
#ifndef BB_SIMD_LEVEL_H
#define BB_SIMD_LEVEL_H

#include "core/base/host.h"

typedef enum BbSimdLevel
{
	BB_SIMD_PORTABLE,
	BB_SIMD_AVX2,  /* Haswell, Zen and later */
	BB_SIMD_AVX512 /* with VBMI2, VPOPCNTDQ and GFNI: Ice Lake, Zen 4 and later */
} BbSimdLevel;

/* Portable until the host sets it. */
extern BbSimdLevel bb_simd_level __attribute__((visibility("hidden")));

/* The best level of this CPU, or a lower one that BITBLOOM_SIMD names: "portable" or "avx2". */
extern BbSimdLevel bb_simd_best_level(void);

#if defined(__x86_64__)
#define BB_HAVE_X86_KERNELS 1

/* The functions between BB_BEGIN_... and BB_END_TARGET may use that level's instructions. */
#define BB_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define BB_BEGIN_TARGET(features)                                                                  \
	BB_PRAGMA(clang attribute push(__attribute__((target(features))), apply_to = function))
#define BB_END_TARGET BB_PRAGMA(clang attribute pop)
#else
#define BB_BEGIN_TARGET(features) BB_PRAGMA(GCC push_options) BB_PRAGMA(GCC target(features))
#define BB_END_TARGET BB_PRAGMA(GCC pop_options)
#endif
#define BB_BEGIN_AVX2 BB_BEGIN_TARGET("avx2,bmi,bmi2,popcnt")
#define BB_BEGIN_AVX512                                                                            \
	BB_BEGIN_TARGET("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,"          \
					"avx512vbmi2,avx512vpopcntdq,gfni")

/* The one of name_portable, name_avx2 and name_avx512 that suits the level. */
#define BB_SIMD_PICK(name)                                                                         \
	(bb_simd_level == BB_SIMD_AVX512 ? name##_avx512                                               \
	 : bb_simd_level == BB_SIMD_AVX2 ? name##_avx2                                                 \
									 : name##_portable)
#else
#define BB_SIMD_PICK(name) (name##_portable)
#endif

#endif
