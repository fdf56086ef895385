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
	else if (list_length(node->custom_ps) == 1)
		state->resultops = state->scanops =
			ExecGetResultSlotOps(linitial(node->custom_ps), &state->resultopsfixed);
}

/* A child whose parameters have changed starts again by itself when it is next called. */
void
bb_relay_rescan(CustomScanState *node)
{
	ListCell *each;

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
}
