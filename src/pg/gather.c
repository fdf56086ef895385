/*
 * Two things are settled when a Gather node is about to start its workers.
 *
 * A large value reaches a worker as its TOAST pointer, and a worker cannot read a temporary table.
 * So the leader reads such values in before it hands the parameters over.
 *
 * A plan is parallel in case its sets are large. If they turn out to be small, the leader is done
 * long before a worker could start, and so runs the plan alone.
 */
#include "pg/compat.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "executor/executor.h"
#include "executor/nodeSubplan.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/attached.h"
#include "pg/gather.h"
#include "pg/scan/scan.h"
#include "pg/storage/toast.h"

/* An index gives this many rows in about the time that it takes to start workers. */
#define FEW_ROWS 2000

static ExecProcNodeMtd *
own_method(PlanState *gather)
{
	return bb_attached(gather, gather->state->es_query_cxt, sizeof(ExecProcNodeMtd));
}

static bool
is_in_temporary_table(Datum value)
{
	return VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)) &&
		   get_rel_persistence(bb_toast_table(bb_toasted(value).source.handle)) ==
			   RELPERSISTENCE_TEMP;
}

static void
read_in(Datum *value, bool is_null, Oid type)
{
	if (!is_null && OidIsValid(type) && get_typlen(type) == -1 && is_in_temporary_table(*value))
		*value = PointerGetDatum(detoast_external_attr((struct varlena *) DatumGetPointer(*value)));
}

/* A result that is a pointer again has been computed anew, so the copy of the one before can go. */
static void
read_in_results(EState *query, const Bitmapset *numbers)
{
	for (int i = -1; (i = bms_next_member(numbers, i)) >= 0;)
	{
		ParamExecData *result = &query->es_param_exec_vals[i];
		void **copy = bb_attached(result, query->es_query_cxt, sizeof(void *));
		Datum given = result->value;

		read_in(&result->value, result->isnull,
				list_nth_oid(query->es_plannedstmt->paramExecTypes, i));
		if (result->value == given)
			continue;
		if (*copy != NULL)
			pfree(*copy);
		*copy = DatumGetPointer(result->value);
	}
}

/* One copy of the statement's parameters, which PL/pgSQL's compiled expressions can still use. */
static ParamListInfo
read_in_parameters(EState *query)
{
	ParamListInfo given = query->es_param_list_info;
	ParamListInfo *copy =
		bb_attached(&query->es_param_list_info, query->es_query_cxt, sizeof(ParamListInfo));

	if (*copy != NULL)
		return *copy;
	*copy = copyParamList(given);
	if (*copy == NULL)
		return given;
	(*copy)->paramFetchArg = given->paramFetchArg;
	for (ParamExternData *each = (*copy)->params; each < (*copy)->params + (*copy)->numParams;
		 each++)
		read_in(&each->value, each->isnull, each->ptype);
	return *copy;
}

static bool
has_temporary_tables(void)
{
	Oid schema;
	Oid toast_schema;

	GetTempNamespaceState(&schema, &toast_schema);
	return OidIsValid(schema);
}

/* Only the scans that the processes share count, since each would run all of any other. */
static bool
needs_workers(PlanState *node, void *found_scan)
{
	if (node->plan->parallel_aware && bb_is_scan(node->plan))
	{
		*(bool *) found_scan = true;
		return !bb_scan_is_short(node, FEW_ROWS);
	}
	if (node->plan->parallel_aware && !IsA(node, HashJoinState) && !IsA(node, HashState) &&
		!IsA(node, AppendState))
		return true;

	/* A parallel Append also shares out members that are not parallel themselves. */
	if (node->plan->parallel_aware && IsA(node, AppendState) &&
		((AppendState *) node)->as_first_partial_plan > 0)
		return true;
	return planstate_tree_walker(node, needs_workers, found_scan);
}

/* Once it has had workers, its scans stay attached to the memory that they shared. */
static TupleTableSlot *
first_row(PlanState *gather, const Bitmapset *results, bool had_workers)
{
	EState *query = gather->state;
	ParamListInfo parameters = query->es_param_list_info;
	bool found_scan = false;

	ExecSetParamPlanMulti(results, GetPerTupleExprContext(query));
	if (has_temporary_tables())
	{
		read_in_results(query, results);
		query->es_param_list_info = read_in_parameters(query);
	}
	query->es_use_parallel_mode =
		had_workers || needs_workers(outerPlanState(gather), &found_scan) || !found_scan;

	TupleTableSlot *row = (*own_method(gather))(gather);

	query->es_use_parallel_mode = true;
	query->es_param_list_info = parameters;
	return row;
}

static TupleTableSlot *
next_row(PlanState *node)
{
	const GatherState *gather = (GatherState *) node;
	const GatherMergeState *merge = (GatherMergeState *) node;

	if (!node->state->es_use_parallel_mode ||
		(IsA(node, GatherState) ? gather->initialized : merge->initialized))
		return (*own_method(node))(node);
	if (IsA(node, GatherState))
		return first_row(node, ((Gather *) node->plan)->initParam, gather->pei != NULL);
	return first_row(node, ((GatherMerge *) node->plan)->initParam, merge->pei != NULL);
}

static bool
watch_gathers(PlanState *node, void *unused)
{
	if ((IsA(node, GatherState) || IsA(node, GatherMergeState)) &&
		node->ExecProcNodeReal != next_row)
	{
		*own_method(node) = node->ExecProcNodeReal;
		ExecSetExecProcNode(node, next_row);
	}
	return planstate_tree_walker(node, watch_gathers, NULL);
}

void
bb_watch_gathers(PlanState *plan)
{
	watch_gathers(plan, NULL);
}
