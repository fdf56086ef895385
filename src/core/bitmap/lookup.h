/*
 * Testing many ids against one bitmap. A search of the stored form waits on several cache misses in
 * turn; a flat table of bits takes one, and those of a batch overlap.
 *
 * Where the members lie close enough, the table has a bit for every id between them, and is exact.
 * Otherwise it has bits for their hashes, and only the ids that pass are searched for.
 */
#ifndef BB_LOOKUP_H
#define BB_LOOKUP_H

#include "core/bitmap/reader.h"

/* It must not be copied or moved once it is open. */
typedef struct BbLookup
{
	BbReader reader;
	uint8_t *bits; /* NULL if a table would not pay */
	bool exact;
	uint64_t base; /* the id of the first bit, if exact */
	uint64_t bit_count;
} BbLookup;

/* The expected number of tests bounds the work of setting up, and the limit bounds the table. */
extern void bb_lookup_open(BbLookup *lookup, const BbSource *source, double tests,
						   size_t memory_limit);

extern void bb_lookup_test(BbLookup *lookup, const int64_t *ids, size_t count, bool *found);

#endif
