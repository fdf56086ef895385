/* The btree and hash operator classes. Sorts call these in long-lived memory, so they free all. */
#include "pg/bitmap/arguments.h"

static int
not_equal(const BbSource *a, const BbSource *b)
{
	return !bb_bitmap_equal(a, b);
}

BB_INLINE int
order_by(FunctionCallInfo fcinfo, int (*compare)(const BbSource *, const BbSource *))
{
	BbSource a = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	BbSource b = bb_stored_arg(fcinfo, 1, BB_READ_ONCE);
	int order = compare(&a, &b);

	bb_stored_close(PG_GETARG_DATUM(0), &a);
	bb_stored_close(PG_GETARG_DATUM(1), &b);
	return order;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the test is only the tail of an expression. */
#define DEFINE_COMPARISON(name, compare, test)                                                     \
	BB_SQL_FUNCTION(name);                                                                         \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		PG_RETURN_BOOL(order_by(fcinfo, compare) test);                                            \
	}                                                                                              \
	extern int no_such_variable
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_COMPARISON(bb_sql_bitmap_eq, not_equal, == 0);
DEFINE_COMPARISON(bb_sql_bitmap_ne, not_equal, != 0);
DEFINE_COMPARISON(bb_sql_bitmap_lt, bb_bitmap_compare, < 0);
DEFINE_COMPARISON(bb_sql_bitmap_le, bb_bitmap_compare, <= 0);
DEFINE_COMPARISON(bb_sql_bitmap_gt, bb_bitmap_compare, > 0);
DEFINE_COMPARISON(bb_sql_bitmap_ge, bb_bitmap_compare, >= 0);

BB_SQL_FUNCTION(bb_sql_bitmap_cmp);
Datum
bb_sql_bitmap_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(order_by(fcinfo, bb_bitmap_compare));
}

static uint64
hash_arg(FunctionCallInfo fcinfo, uint64 seed)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	uint64 hash = bb_bitmap_hash(&source, seed);

	bb_stored_close(PG_GETARG_DATUM(0), &source);
	return hash;
}

BB_SQL_FUNCTION(bb_sql_bitmap_hash);
Datum
bb_sql_bitmap_hash(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT32((uint32) hash_arg(fcinfo, 0));
}

BB_SQL_FUNCTION(bb_sql_bitmap_hash_extended);
Datum
bb_sql_bitmap_hash_extended(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT64(hash_arg(fcinfo, (uint64) PG_GETARG_INT64(1)));
}
