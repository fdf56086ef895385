#include "pg/scan/demand.h"

#include "miscadmin.h"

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
			return false;
	}
}

static List *
listed_children(const Plan *plan)
{
	if (IsA(plan, Append))
		return ((const Append *) plan)->appendplans;
	if (IsA(plan, MergeAppend))
		return ((const MergeAppend *) plan)->mergeplans;
	return IsA(plan, CustomScan) ? ((const CustomScan *) plan)->custom_plans : NIL;
}

static bool
drains(const Plan *plan, bool is_drained, const Plan *wanted)
{
	ListCell *each;

	if (plan == NULL || plan == wanted)
		return plan != NULL && is_drained;
	check_stack_depth();
	is_drained = takes_all_first(plan) || (is_drained && takes_all_if_asked(plan));
	foreach (each, listed_children(plan))
		if (drains(lfirst(each), is_drained, wanted))
			return true;
	if (IsA(plan, SubqueryScan))
		return drains(((const SubqueryScan *) plan)->subplan, is_drained, wanted);
	return drains(plan->lefttree, is_drained, wanted) ||
		   drains(plan->righttree, is_drained, wanted);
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
