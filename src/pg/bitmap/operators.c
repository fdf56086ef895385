/* The set operators and tests, and the count. */
#include "pg/bitmap/operators.h"

#include "pg/bitmap/arguments.h"

BB_INLINE Datum
holds_id(FunctionCallInfo fcinfo, int set, int width)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, set, BB_READ_POINT);
	PG_RETURN_BOOL(bb_bitmap_contains(&reader, bb_datum_id(PG_GETARG_DATUM(!set), width)));
}

BB_INLINE Datum
apply(FunctionCallInfo fcinfo, BbOp op, BbOperandType right)
{
	BbOperand operands[2];

	/* Handed back as it is, an unchanged large value is not written again by an UPDATE. */
	if (right == BB_OF_ID && !bb_stored_is_plain(PG_GETARG_DATUM(0)) &&
		bb_stored_is_large(PG_GETARG_DATUM(0), BB_READ_BULK) &&
		DatumGetBool(holds_id(fcinfo, 0, sizeof(int64))) == (op == BB_OR))
		return PG_GETARG_DATUM(0);
	bb_operand_arg(&operands[0], fcinfo, 0, BB_OF_BITMAP);
	bb_operand_arg(&operands[1], fcinfo, 1, right);
	return bb_buffer_datum(bb_evaluate_pair(op, operands));
}

#define EACH_OPERATOR(X)                                                                           \
	X(bb_sql_bitmap_and, '&', BB_AND, BB_OF_BITMAP)                                                \
	X(bb_sql_bitmap_or, '|', BB_OR, BB_OF_BITMAP)                                                  \
	X(bb_sql_bitmap_xor, '#', BB_XOR, BB_OF_BITMAP)                                                \
	X(bb_sql_bitmap_and_not, '-', BB_AND_NOT, BB_OF_BITMAP)                                        \
	X(bb_sql_bitmap_and_range, '&', BB_AND, BB_OF_RANGE)                                           \
	X(bb_sql_bitmap_or_range, '|', BB_OR, BB_OF_RANGE)                                             \
	X(bb_sql_bitmap_xor_range, '#', BB_XOR, BB_OF_RANGE)                                           \
	X(bb_sql_bitmap_and_not_range, '-', BB_AND_NOT, BB_OF_RANGE)                                   \
	X(bb_sql_bitmap_or_id, '|', BB_OR, BB_OF_ID)                                                   \
	X(bb_sql_bitmap_and_not_id, '-', BB_AND_NOT, BB_OF_ID)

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
	/* As array_append does, since a column that starts as NULL would lose every id. */
	if (PG_ARGISNULL(0) && !PG_ARGISNULL(1))
	{
		int64_t id = PG_GETARG_INT64(1);

		return bb_buffer_datum(bb_bitmap_from_sorted(&id, 1));
	}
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
