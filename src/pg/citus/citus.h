/*
 * Aggregates over Citus's distributed tables.
 *
 * Citus 14.0 fetches every row for an aggregate whose state is internal. Later ones send the state,
 * but fail on a polymorphic argument. All of them split the aggregates that have certain names:
 * each shard runs the call, and the coordinator runs its namesake over the results. So before Citus
 * plans, bloom_agg(key, 1e6) becomes
 *
 *	bitbloom_finish(NULL::bloom, 'bloom_agg(...)', bit_or(key, 1e6, 'bloom_agg(...)'), 1e6)
 *
 * in which bit_or gives the aggregate's saved state, as a parallel worker would. Wherever the whole
 * of that ends up on one server, its planner turns it back. The coordinator's planner joins the
 * last two steps into bitbloom_merge.
 *
 *	citus.c			reads its catalog, and changes its settings
 *	splitting.c		rewrites the calls, both ways
 *	stages.c		runs the parts
 *	audiences.c		keeps reads of tracked tables on the coordinator
 */
#ifndef BB_CITUS_H
#define BB_CITUS_H

#include "pg/compat.h"

#include "nodes/parsenodes.h"

extern void bb_citus_init(void);
extern bool bb_citus_is_installed(void);

/* Whether the table's rows are in shards of Citus's. */
extern bool bb_citus_manages(Oid table);

/* Until the current level of settings ends, what DDL makes stays on this server, with no shards. */
extern void bb_citus_keep_local(void);

/* Until the transaction ends, it sends no internal states in its own way. */
extern void bb_citus_fetch_rows(void);

/* If the statement reads such a table, split its aggregates, and keep audiences from the shards. */
extern Query *bb_citus_split(Query *query);

/* A quick test; and for a call in the query that passes it, the call or a subquery in its place. */
extern bool bb_may_read_audiences(const Node *node);
extern Node *bb_kept_on_coordinator(Node *call, Query *query);

/* The transition function of an aggregate of ours; InvalidOid for any other function. */
extern Oid bb_step_of(Oid aggregate);

/* Whether arguments of these types can be the last ones of the aggregate; or all, if it says so. */
extern bool bb_arguments_fit(Oid aggregate, const List *types, bool all);

#endif
