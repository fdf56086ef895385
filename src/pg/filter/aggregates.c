/* The aggregates that give filters. */
#include "pg/filter/arguments.h"

#include "core/filter/builder.h"
#include "pg/aggregate.h"
#include "pg/spilling.h"

#define KEY_ARG 1
#define CAPACITY_ARG 2
#define FPP_ARG 3
#define KIND_ARG 4

/* The parameters as they were last passed, so that the same ones need not be parsed again. */
typedef struct Parameters
{
	Datum capacity;
	Datum fpp;
	uint64 kind; /* its first and last four bytes */
	uint32 kind_length;
	uint32 given; /* a bit for each one that is not null */
} Parameters;

typedef struct Building
{
	BbBuilder builder;
	Parameters parameters;
} Building;

/* False if they cannot be told from others in this form. */
BB_INLINE bool
read_parameters(FunctionCallInfo fcinfo, Parameters *parameters)
{
	*parameters = (Parameters){0};
	if (bb_has_arg(fcinfo, CAPACITY_ARG))
	{
		parameters->capacity = PG_GETARG_DATUM(CAPACITY_ARG);
		parameters->given |= 1 << CAPACITY_ARG;
	}
	if (bb_has_arg(fcinfo, FPP_ARG))
	{
		parameters->fpp = PG_GETARG_DATUM(FPP_ARG);
		parameters->given |= 1 << FPP_ARG;
	}
	if (!bb_has_arg(fcinfo, KIND_ARG))
		return true;

	const char *kind = PG_GETARG_POINTER(KIND_ARG);
	size_t length = VARSIZE_ANY_EXHDR(kind);

	parameters->given |= 1 << KIND_ARG;
	if (!bb_stored_is_plain(PointerGetDatum(kind)) || length < 4 || length > 8)
		return false;
	parameters->kind_length = (uint32) length;
	parameters->kind =
		(uint64) bb_load32(VARDATA_ANY(kind)) << 32 | bb_load32(VARDATA_ANY(kind) + length - 4);
	return true;
}

BB_INLINE bool
has_same_parameters(FunctionCallInfo fcinfo, const Parameters *last)
{
	Parameters now;

	return PG_NARGS() == CAPACITY_ARG ||
		   (read_parameters(fcinfo, &now) && now.capacity == last->capacity &&
			now.fpp == last->fpp && now.kind == last->kind &&
			now.kind_length == last->kind_length && now.given == last->given);
}

/* The group's state, which is made if need be. It must be for this recipe. */
static Building *
state_for(FunctionCallInfo fcinfo, const BbRecipe *recipe)
{
	Building *state = bb_aggregate_state(fcinfo, 0);

	if (state == NULL)
	{
		state = MemoryContextAllocZero(bb_aggregate_memory(fcinfo), sizeof(Building));
		bb_builder_init(&state->builder, recipe);
	}

	const BbRecipe *first = &state->builder.recipe;

	if (recipe->capacity != first->capacity)
		bb_parameter_changed("capacity", "For a key of two columns, write bloom_agg(ROW(a, b)).");
	if (recipe->fpp != first->fpp || recipe->kind != first->kind)
		bb_parameter_changed(recipe->fpp != first->fpp ? "fpp" : "kind", NULL);
	return state;
}

/* All that a row can need besides having its hash put in the list. */
static pg_noinline Building *
prepare_step(FunctionCallInfo fcinfo)
{
	Building *state = bb_aggregate_state(fcinfo, 0);

	if (state == NULL || !has_same_parameters(fcinfo, &state->parameters))
	{
		BbRecipe recipe = bb_recipe_args(fcinfo, CAPACITY_ARG);

		if (state == NULL)
			bb_expect_growth(fcinfo, (double) bb_hash_size(recipe.kind),
							 bb_builder_most_memory(&recipe));
		state = state_for(fcinfo, &recipe);
		(void) read_parameters(fcinfo, &state->parameters);
	}

	BbBuilder *builder = &state->builder;

	bb_hasher_aim_to_add(bb_hasher_of(fcinfo, KEY_ARG), &builder->key_type,
						 bb_scheme_of(builder->recipe.kind), PG_GETARG_DATUM(KEY_ARG));
	if (bb_builder_is_full(builder))
	{
		MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

		if (builder->room == BB_HASH_BATCH)
			bb_growth_shows(fcinfo);
		bb_builder_make_room(builder);
		MemoryContextSwitchTo(caller);
	}
	return state;
}

BB_SQL_FUNCTION(bb_sql_bloom_agg_step);
Datum
bb_sql_bloom_agg_step(PG_FUNCTION_ARGS)
{
	Building *state = bb_aggregate_state(fcinfo, 0);

	if (unlikely(PG_ARGISNULL(KEY_ARG)))
		return bb_aggregate_return(fcinfo, state);
	if (unlikely(state == NULL || fcinfo->flinfo->fn_extra == NULL ||
				 bb_builder_is_full(&state->builder) ||
				 !has_same_parameters(fcinfo, &state->parameters)))
		state = prepare_step(fcinfo);

	BbBuilder *builder = &state->builder;
	BbHasher *hasher = fcinfo->flinfo->fn_extra;

	bb_hasher_aim(hasher, &builder->key_type, bb_scheme_of(builder->recipe.kind));
	bb_builder_put(builder, bb_hash_key(hasher, PG_GETARG_DATUM(KEY_ARG)));
	PG_RETURN_POINTER(state);
}

static BbBuilder *
settled_builder(FunctionCallInfo fcinfo)
{
	Building *state = bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_builder_settle(&state->builder);
	MemoryContextSwitchTo(caller);
	return &state->builder;
}

/* With no capacity there is no shape, and a ribbon has none until it is built. */
static BbFilter
filter_of_no_rows(FunctionCallInfo fcinfo)
{
	FunctionCallInfo parameters = bb_aggregate_parameters(fcinfo, CAPACITY_ARG);
	BbRecipe recipe = parameters != NULL ? bb_recipe_args(parameters, CAPACITY_ARG) : (BbRecipe){0};

	return recipe.capacity != 0 && recipe.kind->insert != NULL ? bb_filter_create(&recipe)
															   : (BbFilter){0};
}

BB_SQL_FUNCTION(bb_sql_bloom_agg_final);
Datum
bb_sql_bloom_agg_final(PG_FUNCTION_ARGS)
{
	if (!PG_ARGISNULL(0))
		return bb_buffer_datum(bb_builder_finish(settled_builder(fcinfo)));

	BbFilter filter = filter_of_no_rows(fcinfo);

	return bb_filter_datum(&filter);
}

BB_SQL_FUNCTION(bb_sql_bloom_agg_serialize);
Datum
bb_sql_bloom_agg_serialize(PG_FUNCTION_ARGS)
{
	return bb_buffer_datum(bb_builder_pack(settled_builder(fcinfo)));
}

BB_SQL_FUNCTION(bb_sql_bloom_agg_combine);
Datum
bb_sql_bloom_agg_combine(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);

	BbSaved saved = bb_saved_state_arg(fcinfo);
	BbPackedBuilder packed = bb_builder_unpack(&saved);
	Building *state = state_for(fcinfo, &packed.recipe);

	if (!bb_key_type_unify(&state->builder.key_type, &packed.key_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot use a key of type %s among %s keys",
					   bb_key_type_name(&packed.key_type).text,
					   bb_key_type_name(&state->builder.key_type).text),
				errhint("Cast the fields of all rows to the same types."));

	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	bb_builder_absorb(&state->builder, &packed);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

/* The state of bloom_or_agg and bloom_and_agg is a filter, which starts as a copy of the first. */
static Datum
fold(FunctionCallInfo fcinfo, BbFilter (*read)(FunctionCallInfo fcinfo),
	 void (*combine)(BbFilter *filter, const BbFilter *other))
{
	if (PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);

	BbFilter other = read(fcinfo);
	BbFilter *state = bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	if (state == NULL)
	{
		state = palloc(sizeof(BbFilter));
		*state = bb_filter_copy(&other);
	}
	else
		combine(state, &other);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(state);
}

static BbFilter
read_row(FunctionCallInfo fcinfo)
{
	return bb_filter_arg(fcinfo, 1);
}

static BbFilter
read_saved(FunctionCallInfo fcinfo)
{
	BbSaved saved = bb_saved_state_arg(fcinfo);

	(void) bb_saved_value(&saved, saved.left, bb_filter_validate);
	return read_row(fcinfo);
}

static BbFilter
read_row_to_intersect(FunctionCallInfo fcinfo)
{
	const BbFilter *state = bb_aggregate_state(fcinfo, 0);
	BbFilter other = read_row(fcinfo);
	BbFilter so_far = state != NULL && state->recipe.kind != NULL ? *state : other;

	/* The state's layers stand for one. */
	so_far.layer_count = Min(so_far.layer_count, 1);
	bb_filter_check_intersect(&so_far, &other);
	return other;
}

static BbFilter
read_saved_to_intersect(FunctionCallInfo fcinfo)
{
	BbFilter gathered = read_saved(fcinfo);

	bb_filter_check_gathered(&gathered);
	return gathered;
}

BB_SQL_RETURNING(bb_sql_bloom_or_step, fold(fcinfo, read_row, bb_filter_unite_checked));
BB_SQL_RETURNING(bb_sql_bloom_or_combine, fold(fcinfo, read_saved, bb_filter_unite_checked));
BB_SQL_RETURNING(bb_sql_bloom_and_step, fold(fcinfo, read_row_to_intersect, bb_filter_intersect));
BB_SQL_RETURNING(bb_sql_bloom_and_combine,
				 fold(fcinfo, read_saved_to_intersect, bb_filter_intersect));

/* The final function of bloom_or_agg, and the serial function of both. */
BB_SQL_FUNCTION(bb_sql_bloom_fold_write);
Datum
bb_sql_bloom_fold_write(PG_FUNCTION_ARGS)
{
	BbFilter *state = PG_ARGISNULL(0) ? &(BbFilter){0} : bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	/* A window goes on with the state. */
	bb_filter_settle(state);
	MemoryContextSwitchTo(caller);
	return bb_buffer_datum(bb_filter_write(state));
}

BB_SQL_FUNCTION(bb_sql_bloom_and_final);
Datum
bb_sql_bloom_and_final(PG_FUNCTION_ARGS)
{
	BbFilter filter = bb_filter_copy(bb_aggregate_state(fcinfo, 0));

	bb_filter_collapse(&filter);
	return bb_filter_datum(&filter);
}
