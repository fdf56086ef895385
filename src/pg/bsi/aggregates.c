/* bsi_agg and bsi_sum_agg, whose state is a BbSum; and + and -. */
#include "pg/bsi/numerics.h"

#include "core/bsi/sum.h"
#include "pg/aggregate.h"
#include "pg/bitmap/arguments.h"
#include "pg/remembered.h"

/* The state, made now if there is none yet. It switches to the aggregate's memory. */
static BbSum *
enter_sum(FunctionCallInfo fcinfo, MemoryContext *caller)
{
	BbSum *sum = bb_aggregate_state(fcinfo, 0);

	*caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));
	return sum != NULL ? sum : palloc0(sizeof(BbSum));
}

static pg_noinline BbSum *
add_with_room(FunctionCallInfo fcinfo, BbDecimal value)
{
	MemoryContext caller;
	BbSum *sum = enter_sum(fcinfo, &caller);

	bb_sum_add_pair(sum, PG_GETARG_INT64(1), value);
	MemoryContextSwitchTo(caller);
	return sum;
}

/* A width of -1 stands for numeric. */
BB_INLINE Datum
add_pair(FunctionCallInfo fcinfo, int width)
{
	BbSum *sum = bb_aggregate_state(fcinfo, 0);

	if (bb_unlikely(PG_ARGISNULL(1) || PG_ARGISNULL(2)))
		return bb_aggregate_return(fcinfo, sum);

	BbDecimal value = width < 0 ? bb_numeric_decimal(PG_GETARG_DATUM(2))
								: (BbDecimal){bb_datum_id(PG_GETARG_DATUM(2), width), 0};

	if (bb_unlikely(sum == NULL || !bb_sum_is_ready(sum, value)))
		PG_RETURN_POINTER(add_with_room(fcinfo, value));
	bb_sum_add_pair(sum, PG_GETARG_INT64(1), value);
	PG_RETURN_POINTER(sum);
}

BB_SQL_FOR_EACH_WIDTH(bb_sql_bsi_agg_step, add_pair);
BB_SQL_RETURNING(bb_sql_bsi_agg_step_numeric, add_pair(fcinfo, -1));

BB_SQL_FUNCTION(bb_sql_bsi_sum_step);
Datum
bb_sql_bsi_sum_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	BbSource map = bb_stored_arg(fcinfo, 1, BB_READ_BULK);
	MemoryContext caller;
	BbSum *sum = enter_sum(fcinfo, &caller);

	bb_sum_add(sum, &map);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(sum);
}

static const BbSum *
compact_sum(FunctionCallInfo fcinfo)
{
	static const BbSum empty;
	MemoryContext caller;

	if (PG_ARGISNULL(0))
		return &empty;

	BbSum *sum = enter_sum(fcinfo, &caller);

	bb_sum_compact(sum);
	MemoryContextSwitchTo(caller);
	return sum;
}

BB_SQL_FUNCTION(bb_sql_bsi_serialize);
Datum
bb_sql_bsi_serialize(PG_FUNCTION_ARGS)
{
	const BbSum *sum = compact_sum(fcinfo);
	bytea *saved = bb_saved_state(bb_sum_saved_size(sum));

	bb_sum_save(sum, (uint8_t *) VARDATA(saved));
	PG_RETURN_BYTEA_P(saved);
}

BB_SQL_FUNCTION(bb_sql_bsi_combine);
Datum
bb_sql_bsi_combine(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	BbSaved saved = bb_saved_state_arg(fcinfo);
	MemoryContext caller;
	BbSum *sum = enter_sum(fcinfo, &caller);

	bb_sum_absorb(sum, &saved);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(sum);
}

BB_SQL_RETURNING(bb_sql_bsi_final, bb_buffer_datum(bb_sum_result(compact_sum(fcinfo))));

static Datum
combine_args(FunctionCallInfo fcinfo, bool subtract)
{
	BbSource a = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	BbSource b = bb_stored_arg(fcinfo, 1, BB_READ_BULK);

	return bb_buffer_datum(bb_bsi_combine(&a, &b, subtract));
}

BB_SQL_REMEMBERING(bb_sql_bsi_add, combine_args(fcinfo, false));
BB_SQL_REMEMBERING(bb_sql_bsi_subtract, combine_args(fcinfo, true));
