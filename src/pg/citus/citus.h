/*
 * Aggregates over Citus's distributed tables.
 *
 * Citus 14.0 fetches every row for an aggregate whose state is internal. Later ones send the state,
 * but fail on a polymorphic argument. All of them split the aggregates that have certain names:
 *each shard runs the call, and the coordinator runs its namesake over the results. So before Citus
 *plans,
 *
 *	bloom_agg(key, 1e6)
 *
 * becomes
 *
 *	bitbloom_finish(NULL::bloom, 'bloom_agg(...)', bit_or(key, 1e6, 'bloom_agg(...)'), 1e6)
 *
 * in which bit_or gives the aggregate's saved state, as a parallel worker would. Wherever the whole
 * of that ends up on one server, its planner turns it back.
 *
 *	splitting.c		rewrites the calls, both ways
 *	stages.c		runs the parts
 */
#ifndef BB_CITUS_H
#define BB_CITUS_H

#include "pg/compat.h"

#include "nodes/parsenodes.h"

extern void bb_citus_init(void);

/* Whether the table's rows are in shards of Citus's. */
extern bool bb_citus_manages(Oid table);

/* The statement, or a copy with split aggregates if it reads such a table. */
extern Query *bb_citus_split(Query *query);

/* The transition function of an aggregate of ours; InvalidOid for any other function. */
extern Oid bb_step_of(Oid aggregate);

/* Whether arguments of these types can be the last ones of the aggregate; or all, if it says so. */
extern bool bb_arguments_fit(Oid aggregate, const List *types, bool all);

#endif
