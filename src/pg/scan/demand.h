/* How many of a node's rows the rest of the running plan will take. */
#ifndef BB_SCAN_DEMAND_H
#define BB_SCAN_DEMAND_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

/* True only if it is certain to take all of them, once it has asked for the first. */
extern bool bb_is_drained(const PlanState *node);

#endif
