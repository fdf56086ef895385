#include "pg/audience/feed.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "pg/attached.h"
#include "pg/audience/names.h"
#include "pg/bitmap/arguments.h"

#define MAX_TAG_VALUES 50000

/* What a counted id can take before it is in a layer, in buffers that double and while sorted. */
#define OPEN_ENTRY_SIZE 48
#define MOST_OPEN_ENTRIES (4 * 1024 * 1024)

#define REPORT_EVERY_MS 10000

typedef struct Mapping
{
	Oid from;
	Relation to;
	bool usable;
} Mapping;

/* A partition has the columns of its parent by name, not by number. */
static Node *
map_columns(Node *node, Mapping *mapping)
{
	if (node == NULL || !IsA(node, Var))
		return expression_tree_mutator(node, map_columns, mapping);

	const Var *old = (const Var *) node;

	mapping->usable &= old->varattno > 0;
	if (!mapping->usable)
		return node;

	AttrNumber number =
		get_attnum(RelationGetRelid(mapping->to), get_attname(mapping->from, old->varattno, false));

	return (Node *) makeVar(1, number, old->vartype, old->vartypmod, old->varcollid, 0);
}

/* Casts to a domain run its checks, which the server's tests of an expression do not look into. */
static bool
has_function(Node *node, void *unused)
{
	if (node != NULL && IsA(node, CoerceToDomain))
		return true;
	if (node != NULL && IsA(node, FuncExpr))
		return true;
	return expression_tree_walker(node, has_function, NULL);
}

BbFeed *
bb_feed_create(BbTracked *tracked, Relation table)
{
	Mapping mapping = {tracked->table, table, true};
	Node *all = map_columns((Node *) list_make2(tracked->expressions, tracked->filter), &mapping);
	BbFeed *feed = palloc0(sizeof(BbFeed));
	ListCell *each;

	if (!mapping.usable)
		return NULL;
	all = expand_generated_columns_in_expr(all, table, 1);
	feed->tracked = tracked;
	feed->expressions = linitial((List *) all);
	feed->filter = lsecond((List *) all);
	feed->runs_code = has_function(all, NULL) || contain_leaked_vars(all);
	foreach (each, pull_var_clause(all, 0))
	{
		AttrNumber number = lfirst_node(Var, each)->varattno;

		if (number <= 0)
			return NULL;
		feed->inputs = list_append_unique_int(feed->inputs, number);
		feed->last_input = Max(feed->last_input, number);
	}
	return contain_mutable_functions(all) ? NULL : feed;
}

/* The search path is the writer's, who could otherwise slip functions of their own into the job. */
static void
run_restricted(const BbTracked *tracked, void (*job)(void *), void *argument)
{
	int level = NewGUCNestLevel();
	int security;
	Oid user;

	GetUserIdAndSecContext(&user, &security);
	SetUserIdAndSecContext(tracked->owner,
						   security | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_SAVE, true, 0, false);
	job(argument);
	AtEOXact_GUC(false, level);
	SetUserIdAndSecContext(user, security);
}

ErrorData *
bb_run_as_owner(const BbTracked *tracked, void (*job)(void *), void *argument, bool softly)
{
	MemoryContext memory = CurrentMemoryContext;
	ResourceOwner resources = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	if (!softly)
	{
		run_restricted(tracked, job, argument);
		return NULL;
	}
	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(memory);
	PG_TRY();
	{
		run_restricted(tracked, job, argument);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(memory);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(memory);
	CurrentResourceOwner = resources;
	if (error != NULL && ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION)
		ReThrowError(error);
	return error;
}

static ExprState *
prepare(Node *expression)
{
	return ExecInitExpr(expression_planner((Expr *) expression), NULL);
}

void
bb_feeding_begin(BbFeeding *feeding, const BbFeed *feed, CommandId command)
{
	const BbTracked *tracked = feed->tracked;
	int count = tracked->column_count;

	*feeding = (BbFeeding){feed, CreateStandaloneExprContext(), palloc(count * sizeof(void *)),
						   feed->filter != NULL ? prepare(feed->filter) : NULL, .command = command};
	for (int i = 0; i < count; i++)
	{
		Node *expression = list_nth(feed->expressions, i);

		feeding->columns[i] = IsA(expression, Var) ? NULL : prepare(expression);
	}
	for (size_t i = 0; i < lengthof(feeding->rows); i++)
		feeding->rows[i] = (BbRow){.values = palloc(count * sizeof(Datum)), .nulls = palloc(count)};
	if (OidIsValid(tracked->dictionary) &&
		!bb_dictionary_open(&feeding->dictionary, tracked->dictionary,
							command == InvalidCommandId ? AccessShareLock : RowExclusiveLock))
		bb_out_of_date(tracked, "The dictionary of its keys has been altered.");
}

void
bb_feeding_end(BbFeeding *feeding)
{
	bb_table_close(&feeding->dictionary);
	FreeExprContext(feeding->context, true);
}

static inline void
evaluate(BbFeeding *feeding, TupleTableSlot *slot, int column, BbRow *row)
{
	if (feeding->columns[column] != NULL)
	{
		row->values[column] =
			ExecEvalExpr(feeding->columns[column], feeding->context, &row->nulls[column]);
		return;
	}

	int at = ((const Var *) list_nth(feeding->feed->expressions, column))->varattno - 1;

	row->values[column] = slot->tts_values[at];
	row->nulls[column] = slot->tts_isnull[at];
}

bool
bb_feeding_row(BbFeeding *feeding, TupleTableSlot *slot, int number, int sign)
{
	const BbTracked *tracked = feeding->feed->tracked;
	Oid key_type = tracked->columns[0].type;
	BbRow *row = &feeding->rows[number];
	bool is_null;

	slot_getsomeattrs(slot, feeding->feed->last_input);
	feeding->context->ecxt_scantuple = slot;
	if (feeding->filter != NULL &&
		(!DatumGetBool(ExecEvalExpr(feeding->filter, feeding->context, &is_null)) || is_null))
		return false;
	evaluate(feeding, slot, 0, row);
	if (row->nulls[0])
		return false;
	for (int i = 1; i < tracked->column_count; i++)
		evaluate(feeding, slot, i, row);
	row->sign = sign;
	row->whole = true;
	if (feeding->dictionary.relation == NULL)
		row->id = bb_datum_id(row->values[0], key_type == INT2OID	? 2
											  : key_type == INT4OID ? 4
																	: 8);
	else if (feeding->command != InvalidCommandId)
		row->id = bb_dictionary_add(&feeding->dictionary, bb_key_text(key_type, row->values[0]),
									feeding->command);
	else if (!bb_dictionary_id(&feeding->dictionary, bb_key_text(key_type, row->values[0]),
							   &row->id))
		row->id = 0;
	return true;
}

void
bb_keep_tally_small(BbTally *tally, BbStore *store, bool with_change)
{
	size_t budget = (size_t) maintenance_work_mem * 1024 / 2;

	if (tally->open_entries < Min(budget / OPEN_ENTRY_SIZE, MOST_OPEN_ENTRIES))
		return;
	bb_tally_seal_all(tally);
	if (store != NULL && tally->unsaved > budget)
		bb_store_save(store, tally, with_change);
}

typedef struct Pass
{
	BbTracked *tracked;
	List *tables;
	BbScanning *how;
	double pages; /* of all the tables, and of those that are done */
	double pages_done;
	uint64 rows;
	TimestampTz reported;
} Pass;

static void
check_value_counts(const BbTally *tally)
{
	for (int i = 1; i < tally->tracked->column_count; i++)
		if (list_length(tally->values[i]) > MAX_TAG_VALUES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("tag \"%s\" has too many distinct values",
						   bb_column_name(tally->tracked, i)),
					errdetail("The limit is %d.", MAX_TAG_VALUES),
					errhint("Make it a measure, or track a view that groups its values."));
}

static void
check_progress(Pass *pass, const TupleTableSlot *slot)
{
	check_value_counts(pass->how->tally);
	if (!TimestampDifferenceExceeds(pass->reported, GetCurrentTimestamp(), REPORT_EVERY_MS))
		return;
	pass->reported = GetCurrentTimestamp();
	ereport(NOTICE, errmsg("building the audiences of \"%s\": %llu rows read, %.0f%% of its pages",
						   get_rel_name(pass->tracked->source), (unsigned long long) pass->rows,
						   100 * (pass->pages_done + ItemPointerGetBlockNumber(&slot->tts_tid)) /
							   Max(pass->pages, 1)));
}

/* Whether the transaction's own snapshot shows the same rows of the table as this later one. */
static bool
shows_same_rows(Relation table, TupleTableSlot *slot, Snapshot later)
{
	TableScanDesc rows = table_beginscan(table, SnapshotAny, 0, NULL);
	bool same = true;

	while (same && table_scan_getnextslot(rows, ForwardScanDirection, slot))
		same = table_tuple_satisfies_snapshot(table, slot, later) ==
			   table_tuple_satisfies_snapshot(table, slot, GetTransactionSnapshot());
	table_endscan(rows);
	return same;
}

static void
scan_table(Pass *pass, Relation table)
{
	BbScanning *how = pass->how;
	const BbFeed *feed = bb_feed_create(pass->tracked, table);
	BbFeeding feeding;

	if (feed == NULL)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot track view \"%s\"", get_rel_name(pass->tracked->source)),
			errdetail("Its WHERE clause and tracked columns must be immutable, and use only the "
					  "table's own columns."),
			errhint("For a month of a timestamptz, write date_trunc('month', at AT TIME ZONE "
					"'UTC')::date. For \"recent\", compare dates in the formula."));
	bb_feeding_begin(&feeding, feed, how->store != NULL ? how->store->command : InvalidCommandId);

	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc rows = table_beginscan_strat(table, how->snapshot, 0, NULL, true, false);

	while (table_scan_getnextslot(rows, ForwardScanDirection, slot))
	{
		MemoryContext caller = MemoryContextSwitchTo(feeding.context->ecxt_per_tuple_memory);

		if (bb_feeding_row(&feeding, slot, 0, how->sign))
			bb_tally_row(how->tally, &feeding.rows[0]);
		MemoryContextSwitchTo(caller);
		ResetExprContext(feeding.context);
		if (++pass->rows % 256 != 0)
			continue;
		CHECK_FOR_INTERRUPTS();
		if (how->is_build)
			check_progress(pass, slot);
		bb_keep_tally_small(how->tally, how->store, !how->is_build);
	}
	table_endscan(rows);
	if (how->store != NULL && IsolationUsesXactSnapshot() &&
		!shows_same_rows(table, slot, how->snapshot))
		bb_note_outrun(pass->tracked);
	ExecDropSingleTupleTableSlot(slot);
	bb_feeding_end(&feeding);
}

static void
scan_tables(void *argument)
{
	Pass *pass = argument;
	List *leaves = NIL;
	ListCell *each;

	foreach (each, pass->tables)
		if (get_rel_relkind(lfirst_oid(each)) == RELKIND_RELATION)
		{
			leaves = lappend(leaves, table_open(lfirst_oid(each), AccessShareLock));
			pass->pages += RelationGetNumberOfBlocks((Relation) llast(leaves));
		}
	foreach (each, leaves)
	{
		scan_table(pass, lfirst(each));
		pass->pages_done += RelationGetNumberOfBlocks((Relation) lfirst(each));
		table_close(lfirst(each), NoLock);
	}
	if (pass->how->is_build)
		check_value_counts(pass->how->tally);
	else if (pass->how->store != NULL)
		bb_store_save(pass->how->store, pass->how->tally, true);
}

void
bb_scan_tables(BbTracked *tracked, List *tables, BbScanning *scanning)
{
	Pass pass = {tracked, tables, scanning, .reported = GetCurrentTimestamp()};

	bb_run_as_owner(tracked, scan_tables, &pass, false);
}

/* The OIDs of the definitions, for as long as the transaction lasts. */
static List **
outrun(void)
{
	static const char key;

	return bb_attached(&key, TopTransactionContext, sizeof(List *));
}

void
bb_note_outrun(const BbTracked *tracked)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	*outrun() = lappend_oid(*outrun(), tracked->definition);
	MemoryContextSwitchTo(caller);
}

bool
bb_has_outrun(const BbTracked *tracked)
{
	return list_member_oid(*outrun(), tracked->definition);
}
