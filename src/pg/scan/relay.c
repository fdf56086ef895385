#include "pg/scan/relay.h"

/* The server has set the node up for virtual rows, and the children's can be of any kind. */
void
bb_relay_begin(CustomScanState *node, EState *query, int flags)
{
	PlanState *state = &node->ss.ps;
	bool projects = state->ps_ProjInfo != NULL;
	ListCell *each;

	foreach (each, ((CustomScan *) state->plan)->custom_plans)
	{
		node->custom_ps = lappend(node->custom_ps, ExecInitNode(lfirst(each), query, flags));

		/* A Sort can have more columns than it was asked for. */
		projects |= list_length(((Plan *) lfirst(each))->targetlist) !=
					list_length(state->plan->targetlist);
	}
	state->subPlan = NIL;
	state->scanopsfixed = false;
	state->resultopsfixed = projects;
	state->resultops = &TTSOpsVirtual;
	if (projects)
		ExecAssignProjectionInfo(state, NULL);
}

void
bb_relay_begin_outer(CustomScanState *node, EState *query, int flags)
{
	PlanState *state = &node->ss.ps;

	outerPlanState(state) = ExecInitNode(outerPlan(state->plan), query, flags);
	state->ps_ProjInfo = NULL;
	state->resultopsset = true;
	state->resultops = ExecGetResultSlotOps(outerPlanState(state), &state->resultopsfixed);
}

/* A child whose parameters have changed starts again by itself when it is next called. */
void
bb_relay_rescan(CustomScanState *node)
{
	ListCell *each;

	if (outerPlanState(node) != NULL && outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
	foreach (each, node->custom_ps)
	{
		PlanState *child = lfirst(each);

		if (node->ss.ps.chgParam != NULL)
			UpdateChangedParamSet(child, node->ss.ps.chgParam);
		if (child->chgParam == NULL)
			ExecReScan(child);
	}
}

void
bb_relay_end(CustomScanState *node)
{
	ListCell *each;

	foreach (each, node->custom_ps)
		ExecEndNode(lfirst(each));
	ExecEndNode(outerPlanState(node));
}
