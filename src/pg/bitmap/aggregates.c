/* bitmap_agg, and the or, and, xor and at-least aggregates. The state of each is a BbFold. */
#include "pg/bitmap/folding.h"

#include "nodes/execnodes.h"

/* Before a saved fold: its operator, and its at_least in 8 bytes. */
#define SAVED_HEADER 9

static BbFold *
new_fold(FunctionCallInfo fcinfo, BbFold empty)
{
	BbFold *fold = MemoryContextAlloc(bb_aggregate_memory(fcinfo), sizeof(BbFold));

	*fold = empty;
	return fold;
}

static pg_noinline BbFold *
fold_with_room(FunctionCallInfo fcinfo, BbFold *fold)
{
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	if (fold == NULL)
		fold = new_fold(fcinfo, bb_fold_begin(BB_OR));
	bb_fold_make_room(fold);
	MemoryContextSwitchTo(caller);
	return fold;
}

/* A width of -1 stands for numeric. */
BB_INLINE Datum
add_id(FunctionCallInfo fcinfo, int width)
{
	BbFold *fold = bb_aggregate_state(fcinfo, 0);

	if (bb_unlikely(PG_ARGISNULL(1)))
		return bb_aggregate_return(fcinfo, fold);
	if (bb_unlikely(fold == NULL || fold->id_count == fold->id_capacity))
		fold = fold_with_room(fcinfo, fold);
	bb_fold_add_id(fold, width < 0 ? bb_numeric_id(PG_GETARG_DATUM(1))
								   : bb_datum_id(PG_GETARG_DATUM(1), width));
	PG_RETURN_POINTER(fold);
}

BB_SQL_FOR_EACH_WIDTH(bb_sql_bitmap_agg_step, add_id);

BB_SQL_FUNCTION(bb_sql_bitmap_agg_step_numeric);
Datum
bb_sql_bitmap_agg_step_numeric(PG_FUNCTION_ARGS)
{
	return add_id(fcinfo, -1);
}

void
bb_fold_add_arg(BbFold *fold, FunctionCallInfo fcinfo, int number)
{
	MemoryContext caller = CurrentMemoryContext;
	MemoryContext lasting = bb_aggregate_memory(fcinfo);

	/* A large stored value is not read now, but streamed when the fold joins its parts. */
	bool large = bb_stored_can_wait(PG_GETARG_DATUM(number), BB_READ_LATER,
									((PlanState *) fcinfo->context)->state);

	MemoryContextSwitchTo(large ? lasting : caller);

	BbSource bitmap = bb_stored_arg(fcinfo, number, large ? BB_READ_LATER : BB_READ_BULK);

	MemoryContextSwitchTo(lasting);
	if (large)
		bb_fold_borrow(fold, &bitmap);
	else
		bb_fold_add(fold, &bitmap);
	MemoryContextSwitchTo(caller);
}

BB_INLINE Datum
add_bitmap(FunctionCallInfo fcinfo, BbFold empty)
{
	BbFold *fold = bb_aggregate_state(fcinfo, 0);

	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, fold);
	if (fold == NULL)
		fold = new_fold(fcinfo, empty);
	if (fold->at_least != empty.at_least)
		bb_parameter_changed("k", NULL);
	if (!bb_fold_is_settled(fold))
		bb_fold_add_arg(fold, fcinfo, 1);
	PG_RETURN_POINTER(fold);
}

BB_SQL_FUNCTION(bb_sql_bitmap_or_step);
Datum
bb_sql_bitmap_or_step(PG_FUNCTION_ARGS)
{
	return add_bitmap(fcinfo, bb_fold_begin(BB_OR));
}

BB_SQL_FUNCTION(bb_sql_bitmap_and_step);
Datum
bb_sql_bitmap_and_step(PG_FUNCTION_ARGS)
{
	return add_bitmap(fcinfo, bb_fold_begin(BB_AND));
}

BB_SQL_FUNCTION(bb_sql_bitmap_xor_step);
Datum
bb_sql_bitmap_xor_step(PG_FUNCTION_ARGS)
{
	return add_bitmap(fcinfo, bb_fold_begin(BB_XOR));
}

BB_SQL_FUNCTION(bb_sql_bitmap_at_least_step);
Datum
bb_sql_bitmap_at_least_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));
	if (PG_ARGISNULL(2))
		bb_parameter_is_null("k");
	return add_bitmap(fcinfo, bb_fold_begin_at_least(bb_count_arg(fcinfo, 2, "k", 1)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_fold_serialize);
Datum
bb_sql_bitmap_fold_serialize(PG_FUNCTION_ARGS)
{
	BbFold *fold = bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_fold_compact(fold);
	MemoryContextSwitchTo(caller);

	bytea *saved = bb_saved_state(SAVED_HEADER + bb_fold_saved_size(fold));
	uint8_t *at = (uint8_t *) VARDATA(saved);

	at[0] = (uint8_t) fold->op;
	bb_store64(at + 1, fold->at_least);
	bb_fold_save(fold, at + SAVED_HEADER);
	PG_RETURN_BYTEA_P(saved);
}

BB_SQL_FUNCTION(bb_sql_bitmap_fold_combine);
Datum
bb_sql_bitmap_fold_combine(PG_FUNCTION_ARGS)
{
	BbFold *fold = bb_aggregate_state(fcinfo, 0);

	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, fold);

	BbSaved saved = bb_saved_state_arg(fcinfo);
	const uint8_t *header = bb_saved_take(&saved, SAVED_HEADER);
	uint64_t at_least = bb_load64(header + 1);

	bb_saved_require(header[0] <= BB_XOR && at_least <= INT64_MAX);
	if (fold == NULL)
		fold = new_fold(fcinfo,
						at_least > 0 ? bb_fold_begin_at_least(at_least) : bb_fold_begin(header[0]));
	if (fold->at_least != at_least)
		bb_parameter_changed("k", NULL);

	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_fold_absorb(fold, &saved);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(fold);
}

/*
 * A window asks for the result again after each row, so there the joining is done once, and kept.
 */
static BbFold *
fold_for_result(FunctionCallInfo fcinfo, BbFold *empty)
{
	BbFold *fold = bb_aggregate_state(fcinfo, 0);

	if (fold == NULL)
		return empty;
	if (fold->at_least > 1 || AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_WINDOW)
	{
		MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

		bb_fold_compact(fold);
		MemoryContextSwitchTo(caller);
	}
	return fold;
}

/* The intersection's aggregates declare these two strict, and so give NULL for no rows. */
BB_SQL_FUNCTION(bb_sql_bitmap_fold_final);
Datum
bb_sql_bitmap_fold_final(PG_FUNCTION_ARGS)
{
	BbFold empty = bb_fold_begin(BB_OR);

	return bb_buffer_datum(bb_fold_result(fold_for_result(fcinfo, &empty)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_fold_cardinality);
Datum
bb_sql_bitmap_fold_cardinality(PG_FUNCTION_ARGS)
{
	BbFold empty = bb_fold_begin(BB_OR);

	PG_RETURN_INT64((int64) bb_fold_count(fold_for_result(fcinfo, &empty)));
}
