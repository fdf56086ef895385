/*
 * The functions that ask something of a bsi. Each has a twin with a bitmap as one more argument,
 * which the planner puts in the place of f(v & bitmap), and the same C function serves both.
 */
#include "pg/bsi/numerics.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/numeric.h"
#include "utils/rangetypes.h"

#include "core/bsi/iterator.h"
#include "pg/bitmap/arguments.h"
#include "pg/remembered.h"
#include "pg/rows.h"

/* It need not be closed: its memory goes with the call's. */
typedef struct Question
{
	BbBsi bsi;
	BbReader *within;
	BbReader reader;
} Question;

/* For a function that has this many arguments, not counting its twin's. */
static void
open_question(Question *question, FunctionCallInfo fcinfo, int arguments)
{
	BbSource map = bb_stored_arg(fcinfo, 0, BB_READ_BULK);

	bb_bsi_open(&question->bsi, &map);
	question->within = PG_NARGS() > arguments ? &question->reader : NULL;
	if (question->within != NULL)
		bb_reader_arg(question->within, fcinfo, arguments, BB_READ_BULK);
}

static Datum
part(FunctionCallInfo fcinfo)
{
	Question question;

	open_question(&question, fcinfo, 1);
	return bb_buffer_datum(bb_bsi_restrict(&question.bsi, question.within));
}

BB_SQL_REMEMBERING(bb_sql_bsi_and, part(fcinfo));

static Datum
ids(FunctionCallInfo fcinfo)
{
	Question question;

	open_question(&question, fcinfo, 1);
	return bb_buffer_datum(bb_bsi_ids(&question.bsi, question.within));
}

BB_SQL_REMEMBERING(bb_sql_bsi_ids, ids(fcinfo));

BB_SQL_FUNCTION(bb_sql_bsi_get);
Datum
bb_sql_bsi_get(PG_FUNCTION_ARGS)
{
	int64_t units;
	BbReader within;
	BbBsi bsi;

	if (PG_NARGS() > 2)
	{
		bb_reader_arg(&within, fcinfo, 2, BB_READ_POINT);
		if (!bb_bitmap_contains(&within, PG_GETARG_INT64(1)))
			PG_RETURN_NULL();
	}

	BbSource map = bb_stored_arg(fcinfo, 0, BB_READ_POINT);

	bb_bsi_open(&bsi, &map);
	if (!bb_bsi_get(&bsi, PG_GETARG_INT64(1), &units))
		PG_RETURN_NULL();
	return bb_decimal_numeric(units, bsi.scale);
}

static BbUnits
open_range(Question *question, FunctionCallInfo fcinfo)
{
	BbUnits units = BB_ALL_UNITS;
	RangeBound bounds[2];
	bool empty;

	open_question(question, fcinfo, 2);
	range_deserialize(lookup_type_cache(NUMRANGEOID, TYPECACHE_RANGE_INFO), PG_GETARG_RANGE_P(1),
					  &bounds[0], &bounds[1], &empty);
	if (empty)
		return (BbUnits){1, 0};
	for (const RangeBound *bound = bounds; bound < bounds + 2; bound++)
		if (!bound->infinite)
			bb_units_bound(&units, question->bsi.scale, bound->val, bound->lower, bound->inclusive);
	return units;
}

static Datum
ids_in_range(FunctionCallInfo fcinfo)
{
	Question question;
	BbUnits units = open_range(&question, fcinfo);

	return bb_buffer_datum(bb_bsi_where(&question.bsi, question.within, units.least, units.most));
}

BB_SQL_REMEMBERING(bb_sql_bsi_where, ids_in_range(fcinfo));

static Datum
count_in_range(FunctionCallInfo fcinfo)
{
	Question question;
	BbUnits units = open_range(&question, fcinfo);

	PG_RETURN_INT64(
		(int64) bb_bsi_count_where(&question.bsi, question.within, units.least, units.most));
}

BB_SQL_REMEMBERING(bb_sql_bsi_where_cardinality, count_in_range(fcinfo));

static Datum
total(FunctionCallInfo fcinfo, bool average)
{
	Question question;
	uint64_t count;

	open_question(&question, fcinfo, 1);

	BbWide units = bb_bsi_total(&question.bsi, question.within, &count);

	if (count == 0)
		PG_RETURN_NULL();

	Datum sum = bb_decimal_numeric(units, question.bsi.scale);

	return average ? DirectFunctionCall2(numeric_div, sum, bb_decimal_numeric(count, 0)) : sum;
}

BB_SQL_REMEMBERING(bb_sql_bsi_sum, total(fcinfo, false));
BB_SQL_REMEMBERING(bb_sql_bsi_avg, total(fcinfo, true));

static Datum
nth(FunctionCallInfo fcinfo, Question *question, uint64_t rank, bool greatest)
{
	int64_t units;

	if (!bb_bsi_nth(&question->bsi, question->within, rank, greatest, &units))
		PG_RETURN_NULL();
	return bb_decimal_numeric(units, question->bsi.scale);
}

static Datum
extreme(FunctionCallInfo fcinfo, bool greatest)
{
	Question question;

	open_question(&question, fcinfo, 1);
	return nth(fcinfo, &question, 1, greatest);
}

BB_SQL_REMEMBERING(bb_sql_bsi_min, extreme(fcinfo, false));
BB_SQL_REMEMBERING(bb_sql_bsi_max, extreme(fcinfo, true));

static Datum
percentile(FunctionCallInfo fcinfo)
{
	double fraction = PG_GETARG_FLOAT8(1);
	Question question;

	if (!(fraction >= 0 && fraction <= 1))
		bb_fail(BB_OUT_OF_RANGE, "fraction is not between 0 and 1", "For the median, pass 0.5.",
				"It is %g.", fraction);
	open_question(&question, fcinfo, 2);

	uint64_t count = bb_bsi_count(&question.bsi, question.within);
	uint64_t rank = Max((uint64_t) ceil(fraction * (double) count), 1);

	/* Ranks near either end are the quickest to find. */
	if (rank > count / 2 && count > 0)
		return nth(fcinfo, &question, count + 1 - rank, true);
	return nth(fcinfo, &question, rank, false);
}

BB_SQL_REMEMBERING(bb_sql_bsi_percentile, percentile(fcinfo));

static Datum
best(FunctionCallInfo fcinfo, bool greatest)
{
	uint64_t count = bb_count_arg(fcinfo, 1, "n", 0);
	Question question;

	open_question(&question, fcinfo, 2);
	return bb_buffer_datum(bb_bsi_best(&question.bsi, question.within, count, greatest));
}

BB_SQL_REMEMBERING(bb_sql_bsi_top, best(fcinfo, true));
BB_SQL_REMEMBERING(bb_sql_bsi_bottom, best(fcinfo, false));

static void
begin_rows(FunctionCallInfo fcinfo)
{
	FuncCallContext *rows = SRF_FIRSTCALL_INIT();
	MemoryContext caller = MemoryContextSwitchTo(rows->multi_call_memory_ctx);
	BbSource map = bb_lasting_arg(fcinfo, 0);
	BbSource within = PG_NARGS() > 1 ? bb_lasting_arg(fcinfo, 1) : bb_empty_bitmap;

	rows->tuple_desc = bb_result_columns(fcinfo);
	rows->user_fctx = palloc(sizeof(BbBsiIterator));
	bb_bsi_iterator_open(rows->user_fctx, &map, PG_NARGS() > 1 ? &within : NULL);
	MemoryContextSwitchTo(caller);
}

BB_SQL_FUNCTION(bb_sql_bsi_unnest);
Datum
bb_sql_bsi_unnest(PG_FUNCTION_ARGS)
{
	if (SRF_IS_FIRSTCALL())
		begin_rows(fcinfo);

	FuncCallContext *rows = SRF_PERCALL_SETUP();
	BbBsiIterator *pairs = rows->user_fctx;
	MemoryContext caller = MemoryContextSwitchTo(rows->multi_call_memory_ctx);
	int64_t id;
	int64_t units;
	bool found = bb_bsi_iterator_next(pairs, &id, &units);

	MemoryContextSwitchTo(caller);
	if (!found)
		SRF_RETURN_DONE(rows);
	SRF_RETURN_NEXT(rows, bb_pair_row(rows->tuple_desc, Int64GetDatum(id),
									  bb_decimal_numeric(units, pairs->bsi.scale)));
}
