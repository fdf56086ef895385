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

/* The server's own functions take a multirange apart, at some 80 bytes of memory for each run. */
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

/* The usual range, read where it lies: its type, its two bounds and its flags. */
static bool
read_plain_range(Datum range, BbOperand *operand)
{
	const char *bytes = VARDATA_ANY(DatumGetPointer(range));

	if (!bb_stored_is_plain(range) || VARSIZE_ANY_EXHDR(DatumGetPointer(range)) != 21 ||
		bb_load32(bytes) != INT8RANGEOID || bytes[20] != RANGE_LB_INC)
		return false;
	*operand =
		bb_range_operand((int64_t) bb_load64(bytes + 4), (int64_t) (bb_load64(bytes + 12) - 1));
	return true;
}

BbOperand
bb_range_datum_operand(Datum range)
{
	BbOperand plain;

	if (read_plain_range(range, &plain))
		return plain;

	RangeType *value = DatumGetRangeTypeP(range);
	RangeBound lower;
	RangeBound upper;
	bool empty;
	TypeCacheEntry *type = lookup_type_cache(RangeTypeGetOid(value), TYPECACHE_RANGE_INFO);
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

/*
 * The server's make_multirange wants each range as a value of its own, sorts them again and cannot
 * be cancelled. So the stored form is written here, which pg_upgrade keeps the same in all
 * versions: after the header an item for each range but the first, flags for each, and their
 * bounds. Every fourth item is its range's offset, marked by the top bit, and the others the
 * previous one's size.
 */
BB_SQL_FUNCTION(bb_sql_bitmap_to_multirange);
Datum
bb_sql_bitmap_to_multirange(PG_FUNCTION_ARGS)
{
	const uint32 range_size = 2 * sizeof(int64);
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	size_t count = count_runs(&source);
	size_t flags_offset = sizeof(MultirangeType) + (Max(count, 1) - 1) * sizeof(uint32);
	size_t bounds_offset = DOUBLEALIGN(flags_offset + count);
	MultirangeType *result = palloc0(bounds_offset + count * range_size);
	uint32 *items = (uint32 *) (result + 1);
	int64_t *bounds = (int64_t *) ((char *) result + bounds_offset);
	BbIterator runs;

	SET_VARSIZE(result, bounds_offset + count * range_size);
	result->multirangetypid = INT8MULTIRANGEOID;
	result->rangeCount = (uint32) count;
	memset((char *) result + flags_offset, RANGE_LB_INC, count);
	bb_iterator_open(&runs, &source);
	for (uint32 i = 0; i < count && bb_iterator_next_run(&runs, bounds, bounds + 1); i++)
	{
		bounds[1]++;
		bounds += 2;
		if (i > 0)
			items[i - 1] = i % 4 == 0 ? i * range_size | 0x80000000 : range_size;
	}
	PG_RETURN_MULTIRANGE_P(result);
}
