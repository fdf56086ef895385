/*
 * Splitting a set by a hash of each id. Experiments rest on an id keeping its side, so the hash
 * never changes; docs/format.md defines it.
 */
#include <math.h>

#include "core/bitmap/bitmap.h"
#include "core/bitmap/writer.h"
#include "core/key/hash.h"

/* The top bits, which the last step of the hash leaves as they are. */
#define FRACTION_BITS 31

/* The hashes whose top bits are from the first on, and fewer than this many past it. */
typedef struct Bucket
{
	uint64_t seed;
	uint64_t first;
	uint64_t size;
} Bucket;

BB_INLINE bool
holds(Bucket bucket, int64_t id)
{
	return (bb_split_mix(bucket.seed, (uint64_t) id) >> (64 - FRACTION_BITS)) - bucket.first <
		   bucket.size;
}

static BbChunk
keep_members(Bucket bucket, int64_t key, const BbChunk *chunk, BbSpace *out)
{
	BbSpace space;

	if (chunk->count > BB_MAX_SPARSE)
	{
		const BbU64 *words = (const BbU64 *) bb_chunk_as_bits(chunk, &space);

		for (uint32_t i = 0; i < BB_BITS_WORDS; i++)
		{
			uint64_t kept = 0;

			for (uint64_t left = words[i]; left != 0; left &= left - 1)
				kept |= left & -left &
						-(uint64_t) holds(bucket, bb_id(key, 64 * i) + __builtin_ctzll(left));
			((BbU64 *) out->bytes)[i] = kept;
		}
		return bb_bitset_chunk(out->bytes);
	}

	/* In one loop, each load could wait for a hash to give the place of the store before it. */
	BbArray members = bb_chunk_to_array(chunk, space.lows);
	bool kept[BB_MAX_SPARSE];
	uint32_t count = 0;

	for (size_t i = 0; i < members.count; i++)
		kept[i] = holds(bucket, bb_id(key, members.lows[i]));
	for (size_t i = 0; i < members.count; i++)
	{
		out->lows[count] = members.lows[i];
		count += kept[i];
	}
	return bb_array_chunk(out->lows, count);
}

BbBuffer
bb_bitmap_bucket(BbReader *reader, double low, double high, const char *salt, size_t salt_length)
{
	if (!(0 <= low && low <= high && high <= 1))
		bb_fail(BB_BAD_PARAMETER, "bounds of a bucket must be fractions from 0 to 1, in order",
				"For a tenth of the members, pass 0 and 0.1.", "They are %.17g and %.17g.", low,
				high);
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
	for (bb_reader_rewind(reader); bb_reader_next(reader) != BB_AFTER_KEYS;)
	{
		BbSpace space;
		BbChunk chunk;

		bb_reader_chunk(reader, &chunk);
		chunk = keep_members(bucket, reader->key, &chunk, &space);
		bb_writer_add(&writer, reader->key, &chunk);
	}
	return bb_writer_finish(&writer);
}
