/* A faster way to read a range of an uncompressed value from a heap TOAST table. */
#ifndef BB_HEAP_TOAST_H
#define BB_HEAP_TOAST_H

#include "pg/compat.h"

#include "utils/relcache.h"

/*
 * False if the table is not a heap, or anything in it is not as expected. The server's own reader
 * then does the job, or reports the damage.
 */
extern bool bb_heap_toast_fetch(Relation table, Oid value, size_t value_size, size_t offset,
								size_t length, uint8_t *into);

#endif
