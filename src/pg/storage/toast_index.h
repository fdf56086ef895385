/* Finding where a value's chunks lie in its TOAST table. */
#ifndef BB_TOAST_INDEX_H
#define BB_TOAST_INDEX_H

#include "pg/compat.h"

#include "utils/rel.h"
#include "utils/snapshot.h"

/*
 * List the places of up to so many chunks, from the first on, and give how many it found. The
 * caller must check that the rows there are those chunks.
 */
extern int bb_list_chunks(Relation table, Snapshot snapshot, Oid value, int32 first, int wanted,
						  ItemPointerData *places);

#endif
