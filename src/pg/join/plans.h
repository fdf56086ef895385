/* Looking into, and adding to, a finished plan. */
#ifndef BB_JOIN_PLANS_H
#define BB_JOIN_PLANS_H

#include "pg/compat.h"

#include "nodes/extensible.h"
#include "nodes/plannodes.h"

/* Where the node keeps each child, as a Plan **. None for another extension's node. */
extern List *bb_children(Plan *plan);

/* Whether the node itself calls a volatile function, or has a subplan if any of those does. */
extern bool bb_is_volatile(Plan *plan, bool subplans_are);

/* Whether this holds of the node or any below it. */
extern bool bb_any_node(Plan *plan, bool (*holds)(Plan *plan, void *context), void *context);

/* Whether running it when the server would not have could raise an error, or do anything else. */
extern bool bb_can_fail(Plan *plan, const PlannedStmt *statement);

/* Whether any of its nodes has a condition on a table's rows. */
extern bool bb_is_restricted(Plan *plan);

/* A node that hands on the rows of a child, as they are. */
extern CustomScan *bb_wrap(Plan *child, const CustomScanMethods *methods, int id);

static inline bool
bb_is_custom(const Plan *plan, const CustomScanMethods *methods)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == methods;
}

#endif
