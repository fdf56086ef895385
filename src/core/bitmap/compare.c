/* Equality, order and hash. They are defined on members, so a new encoding breaks no index. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/combine.h"
#include "core/simd/checksum.h"

static bool
chunks_equal(const BbChunk *a, const BbChunk *b)
{
	if (a->count != b->count)
		return false;
	if (a->kind == b->kind && a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0)
		return true;
	return bb_chunk_count_and(a, b) == a->count;
}

/* Move both readers to the first place where they differ; false if there is none. */
static bool
find_difference(BbReader readers[2], BbChunk chunks[2])
{
	while (bb_reader_next(&readers[0]) == bb_reader_next(&readers[1]))
	{
		if (readers[0].key == BB_AFTER_KEYS)
			return false;
		bb_reader_chunk(&readers[0], &chunks[0]);
		bb_reader_chunk(&readers[1], &chunks[1]);
		if (!chunks_equal(&chunks[0], &chunks[1]))
			break;
	}
	return true;
}

static bool
same_bytes(const BbSource *a, const BbSource *b)
{
	if (a->size != b->size)
		return false;
	if (a->data == NULL || b->data == NULL)
		return a->handle != 0 && a->handle == b->handle && a->before == b->before;
	return memcmp(a->data, b->data, a->size) == 0;
}

/* The order of two sets at the first place where their readers differ. */
static int
order_at_difference(BbReader readers[2], BbChunk chunks[2])
{
	int holder = readers[1].key < readers[0].key; /* of the least id that only one holds */
	bool other_goes_on = readers[!holder].key != BB_AFTER_KEYS;

	if (readers[0].key == readers[1].key)
	{
		BbAccumulator differences;

		differences.value = chunks[0];
		bb_accumulate(&differences, BB_XOR, &chunks[1]);
		differences.value.count = bb_chunk_count(&differences.value);

		uint32_t low = bb_chunk_nth(&differences.value, 0);

		holder = bb_chunk_has(&chunks[1], low);
		other_goes_on = bb_chunk_rank(&chunks[!holder], low) < chunks[!holder].count ||
						bb_reader_next(&readers[!holder]) != BB_AFTER_KEYS;
	}

	/* The holder is the smaller, unless the other has ended and so is a prefix of it. */
	return (holder == 0) == other_goes_on ? -1 : 1;
}

static int
compare(const BbSource *a, const BbSource *b, bool need_order)
{
	BbReader readers[2];
	BbChunk chunks[2] = {0};
	int order = 0;

	if (same_bytes(a, b))
		return 0;
	bb_reader_open(&readers[0], a);
	bb_reader_open(&readers[1], b);
	if (!need_order)
		order =
			readers[0].cardinality != readers[1].cardinality || find_difference(readers, chunks);
	else if (find_difference(readers, chunks))
		order = order_at_difference(readers, chunks);
	bb_reader_close(&readers[0]);
	bb_reader_close(&readers[1]);
	return order;
}

bool
bb_bitmap_equal(const BbSource *a, const BbSource *b)
{
	return compare(a, b, false) == 0;
}

int
bb_bitmap_compare(const BbSource *a, const BbSource *b)
{
	return compare(a, b, true);
}

/* Each chunk is hashed in a form that its count alone decides, seeded by all that came before. */
uint64_t
bb_bitmap_hash(const BbSource *source, uint64_t seed)
{
	BbReader reader;
	BbSpace space;
	uint64_t hash = seed;

	bb_reader_open(&reader, source);
	while (bb_reader_next(&reader) != BB_AFTER_KEYS)
	{
		BbChunk chunk;

		bb_reader_chunk(&reader, &chunk);
		if (chunk.count == BB_CHUNK_IDS)
			chunk.size = 0;
		else if (chunk.count <= BB_MAX_SPARSE)
			chunk = bb_array_chunk(bb_chunk_to_array(&chunk, space.lows).lows, chunk.count);
		else if (chunk.kind != BB_BITSET)
		{
			bb_chunk_to_bits(&chunk, space.bytes);
			chunk = bb_bitset_chunk(space.bytes);
		}
		hash = bb_checksum(chunk.bytes, chunk.size,
						   hash + (uint64_t) bb_id(reader.key, bb_reader_count(&reader) - 1));
	}
	bb_reader_close(&reader);
	return hash;
}
