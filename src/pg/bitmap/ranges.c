/* The server's ranges and multiranges as sets of ids, and back. */
#include "pg/bitmap/arguments.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/multirangetypes.h"
#include "utils/rangetypes.h"

#include "core/bitmap/exchange.h"
#include "core/bitmap/iterator.h"

/* The server builds a multirange from separate ranges, at some 80 bytes of memory for each. */
#define MAX_RUNS 10000000

static BbOperand
bounds_operand(const RangeBound *lower, const RangeBound *upper, int width)
{
	int64_t first = lower->infinite ? INT64_MIN : bb_datum_id(lower->val, width);
	int64_t last = upper->infinite ? INT64_MAX : bb_datum_id(upper->val, width);

	if ((!lower->infinite && !lower->inclusive && __builtin_add_overflow(first, 1, &first)) ||
		(!upper->infinite && !upper->inclusive && __builtin_sub_overflow(last, 1, &last)))
		return bb_range_operand(1, 0);
	return bb_range_operand(first, last);
}

BbOperand
bb_range_datum_operand(Datum range)
{
	/* Entries of the type cache are never freed, and a range type's subtype never changes. */
	static TypeCacheEntry *int8_range;
	RangeType *value = DatumGetRangeTypeP(range);
	RangeBound lower;
	RangeBound upper;
	bool empty;

	if (int8_range == NULL)
		int8_range = lookup_type_cache(INT8RANGEOID, TYPECACHE_RANGE_INFO);

	TypeCacheEntry *type = RangeTypeGetOid(value) == INT8RANGEOID
							   ? int8_range
							   : lookup_type_cache(RangeTypeGetOid(value), TYPECACHE_RANGE_INFO);
	Oid element = type->rngelemtype->typtype == TYPTYPE_DOMAIN
					  ? getBaseType(type->rngelemtype->type_id)
					  : type->rngelemtype->type_id;

	if (element != INT4OID && element != INT8OID)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot combine a bitmap with a range of %s", format_type_be(element)),
				errhint("Use int4range or int8range."));
	range_deserialize(type, value, &lower, &upper, &empty);
	return empty ? bb_range_operand(1, 0)
				 : bounds_operand(&lower, &upper, type->rngelemtype->typlen);
}

BB_SQL_FUNCTION(bb_sql_bitmap_from_range);
Datum
bb_sql_bitmap_from_range(PG_FUNCTION_ARGS)
{
	BbOperand range = bb_range_datum_operand(PG_GETARG_DATUM(0));

	return bb_buffer_datum(
		bb_bitmap_from_ranges(&range.first, &range.last, range.first <= range.last));
}

BB_SQL_FUNCTION(bb_sql_bitmap_from_multirange);
Datum
bb_sql_bitmap_from_multirange(PG_FUNCTION_ARGS)
{
	MultirangeType *ranges = PG_GETARG_MULTIRANGE_P(0);
	TypeCacheEntry *type = lookup_type_cache(INT8RANGEOID, TYPECACHE_RANGE_INFO);
	int64_t *firsts = bb_alloc(ranges->rangeCount * sizeof(int64_t));
	int64_t *lasts = bb_alloc(ranges->rangeCount * sizeof(int64_t));
	size_t count = 0;

	for (uint32 i = 0; i < ranges->rangeCount; i++)
	{
		RangeBound lower;
		RangeBound upper;

		CHECK_FOR_INTERRUPTS();
		multirange_get_bounds(type, ranges, i, &lower, &upper);

		BbOperand range = bounds_operand(&lower, &upper, sizeof(int64));

		firsts[count] = range.first;
		lasts[count] = range.last;
		count += range.first <= range.last;
	}
	return bb_buffer_datum(bb_bitmap_from_ranges(firsts, lasts, count));
}

static int32
count_runs(const BbSource *source)
{
	BbIterator runs;
	int32 count = 0;

	bb_iterator_open(&runs, source);
	bb_bitmap_check_bounds(&runs.reader, INT64_MIN, INT64_MAX - 1, "int8multirange");
	bb_reader_rewind(&runs.reader);
	for (int64_t first, last; bb_iterator_next_run(&runs, &first, &last);)
		if (++count > MAX_RUNS)
			bb_fail(BB_PAST_LIMIT, "bitmap has too many runs for a multirange",
					"Convert it in parts, with bitmap_split.", "The limit is %d.", MAX_RUNS);
	bb_iterator_close(&runs);
	return count;
}

/* make_multirange has no check for a cancel, but it compares bounds all the way through. */
static Datum
compare_cancellably(PG_FUNCTION_ARGS)
{
	CHECK_FOR_INTERRUPTS();
	PG_RETURN_INT32((PG_GETARG_INT64(0) > PG_GETARG_INT64(1)) -
					(PG_GETARG_INT64(0) < PG_GETARG_INT64(1)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_to_multirange);
Datum
bb_sql_bitmap_to_multirange(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	TypeCacheEntry type = *lookup_type_cache(INT8RANGEOID, TYPECACHE_RANGE_INFO);
	int32 count = count_runs(&source);
	RangeType **ranges = palloc(count * sizeof(RangeType *));
	BbIterator runs;
	int64_t first;
	int64_t last;

	type.rng_cmp_proc_finfo.fn_addr = compare_cancellably;
	bb_iterator_open(&runs, &source);
	for (int32 i = 0; i < count && bb_iterator_next_run(&runs, &first, &last); i++)
	{
		RangeBound lower = {.val = Int64GetDatum(first), .inclusive = true, .lower = true};
		RangeBound upper = {.val = Int64GetDatum(last + 1)};

		ranges[i] = bb_make_range(&type, &lower, &upper);
	}
	PG_RETURN_MULTIRANGE_P(make_multirange(INT8MULTIRANGEOID, &type, count, ranges));
}
