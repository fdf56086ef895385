/* Going through a bsi's ids and values, in order of id. */
#ifndef BB_BSI_ITERATOR_H
#define BB_BSI_ITERATOR_H

#include "core/bitmap/iterator.h"
#include "core/bsi/reader.h"

/* It must not be copied or moved once it is open. */
typedef struct BbBsiIterator
{
	BbBsi bsi;
	BbReader within;
	BbLocator locator;
	BbIterator ids; /* stands on the chunk of the last id */
	uint64_t end;	/* the position after that chunk */
	uint32_t word;	/* of the mask */
	uint64_t left;	/* that word's positions that are still to come */
	const int64_t *value;
	int64_t values[64];
} BbBsiIterator;

/* Only the ids within the bitmap count, unless that is NULL. */
extern void bb_bsi_iterator_open(BbBsiIterator *iterator, const BbSource *source,
								 const BbSource *within);
extern bool bb_bsi_iterator_next(BbBsiIterator *iterator, int64_t *id, int64_t *value);
extern void bb_bsi_iterator_close(BbBsiIterator *iterator);

#endif
