/*
 * How many rows each id has, kept as layers that add up. A layer is a map of signed counts, with no
 * zeros. Layers commute, so writers add theirs without looking at any other, and any of them can be
 * joined at any time. The members are the ids whose total is above 0; no total is below.
 *
 * Where no id has two rows, the members are simply the exclusive or of the layers' ids.
 */
#ifndef BB_BSI_COUNTS_H
#define BB_BSI_COUNTS_H

#include "core/bsi/sum.h"

/* What a layer has besides counts of 1. These numbers are stored. */
#define BB_HAS_NEGATIVES 1
#define BB_HAS_REPEATS 2 /* counts beyond 1 or -1 */

typedef struct BbCounts
{
	BbSource map;
	uint32_t shape;
} BbCounts;

/* The members: the base's, less those that are gone, and those added. The last two may be absent.
 */
typedef struct BbMembers
{
	BbSource base;
	BbSource gone;	/* all within the base */
	BbSource added; /* none within it */
} BbMembers;

/* It frees the sum. */
extern BbBuffer bb_counts_from_sum(BbSum *sum, uint32_t *shape);

/* Say whole if these are all the layers that there are. */
extern BbBuffer bb_counts_join(const BbCounts *layers, uint32_t count, bool whole, uint32_t *shape);

/* Whether it is easy to see that no id has two rows in all. */
extern bool bb_counts_are_single(const BbCounts *layers, uint32_t count);

/* Say single if that is known. The results last as long as the layers and the host's memory. */
extern BbMembers bb_counts_members(const BbCounts *layers, uint32_t count, bool single);

/* The map, which is not open and may be wide, for these ids only. */
extern BbSource bb_map_part(const BbSource *map, const BbSource *ids);

#endif
