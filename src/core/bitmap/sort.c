/*
 * Sorting ids by radix, on only those bits in which they differ.
 *
 * At most three passes put the top bits in order, the least significant digit first. That leaves
 * nothing to do for ids within a range of 2^33, and only short ties for random 64-bit ones.
 */
#include "core/bitmap/bitmap.h"

#define MAX_DIGIT_BITS 11
#define MAX_PASSES 3

/* Up to this many, counting how many others are smaller beats setting up passes. */
#define FEW_IDS 24

/* Ids are handled this many at a time, with a chance to cancel between them. */
#define STEP ((size_t) 1 << 20)

typedef struct Digits
{
	uint64_t base; /* digits are taken from the distance to this id */
	uint32_t shift;
	uint32_t bits;
	uint32_t passes;
} Digits;

/* Quadratic, but with no branch that depends on the ids. */
static void
sort_few(int64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		int64_t largest = ids[i];

		for (size_t j = 0; j < i; j++)
		{
			int64_t other = ids[j];

			ids[j] = BB_MIN(other, largest);
			largest = BB_MAX(other, largest);
		}
		ids[i] = largest;
	}
}

static bool
is_sorted(const int64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (ids[i] < ids[i - 1])
			return false;
	return true;
}

static Digits
choose_digits(const int64_t *ids, size_t count)
{
	int64_t least = ids[0];
	int64_t most = ids[0];

	for (size_t i = 1; i < count; i++)
	{
		least = BB_MIN(least, ids[i]);
		most = BB_MAX(most, ids[i]);
	}

	uint32_t width = bb_bit_width((uint64_t) most - (uint64_t) least);
	uint32_t widest = BB_MIN(bb_bit_width(count), MAX_DIGIT_BITS);

	/* With four bits to spare beyond the count's, one evenly spread id in sixteen has a tie. */
	uint32_t wanted = BB_MIN(width, bb_bit_width(count) + 4);
	uint32_t passes = BB_MIN((wanted + widest - 1) / widest, MAX_PASSES);
	uint32_t bits = BB_MIN((width + passes - 1) / passes, widest);

	return (Digits){(uint64_t) least, width - BB_MIN(width, bits * passes), bits, passes};
}

/* Gives whichever of the two arrays the ids end up in. */
static int64_t *
sort_by_digits(int64_t *ids, int64_t *spare, size_t count, Digits digits)
{
	uint32_t places[MAX_PASSES][1 << MAX_DIGIT_BITS];
	uint64_t mask = ((uint64_t) 1 << digits.bits) - 1;

	for (uint32_t pass = 0; pass < MAX_PASSES; pass++)
		memset(places[pass], 0, sizeof(uint32_t) << digits.bits);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t rest = ((uint64_t) ids[i] - digits.base) >> digits.shift;

		for (uint32_t pass = 0; pass < digits.passes; pass++, rest >>= digits.bits)
			places[pass][rest & mask]++;
		if (bb_unlikely(i % STEP == STEP - 1))
			bb_check_cancel();
	}
	for (uint32_t pass = 0; pass < digits.passes; pass++)
	{
		uint32_t shift = digits.shift + pass * digits.bits;
		uint32_t *place = places[pass];
		int64_t *from = ids;

		for (uint32_t digit = 0, total = 0; digit <= mask; digit++)
		{
			uint32_t size = place[digit];

			place[digit] = total;
			total += size;
		}
		for (size_t start = 0; start < count; start += STEP)
		{
			for (size_t i = start, end = BB_MIN(count, start + STEP); i < end; i++)
				spare[place[((uint64_t) from[i] - digits.base) >> shift & mask]++] = from[i];
			bb_check_cancel();
		}
		ids = spare;
		spare = from;
	}
	return ids;
}

/* Each level of recursion settles at least five more bits. */
static void
sort_using(int64_t *ids, int64_t *spare, size_t count)
{
	if (count <= FEW_IDS)
	{
		sort_few(ids, count);
		return;
	}
	if (is_sorted(ids, count))
		return;

	Digits digits = choose_digits(ids, count);

	if (sort_by_digits(ids, spare, count, digits) != ids)
		memcpy(ids, spare, count * sizeof(int64_t));
	for (size_t i = 1; digits.shift > 0 && i < count; i++)
	{
		if (bb_likely(ids[i - 1] <= ids[i]))
			continue;

		uint64_t tie = ((uint64_t) ids[i] - digits.base) >> digits.shift;
		size_t start = i - 1;

		while (start > 0 && ((uint64_t) ids[start - 1] - digits.base) >> digits.shift == tie)
			start--;
		while (i + 1 < count && ((uint64_t) ids[i + 1] - digits.base) >> digits.shift == tie)
			i++;
		sort_using(ids + start, spare, i + 1 - start);
	}
}

void
bb_sort_ids(int64_t *ids, size_t count)
{
	if (is_sorted(ids, count))
		return;

	int64_t few[128];
	int64_t *spare = count <= 128 ? few : bb_alloc(count * sizeof(int64_t));

	sort_using(ids, spare, count);
	if (spare != few)
		bb_free(spare);
}
