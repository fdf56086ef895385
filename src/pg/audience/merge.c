#include "pg/audience/merge.h"

#include "access/heapam.h"
#include "access/xact.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "pg/audience/feed.h"

/*
 * A value's smallest layers are joined until the next is this many times their size. The largest is
 * rewritten more seldom; but more often where the others have negatives, which are dearer to read.
 */
#define LAYER_RATIO 8
#define BASE_RATIO 16
#define NEGATIVE_COST 2

/* A layer this small is rewritten whenever its value changes. */
#define SMALL_LAYER 512

/*
 * A merge costs about the same for each value that has changed, so it waits for this many changes
 * for each; within bounds, since readers go through them all.
 */
#define CHANGES_FOR_EACH_VALUE 4
#define FEWEST_CHANGES 128
#define MOST_CHANGES 4096

/* Each bulk write leaves a layer for each of its values. */
#define MOST_BULK_WRITES 3

typedef struct Merge
{
	BbTracked *tracked;
	BbStore store;
	BbTally *tally;
	bool fully;
	bool is_limited; /* of a build, as for its scan */
} Merge;

/* It is held until the transaction ends, since others would wait for the rows that it deletes. */
static bool
lock_merging(const BbTracked *tracked, bool wait)
{
	LOCKTAG tag;

	SET_LOCKTAG_OBJECT(tag, MyDatabaseId, RelationRelationId, tracked->sets, 0);
	return LockAcquire(&tag, ExclusiveLock, false, !wait) != LOCKACQUIRE_NOT_AVAIL;
}

/* Let the merge see all that has been committed, and all that this transaction has done. */
static void
catch_up(Merge *merge)
{
	if (merge->store.snapshot != NULL)
		PopActiveSnapshot();
	CommandCounterIncrement();
	PushCopiedSnapshot(GetLatestSnapshot());
	merge->store.snapshot = GetActiveSnapshot();
	merge->store.command = GetCurrentCommandId(true);
}

static void
begin(Merge *merge)
{
	if (!bb_store_open(&merge->store, merge->tracked, RowExclusiveLock))
		bb_out_of_date(merge->tracked, "The tables that hold them have been altered.");
	merge->store.aside = true;
	merge->tally = bb_tally_create(merge->tracked);
	catch_up(merge);
}

static void
end(Merge *merge)
{
	PopActiveSnapshot();
	MemoryContextDelete(merge->tally->memory);
	bb_store_close(&merge->store);
	CommandCounterIncrement();
}

static int
smallest_first(const ListCell *a, const ListCell *b)
{
	const BbSetLayer *left = lfirst(a);
	const BbSetLayer *right = lfirst(b);

	return (left->size > right->size) - (left->size < right->size);
}

/* How many of the layers, which are in order of size, are worth joining. */
static int
count_to_join(const List *layers)
{
	size_t cost = 0;
	size_t size = 0;
	int count = 1;

	for (int i = 0; i < list_length(layers); i++)
	{
		const BbSetLayer *layer = list_nth(layers, i);
		bool is_base = i + 1 == list_length(layers);

		if (layer->size <= SMALL_LAYER ||
			layer->size <= (is_base ? cost * BASE_RATIO : size * LAYER_RATIO))
			count = i + 1;
		size += layer->size;
		cost += layer->size * (layer->shape & BB_HAS_NEGATIVES ? NEGATIVE_COST : 1);
	}
	return count;
}

static void
merge_value(Merge *merge, BbValue *value)
{
	ListCell *each;

	bb_tally_seal(merge->tally, value);
	bb_store_load_value(&merge->store, merge->tally, value);
	list_sort(value->layers, smallest_first);

	int all = list_length(value->layers);
	int count = merge->fully ? all : Min(count_to_join(value->layers), all);

	if (count == 1)
		count = 0;
	if (count > 0)
		bb_store_add_layer(&merge->store, value,
						   bb_join_layers(list_truncate(list_copy(value->layers), count),
										  bb_has_sums(merge->tally, value), count == all));
	foreach (each, value->layers)
	{
		BbSetLayer *layer = lfirst(each);
		bool joined = foreach_current_index(each) < count;

		if (joined && ItemPointerIsValid(&layer->place))
			simple_heap_delete(merge->store.sets.relation, &layer->place);
		else if (!joined && !ItemPointerIsValid(&layer->place))
			bb_store_add_layer(&merge->store, value, layer);
	}
	bb_store_unload_value(value);
}

/* Of all values, or of those in the tally. Gives how many there were. */
static uint32
merge_values(Merge *merge, bool of_all)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom merge", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	uint32 count = 0;
	ListCell *each;

	for (int i = 0; i < merge->tracked->column_count; i++)
	{
		if (of_all)
			bb_store_load_column(&merge->store, merge->tally, i);
		foreach (each, merge->tally->values[i])
		{
			merge_value(merge, lfirst(each));
			MemoryContextReset(memory);
			count++;
		}
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return count;
}

static void
mark_merged(Merge *merge, const BbMarks *marks, uint32 values)
{
	bb_store_mark_merged(
		&merge->store, marks,
		Max(Min(values, MOST_CHANGES / CHANGES_FOR_EACH_VALUE) * CHANGES_FOR_EACH_VALUE,
			FEWEST_CHANGES));
}

static void
merge_changes(void *argument)
{
	Merge *merge = argument;

	begin(merge);

	BbMarks marks = bb_store_marks(&merge->store);
	BbPending pending = bb_store_changes(&merge->store, &marks, merge->tally, true);

	mark_merged(merge, &marks, merge_values(merge, merge->fully || pending.bulk_writes > 0));
	end(merge);
}

void
bb_merge_fully(BbTracked *tracked)
{
	Merge merge = {tracked, .fully = true};

	lock_merging(tracked, true);
	bb_run_as_owner(tracked, merge_changes, &merge, false);
}

static bool
is_due(const BbTracked *tracked, uint64 patience)
{
	BbStore store;

	if (!bb_store_open(&store, tracked, RowExclusiveLock))
		return false;
	store.snapshot = SnapshotSelf;

	BbMarks marks = bb_store_marks(&store);
	BbPending pending = bb_store_changes(&store, &marks, NULL, false);

	bb_store_close(&store);
	return pending.changes >= patience * marks.merge_at ||
		   pending.bulk_writes >= patience * MOST_BULK_WRITES;
}

void
bb_merge_if_due(BbTracked *tracked, uint64 patience)
{
	Merge merge = {tracked};

	if (!is_due(tracked, patience) || !lock_merging(tracked, false))
		return;

	ErrorData *error = bb_run_as_owner(tracked, merge_changes, &merge, true);

	if (error != NULL)
		ereport(LOG, errcode(error->sqlerrcode),
				errmsg("could not merge the audiences of \"%s\": %s", get_rel_name(tracked->source),
					   error->message));
}

/* Rows that others have deleted since this transaction's snapshot are still there for it. */
static void
clear(Merge *merge)
{
	bb_store_clear(&merge->store);
	catch_up(merge);
	if (IsolationUsesXactSnapshot() &&
		(bb_table_finds(
			 bb_table_scan(&merge->store.sets, NULL, 0, GetTransactionSnapshot(), false)) ||
		 bb_table_finds(
			 bb_table_scan(&merge->store.changes, NULL, 0, GetTransactionSnapshot(), false))))
		bb_note_outrun(merge->tracked);
	bb_store_mark(&merge->store, BB_MARK_BUILT, NULL);
}

static void
build(void *argument)
{
	Merge *merge = argument;

	begin(merge);
	clear(merge);
	catch_up(merge);

	BbScanning scanning = {merge->tally, &merge->store,	   merge->store.snapshot, 1,
						   true,		 merge->is_limited};

	bb_scan_tables(merge->tracked, find_all_inheritors(merge->tracked->table, NoLock, NULL),
				   &scanning);
	catch_up(merge);
	mark_merged(merge, &(BbMarks){0}, merge_values(merge, false));
	end(merge);
}

void
bb_build(BbTracked *tracked, bool is_limited)
{
	Merge merge = {tracked, .fully = true, .is_limited = is_limited};

	lock_merging(tracked, true);
	bb_run_as_owner(tracked, build, &merge, false);
}

static void
empty_sets(void *argument)
{
	Merge *merge = argument;
	ListCell *each;

	begin(merge);

	BbMarks marks = bb_store_marks(&merge->store);

	bb_store_changes(&merge->store, &marks, merge->tally, false);
	for (int i = 1; i < merge->tracked->column_count; i++)
		bb_store_load_column(&merge->store, merge->tally, i);
	clear(merge);
	bb_store_mark(&merge->store, BB_MARK_BARRIER, NULL);

	const BbSetLayer *nothing = bb_join_layers(NIL, false, true);

	for (int i = 1; i < merge->tracked->column_count; i++)
		foreach (each, merge->tracked->columns[i].is_measure ? NIL : merge->tally->values[i])
			bb_store_add_layer(&merge->store, lfirst(each), nothing);
	end(merge);
}

/* Where the job cannot be done, the sets give way. */
static void
do_or_give_up(BbTracked *tracked, void (*job)(void *), void *argument)
{
	ErrorData *error = NULL;

	if (bb_describe(tracked)->fault != NULL)
		bb_mark_source(tracked, BB_MARK_STALE, tracked->fault);
	else if ((error = bb_run_as_owner(tracked, job, argument, true)) != NULL)
		bb_give_up(tracked, error);
}

void
bb_empty_sets(BbTracked *tracked)
{
	lock_merging(tracked, true);
	do_or_give_up(tracked, empty_sets, &(Merge){tracked});
}

typedef struct Partitions
{
	Merge merge;
	List *tables;
	int sign;
} Partitions;

static void
count_partitions(void *argument)
{
	Partitions *job = argument;
	Merge *merge = &job->merge;

	begin(merge);

	BbScanning scanning = {merge->tally, &merge->store, merge->store.snapshot, job->sign, false};

	bb_scan_tables(merge->tracked, job->tables, &scanning);
	bb_store_mark(&merge->store, BB_MARK_BARRIER, NULL);
	end(merge);
}

void
bb_count_partitions(BbTracked *tracked, List *tables, int sign)
{
	do_or_give_up(tracked, count_partitions, &(Partitions){{tracked}, tables, sign});
}

bool
bb_has_no_rows(Oid table)
{
	List *tables = find_all_inheritors(table, AccessShareLock, NULL);
	bool empty = true;

	for (int i = 0; empty && i < list_length(tables); i++)
	{
		if (get_rel_relkind(list_nth_oid(tables, i)) != RELKIND_RELATION)
			continue;

		BbTable leaf = {table_open(list_nth_oid(tables, i), AccessShareLock)};
		SnapshotData dirty;

		InitDirtySnapshot(dirty);
		empty = !bb_table_finds(bb_table_scan(&leaf, NULL, 0, &dirty, false));
		bb_table_close(&leaf);
	}
	return empty;
}
