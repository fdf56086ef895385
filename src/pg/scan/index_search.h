/* Finding a scan's rows through whichever of its indexes has the least to do, if any pays. */
#ifndef BB_SCAN_INDEX_SEARCH_H
#define BB_SCAN_INDEX_SEARCH_H

#include "pg/scan/conditions.h"
#include "pg/scan/plan.h"

typedef struct BbIndexSearch BbIndexSearch;

/* Indexes are opened when they are first needed. */
extern BbIndexSearch *bb_index_search_create(ScanState *node, const BbScanPlan *plan,
											 BbConditions *conditions, bool may_go_back);
extern void bb_index_search_close(BbIndexSearch *search);

/* Before a search: whether one of the indexes will give no more than so many rows. */
extern bool bb_index_search_is_short(BbIndexSearch *search, double most);

/* False if reading the table is better. A search for rows in order always starts. */
extern bool bb_index_search_start(BbIndexSearch *search);

/* Put the next row that passes all the scan's clauses in its slot; false at the end. */
extern bool bb_index_search_next(BbIndexSearch *search, ScanDirection direction);

#endif
