/* Finding the rows of a small bitmap's ids through a btree. */
#ifndef BB_SCAN_INDEX_SEARCH_H
#define BB_SCAN_INDEX_SEARCH_H

#include "pg/compat.h"

#include "access/genam.h"
#include "executor/tuptable.h"

typedef struct BbIndexSearch
{
	Relation index;
	IndexScanDesc scan;
	ScanKeyData keys[2];
	int width;
	MemoryContext memory; /* of the scan */

	bool key_only; /* rows that all transactions can see need not be fetched */
	Buffer visibility_map;

	/*
	 * What the last search found: in the table's order, or if key_only in the index's, with the
	 * ids. A place is a block, an offset, and in its lowest bit whether the row is known to be
	 * visible.
	 */
	int64_t *places;
	int64_t *ids;
	int64 count;
} BbIndexSearch;

extern void bb_index_search_open(BbIndexSearch *search, Relation table, Oid index, LOCKMODE lock,
								 Snapshot snapshot, bool key_only);
extern void bb_index_search_close(BbIndexSearch *search);

/*
 * Find the index's entries for all members, in the current memory context. It gives up, with false,
 * if that and fetching their rows would take more than the given effort.
 */
extern bool bb_index_search_run(BbIndexSearch *search, Datum set, double effort);

/* Put a found row in the slot; false if the snapshot does not see it. */
extern bool bb_index_search_fetch(BbIndexSearch *search, int64 number, TupleTableSlot *slot);

#endif
