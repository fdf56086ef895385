/* Dividing sets: by a hash of each id, and by which other sets have it. */
#include "pg/bitmap/arguments.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "utils/array.h"

#include "core/bitmap/regions.h"
#include "pg/arguments.h"
#include "pg/remembered.h"
#include "pg/rows.h"

/* The salt is hashed as UTF-8, so that databases of different encodings agree. */
static Datum
bucket(FunctionCallInfo fcinfo)
{
	const char *salt = bb_string_arg(fcinfo, 3);
	BbReader reader;

	if (GetDatabaseEncoding() != PG_SQL_ASCII)
		salt = pg_server_to_any(salt, (int) strlen(salt), PG_UTF8);
	bb_reader_arg(&reader, fcinfo, 0, BB_READ_BULK);
	return bb_buffer_datum(
		bb_bitmap_bucket(&reader, PG_GETARG_FLOAT8(1), PG_GETARG_FLOAT8(2), salt, strlen(salt)));
}

BB_SQL_REMEMBERING(bb_sql_bitmap_bucket, bucket(fcinfo));

typedef struct Diagram
{
	BbRegions *regions;
	ArrayType *sources; /* with room for all */
} Diagram;

/* A NULL element is an empty set. */
static Diagram *
new_diagram(ArrayType *array)
{
	Diagram *diagram = palloc(sizeof(Diagram));
	Datum *elements;
	bool *nulls;
	int count;

	deconstruct_array(array, ARR_ELEMTYPE(array), -1, false, TYPALIGN_INT, &elements, &nulls,
					  &count);

	BbSource *sets = bb_alloc(count * sizeof(BbSource));

	for (int i = 0; i < count; i++)
		sets[i] = nulls[i] ? bb_empty_bitmap : bb_stored_open(elements[i], BB_READ_ONCE, NULL);
	diagram->regions = bb_regions_find(sets, count);
	diagram->sources = palloc0(ARR_OVERHEAD_NONULLS(1) + count * sizeof(int32));
	diagram->sources->ndim = 1;
	diagram->sources->elemtype = INT4OID;
	ARR_LBOUND(diagram->sources)[0] = 1;
	return diagram;
}

BB_SQL_FUNCTION(bb_sql_bitmap_regions);
Datum
bb_sql_bitmap_regions(PG_FUNCTION_ARGS)
{
	if (SRF_IS_FIRSTCALL())
	{
		FuncCallContext *first = SRF_FIRSTCALL_INIT();
		MemoryContext caller = MemoryContextSwitchTo(first->multi_call_memory_ctx);

		first->tuple_desc = bb_result_columns(fcinfo);
		first->user_fctx = new_diagram(PG_GETARG_ARRAYTYPE_P(0));
		MemoryContextSwitchTo(caller);
	}

	FuncCallContext *rows = SRF_PERCALL_SETUP();
	const Diagram *diagram = rows->user_fctx;
	ArrayType *sources = diagram->sources;
	uint32_t number = (uint32_t) rows->call_cntr;

	if (number == bb_regions_count(diagram->regions))
		SRF_RETURN_DONE(rows);
	ARR_DIMS(sources)
	[0] = (int) bb_regions_sources(diagram->regions, number, (int32_t *) ARR_DATA_PTR(sources));
	SET_VARSIZE(sources, ARR_OVERHEAD_NONULLS(1) + ARR_DIMS(sources)[0] * sizeof(int32));
	SRF_RETURN_NEXT(rows,
					bb_pair_row(rows->tuple_desc, PointerGetDatum(sources),
								bb_buffer_datum(bb_regions_members(diagram->regions, number))));
}
