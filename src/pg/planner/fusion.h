/* What fusion.c shares with bsi_fusion.c. */
#ifndef BB_PLANNER_FUSION_H
#define BB_PLANNER_FUSION_H

#include "pg/compat.h"

#include "nodes/parsenodes.h"

/* Whether the expression must stay whole. The query may be NULL. */
extern bool bb_may_be_grouped(const Query *query, Node *expression);

/* These give NULL where there is nothing to fuse. */
extern Node *bb_fuse_bitmap_call(const FuncExpr *call, const Query *query);

/* A call that counts what bsi_where or audience would give. */
extern Node *bb_counting_call(const Query *query, Node *expression);

#endif
