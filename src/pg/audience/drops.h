/* Commands that drop sources, partitions or triggers; and what events.c shares with them. */
#ifndef BB_AUDIENCE_DROPS_H
#define BB_AUDIENCE_DROPS_H

#include "pg/audience/source.h"

/* The first gives the tables and views that the command names, for the second. */
extern List *bb_lock_dropped(const DropStmt *drop);
extern void bb_before_drop(const DropStmt *drop, List *relations);

/* From now on, a trigger of ours that anything else drops makes its sources stale. */
extern void bb_watch_drops(void);

/* Whether the view has gone, and by this transaction's doing. */
extern bool bb_has_dropped(Oid view);

/*
 * Lock the relation as the command is about to, so that the name keeps its meaning and no source is
 * made unseen. InvalidOid if there is none, or the user has no right to; the command will say so.
 */
extern Oid bb_lock_named(const RangeVar *name, LOCKMODE lock, bool to_drop);

/* A restore makes the definitions first and the triggers last. Until then nothing is to be done. */
extern List *bb_active_among(List *sources);

extern void bb_mark_stale(List *sources, const char *why);

/* Add or subtract the rows of tables that come to the sources or go. */
extern void bb_count_tables(List *sources, List *tables, int sign);

#endif
