#include "core/simd/set.h"

#ifdef BB_HAVE_X86_KERNELS
#include <immintrin.h>

BB_BEGIN_AVX512

BB_INLINE __m256i
load_padded(const BbU16 *lows, size_t count)
{
	return _mm256_mask_loadu_epi16(
		_mm256_set1_epi16(-1), (__mmask16) _bzhi_u32(0xFFFF, (uint32_t) BB_MIN(count, 16)), lows);
}

/* Compressing in a register and then storing is much faster on Zen 4 than the combined form. */
BB_INLINE void
emit(BbU16 *out, __m256i lanes, uint32_t mask)
{
	_mm256_storeu_si256((__m256i *) out, _mm256_maskz_compress_epi16((__mmask16) mask, lanes));
}

#include "core/simd/packed_x86.h"

#define EACH_BYTE 0x0101010101010101LL
#define BYTES_0_TO_7 0x0706050403020100LL
#define POWERS_UP ((long long) 0x8040201008040201U)
#define POWERS_DOWN 0x0102040810204080LL

/* A vector whose every byte holds the number given for its 64-bit lane. */
BB_INLINE __m512i
fill_lanes(__m512i numbers)
{
	return _mm512_mullo_epi64(numbers, _mm512_set1_epi64(EACH_BYTE));
}

BB_INLINE __m512i
bytes_0_to_63(void)
{
	return fill_lanes(_mm512_setr_epi64(0, 8, 16, 24, 32, 40, 48, 56)) + BYTES_0_TO_7;
}

static uint32_t
bits_count_and(const uint8_t *a, const uint8_t *b)
{
	__m512i even = _mm512_setzero_si512();
	__m512i odd = _mm512_setzero_si512();

	for (size_t at = 0; at < BB_BITS_SIZE; at += 128)
	{
		even += _mm512_popcnt_epi64(_mm512_loadu_si512(a + at) & _mm512_loadu_si512(b + at));
		odd +=
			_mm512_popcnt_epi64(_mm512_loadu_si512(a + at + 64) & _mm512_loadu_si512(b + at + 64));
	}
	return (uint32_t) _mm512_reduce_add_epi64(even + odd);
}

static uint32_t
bits_count_runs(const uint8_t *bits, uint32_t enough)
{
	__m512i starts = _mm512_setzero_si512();
	__m512i previous = _mm512_setzero_si512();

	for (size_t at = 0; at < BB_BITS_SIZE; at += 64)
	{
		__m512i words = _mm512_loadu_si512(bits + at);
		__m512i before = _mm512_shldi_epi64(words, _mm512_alignr_epi64(words, previous, 7), 1);

		starts += _mm512_popcnt_epi64(words & ~before);
		previous = words;
	}
	return (uint32_t) _mm512_reduce_add_epi64(starts);
}

static uint32_t
bits_to_array(const uint8_t *bits, BbU16 *out)
{
	const __m512i positions = bytes_0_to_63();
	size_t count = 0;

	for (size_t first = 0; first < BB_BITS_WORDS; first += 64)
	{
		uint64_t occupied = 0;

		for (size_t i = 0; i < 64; i += 8)
		{
			__m512i words = _mm512_loadu_si512(bits + 8 * (first + i));

			occupied |= (uint64_t) _mm512_test_epi64_mask(words, words) << i;
		}
		for (; occupied != 0; occupied &= occupied - 1)
		{
			size_t i = first + _tzcnt_u64(occupied);
			uint64_t word = bb_load64(bits + 8 * i);
			__m512i found = _mm512_maskz_compress_epi8(word, positions);
			__m512i base = _mm512_set1_epi16((short) (64 * i));

			_mm512_storeu_si512(out + count,
								_mm512_cvtepu8_epi16(_mm512_castsi512_si256(found)) | base);
			if (popcount(word) > 32)
				_mm512_storeu_si512(out + count + 32,
									_mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(found, 1)) |
										base);
			count += popcount(word);
		}
	}
	return (uint32_t) count;
}

static void
bits_to_packed(const uint8_t *bits, uint8_t *lows, uint8_t *counts)
{
	const __m512i positions = bytes_0_to_63();

	for (size_t block = 0; block < BB_BLOCKS; block++)
	{
		const uint8_t *start = lows;

		for (size_t i = 0; i < 4; i++)
		{
			uint64_t word = bb_load64(bits + 32 * block + 8 * i);

			_mm512_storeu_si512(lows, _mm512_maskz_compress_epi8(
										  word, positions | _mm512_set1_epi8((char) (64 * i))));
			lows += popcount(word);
		}
		counts[block] = (uint8_t) (lows - start);
	}
}

/*
 * The 256 bits of a block for up to 16 of its low bytes.
 *
 * Seen as an 8 x 8 matrix, the word that has one bit set is the outer product of "which byte" and
 * "which bit". The sum of eight such products is one product of matrices over GF(2), which GFNI
 * computes in each lane. The eight lanes are the block's four words for each half of the input.
 */
BB_INLINE __m256i
block_bits(const uint8_t *lows, int count)
{
	const __m512i halves = _mm512_setr_epi64(0, 0, 0, 0, 1, 1, 1, 1);
	const __m512i places = fill_lanes(_mm512_slli_epi64(halves, 3)) + BYTES_0_TO_7;
	const __m512i word_starts = fill_lanes(_mm512_setr_epi64(0, 64, 128, 192, 0, 64, 128, 192));
	const __m512i byte_table = fill_lanes(_mm512_setr_epi64(1, 2, 4, 8, 16, 32, 64, 128));
	const __m512i powers = _mm512_set1_epi64(POWERS_UP);

	__m512i spread = _mm512_permutexvar_epi64(halves, _mm512_zextsi128_si512(load_bytes(lows)));
	__m512i in_word = _mm512_sub_epi8(spread, word_starts);
	__mmask64 given = _mm512_cmplt_epu8_mask(places, _mm512_set1_epi8((char) count));
	__mmask64 here = _mm512_mask_cmplt_epu8_mask(given, in_word, _mm512_set1_epi8(64));
	__m512i which_byte = _mm512_maskz_permutexvar_epi8(here, in_word, byte_table);
	__m512i which_bit = _mm512_shuffle_epi8(powers, in_word);

	/* The inner products with a constant only transpose. */
	__m512i words = _mm512_gf2p8affine_epi64_epi8(
		_mm512_gf2p8affine_epi64_epi8(powers, which_byte, 0),
		_mm512_gf2p8affine_epi64_epi8(_mm512_set1_epi64(POWERS_DOWN), which_bit, 0), 0);

	return _mm512_castsi512_si256(words) | _mm512_extracti64x4_epi64(words, 1);
}

BB_INLINE void
scatter_blocks(BbOp op, BbPacked packed, uint8_t *bits)
{
	for (size_t i = 0; i < packed.span; i++)
	{
		uint8_t *at = bits + 32 * (packed.first + i);
		int count = packed.counts[i];
		__m256i block = block_bits(packed.lows, count);

		for (int done = 16; bb_unlikely(done < count); done += 16)
			block |= block_bits(packed.lows + done, count - done);
		_mm256_storeu_si256((__m256i *) at, BB_APPLY(op, load_lanes(at), block));
		packed.lows += count;
	}
}

static void
packed_into_bits(BbOp operation, const BbPacked *packed, uint8_t *bits)
{
	BB_FOR_CONSTANT_OP(operation, scatter_blocks(op, *packed, bits));
}

const BbSetKernels bb_set_avx512[1] = {{
	X86_KERNELS,
	.bits_count = plain_bits_count,
	.bits_count_and = bits_count_and,
	.bits_count_runs = bits_count_runs,
	.bits_to_array = bits_to_array,
	.bits_to_packed = bits_to_packed,
	.packed_into_bits = packed_into_bits,
}};

BB_END_TARGET
#endif
