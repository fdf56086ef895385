/*
 * Changing what is stored without changing what it means, or to mean what the table holds. Each of
 * these sees the latest state, and one transaction at a time may do so for a source.
 */
#ifndef BB_AUDIENCE_MERGE_H
#define BB_AUDIENCE_MERGE_H

#include "pg/audience/source.h"

/* Fold in all changes, and leave each value one layer. */
extern void bb_merge_fully(BbTracked *tracked);

/*
 * For a transaction that is about to commit: fold in the changes if there are this many times
 * enough. It neither waits nor fails.
 */
extern void bb_merge_if_due(BbTracked *tracked, uint64 patience);

/* Count the source afresh. The caller keeps writers out. A rebuild has no limits: it must mend any
 * source. */
extern void bb_build(BbTracked *tracked, bool is_limited);

/* For a source that has no rows. Its values stay known. */
extern void bb_empty_sets(BbTracked *tracked);

/* Add or subtract the rows of partitions that come or go whole; or else mark the sets as stale. */
extern void bb_count_partitions(BbTracked *tracked, List *tables, int sign);

extern bool bb_has_no_rows(Oid table);

#endif
