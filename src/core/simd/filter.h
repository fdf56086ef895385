/* The filters' kernels: the probes and inserts of "blocked", and counting the places in use. */
#ifndef BB_SIMD_FILTER_H
#define BB_SIMD_FILTER_H

#include "core/filter/layer.h"
#include "core/simd/level.h"

typedef struct BbFilterKernels
{
	/* As in BbKind. */
	bool (*contains)(const BbLayer *layer, BbWindow *window, BbHash hash);
	void (*probe)(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found);
	size_t (*insert)(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys);

	/* As contains, for a table that is in memory but does not belong to a layer. */
	bool (*table_contains)(const BbShape *shape, const uint8_t *table, uint64_t hash);

	/* The places of 1 or 4 bits that are not 0 in a | b. The size is a multiple of 8. */
	uint64_t (*count_filled)(const uint8_t *a, const uint8_t *b, size_t size, int place_bits);
} BbFilterKernels;

extern const BbFilterKernels bb_filter_kernels_portable;
extern const BbFilterKernels bb_filter_kernels_avx2;
extern const BbFilterKernels bb_filter_kernels_avx512;

BB_INLINE const BbFilterKernels *
bb_filter_kernels(void)
{
	return BB_SIMD_PICK(&bb_filter_kernels);
}

#endif
