#include "pg/spilling.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "executor/executor.h"
#include "parser/parsetree.h"
#include "utils/syscache.h"

#include "pg/aggregate.h"
#include "pg/attached.h"

typedef struct Expectation
{
	List *callers; /* of FmgrInfo */
	double group_size;
	double total_size;
	uint64 servers_limit;
	uint64 unseen; /* the most groups whose growth may be yet to show; 0 for any number */
} Expectation;

/* NULL unless the aggregate's groups are in a hash table, and those are its first. */
static Expectation *
expectation_of(FunctionCallInfo fcinfo)
{
	AggState *grouping = (AggState *) fcinfo->context;

	if (!IsA(grouping, AggState) || grouping->num_hashes == 0 || grouping->hash_ever_spilled)
		return NULL;
	return bb_attached(&grouping->hash_ngroups_limit, grouping->ss.ps.state->es_query_cxt,
					   sizeof(Expectation));
}

/* By its statistics, if it is a table's column that has few; otherwise infinite. */
static double
distinct_values(const Plan *plan, const Expr *value, const List *tables)
{
	const Var *var = (const Var *) value;

	if (IsA(value, RelabelType))
		return distinct_values(plan, ((const RelabelType *) value)->arg, tables);
	if (!IsA(value, Var))
		return INFINITY;
	if (var->varno == OUTER_VAR || var->varno == INNER_VAR)
	{
		const Plan *child = var->varno == OUTER_VAR ? bb_input_of(plan) : innerPlan(plan);
		const TargetEntry *entry =
			child != NULL ? get_tle_by_resno(child->targetlist, var->varattno) : NULL;

		return entry == NULL
				   ? INFINITY
				   : distinct_values(child, entry->expr, tables) *
						 (IsA(plan, Append) ? list_length(((const Append *) plan)->appendplans)
											: 1);
	}
	if (IS_SPECIAL_VARNO(var->varno))
		return INFINITY;

	HeapTuple row =
		SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(rt_fetch(var->varno, tables)->relid),
						Int16GetDatum(var->varattno), BoolGetDatum(false));

	if (!HeapTupleIsValid(row))
		return INFINITY;

	double count = ((Form_pg_statistic) GETSTRUCT(row))->stadistinct;

	ReleaseSysCache(row);
	return count > 0 ? count : INFINITY;
}

/* The estimate of the groups is often far off, as for date_trunc, so only that of the rows is used.
 */
void
bb_expect_growth(FunctionCallInfo fcinfo, double key_size, double most_size)
{
	AggState *grouping = (AggState *) fcinfo->context;
	Expectation *expectation = expectation_of(fcinfo);

	if (expectation == NULL || list_member_ptr(expectation->callers, fcinfo->flinfo))
		return;

	const EState *query = grouping->ss.ps.state;
	const Plan *plan = grouping->ss.ps.plan;
	const Expr *key = linitial_node(TargetEntry, bb_aggregate_call(fcinfo)->args)->expr;
	double rows = outerPlan(plan)->plan_rows;
	MemoryContext caller = MemoryContextSwitchTo(query->es_query_cxt);

	if (expectation->callers == NIL)
		expectation->servers_limit = grouping->hash_ngroups_limit;
	expectation->callers = lappend(expectation->callers, fcinfo->flinfo);
	MemoryContextSwitchTo(caller);
	expectation->total_size += key_size * rows;
	expectation->group_size +=
		fmin(key_size * fmin(rows, distinct_values(plan, key, query->es_range_table)), most_size);
	if (expectation->total_size <= (double) grouping->hash_mem_limit)
		return;
	expectation->unseen =
		(uint64) fmax((double) grouping->hash_mem_limit / expectation->group_size, 1);
	grouping->hash_ngroups_limit = Min(expectation->servers_limit, expectation->unseen);

	/* This decides into how many parts the rest are spilled. */
	grouping->hashentrysize =
		fmax(grouping->hashentrysize,
			 fmin(expectation->group_size,
				  expectation->total_size / Max((double) ((const Agg *) plan)->numGroups, 1)));
}

void
bb_growth_shows(FunctionCallInfo fcinfo)
{
	AggState *grouping = (AggState *) fcinfo->context;
	const Expectation *expectation = expectation_of(fcinfo);

	if (expectation != NULL && expectation->unseen > 0)
		grouping->hash_ngroups_limit =
			Min(expectation->servers_limit, grouping->hash_ngroups_current + expectation->unseen);
}
