/*
 * A large value reaches a worker as its TOAST pointer, and a worker cannot read a temporary table.
 * So the leader reads such values in before it hands the parameters over.
 */
#include "pg/compat.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "executor/executor.h"
#include "executor/nodeSubplan.h"
#include "lib/ilist.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/gather.h"
#include "pg/storage/toast.h"

/* It lasts as long as the query's memory. */
typedef struct Watch
{
	dlist_node link;
	MemoryContextCallback end;
	PlanState *gather;
	ExecProcNodeMtd next_row; /* the node's own */
} Watch;

static dlist_head watches = DLIST_STATIC_INIT(watches);
static ExecutorRun_hook_type previous_hook;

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

/* The results of subqueries, which the node is about to compute in any case. */
static void
read_in_results(PlanState *gather, const Bitmapset *numbers)
{
	EState *query = gather->state;

	ExecSetParamPlanMulti(numbers, GetPerTupleExprContext(query));
	for (int i = -1; (i = bms_next_member(numbers, i)) >= 0;)
		read_in(&query->es_param_exec_vals[i].value, query->es_param_exec_vals[i].isnull,
				list_nth_oid(query->es_plannedstmt->paramExecTypes, i));
}

/* A copy of the statement's parameters, which PL/pgSQL's compiled expressions can still use. */
static ParamListInfo
read_in_parameters(ParamListInfo given)
{
	ParamListInfo copy = copyParamList(given);

	if (copy == NULL)
		return given;
	copy->paramFetchArg = given->paramFetchArg;
	for (int i = 0; i < copy->numParams; i++)
		read_in(&copy->params[i].value, copy->params[i].isnull, copy->params[i].ptype);
	return copy;
}

static TupleTableSlot *
first_row(const Watch *watch, const Bitmapset *results)
{
	EState *query = watch->gather->state;
	ParamListInfo parameters = query->es_param_list_info;

	read_in_results(watch->gather, results);
	query->es_param_list_info = read_in_parameters(parameters);

	TupleTableSlot *row = watch->next_row(watch->gather);

	query->es_param_list_info = parameters;
	return row;
}

static TupleTableSlot *
next_row(PlanState *gather)
{
	const Watch *watch = dlist_head_element(Watch, link, &watches);
	bool merges = IsA(gather, GatherMergeState);

	while (watch->gather != gather)
		watch = dlist_container(Watch, link, watch->link.next);
	if (!gather->state->es_use_parallel_mode || (merges ? ((GatherMergeState *) gather)->initialized
														: ((GatherState *) gather)->initialized))
		return watch->next_row(gather);
	return first_row(watch, merges ? ((GatherMerge *) gather->plan)->initParam
								   : ((Gather *) gather->plan)->initParam);
}

static void
end_watch(void *watch)
{
	dlist_delete(&((Watch *) watch)->link);
}

static bool
watch_gathers(PlanState *node, void *unused)
{
	if ((IsA(node, GatherState) || IsA(node, GatherMergeState)) &&
		node->ExecProcNodeReal != next_row)
	{
		Watch *watch = MemoryContextAlloc(node->state->es_query_cxt, sizeof(Watch));

		*watch = (Watch){.end = {.func = end_watch, .arg = watch},
						 .gather = node,
						 .next_row = node->ExecProcNodeReal};
		MemoryContextRegisterResetCallback(node->state->es_query_cxt, &watch->end);
		dlist_push_head(&watches, &watch->link);
		ExecSetExecProcNode(node, next_row);
	}
	return planstate_tree_walker(node, watch_gathers, NULL);
}

/* Starting the query has loaded the library if it calls any of our functions, so this is in time.
 */
static void
run(QueryDesc *query, ScanDirection direction, uint64 count BB_RUN_PARAMETER)
{
	Oid temporary;
	Oid temporary_toast;

	GetTempNamespaceState(&temporary, &temporary_toast);
	if (query->plannedstmt->parallelModeNeeded && OidIsValid(temporary))
		watch_gathers(query->planstate, NULL);
	(previous_hook != NULL ? previous_hook : standard_ExecutorRun)(query, direction,
																   count BB_RUN_ARGUMENT);
}

void
bb_gather_init(void)
{
	previous_hook = ExecutorRun_hook;
	ExecutorRun_hook = run;
}
