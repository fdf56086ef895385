/*
 * Fusing calls on a bsi or an audience, so that nothing is built in between:
 *
 *	bsi_top(v & a, 10)					bsi_top_within(v, 10, a)
 *	(v & a) & b							v & (a & b)
 *	bitmap_cardinality(bsi_where(v, r))	bsi_where_cardinality(v, r)
 *	bitmap_cardinality(audience(s, f))	audience_cardinality(s, f)
 */
#include "pg/planner/fusion.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/pathnodes.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"
#include "pg/planner/calls.h"

BB_SQL_FUNCTION(bb_sql_bsi_fusion_support);
extern PGDLLEXPORT Datum bb_sql_audience(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bsi_and(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bsi_where(PG_FUNCTION_ARGS);

static bool
is_fusible(const Query *query, Node *expression, PGFunction function, BbCall *call)
{
	return bb_call_of(expression, call) &&
		   bb_supported_function(call->function, bb_sql_bsi_fusion_support) == function &&
		   !bb_may_be_grouped(query, expression);
}

/* A call of the function of ours that has this name and takes these arguments, or NULL. */
static Node *
sibling_call(Oid our_function, const char *name, List *arguments)
{
	Oid types[FUNC_MAX_ARGS];
	ListCell *each;

	foreach (each, arguments)
		types[foreach_current_index(each)] = exprType(lfirst(each));

	Oid function = bb_sibling_function(our_function, name, list_length(arguments), types);

	if (!OidIsValid(function))
		return NULL;

	FuncExpr *call = makeFuncExpr(function, get_func_rettype(function), arguments, InvalidOid,
								  InvalidOid, COERCE_EXPLICIT_CALL);

	call->funcretset = get_func_retset(function);
	return (Node *) call;
}

Node *
bb_counting_call(const Query *query, Node *expression)
{
	BbCall call;

	if (is_fusible(query, expression, bb_sql_bsi_where, &call))
		return sibling_call(call.function, "bsi_where_cardinality", call.arguments);
	if (is_fusible(query, expression, bb_sql_audience, &call))
		return sibling_call(call.function, "audience_cardinality", call.arguments);
	return NULL;
}

static Node *
simplify(const Query *query, const FuncExpr *call)
{
	BbCall inner;

	if (!is_fusible(query, linitial(call->args), bb_sql_bsi_and, &inner))
		return NULL;

	List *arguments = lcons(linitial(inner.arguments), list_copy_tail(call->args, 1));
	Node *within = lsecond(inner.arguments);
	const char *name = get_func_name(call->funcid);

	if (bb_function_address(call->funcid) != bb_sql_bsi_and)
		return sibling_call(call->funcid,
							psprintf("%s%s_within", call->funcretset ? "bsi_" : "", name),
							lappend(arguments, within));

	/* A grouping set could take the new call for one of its keys, and make it NULL. */
	within = sibling_call(call->funcid, "bitmap_and", list_make2(within, lsecond(arguments)));
	if (within == NULL || (query != NULL && query->groupingSets != NIL))
		return NULL;

	Node *fused = bb_fuse_bitmap_call((FuncExpr *) within, query);

	lsecond(arguments) = fused != NULL ? fused : within;
	return sibling_call(call->funcid, name, arguments);
}

Datum
bb_sql_bsi_fusion_support(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(
		simplify(request->root != NULL ? request->root->parse : NULL, request->fcall));
}
