/* Member n of the bitmap is FIRST_ID + (n << 32) + the n-th 32-bit word of the statistics. */
#include "pg/planner/statistics.h"

#include "catalog/pg_statistic.h"
#include "utils/lsyscache.h"

#include "core/bitmap/iterator.h"
#include "pg/bitmap/arguments.h"

#define MOST_WORDS ((int64) 1 << 24)
#define FIRST_ID (PG_INT64_MAX - (MOST_WORDS << 32) + 1)

Datum
bb_member_statistics_write(const BbMemberStatistics *statistics)
{
	int64 count = (int64) (bb_member_statistics_size(statistics->common_count) / sizeof(uint32));
	int64_t *ids = palloc(count * sizeof(int64_t));

	for (int64 i = 0; i < count; i++)
		ids[i] = FIRST_ID + (i << 32) + bb_load32((const uint32 *) statistics + i);
	return bb_buffer_datum(bb_bitmap_from_sorted(ids, count));
}

static BbMemberStatistics *
read_bound(Datum bound, bool with_common)
{
	BbSource source = bb_stored_open(bound, BB_READ_ONCE, NULL);
	BbIterator members;

	bb_iterator_open(&members, &source);

	int64 count = (int64) members.reader.cardinality;
	int64 size = count * (int64) sizeof(uint32);
	int64_t id;

	if (count > MOST_WORDS || size < (int64) sizeof(BbMemberStatistics))
		return NULL;

	if (!with_common)
		count = sizeof(BbMemberStatistics) / sizeof(uint32);

	BbMemberStatistics *statistics = palloc(count * sizeof(uint32));

	for (int64 i = 0; i < count; i++)
	{
		if (!bb_iterator_next(&members, &id) || id >> 32 != (FIRST_ID >> 32) + i)
			return NULL;
		bb_store32((uint32 *) statistics + i, (uint32) id);
	}

	/* A table's owner can restore any statistics. */
	bool sound = statistics->common_count ==
					 (size - (int64) sizeof(BbMemberStatistics)) / (int64) sizeof(BbCommonId) &&
				 statistics->cardinality >= 0 && statistics->largest >= statistics->cardinality &&
				 statistics->largest < 0x1p63 && statistics->frequency >= 0 &&
				 statistics->frequency <= 1;

	if (!with_common)
		statistics->common_count = 0;
	for (int64 i = 0; sound && i < statistics->common_count; i++)
		sound = statistics->common[i].frequency >= 0 && statistics->common[i].frequency <= 1;
	return sound ? statistics : NULL;
}

BbMemberStatistics *
bb_member_statistics_read(HeapTuple row, bool with_common)
{
	BbMemberStatistics *statistics = NULL;
	AttStatsSlot histogram;

	if (get_attstatsslot(&histogram, row, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						 ATTSTATSSLOT_VALUES) &&
		histogram.nvalues > 0)
		statistics = read_bound(histogram.values[histogram.nvalues - 1], with_common);
	free_attstatsslot(&histogram);
	return statistics;
}
