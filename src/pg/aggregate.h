/* What the support functions of all aggregates share. */
#ifndef BB_AGGREGATE_H
#define BB_AGGREGATE_H

#include "pg/compat.h"

/* The memory that the aggregate's state lives in. */
static inline MemoryContext
bb_aggregate_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory;

	if (!AggCheckCallContext(fcinfo, &memory))
		elog(ERROR, "aggregate support function called outside an aggregate");
	return memory;
}

/* The state in the given argument; NULL before the first row. */
static inline void *
bb_aggregate_state(FunctionCallInfo fcinfo, int number)
{
	return PG_ARGISNULL(number) ? NULL : PG_GETARG_POINTER(number);
}

/* Return a state that may still be NULL. */
static inline Datum
bb_aggregate_return(FunctionCallInfo fcinfo, void *state)
{
	fcinfo->isnull = state == NULL;
	return PointerGetDatum(state);
}

#endif
