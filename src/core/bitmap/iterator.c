#include "core/bitmap/iterator.h"

void
bb_iterator_open(BbIterator *iterator, const BbSource *source)
{
	bb_reader_open(&iterator->reader, source);
	iterator->items = (BbArray){NULL, 0};
	iterator->done = 0;
	iterator->room = NULL;
	iterator->room_size = 0;
}

void
bb_iterator_close(BbIterator *iterator)
{
	bb_reader_close(&iterator->reader);
	bb_free(iterator->room);
}

static void *
room_for(BbIterator *iterator, size_t size)
{
	if (size + BB_KERNEL_SLACK > iterator->room_size)
	{
		iterator->room_size = BB_MAX(size + BB_KERNEL_SLACK, 2 * iterator->room_size);
		iterator->room = bb_realloc(iterator->room, iterator->room_size);
	}
	return iterator->room;
}

BB_INLINE void
load_lows(BbIterator *iterator)
{
	BbChunk chunk;

	bb_reader_chunk(&iterator->reader, &chunk);
	iterator->done = 0;
	if (chunk.kind == BB_ARRAY)
		iterator->items = bb_as_array(&chunk);
	else
		iterator->items = bb_chunk_to_array(&chunk, room_for(iterator, 2 * (size_t) chunk.count));
}

void
bb_iterator_load(BbIterator *iterator)
{
	load_lows(iterator);
}

/* Make sure that there is a run in hand; false at the end. */
static bool
have_run(BbIterator *iterator)
{
	BbChunk chunk;

	if (iterator->done < iterator->items.count)
		return true;
	if (bb_reader_next(&iterator->reader) == BB_AFTER_KEYS)
		return false;
	bb_reader_chunk(&iterator->reader, &chunk);
	if (chunk.kind != BB_RUNS)
		chunk = bb_chunk_to_runs(
			&chunk, room_for(iterator, sizeof(BbRun) * BB_MIN(chunk.count, BB_CHUNK_IDS / 2)));
	iterator->items = (BbArray){(const BbU16 *) chunk.bytes, chunk.size / 2};
	iterator->done = 0;
	return true;
}

bool
bb_iterator_next_run(BbIterator *iterator, int64_t *first, int64_t *last)
{
	if (!have_run(iterator))
		return false;
	*first = bb_id(iterator->reader.key, iterator->items.lows[iterator->done]);
	do
	{
		*last = bb_id(iterator->reader.key, iterator->items.lows[iterator->done + 1]);
		iterator->done += 2;
	} while (bb_low(*last) == BB_CHUNK_IDS - 1 && have_run(iterator) &&
			 iterator->reader.key == bb_key(*last) + 1 && iterator->items.lows[0] == 0);
	if (*last < *first)
		bb_malformed("bitmap", "A chunk's ids are out of order.");
	return true;
}

void
bb_iterator_drain(BbIterator *iterator, void *out, size_t width)
{
	BB_ASSERT(width == sizeof(int32_t) || width == sizeof(int64_t));

	uint64_t done = 0;

	while (bb_reader_next(&iterator->reader) != BB_AFTER_KEYS)
	{
		load_lows(iterator);

		BbArray lows = iterator->items;
		int64_t base = bb_id(iterator->reader.key, 0);

		if (lows.count > iterator->reader.cardinality - done)
			bb_bad_directory();
		if (width == sizeof(int64_t))
			for (size_t i = 0; i < lows.count; i++)
				((int64_t *) out)[done + i] = base | lows.lows[i];
		else
			for (size_t i = 0; i < lows.count; i++)
				((int32_t *) out)[done + i] = (int32_t) base | lows.lows[i];
		done += lows.count;
	}
	if (done != iterator->reader.cardinality)
		bb_bad_directory();
}
