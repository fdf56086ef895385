/*
 * What ANALYZE keeps about the members of a bitmap column.
 *
 * A dump or pg_upgrade carries over only the standard kinds of statistics, and those about elements
 * only for arrays. So these are written as a bitmap, which ends the column's histogram. Its ids are
 * at the top of bigint, so it sorts last there, and a comparison sees one more bucket.
 */
#ifndef BB_PLANNER_STATISTICS_H
#define BB_PLANNER_STATISTICS_H

#include "pg/compat.h"

#include "access/htup.h"

/* Frequencies are shares of the rows that are not null. */
typedef struct BbCommonId
{
	int64 id;
	double frequency;
} BbCommonId;

typedef struct BbMemberStatistics
{
	double cardinality; /* the mean */
	double largest;
	double frequency; /* of a typical id that is not among the commonest */
	int64 common_count;
	BbCommonId common[FLEXIBLE_ARRAY_MEMBER]; /* by id */
} BbMemberStatistics;

static inline size_t
bb_member_statistics_size(int64 common_count)
{
	return sizeof(BbMemberStatistics) + common_count * sizeof(BbCommonId);
}

extern Datum bb_member_statistics_write(const BbMemberStatistics *statistics);

/* From a row of pg_statistic for a column of bitmaps; NULL if it has none. */
extern BbMemberStatistics *bb_member_statistics_read(HeapTuple row, bool with_common);

#endif
