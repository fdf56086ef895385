/* The SQL functions and aggregates of count-min sketches. */
#include "pg/arguments.h"

#include "core/countmin/countmin.h"
#include "pg/aggregate.h"
#include "pg/key/hasher.h"
#include "pg/spilling.h"
#include "pg/storage/io.h"
#include "pg/storage/stored.h"

/* What a key takes before there are counters, in a table that is seldom full. */
#define SLOT_SIZE (1.5 * sizeof(BbWeighted))

#define EPSILON_ARG 3

typedef struct Bounds
{
	double epsilon;
	double delta;
} Bounds;

/* The state of both aggregates. It is serialized as the packed sketch and then the bounds. */
typedef struct Counting
{
	BbCountmin sketch;
	Bounds bounds; /* zeros in countmin_sum_agg */
} Counting;

static const BbTypeIo countmin_io = {.name = "countmin", .validate = bb_countmin_validate};

BB_SQL_FUNCTION(bb_sql_countmin_in);
Datum
bb_sql_countmin_in(PG_FUNCTION_ARGS)
{
	return bb_io_input(fcinfo, &countmin_io);
}

BB_SQL_FUNCTION(bb_sql_countmin_recv);
Datum
bb_sql_countmin_recv(PG_FUNCTION_ARGS)
{
	return bb_io_receive(fcinfo, &countmin_io);
}

BB_SQL_FUNCTION(bb_sql_countmin_from_bytea);
Datum
bb_sql_countmin_from_bytea(PG_FUNCTION_ARGS)
{
	return bb_io_from_bytea(fcinfo, &countmin_io);
}

static void
absorb_arg(BbCountmin *sketch, FunctionCallInfo fcinfo, int number)
{
	BbSource source = bb_stored_arg(fcinfo, number, BB_READ_BULK);

	bb_countmin_absorb(sketch, &source);
}

static Datum
sketch_datum(BbCountmin *sketch)
{
	BbBuffer value = bb_countmin_write(sketch);

	bb_countmin_free(sketch);
	return bb_buffer_datum(value);
}

/* The key is the second argument of every function that has one. */
static inline uint64_t
hash_to_add(FunctionCallInfo fcinfo, BbCountmin *sketch)
{
	BbHasher *hasher = bb_hasher_of(fcinfo, 1);

	bb_hasher_aim_to_add(hasher, &sketch->key_type, BB_SCHEME_XXH3, PG_GETARG_DATUM(1));
	return bb_hash_key(hasher, PG_GETARG_DATUM(1)).first;
}

/* From the arguments (epsilon, delta) that start there. Either may be missing or NULL. */
static inline Bounds
bounds_args(FunctionCallInfo fcinfo, int first)
{
	return (Bounds){bb_has_arg(fcinfo, first) ? PG_GETARG_FLOAT8(first) : BB_DEFAULT_EPSILON,
					bb_has_arg(fcinfo, first + 1) ? PG_GETARG_FLOAT8(first + 1) : BB_DEFAULT_DELTA};
}

BB_SQL_FUNCTION(bb_sql_countmin_empty);
Datum
bb_sql_countmin_empty(PG_FUNCTION_ARGS)
{
	Bounds bounds = bounds_args(fcinfo, 0);
	BbCountmin sketch = bb_countmin_create(bounds.epsilon, bounds.delta);

	return sketch_datum(&sketch);
}

BB_SQL_FUNCTION(bb_sql_countmin_add);
Datum
bb_sql_countmin_add(PG_FUNCTION_ARGS)
{
	BbCountmin sketch = {0};

	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return bb_unchanged(fcinfo);
	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("cannot add a key to a null sketch"),
				errhint("Start from an empty one, as with coalesce(s, countmin_empty())."));
	absorb_arg(&sketch, fcinfo, 0);
	bb_countmin_check_add(&sketch);
	bb_countmin_add(&sketch, hash_to_add(fcinfo, &sketch), PG_GETARG_INT64(2));
	return sketch_datum(&sketch);
}

BB_SQL_FUNCTION(bb_sql_countmin_sum);
Datum
bb_sql_countmin_sum(PG_FUNCTION_ARGS)
{
	BbCountmin sketch = {0};

	absorb_arg(&sketch, fcinfo, 0);
	absorb_arg(&sketch, fcinfo, 1);
	return sketch_datum(&sketch);
}

BB_SQL_FUNCTION(bb_sql_countmin_estimate);
Datum
bb_sql_countmin_estimate(PG_FUNCTION_ARGS)
{
	BbHasher *hasher = bb_hasher_of(fcinfo, 1);
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_POINT);
	Datum key = PG_GETARG_DATUM(1);
	BbWindow window;
	BbHash hashes[1 + BB_MOST_READINGS];
	int64 estimate = 0;

	bb_window_open(&window, &source);

	BbCountmin sketch = bb_countmin_open(&window);

	if (bb_key_type_is_set(&sketch.key_type))
	{
		bb_hasher_aim(hasher, &sketch.key_type, BB_SCHEME_XXH3);

		int count = bb_hash_all_readings(hasher, key, hashes);

		/* The greatest, since a sum would add up the readings' errors too. */
		for (int i = 0; i < count; i++)
		{
			int64 of_reading = bb_countmin_estimate(&sketch, &window, hashes[i].first);

			estimate = Max(estimate, of_reading);
		}
	}
	bb_window_close(&window);
	PG_RETURN_INT64(estimate);
}

/* The group's state, which is made if need be. It must be for these bounds. */
static inline Counting *
state_for(FunctionCallInfo fcinfo, Bounds bounds)
{
	Counting *state = bb_aggregate_state(fcinfo, 0);

	if (state == NULL)
	{
		state = MemoryContextAllocZero(bb_aggregate_memory(fcinfo), sizeof(Counting));
		state->bounds = bounds;
	}
	else if (bounds.epsilon != state->bounds.epsilon || bounds.delta != state->bounds.delta)
		bb_parameter_changed(bounds.epsilon != state->bounds.epsilon ? "epsilon" : "delta", NULL);
	return state;
}

BB_SQL_FUNCTION(bb_sql_countmin_agg_step);
Datum
bb_sql_countmin_agg_step(PG_FUNCTION_ARGS)
{
	bool is_weighted = PG_NARGS() > 2;

	if (PG_ARGISNULL(1) || (is_weighted && PG_ARGISNULL(2)))
		return bb_unchanged(fcinfo);

	Bounds bounds = bounds_args(fcinfo, EPSILON_ARG);
	Counting *state = state_for(fcinfo, bounds);

	if (PG_ARGISNULL(0))
	{
		state->sketch = bb_countmin_create(bounds.epsilon, bounds.delta);
		bb_expect_growth(fcinfo, SLOT_SIZE, (double) bb_countmin_size(&state->sketch));
	}

	uint64_t hash = hash_to_add(fcinfo, &state->sketch);
	MemoryContext caller = CurrentMemoryContext;

	if (bb_countmin_is_full(&state->sketch))
	{
		if (state->sketch.waiting_count >= BB_HASH_BATCH / 2)
			bb_growth_shows(fcinfo);
		MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));
	}
	bb_countmin_add(&state->sketch, hash, is_weighted ? PG_GETARG_INT64(2) : 1);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

BB_SQL_FUNCTION(bb_sql_countmin_sum_step);
Datum
bb_sql_countmin_sum_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);

	/* Whole, so that nothing is fetched while the aggregate's memory is current. */
	BbSource value = bb_stored_whole(PG_GETARG_DATUM(1), fcinfo->flinfo);
	Counting *state = state_for(fcinfo, (Bounds){0, 0});
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_countmin_absorb(&state->sketch, &value);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

BB_SQL_FUNCTION(bb_sql_countmin_serialize);
Datum
bb_sql_countmin_serialize(PG_FUNCTION_ARGS)
{
	const Counting *state = bb_aggregate_state(fcinfo, 0);
	BbBuffer bytes = bb_countmin_pack(&state->sketch);

	bb_buffer_append(&bytes, &state->bounds, sizeof(Bounds));
	return bb_buffer_datum(bytes);
}

BB_SQL_FUNCTION(bb_sql_countmin_combine);
Datum
bb_sql_countmin_combine(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);

	BbSaved saved = bb_saved_state_arg(fcinfo);
	Bounds bounds;

	bb_saved_require(saved.left >= sizeof(bounds));
	saved.left -= sizeof(bounds);
	memcpy(&bounds, saved.at + saved.left, sizeof(bounds));

	Counting *state = state_for(fcinfo, bounds);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_countmin_absorb_packed(&state->sketch, &saved);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

BB_SQL_FUNCTION(bb_sql_countmin_final);
Datum
bb_sql_countmin_final(PG_FUNCTION_ARGS)
{
	const Counting *state = bb_aggregate_state(fcinfo, 0);

	return bb_buffer_datum(bb_countmin_write(state != NULL ? &state->sketch : &(BbCountmin){0}));
}

BB_SQL_FUNCTION(bb_sql_countmin_agg_final);
Datum
bb_sql_countmin_agg_final(PG_FUNCTION_ARGS)
{
	FunctionCallInfo parameters =
		PG_ARGISNULL(0) ? bb_aggregate_parameters(fcinfo, EPSILON_ARG) : NULL;

	if (parameters == NULL)
		return bb_sql_countmin_final(fcinfo);

	Bounds bounds = bounds_args(parameters, EPSILON_ARG);
	BbCountmin sketch = bb_countmin_create(bounds.epsilon, bounds.delta);

	return sketch_datum(&sketch);
}
