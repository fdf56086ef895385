#include "pg/audience/store.h"

#include "access/detoast.h"
#include "access/heapam.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/uuid.h"

#include "core/key/hash.h"

/* Each table's last column here is the first of one for each tag and measure. */
enum
{
	SET_COLUMN,
	SET_HASH,
	SET_SHAPE,
	SET_COUNTS,
	SET_SUMS,
	SET_VALUES
};

enum
{
	CHANGE_TRANSACTION,
	CHANGE_SIGN, /* 0 for a bulk write, whose id is its number of rows */
	CHANGE_ID,
	CHANGE_WHOLE,
	CHANGE_VALUES
};

#define MOST_COLUMNS (SET_VALUES + BB_MAX_TRACKED_COLUMNS)

/* A build leaves a change of this writer, so that it shows if a restore leaves that table out. */
#define BUILT_WRITER (-1)

/* Until a merge has shown how much work one is. */
#define FIRST_MERGE_AT 256

/* The note of BB_MARK_MERGED. */
typedef struct Merged
{
	uint64 before;
	TransactionId writer;
	uint32 merge_at;
} Merged;

bool
bb_store_open(BbStore *store, const BbTracked *tracked, LOCKMODE lock)
{
	Oid set_types[MOST_COLUMNS] = {INT2OID, INT4OID, INT2OID, BYTEAOID, BYTEAOID};
	Oid change_types[MOST_COLUMNS] = {INT8OID, INT2OID, INT8OID, BOOLOID};
	int count = tracked->column_count - 1;

	*store = (BbStore){.tracked = tracked, .lock = lock};
	if (!bb_describe((BbTracked *) tracked)->described)
		return false;
	for (int i = 0; i < count; i++)
	{
		set_types[SET_VALUES + i] = tracked->columns[i + 1].values->type_id;
		change_types[CHANGE_VALUES + i] = tracked->columns[i + 1].type;
	}
	if (lock != AccessShareLock)
		store->command = GetCurrentCommandId(true);
	if (bb_table_open(&store->sets, tracked->sets, lock, SET_VALUES + count, set_types) &&
		bb_table_open(&store->changes, tracked->changes, lock, CHANGE_VALUES + count, change_types))
		return true;
	bb_store_close(store);
	return false;
}

void
bb_store_close(BbStore *store)
{
	bb_table_close(&store->sets);
	bb_table_close(&store->changes);
}

/*
 * A restored mark counts in another cluster's transactions, and is then of no use. It shows by
 * being in a row that its own writer did not insert.
 */
static void
read_merged(BbMarks *marks, TupleTableSlot *row)
{
	const bytea *note = DatumGetByteaPP(row->tts_values[SET_COUNTS]);
	HeapTuple tuple = ExecFetchSlotHeapTuple(row, false, NULL);
	Merged merged;

	marks->merged_place = row->tts_tid;
	if (VARSIZE_ANY_EXHDR(note) != sizeof(merged))
		return;
	memcpy(&merged, VARDATA_ANY(note), sizeof(merged));
	marks->merge_at = merged.merge_at;
	if (merged.writer == HeapTupleHeaderGetRawXmin(tuple->t_data) &&
		merged.before <= U64FromFullTransactionId(ReadNextFullTransactionId()))
		marks->merged_before = merged.before;
}

BbMarks
bb_store_marks(const BbStore *store)
{
	BbMarks marks = {.merge_at = FIRST_MERGE_AT};
	ScanKeyData key;

	ScanKeyInit(&key, SET_COLUMN + 1, BTLessStrategyNumber, F_INT2LT, Int16GetDatum(0));

	BbTableScan scan = bb_table_scan(&store->sets, &key, 1, store->snapshot, store->aside);

	for (TupleTableSlot *row; (row = bb_table_next(&scan)) != NULL;)
	{
		BbMark mark = DatumGetInt16(row->tts_values[SET_COLUMN]);

		marks.built |= mark == BB_MARK_BUILT;
		if (mark == BB_MARK_BARRIER)
			marks.barriers +=
				murmurhash32(ItemPointerGetBlockNumber(&row->tts_tid) * MaxOffsetNumber +
							 ItemPointerGetOffsetNumber(&row->tts_tid));
		if (mark == BB_MARK_STALE && marks.stale == NULL && !row->tts_isnull[SET_COUNTS])
			marks.stale = TextDatumGetCString(row->tts_values[SET_COUNTS]);
		if (mark == BB_MARK_MERGED && !row->tts_isnull[SET_COUNTS])
			read_merged(&marks, row);
	}
	return marks;
}

bool
bb_store_is_whole(const BbStore *store)
{
	ScanKeyData key;

	ScanKeyInit(&key, CHANGE_TRANSACTION + 1, BTEqualStrategyNumber, F_INT8EQ,
				Int64GetDatum(BUILT_WRITER));
	return bb_table_finds(bb_table_scan(&store->changes, &key, 1, SnapshotSelf, false));
}

static bool
is_ascii(const text *string)
{
	for (size_t i = 0; i < VARSIZE_ANY_EXHDR(string); i++)
		if (IS_HIGHBIT_SET(VARDATA_ANY(string)[i]))
			return false;
	return true;
}

/*
 * A type's own hash can change in a restore, with OIDs, the encoding, the locale or the byte order.
 * This one cannot. Values that it does not cover have the hash 0.
 */
static int32
stored_hash(const BbTracked *tracked, const BbValue *value)
{
	const BbColumn *column = &tracked->columns[value->column];
	const void *data = DatumGetPointer(value->value);

	switch (column->values->type_id)
	{
		case INT2OID:
			return DatumGetInt16(value->value);
		case INT4OID:
		case DATEOID:
			return DatumGetInt32(value->value);
		case INT8OID:
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return (int32) (DatumGetInt64(value->value) % PG_INT32_MAX);
		case UUIDOID:
			return (int32) XXH3_64bits(data, UUID_LEN);
		default:
			return column->is_exact_text && is_ascii(data)
					   ? (int32) XXH3_64bits(VARDATA_ANY(data), VARSIZE_ANY_EXHDR(data))
					   : 0;
	}
}

/* A mark is given as a value of its own column, and its note as the counts. */
void
bb_store_add_layer(BbStore *store, const BbValue *value, const BbSetLayer *layer)
{
	Datum values[MOST_COLUMNS] = {
		Int16GetDatum((int16) value->column),
		Int32GetDatum(value->column < 0 ? 0 : stored_hash(store->tracked, value)),
		Int16GetDatum((int16) layer->shape), layer->counts, layer->sums};
	bool nulls[MOST_COLUMNS];

	for (int i = 0; i < RelationGetNumberOfAttributes(store->sets.relation); i++)
		nulls[i] = i >= SET_COUNTS && values[i] == 0;
	if (value->column > 0)
	{
		values[SET_VALUES + value->column - 1] = value->value;
		nulls[SET_VALUES + value->column - 1] = false;
	}
	bb_table_insert(&store->sets, values, nulls, store->command);
}

static void
add_change(BbStore *store, int64 writer, const BbRow *row)
{
	Datum values[MOST_COLUMNS] = {Int64GetDatum(writer), Int16GetDatum((int16) row->sign),
								  Int64GetDatum(row->id), BoolGetDatum(row->whole)};
	bool nulls[MOST_COLUMNS] = {false};

	for (int i = 1; i < store->tracked->column_count; i++)
	{
		nulls[CHANGE_VALUES + i - 1] = row->sign == 0 || row->nulls[i];
		values[CHANGE_VALUES + i - 1] = row->sign == 0 ? 0 : row->values[i];
	}
	bb_table_insert(&store->changes, values, nulls, store->command);
}

static void
add_mark(BbStore *store, BbMark mark, const void *note, size_t length)
{
	BbValue value = {.column = mark};
	BbSetLayer layer = {.counts = PointerGetDatum(cstring_to_text_with_len(note, (int) length))};

	bb_store_add_layer(store, &value, &layer);
}

void
bb_store_mark(BbStore *store, BbMark mark, const char *note)
{
	add_mark(store, mark, note != NULL ? note : "", note != NULL ? strlen(note) : 0);
	if (mark == BB_MARK_BUILT)
		add_change(store, BUILT_WRITER, &(BbRow){0});
}

void
bb_store_mark_merged(BbStore *store, const BbMarks *marks, uint32 merge_at)
{
	FullTransactionId next = ReadNextFullTransactionId();
	Merged merged = {U64FromFullTransactionId(next) -
						 (TransactionId) (XidFromFullTransactionId(next) - store->snapshot->xmin),
					 GetCurrentTransactionId(), merge_at};
	ItemPointerData old = marks->merged_place;

	if (ItemPointerIsValid(&old))
		simple_heap_delete(store->sets.relation, &old);
	add_mark(store, BB_MARK_MERGED, &merged, sizeof(merged));
}

void
bb_mark_source(const BbTracked *tracked, BbMark mark, const char *note)
{
	BbStore store;

	if (!bb_store_open(&store, tracked, RowExclusiveLock))
		return;
	store.snapshot = SnapshotSelf;
	if (mark != BB_MARK_STALE || bb_store_marks(&store).stale == NULL)
		bb_store_mark(&store, mark, note);
	bb_store_close(&store);
}

void
bb_store_add_change(BbStore *store, const BbRow *row)
{
	add_change(store, (int64) U64FromFullTransactionId(GetTopFullTransactionId()), row);
}

void
bb_store_save(BbStore *store, BbTally *tally, bool with_change)
{
	ListCell *value;
	ListCell *layer;

	bb_tally_seal_all(tally);
	for (int i = 0; i < store->tracked->column_count; i++)
		foreach (value, tally->values[i])
			foreach (layer, ((BbValue *) lfirst(value))->layers)
				bb_store_add_layer(store, lfirst(value), lfirst(layer));
	if (with_change && tally->rows > 0)
		bb_store_add_change(store, &(BbRow){.id = (int64) tally->rows});
	bb_tally_drop_layers(tally);
	tally->rows = 0;
}

/* Deleted changes lie in the table and its index until a vacuum, so the scan starts after them. */
BbPending
bb_store_changes(BbStore *store, const BbMarks *marks, BbTally *tally, bool take)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom change", ALLOCSET_DEFAULT_SIZES);
	BbPending pending = {0};
	ScanKeyData key;

	ScanKeyInit(&key, CHANGE_TRANSACTION + 1, BTGreaterEqualStrategyNumber, F_INT8GE,
				Int64GetDatum((int64) marks->merged_before));

	BbTableScan scan = bb_table_scan(&store->changes, &key, 1, store->snapshot, store->aside);

	for (TupleTableSlot *slot; (slot = bb_table_next(&scan)) != NULL;)
	{
		MemoryContext caller = MemoryContextSwitchTo(memory);
		int16 sign = DatumGetInt16(slot->tts_values[CHANGE_SIGN]);
		BbRow row = {DatumGetInt64(slot->tts_values[CHANGE_ID]), sign < 0 ? -1 : 1,
					 DatumGetBool(slot->tts_values[CHANGE_WHOLE]),
					 slot->tts_values + CHANGE_VALUES - 1, slot->tts_isnull + CHANGE_VALUES - 1};

		pending.changes += sign != 0;
		pending.bulk_writes += sign == 0;
		pending.bulk_rows += sign == 0 ? row.id : 0;
		if (tally != NULL && sign != 0)
			bb_tally_row(tally, &row);
		if (take)
			simple_heap_delete(store->changes.relation, &slot->tts_tid);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(memory);
	}
	MemoryContextDelete(memory);
	return pending;
}

static void
note_layer(BbTally *tally, BbValue *value, const TupleTableSlot *row)
{
	MemoryContext caller = MemoryContextSwitchTo(tally->layer_memory);
	BbSetLayer *layer = palloc0(sizeof(BbSetLayer));

	layer->counts = datumCopy(row->tts_values[SET_COUNTS], false, -1);
	layer->size = toast_raw_datum_size(layer->counts);
	if (!row->tts_isnull[SET_SUMS])
	{
		layer->sums = datumCopy(row->tts_values[SET_SUMS], false, -1);
		layer->size += toast_raw_datum_size(layer->sums);
	}
	layer->shape = DatumGetInt16(row->tts_values[SET_SHAPE]);
	layer->place = row->tts_tid;
	value->layers = lappend(value->layers, layer);
	MemoryContextSwitchTo(caller);
}

/*
 * Of all values that are not loaded yet, or only of one. Those with the hash 0 are all loaded with
 * any one of them, since each would otherwise take a pass over the rest.
 */
static void
load_layers(const BbStore *store, BbTally *tally, int column, BbValue *one)
{
	int32 hash = one != NULL ? stored_hash(store->tracked, one) : 0;
	ScanKeyData keys[2];
	ListCell *each;

	ScanKeyInit(&keys[0], SET_COLUMN + 1, BTEqualStrategyNumber, F_INT2EQ,
				Int16GetDatum((int16) column));
	ScanKeyInit(&keys[1], SET_HASH + 1, BTEqualStrategyNumber, F_INT4EQ, Int32GetDatum(hash));

	BbTableScan scan =
		bb_table_scan(&store->sets, keys, one != NULL ? 2 : 1, store->snapshot, store->aside);

	for (TupleTableSlot *row; (row = bb_table_next(&scan)) != NULL;)
	{
		int at = SET_VALUES + column - 1;

		if (row->tts_isnull[SET_COUNTS] || (column > 0 && row->tts_isnull[at]))
			continue;

		Datum stored = column > 0 ? row->tts_values[at] : 0;
		BbValue *value = hash != 0 ? one : bb_tally_value(tally, column, stored);

		if (hash != 0 ? bb_compare_values(&store->tracked->columns[column], stored, one->value) == 0
					  : !value->loaded)
			note_layer(tally, value, row);
	}
	foreach (each, hash == 0 ? tally->values[column] : NIL)
		((BbValue *) lfirst(each))->loaded |=
			one == NULL || stored_hash(store->tracked, lfirst(each)) == 0;
}

void
bb_store_load_value(const BbStore *store, BbTally *tally, BbValue *value)
{
	if (!value->loaded)
		load_layers(store, tally, value->column, value);
	value->loaded = true;
}

void
bb_store_load_column(const BbStore *store, BbTally *tally, int column)
{
	load_layers(store, tally, column, NULL);
}

void
bb_store_unload_value(BbValue *value)
{
	ListCell *each;

	foreach (each, value->layers)
	{
		BbSetLayer *layer = lfirst(each);

		if (!ItemPointerIsValid(&layer->place))
			continue;
		bb_free(DatumGetPointer(layer->counts));
		bb_free(DatumGetPointer(layer->sums));
		pfree(layer);
	}
	list_free(value->layers);
	value->layers = NIL;
}

void
bb_store_clear(BbStore *store)
{
	const BbTable *tables[] = {&store->sets, &store->changes};

	for (size_t i = 0; i < lengthof(tables); i++)
	{
		BbTableScan scan = bb_table_scan(tables[i], NULL, 0, SnapshotSelf, false);

		for (TupleTableSlot *row; (row = bb_table_next(&scan)) != NULL;)
			simple_heap_delete(tables[i]->relation, &row->tts_tid);
	}
}
