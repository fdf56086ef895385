/*
 * A join calls a function on one large value again for each row of its other side, as in
 * value / bsi_sum(v). So a call site keeps its last result, once it has seen its arguments twice.
 */
#ifndef BB_REMEMBERED_H
#define BB_REMEMBERED_H

#include "pg/storage/varlena.h"

#include "core/base/host.h"

extern Datum bb_call_remembering(FunctionCallInfo fcinfo, PGFunction compute);

/* For a strict, immutable function whose first argument is one of our types. It takes fn_extra. */
BB_INLINE Datum
bb_remembering(FunctionCallInfo fcinfo, PGFunction compute)
{
	if (bb_stored_is_plain(PG_GETARG_DATUM(0)) &&
		VARSIZE_ANY_EXHDR(PG_GETARG_POINTER(0)) <= BB_FETCH_GRAIN)
		return compute(fcinfo);
	return bb_call_remembering(fcinfo, compute);
}

/* Defines such a function, as an expression of fcinfo. */
#define BB_SQL_REMEMBERING(name, result)                                                           \
	static Datum name##_afresh(PG_FUNCTION_ARGS)                                                   \
	{                                                                                              \
		return result;                                                                             \
	}                                                                                              \
	BB_SQL_RETURNING(name, bb_remembering(fcinfo, name##_afresh))

#endif
