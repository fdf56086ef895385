/* Data of our own for an object of the server's that has no place for it. */
#ifndef BB_ATTACHED_H
#define BB_ATTACHED_H

#include "pg/compat.h"

/*
 * The object's data, which is zeros at first. It lasts until the object's memory context is reset,
 * and the object must not be freed before that. All calls for one object give the same size.
 */
extern void *bb_attached(const void *object, MemoryContext memory, size_t size);

/* NULL if the object has none yet. */
extern void *bb_find_attached(const void *object);

#endif
