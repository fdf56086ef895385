#include "pg/audience/keys.h"

#include "access/itup.h"
#include "access/relscan.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

enum
{
	KEY_ID,
	KEY_HANDLE,
	KEY_LONG, /* the key, if it is not its own handle */
	KEY_COLUMNS
};

/* A handle is this many characters of a key at most, which fit an index in any encoding. */
#define HANDLE_LENGTH 500

bool
bb_dictionary_open(BbTable *dictionary, Oid relation, LOCKMODE lock)
{
	static const Oid types[KEY_COLUMNS] = {INT8OID, TEXTOID, TEXTOID};

	if (bb_table_open(dictionary, relation, lock, KEY_COLUMNS, types) &&
		!RelationIsPermanent(dictionary->relation))
		bb_table_close(dictionary);
	return dictionary->relation != NULL;
}

bool
bb_keys_open(BbKeys *keys, const BbTracked *tracked, CommandId command)
{
	*keys = (BbKeys){.type = tracked->columns[0].type, .command = command};
	return !OidIsValid(tracked->dictionary) ||
		   bb_dictionary_open(&keys->dictionary, tracked->dictionary,
							  command == InvalidCommandId ? AccessShareLock : RowExclusiveLock);
}

/* A uuid is known by its text. */
static Datum
key_text(Oid type, Datum key)
{
	return type == UUIDOID
			   ? CStringGetTextDatum(DatumGetCString(DirectFunctionCall1(uuid_out, key)))
			   : PointerGetDatum(DatumGetTextPP(key));
}

static Datum
handle_of(Datum key)
{
	const text *whole = DatumGetTextPP(key);
	int size = (int) VARSIZE_ANY_EXHDR(whole);
	int kept =
		size <= HANDLE_LENGTH ? size : pg_mbcharcliplen(VARDATA_ANY(whole), size, HANDLE_LENGTH);

	return kept == size ? key : PointerGetDatum(cstring_to_text_with_len(VARDATA_ANY(whole), kept));
}

static Datum
key_in(const TupleTableSlot *row)
{
	return row->tts_values[row->tts_isnull[KEY_LONG] ? KEY_HANDLE : KEY_LONG];
}

typedef enum Presence
{
	ABSENT,
	UNCOMMITTED, /* by another transaction */
	PRESENT
} Presence;

static Presence
look_up(const BbTable *dictionary, Datum whole, int64 *id)
{
	Presence presence = ABSENT;
	SnapshotData dirty;
	ScanKeyData key;

	InitDirtySnapshot(dirty);
	ScanKeyEntryInitialize(&key, 0, KEY_HANDLE + 1, BTEqualStrategyNumber, InvalidOid,
						   C_COLLATION_OID, F_TEXTEQ, handle_of(whole));

	BbTableScan scan = bb_table_scan(dictionary, &key, 1, &dirty, false);

	for (TupleTableSlot *row; (row = bb_table_next(&scan)) != NULL;)
	{
		if (!DatumGetBool(DirectFunctionCall2(byteaeq, key_in(row), whole)))
			continue;
		*id = DatumGetInt64(row->tts_values[KEY_ID]);
		presence = Max(presence, TransactionIdIsValid(dirty.xmin) ? UNCOMMITTED : PRESENT);
	}
	return presence;
}

static void
set_id_key(ScanKey key, int64 id)
{
	ScanKeyInit(key, KEY_ID + 1, BTEqualStrategyNumber, F_INT8EQ, Int64GetDatum(id));
}

/* A sequence would change the writer's lastval, and would not follow a restore of the rows alone.
 */
static int64
next_id(const BbTable *dictionary)
{
	ScanKeyData key;

	set_id_key(&key, 0);

	Oid index_id = bb_table_index(dictionary, &key, 1);

	if (!OidIsValid(index_id))
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" has lost its index", RelationGetRelationName(dictionary->relation)),
				errhint("Create a btree index on its column \"id\"."));

	Relation index = index_open(index_id, AccessShareLock);
	IndexScanDesc scan = bb_index_beginscan(dictionary->relation, index, SnapshotAny, 0);
	int64 last = 0;
	bool is_null;

	scan->xs_want_itup = true;
	index_rescan(scan, NULL, 0, NULL, 0);
	if (index_getnext_tid(scan, BackwardScanDirection) != NULL)
		last = DatumGetInt64(index_getattr(scan->xs_itup, 1, scan->xs_itupdesc, &is_null));
	index_endscan(scan);
	index_close(index, NoLock);
	return last + 1;
}

/* It is held only from looking for a key to adding it, and with nothing else to wait for. */
static void
lock_ids(const BbTable *dictionary, void (*act)(Oid, Oid, uint16, LOCKMODE))
{
	act(RelationRelationId, RelationGetRelid(dictionary->relation), 0, ExclusiveLock);
}

int64
bb_dictionary_id(BbKeys *keys, Datum key)
{
	BbTable *dictionary = &keys->dictionary;
	Datum whole = key_text(keys->type, key);
	Datum values[KEY_COLUMNS] = {0, handle_of(whole), whole};
	bool nulls[KEY_COLUMNS] = {false, false, values[KEY_HANDLE] == whole};
	int64 id = 0;

	if (look_up(dictionary, whole, &id) == PRESENT || keys->command == InvalidCommandId)
		return id;
	lock_ids(dictionary, LockDatabaseObject);

	Presence presence = look_up(dictionary, whole, &id);

	id = presence == ABSENT ? next_id(dictionary) : id;
	values[KEY_ID] = Int64GetDatum(id);
	if (presence != PRESENT)
		bb_table_insert(dictionary, values, nulls, keys->command);
	lock_ids(dictionary, UnlockDatabaseObject);
	return id;
}

text *
bb_dictionary_key(const BbTable *dictionary, int64 id)
{
	text *found = NULL;
	SnapshotData dirty;
	ScanKeyData key;

	InitDirtySnapshot(dirty);
	set_id_key(&key, id);

	BbTableScan scan = bb_table_scan(dictionary, &key, 1, &dirty, false);

	for (TupleTableSlot *row; (row = bb_table_next(&scan)) != NULL;)
		if (!row->tts_isnull[KEY_HANDLE])
			found = DatumGetTextPCopy(key_in(row));
	return found;
}

bool
bb_dictionary_admits(const BbTable *dictionary, TupleTableSlot *row)
{
	int64 id;

	slot_getallattrs(row);
	return !row->tts_isnull[KEY_ID] && !row->tts_isnull[KEY_HANDLE] &&
		   look_up(dictionary, key_in(row), &id) == ABSENT &&
		   bb_dictionary_key(dictionary, DatumGetInt64(row->tts_values[KEY_ID])) == NULL;
}
