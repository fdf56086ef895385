/* The connection's copies of stored values that are read again and again. */
#ifndef BB_CACHE_H
#define BB_CACHE_H

#include "pg/storage/toast.h"

extern void bb_cache_init(void);

/*
 * The whole value, if it is cached or has now earned a place; else NULL. For a probe the bytes stay
 * until the next call; otherwise until the current memory context is reset.
 */
extern const uint8_t *bb_cache_find(const BbToasted *value, bool probe, FmgrInfo *caller);

/* Count bytes read from the TOAST table towards the value's admission. */
extern void bb_cache_note_fetch(uint64_t handle, size_t length);

#endif
