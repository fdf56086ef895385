/* Unpacking and packing what the SQL functions of filters have in common. */
#ifndef BB_FILTER_ARGUMENTS_H
#define BB_FILTER_ARGUMENTS_H

#include "pg/storage/io.h"

#include "core/filter/filter.h"
#include "pg/arguments.h"
#include "pg/key/hasher.h"
#include "pg/storage/stored.h"

static inline BbScheme
bb_scheme_of(const BbKind *kind)
{
	return kind->hash_words == 2 ? BB_SCHEME_MURMUR : BB_SCHEME_XXH3;
}

static inline const BbKind *
bb_kind_arg(FunctionCallInfo fcinfo, int number)
{
	return bb_has_arg(fcinfo, number) ? bb_kind_named(bb_string_arg(fcinfo, number))
									  : &bb_kind_blocked;
}

/* From the arguments (capacity, fpp, kind) that start there. Any may be missing or NULL. */
static inline BbRecipe
bb_recipe_args(FunctionCallInfo fcinfo, int first)
{
	BbRecipe recipe = {.fpp = BB_DEFAULT_FPP};

	if (bb_has_arg(fcinfo, first))
		recipe.capacity = bb_checked_capacity(PG_GETARG_FLOAT8(first));
	if (bb_has_arg(fcinfo, first + 1))
		recipe.fpp = bb_checked_fpp(PG_GETARG_FLOAT8(first + 1));
	recipe.kind = bb_kind_arg(fcinfo, first + 2);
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

#endif
