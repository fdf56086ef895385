/*
 * The dictionary that gives uuid and text keys dense ids. One owner's sources share one.
 *
 * Its indexes are not unique. A writer that meets a key which another has added, but not committed,
 * adds the same key with the same id. So neither waits, and either may roll back.
 */
#ifndef BB_AUDIENCE_KEYS_H
#define BB_AUDIENCE_KEYS_H

#include "pg/audience/names.h"
#include "pg/audience/tables.h"

/* From a source's keys to their ids, and back. */
typedef struct BbKeys
{
	Oid type;
	BbTable dictionary; /* with no relation if the keys are integers */
	CommandId command;	/* for new keys; InvalidCommandId to add none */
} BbKeys;

#define BB_ALTERED_DICTIONARY "The dictionary of its keys has been altered."

/* These give false if the dictionary is gone or has been altered. Close it with bb_table_close. */
extern bool bb_dictionary_open(BbTable *dictionary, Oid relation, LOCKMODE lock);
extern bool bb_keys_open(BbKeys *keys, const BbTracked *tracked, CommandId command);

/* The key's id, given to it now if it has none. If none are to be added, that is 0, which no key
 * has. */
extern int64 bb_dictionary_id(BbKeys *keys, Datum key);

static inline int64
bb_key_id(BbKeys *keys, Datum key)
{
	return keys->dictionary.relation != NULL ? bb_dictionary_id(keys, key)
											 : bb_integer_of(keys->type, key);
}

/* NULL if there is none. */
extern text *bb_dictionary_key(const BbTable *dictionary, int64 id);

/* Whether a row that SQL is about to insert, as a restore does, has a new key and a new id. */
extern bool bb_dictionary_admits(const BbTable *dictionary, TupleTableSlot *row);

#endif
