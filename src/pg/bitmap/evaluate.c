/* The functions that the planner fuses whole expressions into. */
#include "pg/bitmap/operators.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/bitmap/formula.h"
#include "pg/bitmap/arguments.h"
#include "pg/catalog.h"

/* What a call of bitmap_evaluate keeps from row to row. */
typedef struct Fused
{
	text *source;
	bool is_constant; /* the formula is, so it need not be compared again */
	BbFormula formula;
	BbOperandType types[FUNC_MAX_ARGS];
} Fused;

static BbOperandType
operand_type(FunctionCallInfo fcinfo, int number)
{
	Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, number));

	if (type == bb_sibling_type(fcinfo->flinfo->fn_oid, "bitmap"))
		return BB_OF_BITMAP;
	if (type != INT8OID && !type_is_range(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("operand %d is of type %s", number, format_type_be(type)),
				errhint("An operand is a bitmap, a bigint, or a range of integer or bigint."));
	return type == INT8OID ? BB_OF_ID : BB_OF_RANGE;
}

static pg_noinline const Fused *
prepare_fused(FunctionCallInfo fcinfo)
{
	Fused *fused = fcinfo->flinfo->fn_extra;
	text *source = PG_GETARG_TEXT_PP(0);
	size_t length = VARSIZE_ANY_EXHDR(source);

	if (fused != NULL && VARSIZE_ANY_EXHDR(fused->source) == length &&
		memcmp(VARDATA_ANY(fused->source), VARDATA_ANY(source), length) == 0)
		return fused;
	if (fused != NULL)
	{
		fcinfo->flinfo->fn_extra = NULL;
		bb_formula_free(&fused->formula);
		pfree(fused->source);
		pfree(fused);
	}
	if (fcinfo->flinfo->fn_expr == NULL || get_fn_expr_variadic(fcinfo->flinfo))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("operands must be given one by one, not as an array"));

	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);

	fused = palloc(sizeof(Fused));
	fused->is_constant = IsA(fcinfo->flinfo->fn_expr, FuncExpr) &&
						 IsA(linitial(((FuncExpr *) fcinfo->flinfo->fn_expr)->args), Const);
	fused->source = PG_GETARG_TEXT_P_COPY(0);
	fused->formula = bb_formula_parse_bounded(VARDATA_ANY(source), length, pg_mbstrlen_with_len);
	MemoryContextSwitchTo(caller);
	if (fused->formula.operand_count != PG_NARGS() - 1)
		bb_fail(BB_BAD_PARAMETER, "formula does not match the operands", NULL,
				"It takes %u, and there are %d.", fused->formula.operand_count, PG_NARGS() - 1);
	for (int i = 1; i < PG_NARGS(); i++)
		fused->types[i] = operand_type(fcinfo, i);
	return fcinfo->flinfo->fn_extra = fused;
}

BB_INLINE BbExpression
fused_expression(FunctionCallInfo fcinfo, BbOperand *operands)
{
	const Fused *fused = fcinfo->flinfo->fn_extra;

	if (fused == NULL || !fused->is_constant)
		fused = prepare_fused(fcinfo);

	/* Every formula has at least one operand. */
	for (int i = 1; i == 1 || i < PG_NARGS(); i++)
		bb_operand_arg(&operands[i - 1], fcinfo, i, fused->types[i]);
	return bb_formula_expression(&fused->formula, operands);
}

/* bitmap_evaluate(formula, operands...): each tag of the formula takes the next operand. */
BB_SQL_FUNCTION(bb_sql_bitmap_evaluate);
Datum
bb_sql_bitmap_evaluate(PG_FUNCTION_ARGS)
{
	BbOperand operands[FUNC_MAX_ARGS];

	return bb_buffer_datum(bb_evaluate(fused_expression(fcinfo, operands)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_evaluate_cardinality);
Datum
bb_sql_bitmap_evaluate_cardinality(PG_FUNCTION_ARGS)
{
	BbOperand operands[FUNC_MAX_ARGS];

	PG_RETURN_INT64((int64) bb_evaluate_count(fused_expression(fcinfo, operands)));
}
