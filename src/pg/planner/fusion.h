/* What fusion.c shares with bsi_fusion.c. */
#ifndef BB_PLANNER_FUSION_H
#define BB_PLANNER_FUSION_H

#include "pg/compat.h"

#include "nodes/parsenodes.h"

/* Whether the expression must stay whole. The query may be NULL. */
extern bool bb_may_be_grouped(const Query *query, Node *expression);

/* A call that counts what the expression would give, if that is bsi_where; else NULL. */
extern Node *bb_counting_bsi_call(const Query *query, Node *expression);

#endif
