#include "core/simd/slices.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>

BB_BEGIN_AVX2

#define extract _pext_u64
#define deposit _pdep_u64
#define KERNELS bb_slices_avx2
#include "core/simd/slices_loops.h"

BB_END_TARGET
#endif
