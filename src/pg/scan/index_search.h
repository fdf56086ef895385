/* Finding the rows of a small bitmap's ids through a btree. */
#ifndef BB_SCAN_INDEX_SEARCH_H
#define BB_SCAN_INDEX_SEARCH_H

#include "pg/compat.h"

#include "access/genam.h"
#include "storage/itemptr.h"

typedef struct BbIndexSearch
{
	Relation index;
	IndexScanDesc scan;
	ScanKeyData keys[2];
	int width;
	MemoryContext memory; /* of the scan */

	/* What the last search found, in the table's order. */
	int64_t *places;
	int64 count;
} BbIndexSearch;

extern void bb_index_search_open(BbIndexSearch *search, Relation table, Oid index, LOCKMODE lock,
								 Snapshot snapshot);
extern void bb_index_search_close(BbIndexSearch *search);

/*
 * Find the index's entries for all members, in the current memory context. It gives up, with false,
 * if that and fetching their rows would take more than the given effort.
 */
extern bool bb_index_search_run(BbIndexSearch *search, Datum set, double effort);

static inline void
bb_index_search_place(const BbIndexSearch *search, int64 number, ItemPointer place)
{
	ItemPointerSet(place, (BlockNumber) (search->places[number] >> 16),
				   (OffsetNumber) search->places[number]);
}

#endif
