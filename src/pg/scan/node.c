/* The executor's side of the membership scan. */
#include "pg/scan/scan.h"

#include "access/tableam.h"
#include "commands/explain.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/join/filter_test.h"
#include "pg/scan/index_search.h"

typedef enum Method
{
	METHOD_UNDECIDED,
	METHOD_NOTHING, /* no row can pass, or another process has the rows */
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
	BbScanPlan *plan;
	BbConditions *conditions;
	BbIndexSearch *search;
	Shared *shared;

	Method method;
	bool used[METHOD_COUNT];
	BbPage page;
	int at; /* among the page's matches; it can be one past either end */
	int match_count;
	OffsetNumber matches[BB_MOST_ROWS];
} ScanNode;

static void
begin(CustomScanState *state, EState *estate, int flags)
{
	ScanNode *node = (ScanNode *) state;
	PlanState *plan_state = &state->ss.ps;

	/* The server has set the node up for virtual rows. Heap rows are deformed only as needed. */
	plan_state->subPlan = NIL;
	plan_state->qual = NULL;
	ExecInitScanTupleSlot(estate, &state->ss, RelationGetDescr(state->ss.ss_currentRelation),
						  &TTSOpsBufferHeapTuple);
	ExecAssignScanProjectionInfo(&state->ss);
	plan_state->ps_ExprContext->ecxt_scantuple = state->ss.ss_ScanTupleSlot;

	node->plan = bb_unpack(linitial(bb_plan_private(plan_state->plan, BB_PLAN_SCAN)));
	node->conditions = bb_conditions_create(&state->ss);
	node->search = bb_index_search_create(&state->ss, node->plan, node->conditions,
										  flags & EXEC_FLAG_BACKWARD);
}

bool
bb_scan_is_short(PlanState *scan, double most)
{
	ScanNode *node = (ScanNode *) scan;

	/* A change of its parameters may not have come down to the node yet. */
	bb_conditions_rescan(node->conditions);
	return bb_index_search_is_short(node->search, most);
}

/* In parallel, the first process to decide binds all, and if it takes the index, works alone. */
static Method
decide(ScanNode *node)
{
	uint32 agreed =
		node->shared == NULL ? METHOD_UNDECIDED : pg_atomic_read_u32(&node->shared->method);

	if (agreed == METHOD_INDEX || bb_conditions_are_hopeless(node->conditions))
		return METHOD_NOTHING;
	if (agreed == METHOD_UNDECIDED)
	{
		Method mine = bb_index_search_start(node->search) ? METHOD_INDEX : METHOD_PAGES;

		if (bb_conditions_are_hopeless(node->conditions))
			return METHOD_NOTHING;
		if (node->shared == NULL ||
			pg_atomic_compare_exchange_u32(&node->shared->method, &agreed, mine))
			return mine;
	}
	return agreed == METHOD_PAGES ? METHOD_PAGES : METHOD_NOTHING;
}

static bool
next_page(ScanNode *node, ScanDirection direction)
{
	BbPage *page = &node->page;
	int rows = bb_conditions_are_hopeless(node->conditions)
				   ? -1
				   : bb_page_next(page, direction, node->matches);

	node->match_count = 0;
	if (rows < 0)
		return false;

	/* The planner's figure can be out of date; the table's length in pages is not. */
	if (node->plan->reads_all)
		page->pages_ahead = page->scan->rs_nblocks - page->scan->rs_cblock;
	node->match_count = bb_conditions_test_page(node->conditions, page, node->matches, rows);
	node->at = ScanDirectionIsForward(direction) ? 0 : node->match_count - 1;
	return true;
}

static bool
next_from_pages(ScanNode *node, ScanDirection direction)
{
	do
	{
		for (node->at += direction; node->at < 0 || node->at >= node->match_count;)
			if (!next_page(node, direction))
				return false;
		bb_page_show(&node->page, node->matches[node->at]);
	} while (!bb_conditions_test_rest(node->conditions));
	return true;
}

static TupleTableSlot *
next_row(ScanState *state)
{
	ScanNode *node = (ScanNode *) state;
	ScanDirection direction = state->ps.state->es_direction;

	if (unlikely(node->method == METHOD_UNDECIDED))
	{
		node->method = decide(node);
		node->used[node->method] = true;
		if (node->method == METHOD_PAGES)
			bb_page_start(&node->page, state);
		node->match_count = 0;
		node->at = -1;
	}
	if (node->method == METHOD_PAGES
			? next_from_pages(node, direction)
			: node->method == METHOD_INDEX && bb_index_search_next(node->search, direction))
		return state->ss_ScanTupleSlot;
	return ExecClearTuple(state->ss_ScanTupleSlot);
}

/* For a row that another transaction has changed under an UPDATE, DELETE or FOR UPDATE. */
static bool
recheck(ScanState *state, TupleTableSlot *slot)
{
	BbConditions *conditions = ((ScanNode *) state)->conditions;

	state->ps.ps_ExprContext->ecxt_scantuple = slot;
	bb_conditions_rescan(conditions);
	return bb_conditions_test_row(conditions, -1, false);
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
	bb_conditions_rescan(node->conditions);
	node->method = METHOD_UNDECIDED;
	ExecScanReScan(&state->ss);
}

static void
end(CustomScanState *state)
{
	if (state->ss.ss_currentScanDesc != NULL)
		table_endscan(state->ss.ss_currentScanDesc);
	bb_index_search_close(((ScanNode *) state)->search);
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

	/* An earlier run may have had no workers. */
	if (state->ss.ss_currentScanDesc != NULL)
		table_endscan(state->ss.ss_currentScanDesc);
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
explain_indexes(const ScanNode *node, ExplainState *output)
{
	ScanDirection order = node->plan->order;
	List *names = NIL;
	StringInfoData text;
	ListCell *each;

	initStringInfo(&text);
	foreach (each, bb_plan_private(node->base.ss.ps.plan, BB_PLAN_DRIVERS))
	{
		Oid index = ((BbDriverPlan *) bb_unpack(lfirst(each)))->index;

		if (!list_member_oid(names, index))
			appendStringInfo(&text, "%s%s", names != NIL ? ", " : "", get_rel_name(index));
		names = lappend_oid(names, index);
	}
	if (!ScanDirectionIsNoMovement(order))
		appendStringInfoString(&text,
							   ScanDirectionIsForward(order) ? ", ascending" : ", descending");
	if (names != NIL)
		ExplainPropertyText(ScanDirectionIsNoMovement(order) ? "Index for Small Sets"
															 : "Index for Order",
							text.data, output);
}

static const char *
method_name(const ScanNode *node)
{
	if (!node->used[METHOD_INDEX])
		return node->used[METHOD_PAGES] ? "batched scan" : "none";
	if (!ScanDirectionIsNoMovement(node->plan->order))
		return "ordered index";
	return node->used[METHOD_PAGES] ? "index and batched scan" : "index";
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	const ScanNode *node = (ScanNode *) state;
	const Instrumentation *counts = state->ss.ps.instrument;
	List *clauses = bb_plan_expressions(state->ss.ps.plan, BB_PLAN_CLAUSES);
	List *names = set_deparse_context_plan(output->deparse_cxt, state->ss.ps.plan, ancestors);
	bool has_run = output->analyze && counts != NULL && counts->nloops > 0;

	if (clauses != NIL)
		ExplainPropertyText(
			"Membership",
			deparse_expression((Node *) make_ands_explicit(clauses), names, output->verbose, false),
			output);
	explain_indexes(node, output);
	if (has_run)
		ExplainPropertyText("Method", method_name(node), output);
	if (has_run && clauses != NIL)
		ExplainPropertyFloat("Rows Removed by Membership", NULL,
							 counts->nfiltered2 / counts->nloops, 0, output);
	bb_explain_filters(bb_conditions_filters(node->conditions), &state->ss.ps, ancestors, output);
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
	return bb_new_state(sizeof(ScanNode), &executor_methods);
}

const CustomScanMethods bb_scan_methods = {.CustomName = BB_SCAN_NAME,
										   .CreateCustomScanState = create_state};
