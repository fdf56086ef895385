/* Values that lie out of line in a TOAST table. */
#ifndef BB_TOAST_H
#define BB_TOAST_H

#include "pg/compat.h"

#include "access/detoast.h"

#include "core/base/host.h"

typedef struct BbToasted
{
	Datum pointer;
	BbSource source; /* not in memory; it can be fetched from only if it is not compressed */
	bool compressed;
} BbToasted;

/* The datum must be an on-disk TOAST pointer. */
static inline BbToasted
bb_toasted(Datum pointer)
{
	struct varatt_external external;

	VARATT_EXTERNAL_GET_POINTER(external, DatumGetPointer(pointer));
	return (BbToasted){
		.pointer = pointer,
		.source = {.size = (size_t) external.va_rawsize - VARHDRSZ,
				   .handle = (uint64_t) external.va_toastrelid << 32 | external.va_valueid},
		.compressed = VARATT_EXTERNAL_IS_COMPRESSED(external)};
}

static inline Oid
bb_toast_table(uint64_t handle)
{
	return (Oid) (handle >> 32);
}

/* Copy a range of an uncompressed value. */
extern void bb_toast_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into);

/* Copy the first bytes of the value, compressed or not. */
extern void bb_toasted_read(const BbToasted *value, size_t length, uint8_t *into);

#endif
