/* The server's values of variable length. */
#ifndef BB_VARLENA_H
#define BB_VARLENA_H

#include "pg/compat.h"

/* Whether its bytes can be read where they lie. */
static inline bool
bb_stored_is_plain(Datum value)
{
	return !VARATT_IS_EXTERNAL(DatumGetPointer(value)) &&
		   !VARATT_IS_COMPRESSED(DatumGetPointer(value));
}

#endif
