#include "pg/aggregate.h"

#include "core/base/host.h"

void
bb_parameter_is_null(const char *name)
{
	bb_fail(BB_BAD_PARAMETER, "aggregate parameter must not be null", NULL,
			"Parameter \"%s\" has no default.", name);
}

void
bb_parameter_changed(const char *name, const char *hint)
{
	bb_fail(BB_BAD_PARAMETER, "aggregate parameter changes within a group",
			hint != NULL ? hint : "Pass the same value for every row, or group by it.",
			"Parameter \"%s\" differs from an earlier row's.", name);
}

bytea *
bb_saved_state(size_t size)
{
	bytea *saved = bb_alloc(VARHDRSZ + size);

	SET_VARSIZE(saved, VARHDRSZ + size);
	return saved;
}

/*
 * Every aggregate's deserializer. Combine functions work from the saved bytes, which the server
 * keeps until they have returned: building a state from them first would only copy them twice.
 */
BB_SQL_FUNCTION(bb_sql_keep_serialized);
Datum
bb_sql_keep_serialized(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(PG_GETARG_BYTEA_PP(0));
}

/* A catalog keeps the names of its release until it is updated, and this one is 1.0's. */
BB_SQL_FUNCTION(bb_sql_bitmap_fold_deserialize);
Datum
bb_sql_bitmap_fold_deserialize(PG_FUNCTION_ARGS)
{
	return bb_sql_keep_serialized(fcinfo);
}
