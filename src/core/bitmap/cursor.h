/* An operand of an expression, as a series of chunks: those of a bitmap, or those of a range. */
#ifndef BB_CURSOR_H
#define BB_CURSOR_H

#include "core/bitmap/bitmap.h"
#include "core/bitmap/combine.h"
#include "core/bitmap/expression.h"

/* An array this short is tested id by id, which of a stored bitset reads only single bytes. */
#define BB_FEW_PROBES 2

/* It must not be copied or moved once it is open. */
typedef struct BbCursor
{
	BbReader *reader; /* NULL for a range */
	int64_t first;
	int64_t last;
	BbRun run;
	BbReader own_reader;
} BbCursor;

BB_INLINE void
bb_cursor_open(BbCursor *cursor, const BbOperand *operand)
{
	cursor->reader = operand->reader;
	cursor->first = operand->first;
	cursor->last = operand->last;
	if (operand->reader != NULL)
		bb_reader_rewind(operand->reader);
	else if (!operand->is_range)
	{
		cursor->reader = &cursor->own_reader;
		bb_reader_open(cursor->reader, &operand->source);
	}
}

BB_INLINE void
bb_cursor_close(BbCursor *cursor)
{
	if (cursor->reader == &cursor->own_reader)
		bb_reader_close(cursor->reader);
}

/* The first key from this one on that has a chunk. Keys must not go back. */
BB_INLINE int64_t
bb_cursor_seek(BbCursor *cursor, int64_t key)
{
	if (cursor->reader != NULL)
		return bb_reader_seek(cursor->reader, key);
	return cursor->first > cursor->last || key > bb_key(cursor->last)
			   ? BB_AFTER_KEYS
			   : BB_MAX(key, bb_key(cursor->first));
}

/* The chunk of the key that the last seek gave. */
BB_INLINE void
bb_cursor_chunk(BbCursor *cursor, int64_t key, BbChunk *chunk)
{
	if (cursor->reader != NULL)
	{
		bb_reader_chunk(cursor->reader, chunk);
		return;
	}

	uint16_t first = (uint16_t) BB_MAX(cursor->first, bb_id(key, 0));
	uint16_t last = (uint16_t) BB_MIN(cursor->last, bb_id(key, BB_CHUNK_IDS - 1));

	cursor->run = (BbRun){first, last};
	bb_set_array(chunk, &cursor->run, last + 1U - first);
	chunk->size = first == last ? sizeof(uint16_t) : sizeof(BbRun);
	chunk->kind = first == last ? BB_ARRAY : BB_RUNS;
}

/* Whether it is a range that takes in the whole chunk. */
BB_INLINE bool
bb_cursor_covers(const BbCursor *cursor, int64_t key)
{
	return cursor->reader == NULL && cursor->first <= bb_id(key, 0) &&
		   cursor->last >= bb_id(key, BB_CHUNK_IDS - 1);
}

/* For an operand whose every chunk will be visited: refuse a range that is too long to store. */
BB_INLINE void
bb_cursor_check_size(const BbCursor *cursor)
{
	if (cursor->reader == NULL && bb_key(cursor->first) < bb_key(cursor->last))
		bb_check_range_size(cursor->first, cursor->last);
}

/* About what it takes as a value. */
BB_INLINE uint64_t
bb_cursor_bytes(const BbCursor *cursor)
{
	if (cursor->reader != NULL)
		return cursor->reader->source.size;
	if (cursor->first > cursor->last)
		return 0;
	return (uint64_t) (bb_key(cursor->last) - bb_key(cursor->first) + 2) * (BB_RUN_CHUNK_COST + 1);
}

/* If the value is a short array, keep its members that are, or are not, in the reader's chunk. */
BB_INLINE bool
bb_filter_by_probing(BbAccumulator *into, BbReader *reader, bool present)
{
	if (reader == NULL || into->value.count > BB_FEW_PROBES || into->value.kind != BB_ARRAY)
		return false;

	BbArray array = bb_as_array(&into->value);
	uint16_t *kept = bb_accumulator_spare(into)->lows;
	uint32_t count = 0;

	for (size_t i = 0; i < array.count; i++)
	{
		kept[count] = array.lows[i];
		count += bb_reader_has(reader, array.lows[i]) == present;
	}
	bb_set_array(&into->value, kept, count);
	return true;
}

#endif
