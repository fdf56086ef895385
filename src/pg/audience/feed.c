#include "pg/audience/feed.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"
#include "utils/datum.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "pg/attached.h"
#include "pg/audience/keys.h"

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

static bool
can_fail(Oid function, void *unused)
{
	return function >= FirstNormalObjectId || !get_func_leakproof(function);
}

/* Anything but comparisons by the server's own functions, which neither fail nor need rights. */
static bool
runs_code(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_List:
		case T_Var:
		case T_Const:
		case T_RelabelType:
		case T_CollateExpr:
		case T_BoolExpr:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_OpExpr:
		case T_DistinctExpr:
		case T_ScalarArrayOpExpr:
			return check_functions_in_node(node, can_fail, NULL) ||
				   expression_tree_walker(node, runs_code, NULL);
		default:
			return true;
	}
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
	feed->runs_code = runs_code(all, NULL);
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

/* A deadlock, a lock timeout, or a lack of memory or disk. */
static bool
is_passing(int code)
{
	int kind = ERRCODE_TO_CATEGORY(code);

	return kind == ERRCODE_TRANSACTION_ROLLBACK || kind == ERRCODE_INSUFFICIENT_RESOURCES ||
		   kind == ERRCODE_SYSTEM_ERROR || code == ERRCODE_LOCK_NOT_AVAILABLE;
}

/* Its message can quote a column that readers of a view may not see, so only the log has that. */
void
bb_give_up(const BbTracked *tracked, ErrorData *error)
{
	if (is_passing(error->sqlerrcode))
		ReThrowError(error);
	ereport(LOG_SERVER_ONLY, errcode(error->sqlerrcode),
			errmsg("the audiences of \"%s\" are now out of date: %s", get_rel_name(tracked->source),
				   error->message));
	bb_mark_source(tracked, BB_MARK_STALE,
				   psprintf("A change could not be counted, because of an error with SQLSTATE %s, "
							"which is in the server's log.",
							unpack_sql_state(error->sqlerrcode)));
}

static ExprState *
prepare(Node *expression)
{
	return ExecInitExpr(expression_planner((Expr *) expression), NULL);
}

void
bb_feeding_begin(BbFeeding *feeding, const BbFeed *feed)
{
	const BbTracked *tracked = feed->tracked;
	int count = tracked->column_count;

	*feeding = (BbFeeding){feed, CreateStandaloneExprContext(), palloc(count * sizeof(void *)),
						   feed->filter != NULL ? prepare(feed->filter) : NULL};
	for (int i = 0; i < count; i++)
	{
		Node *expression = list_nth(feed->expressions, i);

		feeding->columns[i] = IsA(expression, Var) ? NULL : prepare(expression);
	}
}

void
bb_feeding_end(BbFeeding *feeding)
{
	FreeExprContext(feeding->context, true);
}

BbRow
bb_new_row(const BbTracked *tracked, int sign)
{
	Datum *values = palloc(tracked->column_count * (sizeof(Datum) + sizeof(bool)));

	return (BbRow){0, sign, true, values, (bool *) (values + tracked->column_count)};
}

static inline void
evaluate(BbFeeding *feeding, TupleTableSlot *slot, int column, BbRow *row)
{
	if (feeding->columns[column] != NULL)
	{
		row->values[column] = ExecEvalExprSwitchContext(feeding->columns[column], feeding->context,
														&row->nulls[column]);
		return;
	}

	int at = ((const Var *) list_nth(feeding->feed->expressions, column))->varattno - 1;

	row->values[column] = slot->tts_values[at];
	row->nulls[column] = slot->tts_isnull[at];
}

bool
bb_feeding_row(BbFeeding *feeding, TupleTableSlot *slot, BbRow *row)
{
	const BbTracked *tracked = feeding->feed->tracked;
	bool is_null;

	slot_getsomeattrs(slot, feeding->feed->last_input);
	feeding->context->ecxt_scantuple = slot;
	if (feeding->filter != NULL &&
		(!DatumGetBool(ExecEvalExprSwitchContext(feeding->filter, feeding->context, &is_null)) ||
		 is_null))
		return false;
	evaluate(feeding, slot, 0, row);
	if (row->nulls[0])
		return false;
	for (int i = 1; i < tracked->column_count; i++)
		evaluate(feeding, slot, i, row);
	return true;
}

void
bb_feeding_keep(const BbFeeding *feeding, BbRow *row)
{
	const BbTracked *tracked = feeding->feed->tracked;
	int16 length;
	bool by_value;

	for (int i = 0; i < tracked->column_count; i++)
		if (feeding->columns[i] != NULL && !row->nulls[i])
		{
			get_typlenbyval(tracked->columns[i].type, &length, &by_value);
			row->values[i] = datumCopy(row->values[i], by_value, length);
		}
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
check_values(BbTally *tally)
{
	ListCell *each;

	for (int i = 1; i < tally->tracked->column_count; i++)
	{
		if (list_length(tally->values[i]) > MAX_TAG_VALUES)
			ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
					errmsg("tag \"%s\" has too many distinct values",
						   bb_column_name(tally->tracked, i)),
					errdetail("The limit is %d.", MAX_TAG_VALUES),
					errhint("Make it a measure, or track a view that groups its values."));
		foreach (each, tally->tracked->columns[i].is_measure ? tally->values[i] : NIL)
			if (!bb_has_sums(tally, lfirst(each)))
				bb_unfit_measure(tally->tracked, i, NULL);
	}
}

static void
check_progress(Pass *pass, const TupleTableSlot *slot)
{
	if (pass->how->is_limited)
		check_values(pass->how->tally);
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

static _Noreturn void
refuse_view(const BbTracked *tracked)
{
	const char *part = contain_mutable_functions(tracked->filter) ? "Its WHERE clause" : NULL;

	for (int i = 0; part == NULL && i < tracked->column_count; i++)
		if (contain_mutable_functions(list_nth(tracked->expressions, i)))
			part = psprintf("Column \"%s\"", bb_column_name(tracked, i));
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot track view \"%s\"", get_rel_name(tracked->source)),
			part != NULL ? errdetail("%s is not immutable.", part)
						 : errdetail("It uses a system column or a whole row."),
			part != NULL
				? errhint("For a month of a timestamptz, write date_trunc('month', at AT TIME ZONE "
						  "'UTC')::date. For \"recent\", compare dates in the formula. An enum "
						  "needs no cast.")
				: 0);
}

static void
describe_row(void *argument)
{
	const TupleTableSlot *slot = argument;

	errcontext("counting the row at (%u,%u) of \"%s\", with only pg_catalog on the search path",
			   ItemPointerGetBlockNumber(&slot->tts_tid),
			   ItemPointerGetOffsetNumber(&slot->tts_tid), get_rel_name(slot->tts_tableOid));
}

static void
scan_table(Pass *pass, Relation table)
{
	BbScanning *how = pass->how;
	const BbFeed *feed = bb_feed_create(pass->tracked, table);
	BbRow row = bb_new_row(pass->tracked, how->sign);
	BbFeeding feeding;
	BbKeys keys;

	if (feed == NULL)
		refuse_view(pass->tracked);
	if (!bb_keys_open(&keys, pass->tracked,
					  how->store != NULL ? how->store->command : InvalidCommandId))
		bb_out_of_date(pass->tracked, BB_ALTERED_DICTIONARY);
	bb_feeding_begin(&feeding, feed);

	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc rows = table_beginscan_strat(table, how->snapshot, 0, NULL, true, false);
	ErrorContextCallback context = {error_context_stack, describe_row, slot};

	while (table_scan_getnextslot(rows, ForwardScanDirection, slot))
	{
		MemoryContext caller = MemoryContextSwitchTo(feeding.context->ecxt_per_tuple_memory);

		error_context_stack = &context;

		bool counts = bb_feeding_row(&feeding, slot, &row);

		error_context_stack = context.previous;
		if (counts)
		{
			row.id = bb_key_id(&keys, row.values[0]);
			bb_tally_row(how->tally, &row);
		}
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
	bb_table_close(&keys.dictionary);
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
	if (pass->how->is_limited)
		check_values(pass->how->tally);
	if (!pass->how->is_build && pass->how->store != NULL)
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
