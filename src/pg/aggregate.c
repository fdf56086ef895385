#include "pg/aggregate.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"

#include "core/base/host.h"

void
bb_parameter_is_null(const char *name)
{
	bb_fail(BB_BAD_PARAMETER, "aggregate parameter must not be null", NULL,
			"Parameter \"%s\" has no default.", name);
}

void
bb_parameter_changed(const char *name, const char *hint)
{
	bb_fail(BB_BAD_PARAMETER, "aggregate parameter changes within a group",
			hint != NULL ? hint : "Pass the same value for every row, or group by it.",
			"Parameter \"%s\" differs from an earlier row's.", name);
}

const Plan *
bb_input_of(const Plan *plan)
{
	List *inputs = IsA(plan, Append)		? ((const Append *) plan)->appendplans
				   : IsA(plan, MergeAppend) ? ((const MergeAppend *) plan)->mergeplans
											: NIL;

	return inputs != NIL ? linitial(inputs) : outerPlan(plan);
}

const Aggref *
bb_aggregate_call(FunctionCallInfo fcinfo)
{
	if (bb_aggregate_is_detached(fcinfo))
		return (const Aggref *) fcinfo->context;

	const Aggref *call = AggGetAggref(fcinfo);

	if (call == NULL || !DO_AGGSPLIT_COMBINE(call->aggsplit))
		return call;

	const Plan *plan = ((PlanState *) fcinfo->context)->plan;
	const Expr *state = linitial_node(TargetEntry, call->args)->expr;

	while (IsA(state, Var) && ((const Var *) state)->varno == OUTER_VAR &&
		   (plan = bb_input_of(plan)) != NULL)
		state =
			list_nth_node(TargetEntry, plan->targetlist, ((const Var *) state)->varattno - 1)->expr;
	return IsA(state, Aggref) ? (const Aggref *) state : NULL;
}

static bool
depends_on_row(Node *node, void *unused)
{
	return node != NULL &&
		   (IsA(node, Var) || IsA(node, SubPlan) || IsA(node, SubLink) || IsA(node, Aggref) ||
			expression_tree_walker(node, depends_on_row, NULL));
}

bool
bb_is_constant_argument(Expr *argument)
{
	return !depends_on_row((Node *) argument, NULL) &&
		   !contain_volatile_functions((Node *) argument);
}

bool
bb_aggregate_constant(FunctionCallInfo fcinfo, const Aggref *call, int number, NullableDatum *value)
{
	Expr *argument = list_nth_node(TargetEntry, call->args, number)->expr;

	if (!bb_is_constant_argument(argument))
		return false;
	if (IsA(argument, Const))
	{
		*value =
			(NullableDatum){((Const *) argument)->constvalue, ((Const *) argument)->constisnull};
		return true;
	}

	ExprContext *context = ((PlanState *) fcinfo->context)->ps_ExprContext;

	value->value = ExecEvalExpr(ExecInitExprWithParams(argument, context->ecxt_param_list_info),
								context, &value->isnull);
	return true;
}

FunctionCallInfo
bb_aggregate_parameters(FunctionCallInfo fcinfo, int first)
{
	const Aggref *call = bb_aggregate_call(fcinfo);

	if (call == NULL)
		return NULL;

	int count = list_length(call->args) + 1;
	FunctionCallInfo step = palloc0(SizeForFunctionCallInfo(count));

	step->nargs = (short) count;
	for (int i = first; i < count; i++)
		if (!bb_aggregate_constant(fcinfo, call, i - 1, &step->args[i]))
			return NULL;
	return step;
}

BbSaved
bb_saved_state_arg(FunctionCallInfo fcinfo)
{
	const Aggref *call = AggGetAggref(fcinfo);
	const char *bytes = PG_GETARG_POINTER(1);

	return (BbSaved){(const uint8_t *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes),
					 call == NULL || !DO_AGGSPLIT_DESERIALIZE(call->aggsplit)};
}

bytea *
bb_saved_state(size_t size)
{
	bytea *saved = bb_alloc(VARHDRSZ + size);

	SET_VARSIZE(saved, VARHDRSZ + size);
	return saved;
}

/*
 * Every aggregate's deserializer. Combine functions work from the saved bytes, which the server
 * keeps until they have returned: building a state from them first would only copy them twice.
 */
BB_SQL_FUNCTION(bb_sql_keep_serialized);
Datum
bb_sql_keep_serialized(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(PG_GETARG_BYTEA_PP(0));
}

/* A catalog keeps the names of its release until it is updated, and this one is 1.0's. */
BB_SQL_FUNCTION(bb_sql_bitmap_fold_deserialize);
Datum
bb_sql_bitmap_fold_deserialize(PG_FUNCTION_ARGS)
{
	return bb_sql_keep_serialized(fcinfo);
}
