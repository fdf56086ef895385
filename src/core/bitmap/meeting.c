#include "core/bitmap/meeting.h"

/* Keys this many times denser than another reader's are searched rather than merged. */
#define SKEW 8

static bool
are_alike(const BbReader *a, const BbReader *b)
{
	uint64_t a_gaps = (uint64_t) (a->last_key - a->group.first_key) * b->group.chunks;
	uint64_t b_gaps = (uint64_t) (b->last_key - b->group.first_key) * a->group.chunks;

	return a->group.chunks + b->group.chunks <= 4 * SKEW ||
		   (a_gaps / SKEW <= b_gaps && b_gaps / SKEW <= a_gaps);
}

/* The keys from the reader's on. They must ascend, or a pass over the value might never end. */
BB_INLINE void
read_keys(const BbReader *reader, int64_t *keys)
{
	int64_t faults = 0;
	int64_t last = reader->key;

	keys[reader->entry] = last;
	for (uint32_t i = reader->entry + 1; i < reader->group.chunks; i++)
	{
		keys[i] = bb_reader_key_at(reader, i);
		faults |= keys[i] - last - 1;
		last = keys[i];
	}
	if (faults < 0)
		bb_bad_directory();
}

/* Step through both groups' keys until one ends. Which one steps is computed, not predicted. */
static void
merge_keys(BbMeeting *meeting)
{
	int64_t a_keys[BB_GROUP_CHUNKS];
	int64_t b_keys[BB_GROUP_CHUNKS];
	size_t a_end = meeting->a->group.chunks;
	size_t b_end = meeting->b->group.chunks;
	size_t count = 0;

	read_keys(meeting->a, a_keys);
	read_keys(meeting->b, b_keys);
	for (size_t i = meeting->a->entry, j = meeting->b->entry; i < a_end && j < b_end;)
	{
		int64_t left = a_keys[i];
		int64_t right = b_keys[j];

		bb_store16(meeting->entries[count], (uint16_t) (i | j << 8));
		count += left == right;
		i += left <= right;
		j += right <= left;
	}
	meeting->count = (uint32_t) count;
	meeting->listed_to = BB_MIN(meeting->a->last_key, meeting->b->last_key);
}

BB_INLINE bool
ends_before(const BbReader *reader, int64_t key)
{
	return key > reader->last_key && reader->group_number + 1 == reader->group_count;
}

/* Where the readers meet by searching, they stand on that key, and the list is empty. */
bool
bb_meeting_list(BbMeeting *meeting, int64_t key)
{
	BbReader *a = meeting->a;
	BbReader *b = meeting->b;

	meeting->count = meeting->done = 0;
	while (!ends_before(a, key) && !ends_before(b, key))
	{
		if (key <= a->last_key && key <= b->last_key && key <= BB_MAX(a->key, b->key) &&
			are_alike(a, b))
		{
			merge_keys(meeting);
			if (meeting->count > 0)
				return true;
			key = meeting->listed_to + 1;
			continue;
		}
		if (bb_reader_seek(a, key) == BB_AFTER_KEYS || bb_reader_seek(b, a->key) == BB_AFTER_KEYS)
			return false;
		if (a->key == b->key)
			return true;
		key = b->key;
	}
	return false;
}
