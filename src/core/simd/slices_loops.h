/*
 * The slice kernels, which each level compiles with its own instructions. The including file names
 * its table KERNELS, and defines extract(bits, mask) and deposit(bits, mask) as BMI2's pext and
 * pdep.
 */
#include "core/simd/slices.h"

static uint32_t
compress(BbU64 *out, uint32_t at, const BbU64 *bits, const BbU64 *mask, uint32_t words)
{
	uint32_t end = at;
	uint64_t word = at % 64 == 0 ? 0 : out[at / 64] & UINT64_MAX >> (64 - at % 64);

	for (size_t i = 0; i < words; i++)
	{
		uint64_t picked = extract(bits[i], mask[i]);
		uint32_t filled = end % 64;
		uint32_t count = (uint32_t) __builtin_popcountll(mask[i]);

		out[end / 64] = word |= picked << filled;
		word = filled + count < 64 ? word : picked >> 1 >> (63 - filled);
		end += count;
	}
	out[end / 64] = word;
	return end - at;
}

static void
expand(BbU64 *out, const BbU64 *mask, uint32_t words, const BbU64 *bits, uint32_t at,
	   uint32_t last_word)
{
	for (size_t i = 0; i < words; i++)
	{
		uint64_t places = mask[i];
		uint64_t next = bb_likely(at / 64 < last_word)
							? bits[at / 64] >> at % 64 | bits[at / 64 + 1] << 1 << (63 - at % 64)
							: bits[last_word] >> at % 64;

		out[i] |= deposit(next, places);
		at += (uint32_t) __builtin_popcountll(places);
	}
}

static uint32_t
count_and(const BbU64 *a, const BbU64 *b, uint32_t words)
{
	uint64_t count = 0;

	for (size_t i = 0; i < words; i++)
		count += (uint64_t) __builtin_popcountll(a[i] & b[i]);
	return (uint32_t) count;
}

static bool
untie(BbU64 *restrict tied, BbU64 *restrict kept, const BbU64 *digit, bool wanted, uint32_t words)
{
	uint64_t flip = wanted ? UINT64_MAX : 0;
	uint64_t any = 0;

	for (size_t i = 0; i < words; i++)
	{
		uint64_t leaving = tied[i] & (digit[i] ^ flip);

		if (kept != NULL)
			kept[i] &= ~leaving;
		any |= tied[i] ^= leaving;
	}
	return any != 0;
}

/*
 * Transpose each square of side by side bits that the first words hold, by swapping ever smaller
 * corners (Warren, Hacker's Delight, 7-3).
 */
BB_INLINE void
transpose(uint64_t *words, uint32_t side)
{
#pragma GCC unroll 6
	for (uint32_t half = side / 2; half > 0; half /= 2)
	{
		uint64_t corner = UINT64_MAX / (((uint64_t) 1 << half) + 1);

		for (uint32_t start = 0; start < side; start += 2 * half)
			for (uint64_t *word = words + start; word < words + start + half; word++)
			{
				uint64_t swapped = (word[0] >> half ^ word[half]) & corner;

				word[half] ^= swapped;
				word[0] ^= swapped << half;
			}
	}
}

/* Narrow numbers share words, so that there are fewer to transpose. */
BB_INLINE void
slice_squares(uint64_t *words, uint32_t side)
{
	for (uint32_t start = side; start < 64; start += side)
		for (uint32_t i = 0; i < side; i++)
			words[i] |= words[start + i] << start;
	transpose(words, side);
}

BB_INLINE void
unslice_squares(uint64_t *words, uint32_t width, uint32_t side)
{
	for (uint32_t i = width; i < side; i++)
		words[i] = 0;
	transpose(words, side);
	for (int start = 64 - (int) side; start >= 0; start -= (int) side)
		for (uint32_t i = 0; i < side; i++)
			words[start + i] = words[i] >> start & UINT64_MAX >> (64 - side);
}

static void
slice(uint64_t *words, uint32_t width)
{
	if (width <= 8)
		slice_squares(words, 8);
	else if (width <= 32)
		slice_squares(words, 32);
	else
		slice_squares(words, 64);
}

static void
unslice(uint64_t *words, uint32_t width)
{
	if (width <= 8)
		unslice_squares(words, width, 8);
	else if (width <= 32)
		unslice_squares(words, width, 32);
	else
		unslice_squares(words, width, 64);
}

const BbSliceKernels KERNELS[1] = {{compress, expand, count_and, untie, slice, unslice}};
