/*
 * Splitting a set by a hash of each id. Experiments rest on an id keeping its side, so the hash
 * never changes; docs/format.md defines it.
 */
#include <math.h>

#include "core/bitmap/bitmap.h"
#include "core/bitmap/writer.h"
#include "core/key/hash.h"

/* A double holds a fraction of this many bits exactly. */
#define FRACTION_BITS 53

/* The hashes whose top bits are from the first on, and fewer than this many past it. */
typedef struct Bucket
{
	uint64_t seed;
	uint64_t first;
	uint64_t size;
} Bucket;

/* The output may be the input. */
static __attribute__((flatten)) uint32_t
keep_members(Bucket bucket, int64_t key, BbArray members, BbU16 *out)
{
	size_t count = 0;

	for (size_t i = 0; i < members.count; i++)
	{
		uint16_t low = members.lows[i];
		int64_t id = bb_id(key, low);
		uint64_t hash = XXH3_64bits_withSeed(&id, sizeof(id), bucket.seed);

		out[count] = low;
		count += (hash >> (64 - FRACTION_BITS)) - bucket.first < bucket.size;
	}
	return (uint32_t) count;
}

BbBuffer
bb_bitmap_bucket(BbReader *reader, double low, double high, const char *salt, size_t salt_length)
{
	if (!(0 <= low && low <= high && high <= 1))
		bb_fail(BB_BAD_PARAMETER, "bounds of a bucket must be fractions from 0 to 1, in order",
				"For a tenth of the members, pass 0 and 0.1.", "They are %g and %g.", low, high);
	if (low == high || (low == 0 && high == 1))
		return bb_buffer_copy(low == high ? &bb_empty_bitmap : &reader->source);

	uint64_t first = (uint64_t) ceil(ldexp(low, FRACTION_BITS));
	Bucket bucket = {XXH3_64bits(salt, salt_length), first,
					 (uint64_t) ceil(ldexp(high, FRACTION_BITS)) - first};
	BbWriter writer;

	bb_check_thinned_size(reader, 1 - (high - low));
	bb_writer_begin(
		&writer, (uint64_t) fmin((double) reader->cardinality * (high - low) * 2,
								 (double) reader->cardinality / 7 + (double) reader->source.size));

	BbU16 *room = bb_alloc(2 * BB_MIN(reader->cardinality, BB_CHUNK_IDS) + BB_KERNEL_SLACK);

	for (bb_reader_rewind(reader); bb_reader_next(reader) != BB_AFTER_KEYS;)
	{
		BbChunk chunk;

		bb_reader_chunk(reader, &chunk);
		if (chunk.count > reader->cardinality)
			bb_bad_directory();
		chunk = bb_array_chunk(
			room, keep_members(bucket, reader->key, bb_chunk_to_array(&chunk, room), room));
		bb_writer_add(&writer, reader->key, &chunk);
		bb_check_cancel();
	}
	bb_free(room);
	return bb_writer_finish(&writer);
}
