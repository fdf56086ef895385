/* Recognising "key <@ set" and "set @> key", for a bitmap or a filter. */
#ifndef BB_PLANNER_MEMBERSHIP_H
#define BB_PLANNER_MEMBERSHIP_H

#include "pg/planner/calls.h"

typedef struct BbMembership
{
	BbCall call;
	bool is_filter;
	int set_position; /* among the two arguments */
	Expr *set;
	Expr *key;
} BbMembership;

extern bool bb_membership_of_call(const BbCall *call, BbMembership *membership);

static inline bool
bb_membership_of(Node *clause, BbMembership *membership)
{
	BbCall call;

	return bb_call_of(clause, &call) && bb_membership_of_call(&call, membership);
}

/* Whether there is such a test anywhere in it. */
extern bool bb_has_membership(Node *expression);

#endif
