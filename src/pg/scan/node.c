/*
 * The executor's side of the membership scan.
 *
 * To read a page at a time, it has the heap scan fetch the page's first row, which also lists the
 * page's visible rows and takes care of locks, pruning and parallel workers. It tests all of those
 * rows, and then tells the heap scan that they are done.
 */
#include "pg/scan/scan.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "tcop/pquery.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/scan/index_search.h"
#include "pg/scan/tester.h"

typedef enum Method
{
	METHOD_UNDECIDED,
	METHOD_NOTHING, /* the set is null, or another process has the rows */
	METHOD_INDEX,
	METHOD_PAGES,
	METHOD_COUNT
} Method;

/* What the processes of a parallel scan share. The heap's own state follows it. */
typedef struct Shared
{
	pg_atomic_uint32 method;
} Shared;

#define SHARED_SIZE MAXALIGN(sizeof(Shared))

typedef struct ScanNode
{
	CustomScanState base;
	BbMembership membership;
	AttrNumber column;
	FmgrInfo function;
	Shared *shared;

	/* The set, and all that is made from it, is in this context's per-tuple memory. */
	ExprState *set_expression;
	ExprContext *set_context;
	NullableDatum set;
	bool set_is_ready;
	BbTester *tester;

	Method method;
	bool used[METHOD_COUNT];
	BbIndexSearch search;
	int64 at; /* among the index's entries or the page's matches; it can be one past either end */
	int match_count;
	OffsetNumber matches[MaxHeapTuplesPerPage];
} ScanNode;

static Datum
plan_constant(const ScanNode *node, int number)
{
	return list_nth_node(Const, ((CustomScan *) node->base.ss.ps.plan)->custom_private, number)
		->constvalue;
}

static Expr *
plan_clause(const ScanNode *node)
{
	return linitial(((CustomScan *) node->base.ss.ps.plan)->custom_exprs);
}

static void
begin(CustomScanState *state, EState *estate, int flags)
{
	ScanNode *node = (ScanNode *) state;
	PlanState *plan_state = &state->ss.ps;

	/* The server has set the node up for virtual rows. Heap rows are deformed only as needed. */
	plan_state->subPlan = NIL;
	ExecInitScanTupleSlot(estate, &state->ss, RelationGetDescr(state->ss.ss_currentRelation),
						  &TTSOpsBufferHeapTuple);
	ExecAssignScanProjectionInfo(&state->ss);
	plan_state->qual = ExecInitQual(plan_state->plan->qual, plan_state);

	if (!bb_membership_of((Node *) plan_clause(node), &node->membership))
		elog(ERROR, "membership scan has no membership test");

	/* The right to call the function is checked as running the clause would check it. */
	if (bb_function_aclcheck(node->membership.call.function, GetUserId(), ACL_EXECUTE) !=
		ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION,
					   get_func_name(node->membership.call.function));
	InvokeFunctionExecuteHook(node->membership.call.function);
	fmgr_info(node->membership.call.function, &node->function);
	fmgr_info_set_expr((Node *) plan_clause(node), &node->function);
	node->column = bb_membership_column(&node->membership)->varattno;
	node->set_expression = ExecInitExpr(node->membership.set, plan_state);
	node->set_context = CreateExprContext(estate);
}

/* False if the set is null. */
static bool
have_set(ScanNode *node)
{
	if (!node->set_is_ready)
		node->set.value =
			ExecEvalExprSwitchContext(node->set_expression, node->set_context, &node->set.isnull);
	node->set_is_ready = true;
	return !node->set.isnull;
}

static void
forget_set(ScanNode *node)
{
	ResetExprContext(node->set_context);
	node->set_is_ready = false;
	node->tester = NULL;
}

static void
test_keys(ScanNode *node, const Datum *keys, int count, bool *found, double rows)
{
	ExprContext *row_context = node->base.ss.ps.ps_ExprContext;
	MemoryContext caller = MemoryContextSwitchTo(node->set_context->ecxt_per_tuple_memory);

	if (node->tester == NULL)
		node->tester = bb_tester_create(&node->membership, &node->function, node->set.value, rows);
	ResetExprContext(row_context);
	MemoryContextSwitchTo(row_context->ecxt_per_tuple_memory);
	bb_tester_test(node->tester, keys, count, found);
	MemoryContextSwitchTo(caller);
}

/*
 * WHERE CURRENT OF can ask a named cursor for its row's place, and only the table knows that: after
 * a HOT update the index points at the start of the chain. The portal of EXECUTE has a name, but is
 * hidden and is no cursor.
 */
static bool
runs_as_cursor(const EState *estate)
{
	return ActivePortal != NULL && ActivePortal->visible && ActivePortal->name[0] != '\0' &&
		   ActivePortal->queryDesc != NULL && ActivePortal->queryDesc->estate == estate;
}

static bool
search_index(ScanNode *node)
{
	EState *estate = node->base.ss.ps.state;
	Oid index = DatumGetObjectId(plan_constant(node, BB_PLAN_INDEX));
	Index table = ((Scan *) node->base.ss.ps.plan)->scanrelid;

	if (!OidIsValid(index))
		return false;
	if (node->search.scan == NULL)
		bb_index_search_open(&node->search, node->base.ss.ss_currentRelation, index,
							 exec_rt_fetch(table, estate)->rellockmode, estate->es_snapshot,
							 DatumGetBool(plan_constant(node, BB_PLAN_KEY_ONLY)) &&
								 !runs_as_cursor(estate));

	MemoryContext caller = MemoryContextSwitchTo(node->set_context->ecxt_per_tuple_memory);
	bool found = bb_index_search_run(&node->search, node->set.value,
									 DatumGetFloat8(plan_constant(node, BB_PLAN_ROWS)) +
										 DatumGetFloat8(plan_constant(node, BB_PLAN_PAGES)) *
											 BB_PAGE_EFFORT);

	MemoryContextSwitchTo(caller);
	return found;
}

/* In parallel, the first process to decide binds all, and if it takes the index, works alone. */
static Method
decide(ScanNode *node)
{
	uint32 agreed =
		node->shared == NULL ? METHOD_UNDECIDED : pg_atomic_read_u32(&node->shared->method);

	if (agreed == METHOD_INDEX || !have_set(node))
		return METHOD_NOTHING;
	if (agreed == METHOD_UNDECIDED)
	{
		Method mine = search_index(node) ? METHOD_INDEX : METHOD_PAGES;

		if (node->shared == NULL ||
			pg_atomic_compare_exchange_u32(&node->shared->method, &agreed, mine))
			return mine;
	}
	return agreed == METHOD_PAGES ? METHOD_PAGES : METHOD_NOTHING;
}

static bool
next_from_index(ScanNode *node, ScanDirection direction, TupleTableSlot *slot)
{
	for (;;)
	{
		node->at = Max(Min(node->at + direction, node->search.count), -1);
		if (node->at < 0 || node->at == node->search.count)
			return false;
		CHECK_FOR_INTERRUPTS();
		if (bb_index_search_fetch(&node->search, node->at, slot))
			return true;
	}
}

static inline void
point_at(HeapTuple row, Page page, OffsetNumber offset)
{
	ItemId item = PageGetItemId(page, offset);

	row->t_data = (HeapTupleHeader) PageGetItem(page, item);
	row->t_len = ItemIdGetLength(item);
}

static void
test_page(ScanNode *node, HeapScanDesc scan)
{
	Relation table = node->base.ss.ss_currentRelation;
	TupleDesc description = RelationGetDescr(table);
	Page page = BufferGetPage(scan->rs_cbuf);
	int rows = (int) scan->rs_ntuples;
	AttrNumber column = node->column;
	Datum keys[MaxHeapTuplesPerPage];
	OffsetNumber offsets[MaxHeapTuplesPerPage];
	bool found[MaxHeapTuplesPerPage];
	HeapTupleData row = scan->rs_ctup;
	int count = 0;
	int matches = 0;

	for (int i = 0; i < rows; i++)
	{
		bool is_null;

		point_at(&row, page, scan->rs_vistuples[i]);
		keys[count] = heap_getattr(&row, column, description, &is_null);
		offsets[count] = scan->rs_vistuples[i];
		count += !is_null;
	}
	for (int i = 1; i < rows; i++)
		pgstat_count_heap_getnext(table);
	if (count > 0 && have_set(node))
	{
		/* The planner's figure can be out of date; the table's length in pages is not. */
		test_keys(node, keys, count, found, (double) scan->rs_nblocks * rows);
		for (int i = 0; i < count; i++)
		{
			node->matches[matches] = offsets[i];
			matches += found[i];
		}
	}
	node->match_count = matches;
	InstrCountFiltered2(node, rows - matches);
}

static bool
next_from_pages(ScanNode *node, ScanDirection direction, TupleTableSlot *slot)
{
	ScanState *state = &node->base.ss;
	bool forward = ScanDirectionIsForward(direction);

	if (state->ss_currentScanDesc == NULL)
		state->ss_currentScanDesc =
			table_beginscan(state->ss_currentRelation, state->ps.state->es_snapshot, 0, NULL);

	HeapScanDesc scan = (HeapScanDesc) state->ss_currentScanDesc;

	for (node->at += direction; node->at < 0 || node->at >= node->match_count;)
	{
		CHECK_FOR_INTERRUPTS();
		node->match_count = 0;
		if (!(scan->rs_base.rs_flags & SO_ALLOW_PAGEMODE))
			elog(ERROR, "membership scan needs an MVCC snapshot");
		if (scan->rs_inited)
			scan->rs_cindex = forward ? scan->rs_ntuples - 1 : 0;
		if (!table_scan_getnextslot(&scan->rs_base, direction, slot))
			return false;
		test_page(node, scan);
		node->at = forward ? 0 : node->match_count - 1;
	}
	point_at(&scan->rs_ctup, BufferGetPage(scan->rs_cbuf), node->matches[node->at]);
	ItemPointerSet(&scan->rs_ctup.t_self, scan->rs_cblock, node->matches[node->at]);
	ExecStoreBufferHeapTuple(&scan->rs_ctup, slot, scan->rs_cbuf);
	return true;
}

static TupleTableSlot *
next_row(ScanState *state)
{
	ScanNode *node = (ScanNode *) state;
	TupleTableSlot *slot = state->ss_ScanTupleSlot;
	ScanDirection direction = state->ps.state->es_direction;

	if (unlikely(node->method == METHOD_UNDECIDED))
	{
		node->method = decide(node);
		node->used[node->method] = true;
		node->match_count = 0;
		node->at = -1;
	}
	if (node->method == METHOD_PAGES)
	{
		if (next_from_pages(node, direction, slot))
			return slot;

		/* Otherwise each partition would hold a table of its own until the query ends. */
		forget_set(node);
	}
	else if (node->method == METHOD_INDEX && next_from_index(node, direction, slot))
		return slot;
	return ExecClearTuple(slot);
}

/* For a row that another transaction has changed under an UPDATE, DELETE or FOR UPDATE. */
static bool
recheck(ScanState *state, TupleTableSlot *slot)
{
	ScanNode *node = (ScanNode *) state;
	bool is_null;
	bool found = false;
	Datum key = slot_getattr(slot, node->column, &is_null);

	if (!is_null && have_set(node))
		test_keys(node, &key, 1, &found, 0);
	forget_set(node);
	return found;
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	return ExecScan(&state->ss, next_row, recheck);
}

static void
rescan(CustomScanState *state)
{
	ScanNode *node = (ScanNode *) state;

	if (state->ss.ss_currentScanDesc != NULL)
		table_rescan(state->ss.ss_currentScanDesc, NULL);
	forget_set(node);
	node->method = METHOD_UNDECIDED;
	ExecScanReScan(&state->ss);
}

static void
end(CustomScanState *state)
{
	ScanNode *node = (ScanNode *) state;

	if (state->ss.ss_currentScanDesc != NULL)
		table_endscan(state->ss.ss_currentScanDesc);
	if (node->search.scan != NULL)
		bb_index_search_close(&node->search);
}

static ParallelTableScanDesc
shared_heap_scan(void *memory)
{
	return (ParallelTableScanDesc) ((char *) memory + SHARED_SIZE);
}

static Size
estimate_shared(CustomScanState *state, ParallelContext *context)
{
	return SHARED_SIZE + table_parallelscan_estimate(state->ss.ss_currentRelation,
													 state->ss.ps.state->es_snapshot);
}

static void
attach_shared(CustomScanState *state, shm_toc *contents, void *memory)
{
	((ScanNode *) state)->shared = memory;
	state->ss.ss_currentScanDesc =
		table_beginscan_parallel(state->ss.ss_currentRelation, shared_heap_scan(memory));
}

static void
set_up_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	pg_atomic_init_u32(&((Shared *) memory)->method, METHOD_UNDECIDED);
	table_parallelscan_initialize(state->ss.ss_currentRelation, shared_heap_scan(memory),
								  state->ss.ps.state->es_snapshot);
	attach_shared(state, NULL, memory);
}

static void
reset_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	((ScanNode *) state)->shared = memory;
	pg_atomic_write_u32(&((Shared *) memory)->method, METHOD_UNDECIDED);
	table_parallelscan_reinitialize(state->ss.ss_currentRelation, shared_heap_scan(memory));
}

/* The shared memory is about to go, and with it what a worker may have decided. */
static void
leave_shared(CustomScanState *state)
{
	ScanNode *node = (ScanNode *) state;

	if (node->shared != NULL)
		node->used[pg_atomic_read_u32(&node->shared->method)] = true;
	node->shared = NULL;
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	const ScanNode *node = (ScanNode *) state;
	const Instrumentation *counts = state->ss.ps.instrument;
	Oid index = DatumGetObjectId(plan_constant(node, BB_PLAN_INDEX));
	List *names = set_deparse_context_plan(output->deparse_cxt, state->ss.ps.plan, ancestors);

	ExplainPropertyText(
		"Membership", deparse_expression((Node *) plan_clause(node), names, output->verbose, false),
		output);
	if (OidIsValid(index))
		ExplainPropertyText("Index for Small Sets", get_rel_name(index), output);
	if (!output->analyze || counts == NULL || counts->nloops == 0)
		return;
	ExplainPropertyText("Method",
						!node->used[METHOD_INDEX]
							? node->used[METHOD_PAGES] ? "batched scan" : "none"
						: node->used[METHOD_PAGES] ? "index and batched scan"
												   : "index",
						output);
	ExplainPropertyFloat("Rows Removed by Membership", NULL, counts->nfiltered2 / counts->nloops, 0,
						 output);
}

static const CustomExecMethods executor_methods = {
	.CustomName = BB_SCAN_NAME,
	.BeginCustomScan = begin,
	.ExecCustomScan = execute,
	.EndCustomScan = end,
	.ReScanCustomScan = rescan,
	.EstimateDSMCustomScan = estimate_shared,
	.InitializeDSMCustomScan = set_up_shared,
	.ReInitializeDSMCustomScan = reset_shared,
	.InitializeWorkerCustomScan = attach_shared,
	.ShutdownCustomScan = leave_shared,
	.ExplainCustomScan = explain,
};

static Node *
create_state(CustomScan *plan)
{
	ScanNode *node = palloc0(sizeof(ScanNode));

	NodeSetTag(node, T_CustomScanState);
	node->base.methods = &executor_methods;
	return (Node *) node;
}

const CustomScanMethods bb_scan_methods = {.CustomName = BB_SCAN_NAME,
										   .CreateCustomScanState = create_state};
