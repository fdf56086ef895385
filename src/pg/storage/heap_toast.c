/*
 * For each chunk the server's reader locks a page, fills a slot and takes a row apart. Here the
 * index first lists a batch of chunks, and each page is then locked once and copied from directly.
 * Every chunk is still found through the index, and checked as the server checks it.
 */
#include "pg/storage/heap_toast.h"

#include "access/heapam.h"
#include "access/heaptoast.h"
#include "access/toast_internals.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/buf_internals.h"
#include "storage/bufmgr.h"

#include "pg/storage/toast_index.h"
#include "pg/storage/varlena.h"

#define BATCH_CHUNKS 128

typedef struct Reading
{
	Relation table;
	Snapshot snapshot;
	Oid value;
	size_t value_size;
	size_t start; /* the range wanted */
	size_t end;
	uint8_t *into;
	int32 next_chunk;
} Reading;

/* Copy the wanted part of a row, if it is the chunk of this number. The buffer must be locked. */
static bool
copy_chunk(const Reading *reading, Buffer buffer, ItemPointer place, int32 number)
{
	Page page = BufferGetPage(buffer);
	OffsetNumber offset = ItemPointerGetOffsetNumber(place);

	if (offset > PageGetMaxOffsetNumber(page) || !ItemIdIsNormal(PageGetItemId(page, offset)))
		return false;

	HeapTupleData row = {.t_len = ItemIdGetLength(PageGetItemId(page, offset)),
						 .t_self = *place,
						 .t_tableOid = RelationGetRelid(reading->table),
						 .t_data =
							 (HeapTupleHeader) PageGetItem(page, PageGetItemId(page, offset))};
	size_t chunk_start = (size_t) number * TOAST_MAX_CHUNK_SIZE;
	size_t chunk_size = Min(reading->value_size - chunk_start, TOAST_MAX_CHUNK_SIZE);
	const struct
	{
		Oid value;
		int32 number;
		struct varlena bytes;
	} *chunk = (const void *) GETSTRUCT(&row);

	if (HeapTupleHasNulls(&row) || !HeapTupleSatisfiesVisibility(&row, reading->snapshot, buffer) ||
		chunk->value != reading->value || chunk->number != number ||
		!bb_stored_is_plain(PointerGetDatum(&chunk->bytes)) ||
		VARSIZE_ANY_EXHDR(&chunk->bytes) != chunk_size)
		return false;

	size_t from = Max(chunk_start, reading->start);

	pgstat_count_heap_fetch(reading->table);
	memcpy(reading->into + (from - reading->start),
		   VARDATA_ANY(&chunk->bytes) + (from - chunk_start),
		   Min(chunk_start + chunk_size, reading->end) - from);
	return true;
}

/*
 * Pages that were read in together mostly lie in consecutive buffers, so the buffer is guessed from
 * the last one before the shared hash table is asked, where a look-up misses the CPU's caches
 * several times. That way does not count as a use of the buffer, so it is taken only where the
 * count is at its most already.
 */
static Buffer
read_page(const Reading *reading, BlockNumber block)
{
	static int64 buffer_of_first_block;
	int64 guess = buffer_of_first_block + block;

	if (guess >= 1 && guess <= NBuffers)
	{
		BufferDesc *header = GetBufferDescriptor(guess - 1);

		/* These looks take no lock. ReadRecentBuffer checks the whole tag under one. */
		if (header->tag.blockNum == block &&
			BUF_STATE_GET_USAGECOUNT(pg_atomic_read_u32(&header->state)) == BM_MAX_USAGE_COUNT &&
			ReadRecentBuffer(bb_relation_file(reading->table), MAIN_FORKNUM, block, (Buffer) guess))
		{
			pgstat_count_buffer_read(reading->table);
			pgstat_count_buffer_hit(reading->table);
			return (Buffer) guess;
		}
	}

	Buffer buffer = ReadBuffer(reading->table, block);

	buffer_of_first_block = (int64) buffer - block;
	return buffer;
}

static bool
copy_batch(Reading *reading, ItemPointerData *places, int count)
{
	bool sound = true;

	for (int first = 0, end; sound && first < count; first = end)
	{
		BlockNumber block = ItemPointerGetBlockNumber(&places[first]);
		Buffer buffer = read_page(reading, block);

		for (end = first + 1; end < count && ItemPointerGetBlockNumber(&places[end]) == block;)
			end++;
		LockBuffer(buffer, BUFFER_LOCK_SHARE);

		/* A page fills from its end, so this goes up through memory, as the CPU prefetches. */
		for (int i = end - 1; sound && i >= first; i--)
			sound = copy_chunk(reading, buffer, &places[i], reading->next_chunk + i);
		UnlockReleaseBuffer(buffer);
	}
	reading->next_chunk += count;
	return sound;
}

bool
bb_heap_toast_fetch(Relation table, Oid value, size_t value_size, size_t offset, size_t length,
					uint8_t *into)
{
	if (table->rd_tableam != GetHeapamTableAmRoutine())
		return false;

	SnapshotData room pg_attribute_unused();
	int32 first = (int32) (offset / TOAST_MAX_CHUNK_SIZE);
	int32 last = (int32) ((offset + length - 1) / TOAST_MAX_CHUNK_SIZE);
	Reading reading = {table,  bb_toast_snapshot(&room), value, value_size,
					   offset, offset + length,			 into,	first};

	while (reading.next_chunk <= last)
	{
		ItemPointerData places[BATCH_CHUNKS];
		int count = bb_list_chunks(table, reading.snapshot, value, reading.next_chunk,
								   Min(last + 1 - reading.next_chunk, BATCH_CHUNKS), places);

		if (count == 0 || !copy_batch(&reading, places, count))
			return false;
	}
	return true;
}
