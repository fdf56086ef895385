/* Putting hashes in an order that does not depend on how they arrived. */
#ifndef BB_FILTER_SORT_H
#define BB_FILTER_SORT_H

#include "core/key/hash.h"

/* Ascending. There are fewer than 2^32 hashes. */
extern void bb_sort_hashes(uint64_t *hashes, size_t count);

/* A fixed pseudo-random permutation, after which any prefix is a fair sample. */
extern void bb_shuffle_hashes(BbU64 *hashes, size_t count);

#endif
