/* How many of a node's rows the rest of the running plan will take. */
#ifndef BB_SCAN_DEMAND_H
#define BB_SCAN_DEMAND_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

/* Whether a node is certain to take all its children's rows, given whether its own are taken. */
extern bool bb_drains_children(const Plan *plan, bool is_drained);

/* True only if it is certain to take all of them, once it has asked for the first. */
extern bool bb_is_drained(const PlanState *node);

#endif
