/* What the support functions of all aggregates share. */
#ifndef BB_AGGREGATE_H
#define BB_AGGREGATE_H

#include "pg/compat.h"

#include "nodes/execnodes.h"
#include "utils/memutils.h"

/*
 * A hash aggregate keeps its groups' keys where it keeps their states, and looks at a key for every
 * row. States go in a context of their own below that, so the keys stay close together.
 */
static inline MemoryContext
bb_memory_apart(MemoryContext groups)
{
	MemoryContext child = groups->firstchild;

	while (child != NULL && strcmp(child->name, "bitbloom states") != 0)
		child = child->nextchild;
	return child != NULL
			   ? child
			   : AllocSetContextCreate(groups, "bitbloom states", ALLOCSET_DEFAULT_MINSIZE,
									   ALLOCSET_DEFAULT_INITSIZE, 256 * 1024);
}

/* The memory that the aggregate's state lives in. */
static inline MemoryContext
bb_aggregate_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory;

	if (!AggCheckCallContext(fcinfo, &memory))
		elog(ERROR, "aggregate support function called outside an aggregate");

	const AggState *node = (const AggState *) fcinfo->context;

	return IsA(node, AggState) && node->curaggcontext == node->hashcontext ? bb_memory_apart(memory)
																		   : memory;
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
