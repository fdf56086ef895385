/* What the functions that return rows one at a time share. */
#ifndef BB_ROWS_H
#define BB_ROWS_H

#include "pg/storage/stored.h"

#include "funcapi.h"
#include "miscadmin.h"

/* An argument, to be read from row to row. The current memory must last as long. */
static inline BbSource
bb_lasting_arg(FunctionCallInfo fcinfo, int number)
{
	const EState *query = ((ReturnSetInfo *) fcinfo->resultinfo)->econtext->ecxt_estate;

	return bb_stored_can_wait(PG_GETARG_DATUM(number), BB_READ_BULK, query)
			   ? bb_stored_arg(fcinfo, number, BB_READ_BULK)
			   : bb_stored_whole(PG_GETARG_DATUM(number), fcinfo->flinfo);
}

/* The columns that the function declares. */
static inline TupleDesc
bb_result_columns(FunctionCallInfo fcinfo)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return BlessTupleDesc(columns);
}

/* For a function that computes all its rows at once: where they go. */
static inline ReturnSetInfo *
bb_collect_rows(FunctionCallInfo fcinfo)
{
	ReturnSetInfo *result = (ReturnSetInfo *) fcinfo->resultinfo;

	if (result == NULL || !IsA(result, ReturnSetInfo) || !(result->allowedModes & SFRM_Materialize))
		elog(ERROR, "set-valued function called in context that cannot accept a set");

	MemoryContext caller = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);

	result->returnMode = SFRM_Materialize;
	result->setDesc = CreateTupleDescCopy(result->expectedDesc);
	result->setResult =
		tuplestore_begin_heap(result->allowedModes & SFRM_Materialize_Random, false, work_mem);
	MemoryContextSwitchTo(caller);
	return result;
}

/* A row of two columns, neither of them NULL. */
static inline Datum
bb_pair_row(TupleDesc columns, Datum first, Datum second)
{
	Datum values[] = {first, second};
	bool nulls[] = {false, false};

	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}

#endif
