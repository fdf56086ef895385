/* Unpacking and packing what the SQL functions of filters have in common. */
#ifndef BB_FILTER_ARGUMENTS_H
#define BB_FILTER_ARGUMENTS_H

#include "pg/io.h"

#include "utils/builtins.h"

#include "core/filter/filter.h"
#include "pg/stored.h"

/* Whether a parameter of an aggregate was given, and not as NULL. */
static inline bool
bb_has_arg(FunctionCallInfo fcinfo, int number)
{
	return number < PG_NARGS() && !PG_ARGISNULL(number);
}

static inline char *
bb_string_arg(FunctionCallInfo fcinfo, int number)
{
	return text_to_cstring(PG_GETARG_TEXT_PP(number));
}

/* From the arguments (capacity, fpp, kind). */
static inline BbRecipe
bb_recipe_args(FunctionCallInfo fcinfo)
{
	BbRecipe recipe = {.capacity = bb_checked_capacity(PG_GETARG_FLOAT8(0))};

	recipe.fpp = bb_checked_fpp(PG_GETARG_FLOAT8(1));
	recipe.kind = bb_kind_named(bb_string_arg(fcinfo, 2));
	return recipe;
}

/* The filter has tables of its own, in the current memory context. */
static inline BbFilter
bb_filter_arg(FunctionCallInfo fcinfo, int number)
{
	BbSource source = bb_stored_arg(fcinfo, number, BB_READ_BULK);

	return bb_filter_load(&source);
}

/* Frees the filter, since a caller's context may live through many calls. */
static inline Datum
bb_filter_datum(BbFilter *filter)
{
	BbBuffer value = bb_filter_write(filter);

	bb_filter_free(filter);
	return bb_buffer_datum(value);
}

/* The result of an add or a removal that has nothing to do: its first argument, even if NULL. */
static inline Datum
bb_unchanged(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

#endif
