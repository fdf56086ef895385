/*
 * The node that applies runtime filters within a scan of the server's. It puts its tests into the
 * scan's qual, so a row is dropped before the scan's own conditions and output are computed.
 */
#include "pg/join/filter_test.h"

#include "pg/scan/plan.h"
#include "pg/scan/relay.h"

#define TESTER_NAME "Key Test"

typedef struct Tester
{
	CustomScanState base;
	ExprState qual; /* it stands in for the scan's */
	ExprState *scan_qual;
	List *tests; /* in the plan's order */
	List *order; /* the most selective first */
	bool may_lead;
	bool has_started;
	bool is_hopeless;
} Tester;

/* The scan is about to count the row as one that its own conditions removed. */
static bool
passes_filters(Tester *node, ExprContext *context)
{
	ListCell *each;

	foreach (each, node->order)
	{
		BbKeyTest *test = lfirst(each);

		if (bb_key_test_row(test, context))
			continue;
		if (each != list_head(node->order) &&
			bb_filter_test_passing(test) < bb_filter_test_passing(lfirst(each - 1)))
		{
			lfirst(each) = lfirst(each - 1);
			lfirst(each - 1) = test;
		}
		InstrCountTuples2(node, 1);
		InstrCountFiltered1(outerPlanState(node), -1);
		return false;
	}
	return true;
}

static Datum
evaluate_qual(ExprState *qual, ExprContext *context, bool *is_null)
{
	Tester *node = qual->evalfunc_private;

	*is_null = false;
	if (node->may_lead)
		return BoolGetDatum(passes_filters(node, context) && ExecQual(node->scan_qual, context));
	return BoolGetDatum(ExecQual(node->scan_qual, context) && passes_filters(node, context));
}

static void
begin(CustomScanState *state, EState *query, int flags)
{
	Tester *node = (Tester *) state;
	const CustomScan *plan = (CustomScan *) state->ss.ps.plan;

	bb_relay_begin_outer(state, query, flags);

	ScanState *scan = (ScanState *) outerPlanState(node);

	for (int i = 0; i < list_length(plan->custom_private); i++)
	{
		const BbFilterUse *use = bb_unpack(list_nth(plan->custom_private, i));

		node->tests =
			lappend(node->tests, bb_filter_test(use, list_nth(plan->custom_exprs, i), scan, false));
		node->may_lead = use->may_lead;
	}
	node->order = list_copy(node->tests);
	node->scan_qual = scan->ps.qual;
	node->qual =
		(ExprState){.flags = EEO_FLAG_IS_QUAL, .evalfunc = evaluate_qual, .evalfunc_private = node};
	NodeSetTag(&node->qual, T_ExprState);
	scan->ps.qual = &node->qual;
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	Tester *node = (Tester *) state;
	ListCell *each;

	if (!node->has_started)
	{
		node->has_started = true;
		node->is_hopeless = false;
		foreach (each, node->tests)
			node->is_hopeless |=
				((BbKeyTest *) lfirst(each))->methods->state(lfirst(each)) == BB_SET_HOPELESS;
	}
	return node->is_hopeless ? NULL : ExecProcNode(outerPlanState(node));
}

static void
rescan(CustomScanState *state)
{
	((Tester *) state)->has_started = false;
	bb_relay_rescan(state);
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	bb_explain_filters(((Tester *) state)->tests, &state->ss.ps, ancestors, output);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = TESTER_NAME,
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = bb_relay_end,
											  .ReScanCustomScan = rescan,
											  .ExplainCustomScan = explain};

	return bb_new_state(sizeof(Tester), &methods);
}

const CustomScanMethods bb_tester_methods = {.CustomName = TESTER_NAME,
											 .CreateCustomScanState = create_state};
