/* What the rest of a query says about the key of a membership test. */
#ifndef BB_PLANNER_JOINS_H
#define BB_PLANNER_JOINS_H

#include "pg/planner/set_size.h"

/*
 * A test that prunes a join takes its set from the table that the key is joined to, and the join's
 * estimate already leaves out the rows that the test removes. This gives the share of the other
 * rows that pass; 0 if there is no such join.
 */
extern double bb_share_beyond_join(PlannerInfo *root, Node *key, const BbSetSize *set);

/* For a partition's key: how many times its distinct values the whole table may have. */
extern double bb_spread_over_partitions(PlannerInfo *root, Node *key, bool grows_with_rows);

#endif
