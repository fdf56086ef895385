/* Computing the set of a membership test once, not once for each row. */
#ifndef BB_PLANNER_HOISTING_H
#define BB_PLANNER_HOISTING_H

#include "pg/planner/membership.h"

#include "nodes/pathnodes.h"

/* The test with a subquery for its set; NULL if it is better, or safe only, as it is. */
extern Expr *bb_hoist_set(PlannerInfo *root, const BbMembership *membership);

#endif
