/* Making and removing the objects that track a source. */
#ifndef BB_AUDIENCE_TRACKING_H
#define BB_AUDIENCE_TRACKING_H

#include "pg/audience/source.h"

/* Run a command as the current user. Names in it must be quoted. */
extern void bb_run_ddl(const char *format, ...) pg_attribute_printf(1, 2);

/*
 * Give the tables their triggers. Where that mends one, the sources over it have missed changes and
 * are marked so, but for those that are spared.
 */
extern void bb_add_triggers(List *tables, List *spared);

/* Of the tables that no source is over any more. */
extern void bb_remove_triggers(List *tables);

/* Where row-level security guards the table, it guards the sets too. */
extern void bb_guard_like_table(const BbTracked *tracked);

extern void bb_drop_definition(const BbTracked *tracked);

/* Once its definition is gone: all that no other source needs. */
extern void bb_remove_leftovers(const BbTracked *tracked);

#endif
