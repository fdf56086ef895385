/* The regions of a Venn diagram: the ids, grouped by which of the sets they are in. */
#ifndef BB_REGIONS_H
#define BB_REGIONS_H

#include "core/base/buffer.h"

#define BB_MAX_REGION_SETS 100000
#define BB_MAX_REGIONS 20000000

typedef struct BbRegions BbRegions;

/* Only regions that have members exist, in order of their least. The sets are not needed after. */
extern BbRegions *bb_regions_find(const BbSource *sets, uint32_t set_count);
extern uint32_t bb_regions_count(const BbRegions *regions);

/* Write the numbers of a region's sets, ascending and from 1; gives how many there are. */
extern uint32_t bb_regions_sources(const BbRegions *regions, uint32_t number, int32_t *sources);
extern BbBuffer bb_regions_members(const BbRegions *regions, uint32_t number);

#endif
