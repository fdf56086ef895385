/* What the support functions of all aggregates share. */
#ifndef BB_AGGREGATE_H
#define BB_AGGREGATE_H

#include "pg/compat.h"

#include "nodes/plannodes.h"

#include "core/base/saved.h"

/*
 * An Aggref as the context, which the server never passes, means that the state is being finished
 * outside any plan node: in the current memory, and with that call's constants.
 */
static inline bool
bb_aggregate_is_detached(FunctionCallInfo fcinfo)
{
	return fcinfo->context != NULL && IsA(fcinfo->context, Aggref);
}

/* The memory that the aggregate's state lives in. */
static inline MemoryContext
bb_aggregate_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory;

	if (AggCheckCallContext(fcinfo, &memory))
		return memory;
	if (!bb_aggregate_is_detached(fcinfo))
		elog(ERROR, "aggregate support function called outside an aggregate");
	return CurrentMemoryContext;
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

/* For a combine function: the other state, which must not be null. */
extern BbSaved bb_saved_state_arg(FunctionCallInfo fcinfo);

/*
 * For a final function: the aggregate's call as it was written, which a parallel plan keeps only in
 * its partial stage. NULL in a window, or where the plan does not show it.
 */
extern const Aggref *bb_aggregate_call(FunctionCallInfo fcinfo);

/* The node that its OUTER_VAR refers to; of several, the first. NULL if there is none. */
extern const Plan *bb_input_of(const Plan *plan);

/* Whether an aggregate's argument is the same for any row. */
extern bool bb_is_constant_argument(Expr *argument);

/* The value of one of that call's arguments, from 0. False unless it is the same for any row. */
extern bool bb_aggregate_constant(FunctionCallInfo fcinfo, const Aggref *call, int number,
								  NullableDatum *value);

/*
 * For a final function whose group has had no rows: a call that has the aggregate's parameters,
 * from the given argument on, as its transition function would get them. NULL if they are not
 * constant.
 */
extern FunctionCallInfo bb_aggregate_parameters(FunctionCallInfo fcinfo, int first);

/* Room for a worker's state. It is never stored, so its limit is the server's 1 GB. */
extern bytea *bb_saved_state(size_t size);

extern _Noreturn void bb_parameter_is_null(const char *name);

/* The hint replaces the usual one, unless it is NULL. */
extern _Noreturn void bb_parameter_changed(const char *name, const char *hint);

#endif
