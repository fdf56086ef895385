#include "pg/scan/demand.h"

#include "pg/join/join.h"
#include "pg/join/plans.h"
#include "pg/run.h"

/* A join may stop either of its sides early, and so is in neither of these two. */
static bool
takes_all_first(const Plan *plan)
{
	if (IsA(plan, Agg))
		return ((const Agg *) plan)->aggstrategy == AGG_PLAIN ||
			   ((const Agg *) plan)->aggstrategy == AGG_HASHED;
	return IsA(plan, Sort) || IsA(plan, Hash);
}

static bool
takes_all_if_asked(const Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_Agg:
		case T_Append:
		case T_Gather:
		case T_GatherMerge:
		case T_LockRows:
		case T_ModifyTable:
		case T_ProjectSet:
		case T_Result:
		case T_SubqueryScan:
			return true;
		default:
			return bb_is_custom(plan, &bb_collector_methods);
	}
}

bool
bb_drains_children(const Plan *plan, bool is_drained)
{
	return takes_all_first(plan) || (is_drained && takes_all_if_asked(plan));
}

static bool
drains(Plan *plan, bool is_drained, const Plan *wanted)
{
	ListCell *each;

	if (plan == NULL || plan == wanted)
		return plan != NULL && is_drained;
	foreach (each, bb_children(plan))
		if (drains(*(Plan **) lfirst(each), bb_drains_children(plan, is_drained), wanted))
			return true;
	return false;
}

bool
bb_is_drained(const PlanState *node)
{
	const PlannedStmt *statement = node->state->es_plannedstmt;
	ListCell *each;

	foreach (each, statement->subplans)
		if (drains(lfirst(each), false, node->plan))
			return true;
	return drains(statement->planTree, !bb_run_is_partial(node->state), node->plan);
}
