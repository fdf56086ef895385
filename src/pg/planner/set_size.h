/* How large a set will be, from the expression or the subquery that gives it. */
#ifndef BB_PLANNER_SET_SIZE_H
#define BB_PLANNER_SET_SIZE_H

#include "pg/compat.h"

#include "nodes/pathnodes.h"

/* For a set that is unknown when planning: it is used because it prunes. */
#define BB_UNKNOWN_SHARE 0.02

/* Shares are of the keys that will be tested. */
typedef struct BbSetSize
{
	Const *constant; /* if its value is known; then the rest may not be set */
	bool is_guess;
	double likely;
	double most;

	/* If it is built from a column: which one, and from what share of its keys. */
	const RangeTblEntry *source;
	AttrNumber column;
	double source_share;
} BbSetSize;

/* The function is any of ours. The keys that will be tested have so many distinct values. */
extern BbSetSize bb_set_size(PlannerInfo *root, Oid our_function, Node *set, double keys);

/* The column that a key is, or that its first field is; else NULL. */
extern Var *bb_key_column(Node *key);

#endif
