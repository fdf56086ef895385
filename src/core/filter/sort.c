#include "core/filter/sort.h"

#define FEW 24
#define MOST_BUCKET_BITS 16

/* Hashes are spread evenly, so one pass with a bucket for each leaves them nearly in order. */
static void
distribute(uint64_t *hashes, size_t count, uint64_t *copy)
{
	uint64_t differing = 0;

	for (size_t i = 0; i < count; i++)
	{
		bb_pace(i);
		differing |= hashes[i] ^ hashes[0];
		copy[i] = hashes[i];
	}
	if (differing == 0)
		return;

	uint32_t bits = BB_MIN(BB_MIN(bb_bit_width(count), MOST_BUCKET_BITS), bb_bit_width(differing));
	uint32_t shift = bb_bit_width(differing) - bits;
	size_t mask = ((size_t) 1 << bits) - 1;
	uint32_t *ends = bb_alloc_zero(sizeof(*ends) << bits);
	uint32_t largest = 0;

	for (size_t i = 0; i < count; i++)
	{
		bb_pace(i);
		ends[copy[i] >> shift & mask]++;
	}
	for (uint32_t bucket = 0, start = 0; bucket <= mask; bucket++)
	{
		uint32_t size = ends[bucket];

		largest = BB_MAX(largest, size);
		ends[bucket] = start;
		start += size;
	}
	for (size_t i = 0; i < count; i++)
	{
		bb_pace(i);
		hashes[ends[copy[i] >> shift & mask]++] = copy[i];
	}
	for (uint32_t bucket = 0, start = 0; largest > FEW && bucket <= mask; start = ends[bucket++])
		if (ends[bucket] - start > FEW)
		{
			bb_check_cancel();
			distribute(hashes + start, ends[bucket] - start, copy);
		}
	bb_free(ends);
}

void
bb_sort_hashes(uint64_t *hashes, size_t count)
{
	BB_ASSERT(count <= UINT32_MAX);
	if (count > FEW)
	{
		uint64_t *copy = bb_alloc(count * sizeof(*copy));

		distribute(hashes, count, copy);
		bb_free(copy);
	}
	for (size_t i = 1; i < count; i++)
	{
		uint64_t hash = hashes[i];
		size_t at = i;

		bb_pace(i);
		for (; at > 0 && hashes[at - 1] > hash; at--)
			hashes[at] = hashes[at - 1];
		hashes[at] = hash;
	}
}

void
bb_shuffle_hashes(BbU64 *hashes, size_t count)
{
	for (size_t i = 1; i < count; i++)
	{
		size_t other = bb_hash_scale(bb_hash_draw(0, i), i + 1);
		uint64_t hash = hashes[i];

		bb_pace(i);
		hashes[i] = hashes[other];
		hashes[other] = hash;
	}
}
