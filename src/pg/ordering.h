/*
 * The functions of a type's btree and hash operator classes, from its comparison and its hash.
 * Sorts call them in long-lived memory, so they free all.
 */
#ifndef BB_ORDERING_H
#define BB_ORDERING_H

#include "pg/storage/stored.h"

BB_INLINE int
bb_order_args(FunctionCallInfo fcinfo, int (*compare)(const BbSource *, const BbSource *))
{
	BbSource a = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	BbSource b = bb_stored_arg(fcinfo, 1, BB_READ_ONCE);
	int order = compare(&a, &b);

	bb_stored_close(PG_GETARG_DATUM(0), &a);
	bb_stored_close(PG_GETARG_DATUM(1), &b);
	return order;
}

BB_INLINE uint64
bb_hash_arg(FunctionCallInfo fcinfo, uint64_t (*hash)(const BbSource *, uint64_t), uint64 seed)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	uint64 result = hash(&source, seed);

	bb_stored_close(PG_GETARG_DATUM(0), &source);
	return result;
}

/* Like compare, differ gives 0 for equal values; it may be quicker. */
#define BB_SQL_ORDERING(type, differ, compare, hasher)                                             \
	BB_SQL_RETURNING(bb_sql_##type##_eq, BoolGetDatum(bb_order_args(fcinfo, differ) == 0));        \
	BB_SQL_RETURNING(bb_sql_##type##_ne, BoolGetDatum(bb_order_args(fcinfo, differ) != 0));        \
	BB_SQL_RETURNING(bb_sql_##type##_lt, BoolGetDatum(bb_order_args(fcinfo, compare) < 0));        \
	BB_SQL_RETURNING(bb_sql_##type##_le, BoolGetDatum(bb_order_args(fcinfo, compare) <= 0));       \
	BB_SQL_RETURNING(bb_sql_##type##_gt, BoolGetDatum(bb_order_args(fcinfo, compare) > 0));        \
	BB_SQL_RETURNING(bb_sql_##type##_ge, BoolGetDatum(bb_order_args(fcinfo, compare) >= 0));       \
	BB_SQL_RETURNING(bb_sql_##type##_cmp, Int32GetDatum(bb_order_args(fcinfo, compare)));          \
	BB_SQL_RETURNING(bb_sql_##type##_hash,                                                         \
					 UInt32GetDatum((uint32) bb_hash_arg(fcinfo, hasher, 0)));                     \
	BB_SQL_RETURNING(bb_sql_##type##_hash_extended,                                                \
					 UInt64GetDatum(bb_hash_arg(fcinfo, hasher, (uint64) PG_GETARG_INT64(1))))

#endif
