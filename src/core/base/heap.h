/* A binary heap of pointers to structs that start with an int64_t key, the least key first. */
#ifndef BB_HEAP_H
#define BB_HEAP_H

#include "core/base/host.h"

/* Restore the order after the first item's key has risen. */
BB_INLINE void
bb_heap_sift(void *items, uint32_t size)
{
	typedef const int64_t *Item __attribute__((may_alias));
	Item *heap = items;
	Item top = heap[0];
	uint32_t at = 0;

	for (uint32_t child = 1; child < size; child = 2 * at + 1)
	{
		child += child + 1 < size && *heap[child + 1] < *heap[child];
		if (*heap[child] >= *top)
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = top;
}

#endif
