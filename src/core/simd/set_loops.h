/* Set kernels in plain C that every level shares: each compiles them with its own instructions. */
#ifndef BB_SIMD_SET_LOOPS_H
#define BB_SIMD_SET_LOOPS_H

#include "core/simd/set.h"

BB_INLINE uint32_t
popcount(uint64_t word)
{
	return (uint32_t) __builtin_popcountll(word);
}

BB_INLINE void
combine_words(BbOp op, BbU64 *out, const BbU64 *a, const BbU64 *b)
{
	for (uint32_t i = 0; i < BB_BITS_WORDS; i++)
		out[i] = BB_APPLY(op, a[i], b[i]);
}

static void
bits_combine(BbOp operation, uint8_t *out, const uint8_t *a, const uint8_t *b)
{
	BB_FOR_CONSTANT_OP(operation,
					   combine_words(op, (BbU64 *) out, (const BbU64 *) a, (const BbU64 *) b));
}

static inline uint32_t
plain_bits_count(const uint8_t *bits, uint32_t words)
{
	uint64_t count = 0;

	for (size_t i = 0; i < words; i++)
		count += popcount(bb_load64(bits + 8 * i));
	return (uint32_t) count;
}

static uint32_t
sum_bytes(const uint8_t *bytes, uint32_t length)
{
	uint16_t sum = 0; /* at most BB_BLOCKS bytes, so it cannot wrap */

	for (size_t i = 0; i < length; i++)
		sum += bytes[i];
	return sum;
}

/* The top bit keeps the count of trailing zeros defined; what is written for it is never used. */
BB_INLINE uint32_t
take_lowest_bit(uint64_t *word)
{
	uint32_t position = (uint32_t) __builtin_ctzll(*word | (uint64_t) 1 << 63);

	*word &= *word - 1;
	return position;
}

/* Four at a time, needed or not: a mispredicted loop exit costs more than the spare stores. */
static inline uint32_t
plain_bits_to_array(const uint8_t *bits, BbU16 *out)
{
	uint32_t count = 0;

	for (uint32_t i = 0; i < BB_BITS_WORDS; i++)
	{
		uint64_t word = ((const BbU64 *) bits)[i];
		BbU16 *at = out + count;

		count += popcount(word);
		do
		{
			for (int step = 0; step < 4; step++)
				*at++ = (uint16_t) (64 * i + take_lowest_bit(&word));
		} while (word != 0);
	}
	return count;
}

static inline void
plain_bits_to_packed(const uint8_t *bits, uint8_t *lows, uint8_t *counts)
{
	for (uint32_t block = 0; block < BB_BLOCKS; block++)
	{
		const uint8_t *start = lows;

#pragma GCC unroll 4
		for (uint32_t i = 0; i < 4; i++)
		{
			uint64_t word = ((const BbU64 *) bits)[4 * block + i];
			uint8_t *at = lows;

			lows += popcount(word);
			do
			{
				for (int step = 0; step < 4; step++)
					*at++ = (uint8_t) (64 * i + take_lowest_bit(&word));
			} while (word != 0);
		}
		counts[block] = (uint8_t) (lows - start);
	}
}

/* The lows; and for each block that has any, how many numbers there are up to its end. */
BB_INLINE void
split_blocks(BbArray array, uint8_t *restrict lows, uint16_t *restrict ends)
{
	for (size_t i = 0; i < array.count; i++)
		lows[i] = (uint8_t) array.lows[i];
#pragma GCC unroll 4
	for (size_t i = 0; i < array.count; i++)
		ends[((const uint8_t *) array.lows)[2 * i + 1]] = (uint16_t) (i + 1);
}

/* Its counts for all blocks. The room must be zeros. */
BB_INLINE const uint8_t *
all_counts(const BbPacked *packed, uint8_t *room)
{
	memcpy(room + packed->first, packed->counts, packed->span);
	return room;
}

BB_INLINE uint32_t
locate_in_block(const uint8_t *lows, uint32_t start, uint32_t end, uint8_t low)
{
	while (start < end && lows[start] < low)
		start++;
	return 2 * start + (start < end && lows[start] == low);
}

typedef uint32_t BlockMerge(BbOp op, const uint8_t *a, size_t a_count, const uint8_t *b,
							size_t b_count, uint8_t *out);

BB_INLINE uint32_t
merge_blocks(BlockMerge *merge, BbOp op, const BbPacked *a, const BbPacked *b, uint8_t *lows,
			 uint8_t *counts)
{
	uint8_t room[2][BB_BLOCKS] = {0};
	const uint8_t *a_counts = all_counts(a, room[0]);
	const uint8_t *b_counts = all_counts(b, room[1]);
	const uint8_t *a_lows = a->lows;
	const uint8_t *b_lows = b->lows;
	size_t end = BB_MAX(a->first + a->span, b->first + b->span);
	size_t done = 0;

	for (size_t block = BB_MIN(a->first, b->first); block < end; block++)
	{
		/* Clusters leave long gaps. */
		while (block % 4 == 0 && block + 4 < end &&
			   (bb_load32(a_counts + block) | bb_load32(b_counts + block)) == 0)
			block += 4;

		size_t a_count = a_counts[block];
		size_t b_count = b_counts[block];
		uint32_t count = merge(op, a_lows, a_count, b_lows, b_count, lows + done);

		counts[block] = (uint8_t) count;
		done += count;
		a_lows += a_count;
		b_lows += b_count;
	}
	return (uint32_t) done;
}

static uint32_t
packed_to_array(const BbPacked *packed, BbU16 *out)
{
	typedef uint8_t Narrow __attribute__((vector_size(16), aligned(1), may_alias));
	typedef uint16_t Wide __attribute__((vector_size(32), aligned(1), may_alias));
	const BbPacked set = *packed;
	size_t done = 0;

	for (uint32_t block = 0; block < set.span; block++)
	{
		uint16_t high = (uint16_t) ((set.first + block) << 8);
		size_t end = done + set.counts[block];

		do
		{
			*(Wide *) (out + done) =
				__builtin_convertvector(*(const Narrow *) (set.lows + done), Wide) | high;
			done += 16;
		} while (done < end);
		done = end;
	}
	return (uint32_t) done;
}

/* By bytes rather than words, so that neighbours wait less often for each other's stores. */
BB_INLINE void
scatter(BbOp op, BbArray array, uint8_t *bits)
{
	for (size_t i = 0; i < array.count; i++)
	{
		uint32_t low = array.lows[i];

		bits[low / 8] = (uint8_t) BB_APPLY(op, bits[low / 8], 1U << low % 8);
	}
}

static void
array_into_bits(BbOp operation, BbArray array, uint8_t *bits)
{
	BB_FOR_CONSTANT_OP(operation, scatter(op, array, bits));
}

static inline void
plain_packed_into_bits(BbOp op, const BbPacked *packed, uint8_t *bits)
{
	BbU16 lows[BB_MAX_SPARSE + BB_KERNEL_SLACK];

	array_into_bits(op, (BbArray){lows, packed_to_array(packed, lows)}, bits);
}

static uint32_t
array_filter_bits(BbArray a, const uint8_t *b, bool present, BbU16 *out)
{
	size_t count = 0;

	for (size_t i = 0; i < a.count; i++)
	{
		uint32_t low = a.lows[i];

		if (out != NULL)
			out[count] = (uint16_t) low;
		count += (((const BbU64 *) b)[low / 64] >> low % 64 & 1) ^ !present;
	}
	return (uint32_t) count;
}

static inline uint32_t
plain_array_merge(BbOp op, BbArray a, BbArray b, BbU16 *out)
{
	size_t i = 0;
	size_t j = 0;
	size_t count = 0;

	while (i < a.count && j < b.count)
	{
		uint16_t left = a.lows[i];
		uint16_t right = b.lows[j];

		out[count] = BB_MIN(left, right);
		count += (op == BB_OR) | (left != right);
		i += left <= right;
		j += right <= left;
	}
	for (; i < a.count; i++)
		out[count++] = a.lows[i];
	for (; j < b.count; j++)
		out[count++] = b.lows[j];
	return (uint32_t) count;
}

static inline void
plain_arrays_interleave(BbArray a, BbArray b, BbU16 *out)
{
	for (size_t i = 0, j = 0; i + j < a.count + b.count;)
	{
		uint32_t left = i < a.count ? a.lows[i] : UINT32_MAX;
		uint32_t right = j < b.count ? b.lows[j] : UINT32_MAX;

		out[i + j] = (uint16_t) BB_MIN(left, right);
		i += left <= right;
		j += right < left;
	}
}

static uint32_t
runs_count(BbArray runs)
{
	const BbU32 *pairs = (const BbU32 *) runs.lows;

	if (runs.count == 0)
		return 0;

	int32_t faults = (int32_t) (pairs[0] >> 16) - (int32_t) (pairs[0] & 0xFFFF);
	int32_t count = faults;

	for (size_t i = 1; i < runs.count; i++)
	{
		int32_t first = (int32_t) (pairs[i] & 0xFFFF);
		int32_t more = (int32_t) (pairs[i] >> 16) - first;

		count += more;
		faults |= more | (first - 2 - (int32_t) (pairs[i - 1] >> 16));
	}
	return faults < 0 ? UINT32_MAX : (uint32_t) count + runs.count;
}

/* The entries of a table that are the same at every level. */
#define SHARED_KERNELS                                                                             \
	.bits_combine = bits_combine, .sum_bytes = sum_bytes, .packed_to_array = packed_to_array,      \
	.array_into_bits = array_into_bits, .array_filter_bits = array_filter_bits,                    \
	.runs_count = runs_count

#endif
