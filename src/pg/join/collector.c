/*
 * The node that sees one side's rows on their way to a hash join, and gives their keys to its
 * filters. On the build side it hands each row on at once. On the probe side it must have all keys
 * before the join builds, so it reads all rows at the first call, and keeps them for the join.
 */
#include "pg/join/filter.h"

#include "commands/explain.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/tuplestore.h"

#include "pg/join/filter_test.h"
#include "pg/join/plans.h"
#include "pg/scan/plan.h"
#include "pg/scan/relay.h"

#define COLLECTOR_NAME "Key Collector"

typedef struct Source
{
	BbFilterSource *plan;
	BbRuntimeFilter *filter;
	BbKeyHasher hasher;
	BbKeyPart parts[BB_MOST_KEY_PARTS];
} Source;

typedef struct Collector
{
	CustomScanState base;
	Source *sources;
	int source_count;
	bool has_finished;
	Tuplestorestate *rows; /* on the probe side */
	TupleTableSlot *kept_row;
} Collector;

static void
begin(CustomScanState *state, EState *query, int flags)
{
	Collector *node = (Collector *) state;
	const CustomScan *plan = (CustomScan *) state->ss.ps.plan;

	bb_relay_begin_outer(state, query, flags);
	node->source_count = list_length(plan->custom_private);
	node->sources = palloc0(node->source_count * sizeof(Source));
	for (int i = 0; i < node->source_count; i++)
	{
		Source *source = &node->sources[i];
		List *keys = list_nth(plan->custom_exprs, i);

		source->plan = bb_unpack(list_nth(plan->custom_private, i));
		source->filter = bb_runtime_filter(query, source->plan->number);
		source->filter->source = source->plan;
		bb_runtime_filter_reset(source->filter);
		bb_key_hasher_init(&source->hasher, &source->plan->form);
		for (int part = 0; part < list_length(keys); part++)
			bb_key_part_init(&source->parts[part], list_nth(keys, part), &state->ss.ps);
	}

	/* Checking one changed row again needs no filters, so none is gathered for that. */
	if (!node->sources[0].plan->is_reverse || query->es_epq_active != NULL)
		return;
	node->rows = tuplestore_begin_heap(false, false, work_mem);
	node->kept_row = ExecInitExtraTupleSlot(query, ExecGetResultType(outerPlanState(state)),
											&TTSOpsMinimalTuple);
	state->ss.ps.resultops = &TTSOpsMinimalTuple;
	state->ss.ps.resultopsfixed = true;
}

static bool
link_join(PlanState *state, void *unused)
{
	const PlanState *side =
		IsA(state, HashJoinState) ? outerPlanState(innerPlanState(state)) : NULL;

	if (side != NULL && bb_is_custom(side->plan, &bb_collector_methods))
		for (int i = 0; i < ((Collector *) side)->source_count; i++)
		{
			const Source *source = &((Collector *) side)->sources[i];

			if (source->filter->join == NULL && source->plan->builds_first)
				((HashJoinState *) state)->hj_OuterNotEmpty = true;
			source->filter->join = (HashJoinState *) state;
		}
	return planstate_tree_walker(state, link_join, NULL);
}

void
bb_join_link(PlanState *plan)
{
	if (bb_runtime_filters(plan->state) != NIL)
		link_join(plan, NULL);
}

static inline void
add_key(Source *source, TupleTableSlot *row, ExprContext *context)
{
	Datum parts[BB_MOST_KEY_PARTS] = {0};
	bool is_null = false;

	for (int i = 0; i < source->plan->form.part_count && !is_null; i++)
		parts[i] = bb_key_part_read(&source->parts[i], row, context, &is_null);
	if (!is_null)
		bb_runtime_filter_add(source->filter, source->plan->form.is_exact
												  ? (int64_t) parts[0]
												  : bb_key_hasher_id(&source->hasher, parts, 1));
}

static TupleTableSlot *
collect_row(Collector *node)
{
	TupleTableSlot *row = ExecProcNode(outerPlanState(node));
	ExprContext *context = node->base.ss.ps.ps_ExprContext;

	if (unlikely(TupIsNull(row)))
	{
		for (int i = 0; i < node->source_count && !node->has_finished; i++)
			bb_runtime_filter_finish(node->sources[i].filter);
		node->has_finished = true;
		return NULL;
	}
	ResetExprContext(context);
	context->ecxt_outertuple = row;

	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	for (int i = 0; i < node->source_count; i++)
		if (node->sources[i].filter->stage == BB_FILTER_GATHERING)
			add_key(&node->sources[i], row, context);
	MemoryContextSwitchTo(caller);
	return row;
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	Collector *node = (Collector *) state;

	if (state->ss.ps.state->es_epq_active != NULL)
		return ExecProcNode(outerPlanState(node));
	if (node->rows == NULL)
		return collect_row(node);
	for (TupleTableSlot *row; !node->has_finished && (row = collect_row(node)) != NULL;)
		tuplestore_puttupleslot(node->rows, row);
	tuplestore_gettupleslot(node->rows, true, false, node->kept_row);
	return node->kept_row;
}

static void
rescan(CustomScanState *state)
{
	Collector *node = (Collector *) state;

	for (int i = 0; i < node->source_count; i++)
		bb_runtime_filter_reset(node->sources[i].filter);
	node->has_finished = false;
	if (node->rows != NULL)
		tuplestore_clear(node->rows);
	bb_relay_rescan(state);
}

static void
end(CustomScanState *state)
{
	if (((Collector *) state)->rows != NULL)
		tuplestore_end(((Collector *) state)->rows);
	bb_relay_end(state);
}

static Size
estimate_shared(CustomScanState *state, ParallelContext *context)
{
	return ((Collector *) state)->source_count * sizeof(BbSharedFilter);
}

/* With no room for shared tables, the join hashes its whole build side in the leader alone. */
static void
attach_shared(CustomScanState *state, shm_toc *contents, void *memory)
{
	const Collector *node = (Collector *) state;

	for (int i = 0; i < node->source_count; i++)
		node->sources[i].filter->shared =
			state->ss.ps.state->es_query_dsa != NULL ? (BbSharedFilter *) memory + i : NULL;
}

static void
reset_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	Collector *node = (Collector *) state;

	attach_shared(state, NULL, memory);
	for (int i = 0; i < node->source_count; i++)
		if (node->sources[i].filter->shared != NULL)
			bb_runtime_filter_reset_shared(node->sources[i].filter);
	node->has_finished = false;
}

static void
set_up_shared(CustomScanState *state, ParallelContext *context, void *memory)
{
	for (int i = 0; i < ((Collector *) state)->source_count; i++)
	{
		BbSharedFilter *shared = (BbSharedFilter *) memory + i;

		*shared = (BbSharedFilter){.parts = InvalidDsaPointer};
		SpinLockInit(&shared->lock);
	}
	reset_shared(state, context, memory);
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	const Collector *node = (Collector *) state;
	List *lines = NIL;

	for (int i = 0; i < node->source_count; i++)
		lines = lappend(
			lines, bb_filter_label(node->sources[i].plan->number,
								   list_nth(((CustomScan *) state->ss.ps.plan)->custom_exprs, i),
								   state->ss.ps.plan, ancestors, output));
	ExplainPropertyList("Keys", lines, output);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = COLLECTOR_NAME,
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = end,
											  .ReScanCustomScan = rescan,
											  .EstimateDSMCustomScan = estimate_shared,
											  .InitializeDSMCustomScan = set_up_shared,
											  .ReInitializeDSMCustomScan = reset_shared,
											  .InitializeWorkerCustomScan = attach_shared,
											  .ExplainCustomScan = explain};

	return bb_new_state(sizeof(Collector), &methods);
}

const CustomScanMethods bb_collector_methods = {.CustomName = COLLECTOR_NAME,
												.CreateCustomScanState = create_state};
