/* Going through the keys that two bitmaps share. */
#ifndef BB_MEETING_H
#define BB_MEETING_H

#include "core/bitmap/reader.h"

/* The shared keys of two groups are listed in one go, so that no branch depends on them. */
typedef struct BbMeeting
{
	BbReader *a;
	BbReader *b;
	uint32_t count;
	uint32_t done;
	int64_t listed_to; /* the last key that the list covers */
	uint8_t entries[BB_GROUP_CHUNKS + 1][2];
} BbMeeting;

/* The readers must stand before their keys, and nothing else may move them. */
BB_INLINE void
bb_meeting_begin(BbMeeting *meeting, BbReader *a, BbReader *b)
{
	meeting->a = a;
	meeting->b = b;
	meeting->count = meeting->done = 0;
}

/* List the next shared keys from this one on; false if there are none. */
extern bool bb_meeting_list(BbMeeting *meeting, int64_t key);

/* Move both on to the next key that they share; false if there is none. */
BB_INLINE bool
bb_meeting_next(BbMeeting *meeting)
{
	BbReader *a = meeting->a;
	BbReader *b = meeting->b;

	if (meeting->count == 0)
	{
		if (bb_reader_next(a) == BB_AFTER_KEYS || bb_reader_next(b) == BB_AFTER_KEYS)
			return false;
		if (a->key == b->key)
			return true;
	}
	if (meeting->done == meeting->count &&
		!bb_meeting_list(meeting,
						 meeting->count == 0 ? BB_MAX(a->key, b->key) : meeting->listed_to + 1))
		return false;
	if (meeting->count > 0)
	{
		a->entry = meeting->entries[meeting->done][0];
		b->entry = meeting->entries[meeting->done++][1];
		a->key = b->key = bb_reader_key_at(a, a->entry);
	}
	return true;
}

#endif
