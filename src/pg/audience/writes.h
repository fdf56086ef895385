/* What the triggers hold back, and what is left to do when the transaction commits. */
#ifndef BB_AUDIENCE_WRITES_H
#define BB_AUDIENCE_WRITES_H

#include "pg/audience/source.h"

/* Store the changes whose triggers have fired in this subtransaction. */
extern void bb_flush_writes(void);

/* For a table that no statement is using: TRUNCATE is over, even if its last trigger did not fire.
 */
extern void bb_end_truncation(Oid table);

/* Changes whenever a trigger has held back a row. */
extern uint64 bb_writes_version(void);

/* The transaction has made this many changes; with fully, it asks for all to be merged. */
extern void bb_merge_at_commit(const BbTracked *tracked, uint64 changes, bool fully);

#endif
