/*
 * The dictionary that gives uuid and text keys dense ids. One owner's sources share one.
 *
 * Its indexes are not unique. A writer that meets a key which another has added, but not committed,
 * adds the same key with the same id. So neither waits, and either may roll back.
 */
#ifndef BB_AUDIENCE_KEYS_H
#define BB_AUDIENCE_KEYS_H

#include "pg/audience/source.h"
#include "pg/audience/tables.h"

/* False if it is gone or has been altered. Close it with bb_table_close. */
extern bool bb_dictionary_open(BbTable *dictionary, Oid relation, LOCKMODE lock);

/* A uuid is known by its text. */
extern text *bb_key_text(Oid type, Datum key);

/* The key's id, given to it now if it has none. */
extern int64 bb_dictionary_add(BbTable *dictionary, const text *key, CommandId command);

/* These give false or NULL if there is none. */
extern bool bb_dictionary_id(const BbTable *dictionary, const text *key, int64 *id);
extern text *bb_dictionary_key(const BbTable *dictionary, int64 id);

/* Whether a row that SQL is about to insert, as a restore does, has a new key and a new id. */
extern bool bb_dictionary_admits(const BbTable *dictionary, TupleTableSlot *row);

#endif
