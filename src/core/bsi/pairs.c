#include "core/bsi/pairs.h"
#include "core/bitmap/bitmap.h"
#include "core/bsi/bsi.h"
#include "core/bsi/writer.h"

/*
 * Sort indexes by their ids. Each index is put under as many high bits of its id as fit, so that
 * the sort of plain ids does the work; those that tie there are sorted again.
 */
static void
sort_indexes(int64_t *order, size_t count, const int64_t *ids, uint32_t index_bits)
{
	int64_t least = INT64_MAX;
	int64_t most = INT64_MIN;

	for (size_t i = 0; i < count; i++)
	{
		least = BB_MIN(least, ids[order[i]]);
		most = BB_MAX(most, ids[order[i]]);
	}

	uint32_t width = bb_bit_width((uint64_t) most - (uint64_t) least);
	uint32_t dropped = width - BB_MIN(width, 63 - index_bits);

	for (size_t i = 0; i < count; i++)
		order[i] |=
			(int64_t) (((uint64_t) ids[order[i]] - (uint64_t) least) >> dropped << index_bits);
	bb_sort_ids(order, count);
	for (size_t start = 0, end; start < count; start = end)
	{
		int64_t high = order[start] >> index_bits;

		end = start;
		do
			order[end++] &= ((int64_t) 1 << index_bits) - 1;
		while (end < count && (dropped == 0 || order[end] >> index_bits == high));
		if (dropped > 0 && end - start > 1)
			sort_indexes(order + start, end - start, ids, index_bits);
	}
}

static bool
all_ascend(const int64_t *ids, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (ids[i] <= ids[i - 1])
			return false;
	return true;
}

BbBuffer
bb_bsi_from_pairs(const int64_t *ids, const int64_t *values, size_t count, uint32_t scale,
				  BbBuffer *carries)
{
	if (all_ascend(ids, count))
		return bb_bsi_from_sorted(ids, values, count, scale);

	/* The distinct ids replace the indexes, behind the one that is being read. */
	int64_t *order = bb_alloc(2 * count * sizeof(int64_t));
	int64_t *totals = order + count;
	int64_t *wraps = NULL;
	size_t distinct = 0;

	for (size_t i = 0; i < count; i++)
		order[i] = (int64_t) i;
	sort_indexes(order, count, ids, bb_bit_width(count - 1));
	for (size_t i = 0; i < count; i++)
	{
		totals[i] = values[order[i]];
		order[i] = ids[order[i]];
	}
	for (size_t i = 0; i < count; distinct++)
	{
		BbWide total = totals[i];

		order[distinct] = order[i];
		while (++i < count && order[i] == order[distinct])
			total += totals[i];
		totals[distinct] = (int64_t) total;
		if (bb_likely(total == totals[distinct]))
			continue;
		if (wraps == NULL)
			wraps = bb_alloc_zero(count * sizeof(int64_t));
		wraps[distinct] = (int64_t) ((total - totals[distinct]) >> 64);
	}

	BbBuffer map = bb_bsi_from_sorted(order, totals, distinct, scale);

	if (wraps != NULL)
		*carries = bb_bsi_from_sorted(order, wraps, distinct, scale);
	bb_free(wraps);
	bb_free(order);
	return map;
}
