/*
 * Fusing an expression over bitmaps into one call, so that it is evaluated in one pass with nothing
 * built in between. The planner simplifies from the leaves up:
 *
 *	(a & b) - c							bitmap_evaluate('(_ & _) - _', a, b, c)
 *	bitmap_cardinality(a & b)			bitmap_evaluate_cardinality('_ & _', a, b)
 *	bitmap_cardinality(bitmap_or_agg(b))	bitmap_or_cardinality_agg(b)
 */
#include "pg/bitmap/operators.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"

#include "pg/catalog.h"
#include "pg/planner/calls.h"
#include "pg/planner/fusion.h"

BB_SQL_FUNCTION(bb_sql_bitmap_fusion_support);

typedef struct Fusion
{
	StringInfoData formula;
	List *operands;
	const Query *query; /* may be NULL */
} Fusion;

static void add_operand(Fusion *fusion, Node *operand);

static void
add_operator(Fusion *fusion, char symbol, List *arguments)
{
	add_operand(fusion, linitial(arguments));
	appendStringInfo(&fusion->formula, " %c ", symbol);
	add_operand(fusion, lsecond(arguments));
}

/*
 * Whether the call's formula is like those made here, with a "_" for each operand. Only then is it
 * sure to mean the same within a larger one.
 */
static bool
can_be_nested(const FuncExpr *call)
{
	const Const *formula = linitial(call->args);
	int operands = list_length(call->args) - 1;
	int depth = 0;

	if (call->funcvariadic || !IsA(formula, Const) || formula->constisnull)
		return false;
	for (const char *at = TextDatumGetCString(formula->constvalue); *at != '\0'; at++)
	{
		operands -= *at == '_';
		depth += (*at == '(') - (*at == ')');
		if (strchr("_ &|#-()", *at) == NULL || depth < 0 || depth >= list_length(call->args))
			return false;
	}
	return operands == 0 && depth == 0;
}

/*
 * Grouping sets, and a GROUP BY that is sent to another server, need to find a grouped expression
 * whole wherever it is used, and fusing it into another would hide it. The query's keys may not
 * have been simplified yet, so they are told by their columns; those of a join could stand for any.
 */
bool
bb_may_be_grouped(const Query *query, Node *expression)
{
	ListCell *each;
	ListCell *column;

	foreach (each, query != NULL ? query->groupClause : NIL)
	{
		Node *key = get_sortgroupclause_expr(lfirst(each), query->targetList);

		if (IsA(key, Var) || exprType(key) != exprType(expression))
			continue;

		List *columns = pull_vars_of_level(key, 0);

		foreach (column, columns)
			if (!IsA(lfirst(column), Var) ||
				rt_fetch(lfirst_node(Var, column)->varno, query->rtable)->rtekind == RTE_JOIN)
				return true;
		if (list_difference(pull_vars_of_level(expression, 0), columns) == NIL)
			return true;
	}
	return false;
}

/* Append the expression's formula and operands, if it is an operator of ours or already fused. */
static bool
add_expression(Fusion *fusion, Node *expression, bool nested)
{
	BbCall call;

	check_stack_depth();
	if (!bb_call_of(expression, &call))
		return false;

	PGFunction function = bb_supported_function(call.function, bb_sql_bitmap_fusion_support);
	char symbol = bb_operator_symbol(function);

	if (symbol == 0 && !(function == bb_sql_bitmap_evaluate && IsA(expression, FuncExpr) &&
						 can_be_nested((FuncExpr *) expression)))
		return false;
	if (bb_may_be_grouped(fusion->query, expression))
		return false;
	appendStringInfoString(&fusion->formula, nested ? "(" : "");
	if (symbol != 0)
		add_operator(fusion, symbol, call.arguments);
	else
	{
		appendStringInfoString(
			&fusion->formula,
			TextDatumGetCString(linitial_node(Const, call.arguments)->constvalue));
		fusion->operands = list_concat(fusion->operands, list_copy_tail(call.arguments, 1));
	}
	appendStringInfoString(&fusion->formula, nested ? ")" : "");
	return true;
}

static void
add_operand(Fusion *fusion, Node *operand)
{
	if (add_expression(fusion, operand, true))
		return;
	appendStringInfoChar(&fusion->formula, '_');
	fusion->operands = lappend(fusion->operands, operand);
}

static Node *
fused_call(const Fusion *fusion, const FuncExpr *call, const char *name)
{
	static const Oid signature[] = {TEXTOID, ANYOID};
	Oid function = bb_sibling_function(call->funcid, name, lengthof(signature), signature);
	Const *formula = makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1,
							   CStringGetTextDatum(fusion->formula.data), false, false);

	if (!OidIsValid(function) || list_length(fusion->operands) >= FUNC_MAX_ARGS)
		return NULL;
	return (Node *) makeFuncExpr(function, call->funcresulttype, lcons(formula, fusion->operands),
								 InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

/* The aggregate's twin that counts, if it has one. */
static Node *
counting_aggregate(const FuncExpr *call, const Aggref *aggregate)
{
	static const char *const stems[] = {"or", "and", "xor", "segment"};
	Oid bitmap = bb_sibling_type(call->funcid, "bitmap");
	Oid tagged[] = {TEXTOID, bitmap, TEXTOID, BOOLOID};
	int count = list_length(aggregate->aggargtypes);
	const Oid *types = count == 1 ? &bitmap : tagged;

	/* Once it has a number, the planner has settled which aggregates there are. */
	for (size_t i = 0; i < lengthof(stems) && count <= lengthof(tagged) && aggregate->aggno < 0;
		 i++)
	{
		if (aggregate->aggfnoid !=
			bb_sibling_function(call->funcid, psprintf("bitmap_%s_agg", stems[i]), count, types))
			continue;

		Aggref *twin = (Aggref *) copyObjectImpl(aggregate);

		twin->aggtype = INT8OID;
		twin->aggfnoid = bb_sibling_function(
			call->funcid, psprintf("bitmap_%s_cardinality_agg", stems[i]), count, types);
		return OidIsValid(twin->aggfnoid) ? (Node *) twin : NULL;
	}
	return NULL;
}

Node *
bb_fuse_bitmap_call(const FuncExpr *call, const Query *query)
{
	PGFunction function = bb_function_address(call->funcid);
	Node *first = linitial(call->args);
	Fusion fusion = {.query = query};

	initStringInfo(&fusion.formula);
	if (function == bb_sql_bitmap_cardinality)
	{
		if (IsA(first, Aggref))
			return counting_aggregate(call, (Aggref *) first);
		return add_expression(&fusion, first, false)
				   ? fused_call(&fusion, call, "bitmap_evaluate_cardinality")
				   : bb_counting_call(query, first);
	}
	if (bb_operator_symbol(function) == 0)
		return NULL;
	add_operator(&fusion, bb_operator_symbol(function), call->args);
	return list_length(fusion.operands) > 2 ? fused_call(&fusion, call, "bitmap_evaluate") : NULL;
}

Datum
bb_sql_bitmap_fusion_support(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(
		bb_fuse_bitmap_call(request->fcall, request->root != NULL ? request->root->parse : NULL));
}
