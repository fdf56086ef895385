/* Bitmaps from ids and from ranges. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/writer.h"

static const uint8_t empty_bytes[BB_EMPTY_SIZE] = {BB_SHORT_LETTER, BB_FORMAT_VERSION};
const BbSource bb_empty_bitmap = {.data = empty_bytes, .size = BB_EMPTY_SIZE};

/* Write the chunk that the ids start with, and give how many of them it took. */
BB_INLINE size_t
write_chunk_of_ids(BbWriter *writer, const int64_t *ids, size_t count)
{
	int64_t key = bb_key(ids[0]);
	int64_t last_id = bb_id(key, BB_CHUNK_IDS - 1);
	BbSpace lows;
	BbSpace bits;
	uint32_t distinct = 1;
	size_t i = 1;

	lows.lows[0] = (uint16_t) ids[0];
	for (; i < count && ids[i] <= last_id && distinct < BB_MAX_SPARSE; i++)
	{
		lows.lows[distinct] = (uint16_t) ids[i];
		distinct += ids[i] != ids[i - 1];
	}

	BbChunk chunk = bb_array_chunk(lows.lows, distinct);

	if (distinct == BB_MAX_SPARSE)
	{
		uint32_t previous = bb_low(ids[i - 1]);

		bb_chunk_to_bits(&chunk, bits.bytes);
		chunk = bb_bitset_chunk(bits.bytes);

		/* The word is kept in a register, so that no store waits for the one before. */
		uint64_t word = ((BbU64 *) bits.bytes)[previous / 64];

		for (; i < count && ids[i] <= last_id; i++)
		{
			uint32_t low = bb_low(ids[i]);

			word = (word & -(uint64_t) ((low ^ previous) < 64)) | (uint64_t) 1 << low % 64;
			((BbU64 *) bits.bytes)[low / 64] = word;
			previous = low;
		}
		bb_check_cancel();
	}
	bb_writer_add(writer, key, &chunk);
	return i;
}

BbBuffer
bb_bitmap_from_sorted(const int64_t *ids, size_t count)
{
	uint64_t span = count == 0 ? 0 : (uint64_t) ids[count - 1] - (uint64_t) ids[0];
	BbWriter writer;

	bb_writer_begin(&writer, BB_MIN(2 * count + BB_MIN(8 * count, span / 4096), span / 7 + 64));
	for (size_t i = 0; i < count;)
		i += write_chunk_of_ids(&writer, ids + i, count - i);
	return bb_writer_finish(&writer);
}

BbBuffer
bb_bitmap_from_ids(int64_t *ids, size_t count)
{
	bb_sort_ids(ids, count);
	return bb_bitmap_from_sorted(ids, count);
}

/* For runs that cross this many borders of chunks. Each chunk has its share of an index entry. */
static double
size_of_runs(uint64_t crossings)
{
	return (double) crossings *
		   (BB_RUN_CHUNK_COST + (double) BB_INDEX_ENTRY_SIZE / BB_GROUP_CHUNKS);
}

void
bb_check_range_size(int64_t first, int64_t last)
{
	if (size_of_runs((uint64_t) (bb_key(last) - bb_key(first))) > BB_MAX_VALUE_SIZE)
		bb_fail(BB_PAST_LIMIT, "range of ids is too long to store",
				"Give the range closer bounds. Only & and - take a range of any length.",
				"It runs from %lld to %lld, and a bitmap holds about 3.3 trillion consecutive ids.",
				(long long) first, (long long) last);
}

/*
 * Join ranges that overlap or touch. Their union depends only on where ranges start and end, not on
 * which end belongs to which start, so the two lists are sorted apart.
 */
static size_t
join_ranges(int64_t *firsts, int64_t *lasts, size_t count)
{
	size_t joined = 0;

	bb_sort_ids(firsts, count);
	bb_sort_ids(lasts, count);
	for (size_t i = 0; i < count; i++)
	{
		if (joined == 0 || (firsts[i] > lasts[joined - 1] && firsts[i] - 1 != lasts[joined - 1]))
			firsts[joined++] = firsts[i];
		lasts[joined - 1] = lasts[i];
	}
	return joined;
}

BbBuffer
bb_bitmap_from_ranges(int64_t *firsts, int64_t *lasts, size_t count)
{
	uint64_t crossings = 0;
	BbWriter writer;

	count = join_ranges(firsts, lasts, count);
	for (size_t i = 0; i < count; i++)
	{
		bb_check_range_size(firsts[i], lasts[i]);
		crossings += (uint64_t) (bb_key(lasts[i]) - bb_key(firsts[i]));
	}
	bb_check_value_size(size_of_runs(crossings));
	bb_writer_begin(&writer, (crossings + count) * (BB_RUN_CHUNK_COST + 1));

	BbRun *runs = bb_alloc(sizeof(BbRun) * BB_MIN(count + 1, BB_CHUNK_IDS / 2));

	for (size_t i = 0; i < count;)
	{
		int64_t key = bb_key(firsts[i]);
		BbChunk chunk = bb_runs_chunk(runs, 0, 0);

		while (i < count && bb_key(firsts[i]) == key)
		{
			int64_t last = BB_MIN(lasts[i], bb_id(key, BB_CHUNK_IDS - 1));

			runs[bb_run_count(&chunk)] = (BbRun){(uint16_t) firsts[i], (uint16_t) last};
			chunk.size += sizeof(BbRun);
			chunk.count += (uint32_t) (last - firsts[i]) + 1;
			if (last == lasts[i])
				i++;
			else
				firsts[i] = last + 1;
		}
		bb_writer_add(&writer, key, &chunk);
	}
	bb_free(runs);
	return bb_writer_finish(&writer);
}
