/*
 * Opening a value of any of our types for core to read, wherever the server keeps it: inline,
 * compressed or out of line. A large value that is out of line is not read here; core fetches the
 * parts that it needs, or finds it in the cache.
 *
 * Each file here calls only those after it: io.c, stored.c, cache.c, toast.c, heap_toast.c,
 * toast_index.c.
 */
#ifndef BB_STORED_H
#define BB_STORED_H

#include "pg/storage/varlena.h"

#include "core/base/host.h"

struct EState;

typedef enum BbAccess
{
	/*
	 * A few bytes are wanted. Once a statement has probed a value often enough to pay for reading
	 * it whole, it is kept in memory. The source is valid only until the next value is opened.
	 */
	BB_READ_POINT,

	/* As BB_READ_POINT, when only the header is wanted. */
	BB_READ_HEAD,

	/* Much may be read. The source is valid as long as the datum and the current memory context. */
	BB_READ_BULK,

	/* As BB_READ_BULK, for one of many values that wait, and of which little may be needed. */
	BB_READ_LATER,

	/* As BB_READ_BULK, past the cache. For callers that must free all with bb_stored_close. */
	BB_READ_ONCE
} BbAccess;

extern BbSource bb_stored_open_toasted(Datum value, BbAccess access, FmgrInfo *caller);

/* The caller, which may be NULL, bounds the life of memory that is lent beyond the cache's size. */
static inline BbSource
bb_stored_open(Datum value, BbAccess access, FmgrInfo *caller)
{
	if (bb_stored_is_plain(value))
		return (BbSource){.data = (const uint8_t *) VARDATA_ANY(DatumGetPointer(value)),
						  .size = VARSIZE_ANY_EXHDR(DatumGetPointer(value))};
	return bb_stored_open_toasted(value, access, caller);
}

static inline BbSource
bb_stored_arg(FunctionCallInfo fcinfo, int number, BbAccess access)
{
	return bb_stored_open(PG_GETARG_DATUM(number), access, fcinfo->flinfo);
}

/* Whether opening it in this way copies nothing. */
extern bool bb_stored_is_large(Datum value, BbAccess access);

/*
 * Whether it is large, and can be fetched for as long as the query runs. That is so if the query
 * has its table open. Any other table can be emptied or dropped by a function that the query calls.
 */
extern bool bb_stored_can_wait(Datum value, BbAccess access, const struct EState *query);

/* As BB_READ_BULK, with all of the value in memory. */
extern BbSource bb_stored_whole(Datum value, FmgrInfo *caller);

/* Free what opening the value with BB_READ_ONCE took. */
extern void bb_stored_close(Datum value, const BbSource *source);

#endif
