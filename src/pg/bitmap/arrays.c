/* Casts between bitmaps and arrays of integers. */
#include "pg/bitmap/arguments.h"

#include "catalog/pg_type.h"
#include "port/pg_bitutils.h"
#include "utils/array.h"
#include "utils/memutils.h"

#include "core/bitmap/exchange.h"
#include "core/bitmap/fold.h"
#include "core/bitmap/iterator.h"

/* A long array is sorted in pieces of this many ids, which stay in the CPU's cache. */
#define PIECE ((size_t) 512 * 1024)

/* NULL elements take no room in an array's data, so the others lie side by side. */
static size_t
count_values(ArrayType *array)
{
	size_t items = (size_t) ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	const bits8 *present = ARR_NULLBITMAP(array);

	if (present == NULL)
		return items;

	size_t count = pg_popcount((const char *) present, (int) (items / 8));

	if (items % 8 != 0)
		count += pg_number_of_ones[present[items / 8] & ((1 << items % 8) - 1)];
	return count;
}

BB_INLINE BbBuffer
bitmap_of_piece(const void *values, int width, size_t start, size_t count, int64_t *ids)
{
	for (size_t i = 0; i < count; i++)
		ids[i] = width == 8	  ? ((const int64 *) values)[start + i]
				 : width == 4 ? ((const int32 *) values)[start + i]
							  : ((const int16 *) values)[start + i];
	return bb_bitmap_from_ids(ids, count);
}

BB_INLINE Datum
from_array(FunctionCallInfo fcinfo, int width)
{
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	size_t count = count_values(array);
	int64_t *ids = palloc(Min(count, PIECE) * sizeof(int64_t));
	BbFold fold = bb_fold_begin(BB_OR);

	if (count <= PIECE)
		return bb_buffer_datum(bitmap_of_piece(ARR_DATA_PTR(array), width, 0, count, ids));
	for (size_t start = 0; start < count; start += PIECE)
		bb_fold_take(&fold, bitmap_of_piece(ARR_DATA_PTR(array), width, start,
											Min(count - start, PIECE), ids));
	return bb_buffer_datum(bb_fold_finish(&fold));
}

BB_SQL_FOR_EACH_WIDTH(bb_sql_bitmap_from_array, from_array);

static Datum
to_array(FunctionCallInfo fcinfo, int width)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	Oid type = width == 8 ? INT8OID : INT4OID;
	size_t limit =
		Min((MaxAllocSize - ARR_OVERHEAD_NONULLS(1)) / width, MaxAllocSize / sizeof(Datum));
	BbIterator ids;

	bb_iterator_open(&ids, &source);

	uint64_t count = ids.reader.cardinality;

	if (count == 0)
		PG_RETURN_ARRAYTYPE_P(construct_empty_array(type));
	if (count > limit)
		bb_fail(BB_PAST_LIMIT, "bitmap has too many members for an array",
				"Use unnest, or take pages with bitmap_slice or bitmap_split.",
				"It has %llu, and an array holds %zu.", (unsigned long long) count, limit);
	if (width == 4)
	{
		bb_bitmap_check_bounds(&ids.reader, PG_INT32_MIN, PG_INT32_MAX, "integer[]");
		bb_reader_rewind(&ids.reader);
	}

	size_t size = ARR_OVERHEAD_NONULLS(1) + count * width;
	ArrayType *array = palloc(size);

	*array = (ArrayType){.ndim = 1, .elemtype = type};
	SET_VARSIZE(array, size);
	ARR_DIMS(array)[0] = (int) count;
	ARR_LBOUND(array)[0] = 1;
	bb_iterator_drain(&ids, ARR_DATA_PTR(array), width);
	PG_RETURN_ARRAYTYPE_P(array);
}

BB_SQL_FOR_WIDTH(bb_sql_bitmap_to_array, to_array, 4);
BB_SQL_FOR_WIDTH(bb_sql_bitmap_to_array, to_array, 8);
