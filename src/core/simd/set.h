/*
 * Kernels on sets of 16-bit numbers, in three shapes:
 *
 *	array	ascending numbers
 *	packed	their low bytes, and how many fall in each block of 256
 *	bits	a bitset of BB_BITS_SIZE bytes
 *
 * An output must have BB_KERNEL_SLACK bytes to spare. Kernels stay within their bounds even if the
 * numbers are out of order, as they can be in a damaged value.
 */
#ifndef BB_SIMD_SET_H
#define BB_SIMD_SET_H

#include "core/base/bytes.h"
#include "core/simd/level.h"

#define BB_BITS_SIZE 8192
#define BB_BITS_WORDS 1024
#define BB_BLOCKS 256
#define BB_KERNEL_SLACK 128

/* The most numbers in an array or packed set that is given to a kernel. */
#define BB_MAX_SPARSE 4096

typedef enum BbOp
{
	BB_AND,
	BB_OR,
	BB_XOR,
	BB_AND_NOT
} BbOp;

/* Runs the statement with the operation as a constant named op, so that each gets its own loop. */
#define BB_FOR_CONSTANT_OP(variable, statement)                                                    \
	do                                                                                             \
	{                                                                                              \
		if ((variable) == BB_OR)                                                                   \
		{                                                                                          \
			const BbOp op = BB_OR;                                                                 \
			statement;                                                                             \
		}                                                                                          \
		else if ((variable) == BB_XOR)                                                             \
		{                                                                                          \
			const BbOp op = BB_XOR;                                                                \
			statement;                                                                             \
		}                                                                                          \
		else if ((variable) == BB_AND_NOT)                                                         \
		{                                                                                          \
			const BbOp op = BB_AND_NOT;                                                            \
			statement;                                                                             \
		}                                                                                          \
		else                                                                                       \
		{                                                                                          \
			const BbOp op = BB_AND;                                                                \
			statement;                                                                             \
		}                                                                                          \
	} while (0)

/* For words and for vectors. */
#define BB_APPLY(op, a, b)                                                                         \
	((op) == BB_AND	  ? (a) & (b)                                                                  \
	 : (op) == BB_OR  ? (a) | (b)                                                                  \
	 : (op) == BB_XOR ? (a) ^ (b)                                                                  \
					  : (a) & ~(b))

typedef struct BbArray
{
	const BbU16 *lows;
	uint32_t count;
} BbArray;

typedef struct BbPacked
{
	const uint8_t *lows;   /* 16 bytes past the last one can be read */
	const uint8_t *counts; /* they add up to the number of lows */
	uint32_t first;		   /* the block of counts[0] */
	uint32_t span;
} BbPacked;

typedef struct BbSetKernels
{
	/* The output may be the first input. */
	void (*bits_combine)(BbOp op, uint8_t *out, const uint8_t *a, const uint8_t *b);
	uint32_t (*bits_count)(const uint8_t *bits, uint32_t words);
	uint32_t (*bits_count_and)(const uint8_t *a, const uint8_t *b);
	uint32_t (*bits_count_runs)(const uint8_t *bits, uint32_t enough); /* it may stop at enough */
	uint32_t (*array_count_runs)(BbArray array);

	/* Runs are pairs of a first and a last number; the counts are of runs. */
	uint32_t (*runs_count)(
		BbArray runs); /* the numbers in them; UINT32_MAX unless they ascend with gaps */
	uint32_t (*runs_count_and)(BbArray a, BbArray b);
	uint32_t (*sum_bytes)(const uint8_t *bytes, uint32_t length);

	uint32_t (*bits_to_array)(const uint8_t *bits, BbU16 *out);
	uint32_t (*packed_to_array)(const BbPacked *packed, BbU16 *out);

	/*
	 * Here and below, a packed output has BB_BLOCKS counts, which must be zeros beforehand. That of
	 * a full block wraps to 0.
	 */
	void (*bits_to_packed)(const uint8_t *bits, uint8_t *lows, uint8_t *counts);
	void (*array_to_packed)(BbArray array, uint8_t *lows, uint8_t *counts);

	/* bits = bits OP set, for any operation but BB_AND. */
	void (*array_into_bits)(BbOp op, BbArray array, uint8_t *bits);
	void (*packed_into_bits)(BbOp op, const BbPacked *packed, uint8_t *bits);

	/* The members of a that are, or are not, in b, which is not empty. With no output they are only
	 * counted. */
	uint32_t (*array_filter_array)(BbArray a, BbArray b, bool present, BbU16 *out);
	uint32_t (*array_filter_bits)(BbArray a, const uint8_t *b, bool present, BbU16 *out);
	uint32_t (*packed_filter_packed)(const BbPacked *a, const BbPacked *b, bool present,
									 uint8_t *lows, uint8_t *counts);
	uint32_t (*packed_filter_bits)(const BbPacked *a, const uint8_t *b, bool present, uint8_t *lows,
								   uint8_t *counts);

	/* For each of a: twice the number of b's that are smaller, and 1 more if b has it. */
	void (*array_locate_packed)(BbArray a, const BbPacked *b, uint16_t *places);

	/* As array_merge. It is fastest with few numbers in each block. */
	uint32_t (*packed_merge)(BbOp op, const BbPacked *a, const BbPacked *b, uint8_t *lows,
							 uint8_t *counts);

	/* BB_OR or BB_XOR of arrays that are not empty and hold at most BB_MAX_SPARSE together. */
	uint32_t (*array_merge)(BbOp op, BbArray a, BbArray b, BbU16 *out);

	/* The same with every repeat kept. */
	void (*arrays_interleave)(BbArray a, BbArray b, BbU16 *out);
} BbSetKernels;

#pragma GCC visibility push(hidden)
extern const BbSetKernels bb_set_portable[1];
extern const BbSetKernels bb_set_avx2[1];
extern const BbSetKernels bb_set_avx512[1];
#pragma GCC visibility pop

BB_INLINE const BbSetKernels *
bb_kernels(void)
{
	return BB_SIMD_PICK(bb_set);
}

#endif
