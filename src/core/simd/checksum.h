/* XXH3 for long inputs, compiled once for each level. Short keys are better hashed inline. */
#ifndef BB_SIMD_CHECKSUM_H
#define BB_SIMD_CHECKSUM_H

#include "core/simd/level.h"

extern uint64_t bb_checksum_portable(const void *bytes, size_t size, uint64_t seed);
extern uint64_t bb_checksum_avx2(const void *bytes, size_t size, uint64_t seed);
extern uint64_t bb_checksum_avx512(const void *bytes, size_t size, uint64_t seed);

BB_INLINE uint64_t
bb_checksum(const void *bytes, size_t size, uint64_t seed)
{
	return BB_SIMD_PICK(bb_checksum)(bytes, size, seed);
}

#endif
