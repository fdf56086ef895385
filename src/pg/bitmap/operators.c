/* The set operators and tests, the count, and the functions that whole expressions are fused into.
 */
#include "pg/bitmap/operators.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/bitmap/formula.h"
#include "pg/bitmap/arguments.h"
#include "pg/catalog.h"

typedef enum OperandType
{
	OF_BITMAP,
	OF_RANGE,
	OF_ID
} OperandType;

/* Field by field, since copying a whole operand that was just written stalls the CPU. */
BB_INLINE void
read_operand(BbOperand *operand, FunctionCallInfo fcinfo, int number, OperandType type)
{
	operand->reader = NULL;
	operand->is_range = type != OF_BITMAP;
	operand->first = operand->last = type == OF_ID ? PG_GETARG_INT64(number) : 0;
	if (type == OF_BITMAP)
		operand->source = bb_stored_arg(fcinfo, number, BB_READ_BULK);
	else if (type == OF_RANGE)
		*operand = bb_range_datum_operand(PG_GETARG_DATUM(number));
}

BB_INLINE Datum
holds_id(FunctionCallInfo fcinfo, int set, int width)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, set, BB_READ_POINT);
	PG_RETURN_BOOL(bb_bitmap_contains(&reader, bb_datum_id(PG_GETARG_DATUM(!set), width)));
}

BB_INLINE Datum
apply(FunctionCallInfo fcinfo, BbOp op, OperandType right)
{
	BbOperand operands[2];

	/* Handed back as it is, an unchanged large value is not written again by an UPDATE. */
	if (right == OF_ID && !bb_stored_is_plain(PG_GETARG_DATUM(0)) &&
		bb_stored_is_large(PG_GETARG_DATUM(0)) &&
		DatumGetBool(holds_id(fcinfo, 0, sizeof(int64))) == (op == BB_OR))
		return PG_GETARG_DATUM(0);
	read_operand(&operands[0], fcinfo, 0, OF_BITMAP);
	read_operand(&operands[1], fcinfo, 1, right);
	return bb_buffer_datum(bb_evaluate_pair(op, operands));
}

#define EACH_OPERATOR(X)                                                                           \
	X(bb_sql_bitmap_and, '&', BB_AND, OF_BITMAP)                                                   \
	X(bb_sql_bitmap_or, '|', BB_OR, OF_BITMAP)                                                     \
	X(bb_sql_bitmap_xor, '#', BB_XOR, OF_BITMAP)                                                   \
	X(bb_sql_bitmap_and_not, '-', BB_AND_NOT, OF_BITMAP)                                           \
	X(bb_sql_bitmap_and_range, '&', BB_AND, OF_RANGE)                                              \
	X(bb_sql_bitmap_or_range, '|', BB_OR, OF_RANGE)                                                \
	X(bb_sql_bitmap_xor_range, '#', BB_XOR, OF_RANGE)                                              \
	X(bb_sql_bitmap_and_not_range, '-', BB_AND_NOT, OF_RANGE)                                      \
	X(bb_sql_bitmap_or_id, '|', BB_OR, OF_ID)                                                      \
	X(bb_sql_bitmap_and_not_id, '-', BB_AND_NOT, OF_ID)

#define DEFINE_OPERATOR(name, symbol, op, right)                                                   \
	BB_SQL_FUNCTION(name);                                                                         \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return apply(fcinfo, op, right);                                                           \
	}
EACH_OPERATOR(DEFINE_OPERATOR)

char
bb_operator_symbol(PGFunction function)
{
#define MATCH_OPERATOR(name, symbol, op, right)                                                    \
	if (function == (name))                                                                        \
		return symbol;
	EACH_OPERATOR(MATCH_OPERATOR)
	return 0;
}

/* Unlike the operators, these keep the set when the id is NULL, so an UPDATE cannot wipe it. */
static Datum
unless_null_id(FunctionCallInfo fcinfo, PGFunction change)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	return PG_ARGISNULL(1) ? PG_GETARG_DATUM(0) : change(fcinfo);
}

BB_SQL_FUNCTION(bb_sql_bitmap_add);
Datum
bb_sql_bitmap_add(PG_FUNCTION_ARGS)
{
	return unless_null_id(fcinfo, bb_sql_bitmap_or_id);
}

BB_SQL_FUNCTION(bb_sql_bitmap_remove);
Datum
bb_sql_bitmap_remove(PG_FUNCTION_ARGS)
{
	return unless_null_id(fcinfo, bb_sql_bitmap_and_not_id);
}

BB_SQL_FUNCTION(bb_sql_bitmap_cardinality);
Datum
bb_sql_bitmap_cardinality(PG_FUNCTION_ARGS)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_HEAD);
	PG_RETURN_INT64((int64) reader.cardinality);
}

#define CONTAINS_ID(fcinfo, width) holds_id(fcinfo, 0, width)
#define ID_CONTAINED_BY(fcinfo, width) holds_id(fcinfo, 1, width)
BB_SQL_FOR_EACH_WIDTH(bb_sql_bitmap_contains_id, CONTAINS_ID);
BB_SQL_FOR_EACH_WIDTH(bb_sql_bitmap_id_contained_by, ID_CONTAINED_BY);

BB_INLINE bool
test_pair(FunctionCallInfo fcinfo, int first, bool (*test)(BbReader *, BbReader *))
{
	BbReader readers[2];

	bb_reader_arg(&readers[0], fcinfo, first, BB_READ_BULK);
	bb_reader_arg(&readers[1], fcinfo, !first, BB_READ_BULK);
	return test(&readers[0], &readers[1]);
}

BB_SQL_FUNCTION(bb_sql_bitmap_contains);
Datum
bb_sql_bitmap_contains(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(test_pair(fcinfo, 1, bb_reader_is_subset));
}

BB_SQL_FUNCTION(bb_sql_bitmap_contained_by);
Datum
bb_sql_bitmap_contained_by(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(test_pair(fcinfo, 0, bb_reader_is_subset));
}

BB_SQL_FUNCTION(bb_sql_bitmap_overlaps);
Datum
bb_sql_bitmap_overlaps(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(test_pair(fcinfo, 0, bb_readers_overlap));
}

BB_SQL_FUNCTION(bb_sql_bitmap_jaccard);
Datum
bb_sql_bitmap_jaccard(PG_FUNCTION_ARGS)
{
	BbReader readers[2];
	BbOperand operands[2] = {{.reader = &readers[0]}, {.reader = &readers[1]}};

	bb_reader_arg(&readers[0], fcinfo, 0, BB_READ_BULK);
	bb_reader_arg(&readers[1], fcinfo, 1, BB_READ_BULK);

	uint64_t both = bb_evaluate_pair_count(BB_AND, operands);
	uint64_t either = readers[0].cardinality + readers[1].cardinality - both;

	PG_RETURN_FLOAT8(either == 0 ? 1 : (double) both / (double) either);
}

/* What a call of bitmap_evaluate keeps from row to row. */
typedef struct Fused
{
	text *source;
	bool is_constant; /* the formula is, so it need not be compared again */
	BbFormula formula;
	OperandType types[FUNC_MAX_ARGS];
} Fused;

static OperandType
operand_type(FunctionCallInfo fcinfo, int number)
{
	Oid type = getBaseType(get_fn_expr_argtype(fcinfo->flinfo, number));

	if (type == bb_sibling_type(fcinfo->flinfo->fn_oid, "bitmap"))
		return OF_BITMAP;
	if (type != INT8OID && !type_is_range(type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("operand %d is of type %s", number, format_type_be(type)),
				errhint("An operand is a bitmap, a bigint, or a range of integer or bigint."));
	return type == INT8OID ? OF_ID : OF_RANGE;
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
	fused->formula = bb_formula_parse(VARDATA_ANY(source), length, pg_mbstrlen_with_len);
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
		read_operand(&operands[i - 1], fcinfo, i, fused->types[i]);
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
