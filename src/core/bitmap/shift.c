/* Adding the same number to every member. Each chunk splits in two, and stays in its encoding. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/combine.h"
#include "core/bitmap/writer.h"

/* What stays under the chunk's new key, and what spills over to the next. */
typedef struct Halves
{
	BbChunk stays;
	BbChunk spills;
} Halves;

static Halves
split_array(BbArray array, uint32_t by, BbSpace *stay, BbSpace *spill)
{
	uint32_t staying = bb_array_rank(array, BB_CHUNK_IDS - by);

	for (size_t i = 0; i < staying; i++)
		stay->lows[i] = (uint16_t) (array.lows[i] + by);
	for (size_t i = staying; i < array.count; i++)
		spill->lows[i - staying] = (uint16_t) (array.lows[i] + by);
	return (Halves){bb_array_chunk(stay, staying), bb_array_chunk(spill, array.count - staying)};
}

static void
add_run(BbChunk *chunk, BbSpace *space, uint32_t first, uint32_t last)
{
	space->runs[bb_run_count(chunk)] = (BbRun){(uint16_t) first, (uint16_t) last};
	chunk->size += sizeof(BbRun);
	chunk->count += last + 1 - first;
}

static Halves
split_runs(const BbChunk *chunk, uint32_t by, BbSpace *stay, BbSpace *spill)
{
	Halves halves = {bb_runs_chunk(stay->runs, 0, 0), bb_runs_chunk(spill->runs, 0, 0)};

	for (size_t i = 0; i < bb_run_count(chunk); i++)
	{
		uint32_t first = bb_as_runs(chunk)[i].first + by;
		uint32_t last = bb_as_runs(chunk)[i].last + by;

		if (first < BB_CHUNK_IDS)
			add_run(&halves.stays, stay, first, BB_MIN(last, BB_CHUNK_IDS - 1));
		if (last >= BB_CHUNK_IDS)
			add_run(&halves.spills, spill, BB_MAX(first, BB_CHUNK_IDS), last);
	}
	return halves;
}

static Halves
split_bits(const BbU64 *words, uint32_t by, BbSpace *stay, BbSpace *spill)
{
	uint64_t moved[BB_BITS_WORDS + 1];
	size_t offset = (size_t) by / 64 * 8;
	uint32_t bits = by % 64;

	moved[0] = words[0] << bits;
	for (size_t i = 1; i < BB_BITS_WORDS; i++)
		moved[i] = words[i] << bits | words[i - 1] >> 1 >> (63 - bits);
	moved[BB_BITS_WORDS] = words[BB_BITS_WORDS - 1] >> 1 >> (63 - bits);
	bb_clear(stay->bytes, offset);
	memcpy(stay->bytes + offset, moved, BB_BITS_SIZE - offset);
	memcpy(spill->bytes, (uint8_t *) moved + BB_BITS_SIZE - offset, offset + 8);
	bb_clear(spill->bytes + offset + 8, BB_BITS_SIZE - offset - 8);
	return (Halves){bb_bitset_chunk(stay->bytes), bb_bitset_chunk(spill->bytes)};
}

static Halves
split(const BbChunk *chunk, uint32_t by, BbSpace *stay, BbSpace *spill)
{
	BbSpace space;

	if (by == 0)
		return (Halves){*chunk, bb_array_chunk(spill, 0)};
	if (chunk->kind == BB_BITSET)
		return split_bits((const BbU64 *) chunk->bytes, by, stay, spill);
	if (chunk->kind == BB_RUNS)
		return split_runs(chunk, by, stay, spill);
	return split_array(bb_chunk_to_array(chunk, space.lows), by, stay, spill);
}

static void
check_overflow(BbReader *reader, int64_t delta)
{
	int64_t edge;
	int64_t moved;

	if ((delta < 0 ? bb_bitmap_next(reader, INT64_MIN, &edge)
				   : bb_bitmap_previous(reader, INT64_MAX, &edge)) &&
		__builtin_add_overflow(edge, delta, &moved))
		bb_fail(BB_OUT_OF_RANGE, "shifted id is out of range for type bitmap", NULL,
				"%lld moved by %lld is not a bigint.", (long long) edge, (long long) delta);
}

BbBuffer
bb_bitmap_shift(BbReader *reader, int64_t delta)
{
	BbAccumulator spilt;
	int64_t spilt_key = BB_BEFORE_KEYS;
	BbSpace stay;
	BbSpace spills[2];
	BbWriter writer;

	check_overflow(reader, delta);
	bb_writer_begin(&writer, reader->source.size + reader->source.size / 8);
	spilt.value = bb_array_chunk(spills, 0);
	bb_reader_find(reader, BB_MIN_KEY);
	for (int turn = 0; reader->key != BB_AFTER_KEYS; bb_reader_next(reader), turn = !turn)
	{
		int64_t key = reader->key + bb_key(delta);
		BbChunk chunk;

		bb_reader_chunk(reader, &chunk);

		Halves halves = split(&chunk, bb_low(delta), &stay, &spills[turn]);

		if (spilt_key == key)
			bb_accumulate(&spilt, BB_OR, &halves.stays);
		bb_writer_add(&writer, spilt_key, &spilt.value);
		if (spilt_key != key)
			bb_writer_add(&writer, key, &halves.stays);
		spilt.value = halves.spills;
		spilt_key = key + 1;
	}
	bb_writer_add(&writer, spilt_key, &spilt.value);
	return bb_writer_finish(&writer);
}
