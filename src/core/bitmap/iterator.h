/* Going through a bitmap's members in order, as ids or as runs. */
#ifndef BB_ITERATOR_H
#define BB_ITERATOR_H

#include "core/bitmap/reader.h"

/* It must not be copied or moved once it is open. Use it for ids or for runs, not both. */
typedef struct BbIterator
{
	BbReader reader;
	BbArray items; /* of the reader's chunk: its lows, or the first and last low of each run */
	uint32_t done;
	void *room;
	size_t room_size;
} BbIterator;

extern void bb_iterator_open(BbIterator *iterator, const BbSource *source);
extern void bb_iterator_close(BbIterator *iterator);

/* Set items to the lows of the reader's chunk. */
extern void bb_iterator_load(BbIterator *iterator);

/* The next run, as long as it goes, also across chunks; false at the end. */
extern bool bb_iterator_next_run(BbIterator *iterator, int64_t *first, int64_t *last);

/* Write all members, as many as the reader's cardinality, as integers of 4 or 8 bytes. */
extern void bb_iterator_drain(BbIterator *iterator, void *out, size_t width);

BB_INLINE bool
bb_iterator_next(BbIterator *iterator, int64_t *id)
{
	if (iterator->done == iterator->items.count)
	{
		if (bb_reader_next(&iterator->reader) == BB_AFTER_KEYS)
			return false;
		bb_iterator_load(iterator);
	}
	*id = bb_id(iterator->reader.key, iterator->items.lows[iterator->done++]);
	return true;
}

#endif
