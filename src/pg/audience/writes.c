/*
 * The triggers. A statement's rows are held in batches until its end. A few become rows of the
 * table of changes; more are counted, and become one layer for each value. Either way a writer only
 * inserts, so writers do not meet.
 *
 * Merging is left until the transaction commits. By then it reads nothing more, so the merge can
 * use the latest snapshot at any isolation level.
 */
#include "pg/audience/writes.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "commands/trigger.h"
#include "common/hashfn.h"
#include "executor/executor.h"
#include "replication/logicalworker.h"
#include "storage/lmgr.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/audience/feed.h"
#include "pg/audience/keys.h"
#include "pg/audience/merge.h"

/* A statement that fills a batch is a bulk write. */
#define BATCH_ROWS 512

/* On average a commit looks at the pending changes once for this many of its own. */
#define CHANGES_FOR_EACH_LOOK 64

/* A prepared transaction could hold the lock on merging for long, so it leaves that to others if it
 * can. */
#define PATIENCE_WHEN_PREPARED 4

/* The sources over one table. */
typedef struct Watch
{
	Oid table;
	TupleDesc columns;
	List *feeds;		  /* with no expressions where a definition cannot be used */
	bool ends_statements; /* every statement that writes to it fires a trigger of ours at its end */
} Watch;

typedef struct Change
{
	const BbFeed *feed;
	TupleDesc columns;
	HeapTuple tuples[2]; /* the old and the new; NULL where the source has no such row */
	BbRow rows[2];
} Change;

/* What one subtransaction holds back for one source. */
typedef struct Batch
{
	BbTracked *tracked;
	SubTransactionId level;
	CommandId command;
	MemoryContext memory;
	MemoryContext row_memory;
	BbTally *tally; /* once it is a bulk write */
	bool is_last;
	bool runs_code;
	bool busy;
	bool failed;
	int count;
	int capacity;
	Change *changes;
} Batch;

typedef struct Written
{
	Oid definition;
	uint64 changes;
	bool fully;
} Written;

/* A table between its triggers before and after TRUNCATE. */
typedef struct Truncation
{
	Oid table;
	SubTransactionId level;
} Truncation;

/* These three are in TopTransactionContext. */
static List *batches;
static List *written;
static List *truncations;

static uint64 held_changes;

/* Watches last from one transaction to the next, while no definition can have changed. */
static MemoryContext watch_memory;
static HTAB *watches;
static uint64 watch_version;

static Watch *
watch_of(Relation table)
{
	Oid relation = RelationGetRelid(table);
	uint64 version = bb_definitions_version();

	if (watches == NULL || watch_version != version)
	{
		HASHCTL control = {.keysize = sizeof(Oid), .entrysize = sizeof(Watch)};

		if (watches != NULL)
			MemoryContextSetParent(watch_memory, TopTransactionContext);
		watches = NULL;
		control.hcxt = watch_memory =
			AllocSetContextCreate(CacheMemoryContext, "bitbloom watches", ALLOCSET_SMALL_SIZES);
		watches =
			hash_create("bitbloom watches", 16, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		watch_version = version;
	}

	Watch *found = hash_search(watches, &relation, HASH_FIND, NULL);

	if (found != NULL)
		return found;

	MemoryContext caller = MemoryContextSwitchTo(watch_memory);
	Watch watch = {relation, CreateTupleDescCopyConstr(RelationGetDescr(table)), NIL,
				   !IsLogicalWorker()};
	ListCell *each;

	foreach (each, bb_tracked_over(relation))
	{
		BbTracked *tracked = lfirst(each);
		BbFeed *feed = tracked->fault == NULL ? bb_feed_create(tracked, table) : NULL;

		if (feed == NULL)
			feed = palloc0(sizeof(BbFeed));
		feed->tracked = tracked;
		watch.feeds = lappend(watch.feeds, feed);
		watch.ends_statements &= !has_superclass(tracked->table);
	}
	MemoryContextSwitchTo(caller);
	found = hash_search(watches, &relation, HASH_ENTER, NULL);
	*found = watch;
	return found;
}

static bool
has_changed(const BbFeed *feed, TupleTableSlot *old_row, TupleTableSlot *new_row)
{
	ListCell *each;

	slot_getsomeattrs(old_row, feed->last_input);
	slot_getsomeattrs(new_row, feed->last_input);
	foreach (each, feed->inputs)
	{
		int at = lfirst_int(each) - 1;
		const FormData_pg_attribute *column = TupleDescAttr(old_row->tts_tupleDescriptor, at);

		if (old_row->tts_isnull[at] != new_row->tts_isnull[at] ||
			(!old_row->tts_isnull[at] &&
			 !datumIsEqual(old_row->tts_values[at], new_row->tts_values[at], column->attbyval,
						   column->attlen)))
			return true;
	}
	return false;
}

/* Leave in an update's two rows only the columns that differ. */
static void
keep_differences(const BbTracked *tracked, BbRow *old_row, BbRow *new_row)
{
	old_row->whole = new_row->whole = false;
	for (int i = 1; i < tracked->column_count; i++)
	{
		const BbColumn *column = &tracked->columns[i];
		bool is_scalar = !column->is_array && !column->is_measure;
		bool by_value = is_scalar ? column->values->typbyval : bb_is_integer_type(column->type);

		if (!old_row->nulls[i] && !new_row->nulls[i] &&
			datumIsEqual(old_row->values[i], new_row->values[i], by_value,
						 is_scalar	? column->values->typlen
						 : by_value ? (int) sizeof(Datum)
									: -1))
			old_row->nulls[i] = new_row->nulls[i] = true;
	}
}

/* Those of one table, from the given one on; gives where they end. */
static int
evaluate_changes(Batch *batch, int start)
{
	const BbFeed *feed = batch->changes[start].feed;
	TupleTableSlot *slot =
		MakeSingleTupleTableSlot(batch->changes[start].columns, &TTSOpsHeapTuple);
	BbFeeding feeding;
	int end = start;

	bb_feeding_begin(&feeding, feed);
	for (; end < batch->count && batch->changes[end].feed == feed; end++)
		for (int i = 0; i < 2; i++)
		{
			Change *change = &batch->changes[end];

			if (change->tuples[i] == NULL)
				continue;
			change->rows[i] = bb_new_row(batch->tracked, i == 0 ? -1 : 1);
			if (bb_feeding_row(&feeding, ExecStoreHeapTuple(change->tuples[i], slot, false),
							   &change->rows[i]))
				bb_feeding_keep(&feeding, &change->rows[i]);
			else
				change->tuples[i] = NULL;
			ResetExprContext(feeding.context);
		}
	bb_feeding_end(&feeding);
	ExecDropSingleTupleTableSlot(slot);
	return end;
}

static void
evaluate_batch(void *batch)
{
	for (int done = 0; done < ((Batch *) batch)->count;)
		done = evaluate_changes(batch, done);
}

static void
count_change(Batch *batch, BbStore *store, BbKeys *keys, Change *change)
{
	BbRow *rows = change->rows;

	for (int i = 0; i < 2; i++)
		if (change->tuples[i] != NULL)
			rows[i].id = bb_key_id(keys, rows[i].values[0]);
	if (change->tuples[0] != NULL && change->tuples[1] != NULL && rows[0].id == rows[1].id)
		keep_differences(batch->tracked, &rows[0], &rows[1]);
	for (int i = 0; i < 2; i++)
		if (change->tuples[i] != NULL && batch->tally != NULL)
			bb_tally_row(batch->tally, &rows[i]);
		else if (change->tuples[i] != NULL)
			bb_store_add_change(store, &rows[i]);
}

/* Tables of tracking that do not open were marked as stale before they were altered. */
static void
count_batch(void *argument)
{
	Batch *batch = argument;
	BbStore store = {0};
	BbKeys keys;

	if (bb_keys_open(&keys, batch->tracked, batch->command) &&
		bb_store_open(&store, batch->tracked, RowExclusiveLock))
	{
		store.command = batch->command;
		for (int i = 0; i < batch->count; i++)
			count_change(batch, &store, &keys, &batch->changes[i]);
		if (batch->tally != NULL && batch->is_last)
			bb_store_save(&store, batch->tally, true);
		else if (batch->tally != NULL)
			bb_keep_tally_small(batch->tally, &store, true);
	}
	bb_store_close(&store);
	bb_table_close(&keys.dictionary);
}

/*
 * A view's expression can fail on a row. The write is not at fault, so it is the sets that give
 * way. Only the expressions are in that subtransaction, which thus needs no id.
 */
static void
count_or_give_up(Batch *batch)
{
	ErrorData *error = NULL;

	if (batch->runs_code)
		error = bb_run_as_owner(batch->tracked, evaluate_batch, batch, true);
	else
		evaluate_batch(batch);
	batch->failed = error != NULL;
	if (error != NULL)
		bb_give_up(batch->tracked, error);
	else if (batch->tally != NULL)
		bb_run_as_owner(batch->tracked, count_batch, batch, false);
	else
		count_batch(batch);
}

static void
empty_batch(Batch *batch, bool is_last)
{
	MemoryContext caller = MemoryContextSwitchTo(batch->memory);

	if (!is_last && batch->tally == NULL)
		batch->tally = bb_tally_create(batch->tracked);
	MemoryContextSwitchTo(batch->row_memory);
	batch->is_last = is_last;
	batch->busy = true;
	if (!batch->failed)
		count_or_give_up(batch);
	bb_merge_at_commit(batch->tracked, batch->count, false);
	batch->busy = false;
	batch->count = 0;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(batch->row_memory);
}

uint64
bb_writes_version(void)
{
	return held_changes;
}

void
bb_flush_writes(void)
{
	for (int i = list_length(batches) - 1; i >= 0; i--)
	{
		Batch *batch = list_nth(batches, i);

		if (batch->level != GetCurrentSubTransactionId() || batch->busy)
			continue;
		empty_batch(batch, true);
		batches = list_delete_ptr(batches, batch);
		MemoryContextDelete(batch->memory);
	}
}

static void
merge_written(bool is_prepared)
{
	ListCell *each;

	foreach (each, written)
	{
		const Written *source = lfirst(each);

		if (!source->fully &&
			murmurhash32(GetTopTransactionIdIfAny()) % CHANGES_FOR_EACH_LOOK >= source->changes)
			continue;

		BbTracked *tracked = bb_tracked_by(source->definition);

		if (tracked == NULL || tracked->fault != NULL)
			continue;
		if (source->fully)
			bb_merge_fully(tracked);
		else
			bb_merge_if_due(tracked, is_prepared ? PATIENCE_WHEN_PREPARED : 1);
	}
}

static void
end_transaction(XactEvent event, void *unused)
{
	if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE)
		batches = written = truncations = NIL;
	else if (batches != NIL || written != NIL)
	{
		PushActiveSnapshot(GetTransactionSnapshot());
		bb_flush_writes();
		if (!XactReadOnly)
			merge_written(event == XACT_EVENT_PRE_PREPARE);
		PopActiveSnapshot();
	}
}

static void
end_subtransaction(SubXactEvent event, SubTransactionId level, SubTransactionId parent,
				   void *unused)
{
	ListCell *each;

	foreach (each, truncations)
		if (event == SUBXACT_EVENT_ABORT_SUB && ((Truncation *) lfirst(each))->level >= level)
			truncations = foreach_delete_current(truncations, each);
	foreach (each, batches)
	{
		Batch *batch = lfirst(each);

		if (batch->level == level && event == SUBXACT_EVENT_COMMIT_SUB)
			batch->level = parent;
		else if (batch->level == level && event == SUBXACT_EVENT_ABORT_SUB)
			batches = foreach_delete_current(batches, each);
	}
}

static void
watch_transactions(void)
{
	static bool watching;

	if (watching)
		return;
	RegisterXactCallback(end_transaction, NULL);
	RegisterSubXactCallback(end_subtransaction, NULL);
	watching = true;
}

void
bb_merge_at_commit(const BbTracked *tracked, uint64 changes, bool fully)
{
	Written *source = NULL;
	ListCell *each;

	watch_transactions();
	foreach (each, written)
		if (((Written *) lfirst(each))->definition == tracked->definition)
			source = lfirst(each);
	if (source == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

		source = palloc0(sizeof(Written));
		source->definition = tracked->definition;
		written = lappend(written, source);
		MemoryContextSwitchTo(caller);
	}
	source->changes += changes;
	source->fully |= fully;
}

/* Its rows get the statement's command id, so the same snapshots show them and the table's. */
static Batch *
batch_for(BbTracked *tracked)
{
	CommandId command =
		ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : GetCurrentCommandId(true);
	ListCell *each;

	foreach (each, batches)
	{
		Batch *batch = lfirst(each);

		if (batch->tracked == tracked && batch->level == GetCurrentSubTransactionId() &&
			batch->command == command && !batch->busy)
			return batch;
	}

	MemoryContext memory =
		AllocSetContextCreate(CurTransactionContext, "bitbloom batch", ALLOCSET_DEFAULT_SIZES);
	Batch *batch = MemoryContextAlloc(memory, sizeof(Batch));
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	*batch = (Batch){tracked,
					 GetCurrentSubTransactionId(),
					 command,
					 memory,
					 AllocSetContextCreate(memory, "bitbloom rows", ALLOCSET_DEFAULT_SIZES),
					 .changes = MemoryContextAlloc(memory, 8 * sizeof(Change)),
					 .capacity = 8};
	batches = lappend(batches, batch);
	MemoryContextSwitchTo(caller);
	return batch;
}

static void
hold_change(const BbFeed *feed, TupleTableSlot *old_row, TupleTableSlot *new_row, TupleDesc columns)
{
	Batch *batch = batch_for(feed->tracked);

	if (batch->count == batch->capacity)
		batch->changes = repalloc(batch->changes, (batch->capacity = BATCH_ROWS) * sizeof(Change));

	MemoryContext caller = MemoryContextSwitchTo(batch->row_memory);

	batch->changes[batch->count++] =
		(Change){feed,
				 columns,
				 {old_row != NULL ? ExecCopySlotHeapTuple(old_row) : NULL,
				  new_row != NULL ? ExecCopySlotHeapTuple(new_row) : NULL}};
	MemoryContextSwitchTo(caller);
	held_changes++;
	batch->runs_code |= feed->runs_code;
	if (batch->count == BATCH_ROWS)
		empty_batch(batch, false);
}

static Truncation *
truncation_of(Oid table)
{
	ListCell *each;

	foreach (each, truncations)
		if (((Truncation *) lfirst(each))->table == table)
			return lfirst(each);
	return NULL;
}

void
bb_end_truncation(Oid table)
{
	while (truncation_of(table) != NULL)
		truncations = list_delete_ptr(truncations, truncation_of(table));
}

static void
row_changed(const TriggerData *trigger, const Watch *watch)
{
	bool is_update = TRIGGER_FIRED_BY_UPDATE(trigger->tg_event);
	bool is_insert = TRIGGER_FIRED_BY_INSERT(trigger->tg_event);
	TupleTableSlot *old_row = is_insert ? NULL : trigger->tg_trigslot;
	TupleTableSlot *new_row = is_insert	  ? trigger->tg_trigslot
							  : is_update ? trigger->tg_newslot
										  : NULL;
	ListCell *each;

	foreach (each, truncation_of(watch->table) == NULL ? watch->feeds : NIL)
	{
		const BbFeed *feed = lfirst(each);

		if (feed->expressions == NIL)
			bb_mark_source(feed->tracked, BB_MARK_STALE,
						   "Rows were written while its definition could not be used.");
		else if (!is_update || has_changed(feed, old_row, new_row))
			hold_change(feed, old_row, new_row, watch->columns);
	}
	if (!watch->ends_statements)
		bb_flush_writes();
}

/*
 * A source's own table empties the sets afterwards, and a partition alone takes its rows out
 * before. Other triggers can write in between, so the rows that a table is left with are counted
 * then.
 */
static void
before_truncating(Oid table)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	Truncation *truncation = palloc(sizeof(Truncation));
	ListCell *each;

	*truncation = (Truncation){table, GetCurrentSubTransactionId()};
	truncations = lappend(truncations, truncation);
	MemoryContextSwitchTo(caller);
	foreach (each, get_rel_relkind(table) == RELKIND_RELATION ? bb_tracked_over(table) : NIL)
		if (truncation_of(((BbTracked *) lfirst(each))->table) == NULL)
		{
			bb_count_partitions(lfirst(each), list_make1_oid(table), -1);
			bb_merge_at_commit(lfirst(each), CHANGES_FOR_EACH_LOOK, false);
		}
}

static void
after_truncating(Oid table)
{
	ListCell *source;
	ListCell *each;

	bb_end_truncation(table);
	foreach (source, bb_tracked_over(table))
	{
		BbTracked *tracked = lfirst(source);
		bool is_whole = tracked->table == table;

		if (is_whole)
			bb_empty_sets(tracked);
		foreach (each, is_whole ? find_all_inheritors(table, NoLock, NULL) : list_make1_oid(table))
			if (get_rel_relkind(lfirst_oid(each)) == RELKIND_RELATION &&
				truncation_of(lfirst_oid(each)) == NULL && !bb_has_no_rows(lfirst_oid(each)))
				bb_count_partitions(tracked, list_make1_oid(lfirst_oid(each)), 1);
	}
}

static const TriggerData *
trigger_data(FunctionCallInfo fcinfo)
{
	const TriggerData *trigger = (const TriggerData *) fcinfo->context;

	if (!CALLED_AS_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by trigger manager"));
	return trigger;
}

/* Names are checked, since a second trigger with this function would count rows twice. */
BB_SQL_FUNCTION(bb_sql_audience_trigger);
Datum
bb_sql_audience_trigger(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_data(fcinfo);
	const char *name = trigger->tg_trigger->tgname;
	TriggerEvent event = trigger->tg_event;

	bb_audience_enter(fcinfo);
	watch_transactions();
	if (TRIGGER_FIRED_FOR_ROW(event))
	{
		if (fcinfo->flinfo->fn_extra == NULL && TRIGGER_FIRED_AFTER(event) &&
			strcmp(name, BB_ROW_TRIGGER) == 0)
			fcinfo->flinfo->fn_extra = watch_of(trigger->tg_relation);
		if (fcinfo->flinfo->fn_extra == NULL)
			ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
					errmsg("trigger \"%s\" is not one that audience_track made", name),
					errhint("Drop it, or give it back the name %s.", BB_ROW_TRIGGER));
		row_changed(trigger, fcinfo->flinfo->fn_extra);
		return PointerGetDatum(NULL);
	}
	bb_flush_writes();
	if (TRIGGER_FIRED_BY_TRUNCATE(event) &&
		strcmp(name, TRIGGER_FIRED_BEFORE(event) ? BB_TRUNCATE_TRIGGER : BB_STATEMENT_TRIGGER) == 0)
		(TRIGGER_FIRED_BEFORE(event) ? before_truncating
									 : after_truncating)(RelationGetRelid(trigger->tg_relation));
	return PointerGetDatum(NULL);
}

/*
 * On our own tables. Rows that SQL inserts come from a restore or a subscription, beside the
 * source's own rows, which are counted as they arrive. So they are dropped, but for new keys.
 */
BB_SQL_FUNCTION(bb_sql_audience_guard);
Datum
bb_sql_audience_guard(PG_FUNCTION_ARGS)
{
	const TriggerData *trigger = trigger_data(fcinfo);
	Oid table = RelationGetRelid(trigger->tg_relation);
	BbTable dictionary;
	ListCell *each;

	bb_audience_enter(fcinfo);
	if (TRIGGER_FIRED_FOR_ROW(trigger->tg_event))
	{
		bool admitted = bb_dictionary_open(&dictionary, table, AccessShareLock) &&
						bb_dictionary_admits(&dictionary, trigger->tg_trigslot);

		bb_table_close(&dictionary);
		return PointerGetDatum(admitted ? trigger->tg_trigtuple : NULL);
	}
	foreach (each, bb_all_tracked())
	{
		BbTracked *tracked = lfirst(each);

		if (table != tracked->sets && table != tracked->changes && table != tracked->dictionary)
			continue;

		/* A script that empties every table has done no harm. */
		if (ConditionalLockRelationOid(tracked->table, ShareLock) && bb_has_no_rows(tracked->table))
			bb_empty_sets(tracked);
		else
			bb_mark_source(tracked, BB_MARK_STALE,
						   "The tables that hold them have been written to.");
	}
	return PointerGetDatum(NULL);
}
