#include "core/bitmap/lookup.h"
#include "core/bitmap/bitmap.h"
#include "core/bitmap/iterator.h"

/* Filling this many bytes of table takes less time than one search saves. */
#define BYTES_PER_TEST 32

/* With this many bits for each member, one absent id in 32 is searched for in vain. */
#define HASHED_BITS 32
#define FEWEST_HASHED_BITS 4

/* A table this small stays in the CPU's cache, and gains nothing from prefetching. */
#define CACHED_SIZE ((size_t) 256 * 1024)

/* So many places are prefetched together. */
#define BATCH 512

#define MAX_TABLE_SIZE ((size_t) 512 * 1024 * 1024)

/* The bit for an id. In an exact table, all ids outside it share the clear bit past its end. */
BB_INLINE uint64_t
place_of(const BbLookup *lookup, bool exact, int64_t id)
{
	uint64_t hash = (uint64_t) id * 0x9E3779B97F4A7C15U;

	if (exact)
		return BB_MIN((uint64_t) id - lookup->base, lookup->bit_count);
	return ((hash ^ hash >> 32) * 0xBF58476D1CE4E5B9U >> 32) * lookup->bit_count >> 32;
}

static void
fill_exact(BbLookup *lookup, int64_t first_key, size_t size)
{
	BbReader *reader = &lookup->reader;

	lookup->exact = true;
	lookup->base = (uint64_t) bb_id(first_key, 0);
	lookup->bit_count = 8 * (uint64_t) size;
	lookup->bits = bb_alloc(size + 1);
	lookup->bits[size] = 0;
	bb_reader_rewind(reader);
	for (size_t at = 0; at < size; at += BB_BITS_SIZE)
	{
		int64_t key = first_key + (int64_t) (at / BB_BITS_SIZE);
		BbChunk chunk = bb_array_chunk(NULL, 0);

		bb_check_cancel();
		if (bb_reader_seek(reader, key) == key)
			bb_reader_chunk(reader, &chunk);
		bb_chunk_to_bits(&chunk, lookup->bits + at);
	}
}

static void
fill_hashed(BbLookup *lookup, size_t size)
{
	BbIterator members;

	lookup->bit_count = 8 * (uint64_t) size;
	lookup->bits = bb_alloc_zero(size);
	bb_iterator_open(&members, &lookup->reader.source);
	for (int64_t id; bb_iterator_next(&members, &id);)
	{
		uint64_t place = place_of(lookup, false, id);

		lookup->bits[place / 8] |= (uint8_t) (1 << place % 8);
	}
	bb_iterator_close(&members);
}

void
bb_lookup_open(BbLookup *lookup, const BbSource *source, double tests, size_t memory_limit)
{
	BbReader *reader = &lookup->reader;

	lookup->bits = NULL;
	lookup->exact = false;
	memory_limit = BB_MIN(memory_limit, MAX_TABLE_SIZE);
	bb_reader_open(reader, source);
	if (reader->cardinality == 0)
	{
		fill_exact(lookup, 0, 0);
		return;
	}

	int64_t first_key = bb_reader_next(reader);

	bb_reader_find(reader, BB_AFTER_KEYS);

	uint64_t exact_size = (uint64_t) (bb_reader_previous(reader) - first_key + 1) * BB_BITS_SIZE;
	uint64_t hashed_size = BB_MIN(reader->cardinality * (HASHED_BITS / 8), memory_limit);

	if (exact_size <= memory_limit && (double) exact_size <= tests * BYTES_PER_TEST)
	{
		fill_exact(lookup, first_key, exact_size);
		return;
	}
	if (source->data == NULL)
	{
		BbBuffer copy = bb_buffer_copy(source);
		BbSource whole = bb_buffer_source(&copy);

		bb_reader_close(reader);
		bb_reader_open(reader, &whole);
	}
	if ((double) reader->cardinality <= 4 * tests &&
		8 * hashed_size >= FEWEST_HASHED_BITS * reader->cardinality)
		fill_hashed(lookup, hashed_size);
}

BB_INLINE void
test_table(const BbLookup *lookup, bool exact, const int64_t *ids, size_t count, bool *found)
{
	const uint8_t *bits = lookup->bits;
	uint64_t places[BATCH];

	if (lookup->bit_count <= 8 * CACHED_SIZE)
	{
		const BbLookup table = {.base = lookup->base, .bit_count = lookup->bit_count};

		for (size_t i = 0; i < count; i++)
		{
			uint64_t place = place_of(&table, exact, ids[i]);

			found[i] = bits[place / 8] >> place % 8 & 1;
		}
		return;
	}
	for (size_t i = 0; i < count; i++)
	{
		places[i] = place_of(lookup, exact, ids[i]);
		__builtin_prefetch(bits + places[i] / 8);
	}
	for (size_t i = 0; i < count; i++)
		found[i] = bits[places[i] / 8] >> places[i] % 8 & 1;
}

void
bb_lookup_test(BbLookup *lookup, const int64_t *ids, size_t count, bool *found)
{
	for (size_t at = 0; lookup->bits != NULL && at < count; at += BATCH)
		if (lookup->exact)
			test_table(lookup, true, ids + at, BB_MIN(count - at, BATCH), found + at);
		else
			test_table(lookup, false, ids + at, BB_MIN(count - at, BATCH), found + at);
	for (size_t i = 0; !lookup->exact && i < count; i++)
		if (lookup->bits == NULL || found[i])
			found[i] = bb_bitmap_contains(&lookup->reader, ids[i]);
}
