/* Computing the set of a membership test once, not once for each row. */
#ifndef BB_PLANNER_HOISTING_H
#define BB_PLANNER_HOISTING_H

#include "pg/planner/membership.h"

#include "nodes/pathnodes.h"

/* The test with a subquery for its set; NULL if it is better, or safe only, as it is. */
extern Expr *bb_hoist_set(PlannerInfo *root, const BbMembership *membership);

/*
 * What the set cost for each row before it was hoisted, if the key can raise an error; else 0.
 * Conditions run in the order of their costs, and such a test must stay behind its guard.
 */
extern Cost bb_hoisted_cost(PlannerInfo *root, const BbMembership *membership);

#endif
