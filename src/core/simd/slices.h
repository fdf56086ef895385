/* Kernels on strings of bits of any number of words: masks of positions, and a bsi's slices. */
#ifndef BB_SIMD_SLICES_H
#define BB_SIMD_SLICES_H

#include "core/base/bytes.h"
#include "core/simd/level.h"

typedef struct BbSliceKernels
{
	/*
	 * Write the bits that the mask picks side by side, from the given bit of the output on, and
	 * give their number. The rest of the last word is cleared, and so may be the next word.
	 */
	uint32_t (*compress)(BbU64 *out, uint32_t at, const BbU64 *bits, const BbU64 *mask,
						 uint32_t words);

	/* The reverse: OR the bits from the given one on into the mask's places. */
	void (*expand)(BbU64 *out, const BbU64 *mask, uint32_t words, const BbU64 *bits, uint32_t at,
				   uint32_t last_word);

	uint32_t (*count_and)(const BbU64 *a, const BbU64 *b, uint32_t words);

	/*
	 * Take out of tied the places whose digit is not the wanted one, and out of kept too unless it
	 * is NULL. Gives whether any is still tied.
	 */
	bool (*untie)(BbU64 *tied, BbU64 *kept, const BbU64 *digit, bool wanted, uint32_t words);

	/*
	 * Turn 64 numbers of this many bits into a word for each bit, or back. They work in place, in
	 * an array of 64.
	 */
	void (*slice)(uint64_t *words, uint32_t width);
	void (*unslice)(uint64_t *words, uint32_t width);
} BbSliceKernels;

#pragma GCC visibility push(hidden)
extern const BbSliceKernels bb_slices_portable[1];
extern const BbSliceKernels bb_slices_avx2[1];
#pragma GCC visibility pop

/* They wait on memory or on BMI2, so wider vectors would add nothing. */
#define bb_slices_avx512 bb_slices_avx2

BB_INLINE const BbSliceKernels *
bb_slice_kernels(void)
{
	return BB_SIMD_PICK(bb_slices);
}

#endif
