#include "core/filter/batch.h"
#include "core/filter/blocks.h"
#include "core/simd/filter.h"

BB_INLINE bool
block_has(const uint8_t *block, uint64_t draw, uint32_t count)
{
	uint64_t present = 1;

	for (uint32_t i = 0; i < count; i++, draw >>= BB_BIT_INDEX_BITS)
		present &= bb_load64(block + draw / 64 % 8 * 8) >> draw % 64;
	return present;
}

BB_INLINE bool
block_set(uint8_t *block, uint64_t draw, uint32_t count)
{
	uint64_t added = 0;

	for (uint32_t i = 0; i < count; i++, draw >>= BB_BIT_INDEX_BITS)
	{
		uint8_t *at = block + draw / 64 % 8 * 8;
		uint64_t bit = UINT64_C(1) << draw % 64;

		added |= bit & ~bb_load64(at);
		bb_store64(at, bb_load64(at) | bit);
	}
	return added != 0;
}

#define KERNELS bb_filter_kernels_portable
#include "core/simd/filter_loops.h"
