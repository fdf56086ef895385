/* Looking after the objects that track a source: its triggers, and its tables' guards. */
#ifndef BB_AUDIENCE_OBJECTS_H
#define BB_AUDIENCE_OBJECTS_H

#include "pg/audience/source.h"

/* The schema of the extension, quoted. */
extern const char *bb_our_schema(void);

/* Run a command as the current user. Names in it must be quoted. */
extern void bb_run_ddl(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Give the tables their triggers. Where that mends one, the sources over it have missed changes and
 * are marked so, but for those that are spared.
 */
extern void bb_add_triggers(List *tables, List *spared);

/* Of the tables that no source is over any more. */
extern void bb_remove_triggers(List *tables);

/* Whatever is over it. This marks nothing as stale. */
extern void bb_drop_triggers(Oid table);

/* Whether it is a table of sets, changes or keys, and has its guards. */
extern bool bb_is_our_table(Oid table);
extern void bb_add_guards(Oid table);

/* The sources that keep anything in this table, or have it as their definition. */
extern List *bb_users_of(Oid relation);

/* Where row-level security guards the table, it guards the sets too. With lift, only there. */
extern void bb_guard_like_table(const BbTracked *tracked, bool lift);

/* Unless its name is taken there. */
extern void bb_move_object(Oid relation, Oid schema);

/* So that one transaction at a time decides whether an owner has a dictionary. */
extern void bb_lock_dictionaries(Oid owner);

extern void bb_drop_definition(const BbTracked *tracked);

/* Once its definition is gone: its sets and changes; or all that no other source needs. */
extern void bb_drop_store(const BbTracked *tracked);
extern void bb_remove_leftovers(const BbTracked *tracked);

#endif
