/* How many rows pass a membership test. */
#ifndef BB_PLANNER_ESTIMATES_H
#define BB_PLANNER_ESTIMATES_H

#include "pg/planner/membership.h"

#include "nodes/pathnodes.h"

typedef struct BbShare
{
	double likely;
	double most;	/* that it may well be */
	double counted; /* for the table's estimate: without what a join will remove in any case */
} BbShare;

extern BbShare bb_membership_share(PlannerInfo *root, const BbMembership *membership);

#endif
