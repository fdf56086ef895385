/* Arguments that may be missing or NULL, and those that are strings. */
#ifndef BB_ARGUMENTS_H
#define BB_ARGUMENTS_H

#include "pg/compat.h"

#include "utils/builtins.h"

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

/* The result of an add or a removal that has nothing to do: its first argument, even if NULL. */
static inline Datum
bb_unchanged(FunctionCallInfo fcinfo)
{
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

#endif
