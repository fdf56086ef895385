/* Members by id and by position, pages, samples and shifts. */
#include "pg/bitmap/arguments.h"

#include "core/bitmap/iterator.h"
#include "pg/rows.h"

static Datum
nearest(FunctionCallInfo fcinfo, bool (*search)(BbReader *, int64_t, int64_t *), int64_t id)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_POINT);
	if (!search(&reader, id, &id))
		PG_RETURN_NULL();
	PG_RETURN_INT64(id);
}

BB_SQL_FUNCTION(bb_sql_bitmap_min);
Datum
bb_sql_bitmap_min(PG_FUNCTION_ARGS)
{
	return nearest(fcinfo, bb_bitmap_next, INT64_MIN);
}

BB_SQL_FUNCTION(bb_sql_bitmap_max);
Datum
bb_sql_bitmap_max(PG_FUNCTION_ARGS)
{
	return nearest(fcinfo, bb_bitmap_previous, INT64_MAX);
}

BB_SQL_FUNCTION(bb_sql_bitmap_next);
Datum
bb_sql_bitmap_next(PG_FUNCTION_ARGS)
{
	return nearest(fcinfo, bb_bitmap_next, PG_GETARG_INT64(1));
}

BB_SQL_FUNCTION(bb_sql_bitmap_prev);
Datum
bb_sql_bitmap_prev(PG_FUNCTION_ARGS)
{
	return nearest(fcinfo, bb_bitmap_previous, PG_GETARG_INT64(1));
}

BB_SQL_FUNCTION(bb_sql_bitmap_rank);
Datum
bb_sql_bitmap_rank(PG_FUNCTION_ARGS)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_POINT);
	PG_RETURN_INT64((int64) bb_bitmap_rank(&reader, PG_GETARG_INT64(1)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_nth);
Datum
bb_sql_bitmap_nth(PG_FUNCTION_ARGS)
{
	uint64_t below = (uint64_t) PG_GETARG_INT64(1) - 1;
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_POINT);
	if (below >= reader.cardinality)
		PG_RETURN_NULL();
	PG_RETURN_INT64(bb_bitmap_nth(&reader, below));
}

BB_SQL_FUNCTION(bb_sql_bitmap_slice);
Datum
bb_sql_bitmap_slice(PG_FUNCTION_ARGS)
{
	uint64_t skip = bb_count_arg(fcinfo, 1, "skip", 0);
	uint64_t take = bb_count_arg(fcinfo, 2, "take", 0);
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_POINT);
	return bb_buffer_datum(bb_bitmap_slice(&reader, skip, take, PG_GETARG_BOOL(3)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_sample);
Datum
bb_sql_bitmap_sample(PG_FUNCTION_ARGS)
{
	uint64_t count = bb_count_arg(fcinfo, 1, "n", 0);
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_BULK);
	return bb_buffer_datum(bb_bitmap_sample(&reader, count, (uint64_t) PG_GETARG_INT64(2)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_shift);
Datum
bb_sql_bitmap_shift(PG_FUNCTION_ARGS)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_BULK);
	return bb_buffer_datum(bb_bitmap_shift(&reader, PG_GETARG_INT64(1)));
}

/* The state of a function that returns rows, with an iterator on its first argument. */
BB_INLINE FuncCallContext *
rows_context(FunctionCallInfo fcinfo)
{
	if (bb_likely(!SRF_IS_FIRSTCALL()))
		return fcinfo->flinfo->fn_extra;

	FuncCallContext *rows = SRF_FIRSTCALL_INIT();
	MemoryContext caller = MemoryContextSwitchTo(rows->multi_call_memory_ctx);
	BbSource source = bb_lasting_arg(fcinfo, 0);

	rows->user_fctx = palloc(sizeof(BbIterator));
	bb_iterator_open(rows->user_fctx, &source);
	MemoryContextSwitchTo(caller);
	return rows;
}

BB_SQL_FUNCTION(bb_sql_bitmap_unnest);
Datum
bb_sql_bitmap_unnest(PG_FUNCTION_ARGS)
{
	FuncCallContext *rows = rows_context(fcinfo);
	MemoryContext caller = MemoryContextSwitchTo(rows->multi_call_memory_ctx);
	int64_t id;
	bool found = bb_iterator_next(rows->user_fctx, &id);

	MemoryContextSwitchTo(caller);
	if (!found)
		SRF_RETURN_DONE(rows);
	SRF_RETURN_NEXT(rows, Int64GetDatum(id));
}

BB_SQL_FUNCTION(bb_sql_bitmap_split);
Datum
bb_sql_bitmap_split(PG_FUNCTION_ARGS)
{
	uint64_t size = bb_count_arg(fcinfo, 1, "size", 1);
	FuncCallContext *rows = rows_context(fcinfo);
	BbReader *reader = &((BbIterator *) rows->user_fctx)->reader;

	if (rows->call_cntr * size >= reader->cardinality)
		SRF_RETURN_DONE(rows);

	/* The reader's windows must last from row to row; the page must not. */
	MemoryContext caller = MemoryContextSwitchTo(rows->multi_call_memory_ctx);
	BbBuffer page = bb_bitmap_slice(reader, rows->call_cntr * size, size, false);
	BbSource bytes = bb_buffer_source(&page);

	MemoryContextSwitchTo(caller);

	Datum result = bb_buffer_datum(bb_buffer_copy(&bytes));

	bb_buffer_free(&page);
	SRF_RETURN_NEXT(rows, result);
}
