/* The SQL functions that describe a filter, or one that could be built. */
#include "pg/filter/arguments.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"

static Datum
result_row(FunctionCallInfo fcinfo, Datum *values, bool *nulls, int count)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE ||
		columns->natts != count)
		elog(ERROR, "function is not declared to return %d columns", count);
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
}

static Datum
plan_row(FunctionCallInfo fcinfo, BbPlan plan)
{
	Datum values[] = {CStringGetTextDatum(plan.recipe.kind->name),
					  Int64GetDatum(plan.recipe.capacity),
					  Float8GetDatum(plan.recipe.fpp),
					  Int64GetDatum(plan.bits),
					  Int32GetDatum(plan.hashes),
					  Int64GetDatum(plan.bytes),
					  Float8GetDatum((double) plan.bits / (double) plan.recipe.capacity),
					  Int64GetDatum(plan.shards)};
	bool nulls[lengthof(values)] = {false};

	return result_row(fcinfo, values, nulls, lengthof(values));
}

BB_SQL_FUNCTION(bb_sql_bloom_plan);
Datum
bb_sql_bloom_plan(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	BbRecipe recipe = bb_recipe_args(fcinfo, 0);

	return plan_row(fcinfo, bb_plan(&recipe));
}

BB_SQL_FUNCTION(bb_sql_bloom_plan_for_size);
Datum
bb_sql_bloom_plan_for_size(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_NULL();

	uint64 capacity = bb_checked_capacity(PG_GETARG_FLOAT8(0));
	const BbKind *kind = bb_kind_arg(fcinfo, 2);

	return plan_row(fcinfo, bb_plan_for_size(kind, capacity, PG_GETARG_FLOAT8(1)));
}

BB_SQL_FUNCTION(bb_sql_bloom_info);
Datum
bb_sql_bloom_info(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_HEAD);
	BbFilter filter = bb_filter_header(&source);
	BbFilterSummary summary = bb_filter_summary(&filter);
	BbCensus census = bb_filter_count(&filter, &source);
	bool shapeless = filter.recipe.kind == NULL;
	Datum values[] = {CStringGetTextDatum(shapeless ? "" : filter.recipe.kind->name),
					  CStringGetTextDatum(bb_key_type_name(&filter.key_type).text),
					  Int64GetDatum(filter.recipe.capacity),
					  Float8GetDatum(filter.recipe.fpp),
					  Int32GetDatum(filter.layer_count),
					  Int64GetDatum(summary.bits),
					  Int32GetDatum(summary.hashes),
					  Int64GetDatum(source.size),
					  Float8GetDatum(summary.fill),
					  Int64GetDatum(llround(census.keys)),
					  Float8GetDatum(summary.rate)};
	bool nulls[lengthof(values)] = {shapeless, !bb_key_type_is_set(&filter.key_type), shapeless,
									shapeless, [lengthof(values) - 2] = census.doubt != NULL};

	return result_row(fcinfo, values, nulls, lengthof(values));
}

BB_SQL_FUNCTION(bb_sql_bloom_cardinality);
Datum
bb_sql_bloom_cardinality(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_HEAD);
	BbFilter filter = bb_filter_header(&source);
	BbCensus census = bb_filter_count(&filter, &source);

	if (census.doubt != NULL)
		bb_fail(BB_BAD_PARAMETER, "cannot estimate the number of keys in this filter",
				census.doubt->remedy, "%s", census.doubt->reason);
	PG_RETURN_INT64(llround(census.keys));
}
