/* For nodes that hand on the rows of a child. */
#ifndef BB_SCAN_RELAY_H
#define BB_SCAN_RELAY_H

#include "pg/compat.h"

#include "executor/executor.h"

/* Start the plan's custom_plans, each of which has its custom_scan_tlist as output. */
extern void bb_relay_begin(CustomScanState *node, EState *query, int flags);

/* Or start its outer plan, whose rows go on as they are. */
extern void bb_relay_begin_outer(CustomScanState *node, EState *query, int flags);

extern void bb_relay_rescan(CustomScanState *node);
extern void bb_relay_end(CustomScanState *node);

static inline TupleTableSlot *
bb_relay_row(CustomScanState *node, TupleTableSlot *row)
{
	ProjectionInfo *projection = node->ss.ps.ps_ProjInfo;

	if (projection == NULL || TupIsNull(row))
		return row;
	ResetExprContext(projection->pi_exprContext);
	projection->pi_exprContext->ecxt_scantuple = row;
	return ExecProject(projection);
}

#endif
