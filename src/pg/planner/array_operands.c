/*
 * Operators whose right operand is an array of ids, as drivers send lists. The planner casts the
 * array, so they are fused, estimated and indexed as the operators on two bitmaps are.
 */
#include "pg/compat.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"

static _Noreturn void
refuse_type(Oid type)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot use a value of type %s for the ids of a bitmap", format_type_be(type)),
			errhint("Cast ids to bigint, or an array to bigint[]. To look for any other value in "
					"an array, write = ANY (array)."));
}

/* The call of NAME_array as the operator whose function is NAME. */
static Node *
with_cast(const FuncExpr *call, PlannerInfo *root)
{
	Oid bitmap = bb_sibling_type(call->funcid, "bitmap");
	Oid types[2] = {getBaseType(exprType(linitial(call->args))), bitmap};
	Oid array = getBaseType(exprType(lsecond(call->args)));
	Oid cast = bb_sibling_function(call->funcid, "bitmap_from_array", 1, &array);
	const char *name = get_func_name(call->funcid);
	Oid function = bb_sibling_function(call->funcid,
									   pnstrdup(name, strlen(name) - strlen("_array")), 2, types);

	if (!OidIsValid(cast) || !OidIsValid(function))
		refuse_type(OidIsValid(function) ? array : types[0]);

	static const char *const symbols[] = {"&", "|", "#", "-", "@>", "<@", "&&"};
	Oid on_bitmaps = InvalidOid;

	for (size_t i = 0; i < lengthof(symbols) && !OidIsValid(on_bitmaps); i++)
		on_bitmaps = bb_operator_of(function, symbols[i]);

	Expr *left = (Expr *) applyRelabelType(linitial(call->args), types[0], -1, InvalidOid,
										   COERCE_IMPLICIT_CAST, -1, false);
	Expr *set = (Expr *) makeFuncExpr(cast, bitmap, list_make1(lsecond(call->args)), InvalidOid,
									  InvalidOid, COERCE_EXPLICIT_CAST);

	return eval_const_expressions(root,
								  (Node *) make_opclause(on_bitmaps, call->funcresulttype, false,
														 left, set, InvalidOid, InvalidOid));
}

BB_SQL_FUNCTION(bb_sql_bitmap_array_support);
Datum
bb_sql_bitmap_array_support(PG_FUNCTION_ARGS)
{
	const SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);

	PG_RETURN_POINTER(
		IsA(request, SupportRequestSimplify) ? with_cast(request->fcall, request->root) : NULL);
}

/* For a call that no planner has seen, as when it is an aggregate's transition function. */
BB_SQL_FUNCTION(bb_sql_bitmap_with_array);
Datum
bb_sql_bitmap_with_array(PG_FUNCTION_ARGS)
{
	Oid function = fcinfo->flinfo->fn_oid;
	List *operands = NIL;

	for (int i = 0; i < PG_NARGS(); i++)
	{
		Const *operand = makeNullConst(get_fn_expr_argtype(fcinfo->flinfo, i), -1, InvalidOid);

		operand->constvalue = PG_GETARG_DATUM(i);
		operand->constisnull = false;
		operands = lappend(operands, operand);
	}

	FuncExpr *call = makeFuncExpr(function, get_func_rettype(function), operands, InvalidOid,
								  InvalidOid, COERCE_EXPLICIT_CALL);

	return castNode(Const, with_cast(call, NULL))->constvalue;
}
