/* For nodes that hand on the rows of a child, which has the node's custom_scan_tlist as its output.
 */
#ifndef BB_SCAN_RELAY_H
#define BB_SCAN_RELAY_H

#include "pg/compat.h"

#include "executor/executor.h"

/* Start the plan's children. */
extern void bb_relay_begin(CustomScanState *node, EState *query, int flags);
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
