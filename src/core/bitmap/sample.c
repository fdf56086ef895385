/*
 * Drawing members uniformly. Positions are drawn with replacement until enough differ, and then
 * looked up in order. The draw uses only integers, so a seed gives the same sample on every
 * machine.
 */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/bitmap/iterator.h"
#include "core/key/hash.h"

/* For more members of one chunk than this, listing all of them is faster than selecting each. */
#define FEW_PICKS 16

/* The generator's next output, cut to the bound's width and redrawn if too large. */
static uint64_t
draw_below(uint64_t seed, uint64_t *draws, uint64_t bound)
{
	for (;;)
	{
		uint64_t value = bb_split_mix(seed, ++*draws) >> (64 - bb_bit_width(bound));

		if (value < bound)
			return value;
	}
}

/* A chunk this full on average is all but certain to hold more than BB_MAX_SPARSE. */
#define SURELY_DENSE (BB_MAX_SPARSE + 300)

/*
 * A little under what the drawn positions take as a bitmap. Only where there are very many does it
 * matter, and then each chunk has close to its share of them, and 3 bytes or more of directory.
 */
static double
size_of_positions(uint64_t drawn, uint64_t total)
{
	double chunks = (double) total / BB_CHUNK_IDS;
	double each = (double) drawn / chunks;
	double payload = each > SURELY_DENSE ? BB_BITS_SIZE : BB_MIN(2 * each, each + BB_BLOCKS);

	return chunks * (payload + 3 * BB_MIN(each, 1));
}

/*
 * Likewise for what is left when this share of the members is taken out. Each hole starts a run,
 * and no other encoding but the bitset takes less than a byte a member. The margin is for chunks
 * that chance puts on the cheaper side of that choice.
 */
void
bb_check_thinned_size(BbReader *reader, double share)
{
	double size = 0;

	if ((double) reader->cardinality * share * sizeof(BbRun) <= BB_MAX_VALUE_SIZE)
		return;
	for (bb_reader_rewind(reader); bb_reader_next(reader) != BB_AFTER_KEYS;)
	{
		double kept = bb_reader_count(reader) * (1 - share);

		size += BB_MIN(kept * BB_MIN(sizeof(BbRun) * share, 1), BB_BITS_SIZE);
	}
	bb_check_value_size(0.98 * size);
}

/* At most half are wanted, so each round at least halves what is missing. */
static BbBuffer
draw_positions(uint64_t wanted, uint64_t total, uint64_t seed)
{
	BbFold positions = bb_fold_begin(BB_OR);
	uint64_t draws = 0;

	for (uint64_t missing = wanted; missing > 0; missing = wanted - bb_fold_count(&positions))
	{
		while (missing-- > 0)
			bb_fold_add_id(&positions, (int64_t) draw_below(seed, &draws, total));
		bb_fold_compact(&positions);
	}
	return bb_fold_finish(&positions);
}

static BbBuffer
members_at(const BbSource *source, const BbSource *positions)
{
	BbFold members = bb_fold_begin(BB_OR);
	BbIterator wanted;
	BbIterator set;
	BbChunk chunk = {0};
	uint64_t before = 0;
	uint32_t picks = 0;
	int64_t position;

	bb_iterator_open(&wanted, positions);
	bb_iterator_open(&set, source);
	while (bb_iterator_next(&wanted, &position))
	{
		if ((uint64_t) position - before >= chunk.count)
		{
			before = (uint64_t) position - bb_reader_find_nth(&set.reader, (uint64_t) position);
			bb_reader_chunk(&set.reader, &chunk);
			picks = 0;
		}
		if (++picks == FEW_PICKS && chunk.size > sizeof(BbRun))
		{
			bb_iterator_load(&set);
			chunk = bb_array_chunk(set.items.lows, set.items.count);
		}
		bb_fold_add_id(&members,
					   bb_id(set.reader.key, bb_chunk_nth(&chunk, (uint32_t) (position - before))));
	}
	bb_iterator_close(&wanted);
	bb_iterator_close(&set);
	return bb_fold_finish(&members);
}

BbBuffer
bb_bitmap_sample(BbReader *reader, uint64_t count, uint64_t seed)
{
	uint64_t total = reader->cardinality;

	if (count == 0 || count >= total)
		return bb_buffer_copy(count == 0 ? &bb_empty_bitmap : &reader->source);

	/* For more than half, draw those to leave out. */
	uint64_t drawn = BB_MIN(count, total - count);

	bb_check_value_size(size_of_positions(drawn, total));
	if (drawn < count)
		bb_check_thinned_size(reader, (double) drawn / (double) total);

	BbBuffer positions = draw_positions(drawn, total, seed);
	BbSource position_source = bb_buffer_source(&positions);
	BbBuffer members = members_at(&reader->source, &position_source);

	bb_buffer_free(&positions);
	if (drawn == count)
		return members;

	BbOperand operands[2] = {{.reader = reader}, {.source = bb_buffer_source(&members)}};
	BbBuffer rest = bb_evaluate_pair(BB_AND_NOT, operands);

	bb_buffer_free(&members);
	return rest;
}
