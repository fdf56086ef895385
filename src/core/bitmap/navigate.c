/* Finding members by id and by position. Each search reads one or two chunks. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"

bool
bb_bitmap_contains(BbReader *reader, int64_t id)
{
	return bb_reader_find(reader, bb_key(id)) == bb_key(id) && bb_reader_has(reader, bb_low(id));
}

/* Of the reader's chunk. */
static uint32_t
count_below(BbReader *reader, uint32_t bound)
{
	BbChunk chunk;

	if (bound == 0 || bound == BB_CHUNK_IDS)
		return bound == 0 ? 0 : bb_reader_count(reader);
	bb_reader_peek(reader, &chunk);
	return bb_chunk_rank(&chunk, bound);
}

static int64_t
member(BbReader *reader, uint32_t below)
{
	BbChunk chunk;

	bb_reader_peek(reader, &chunk);
	return bb_id(reader->key, bb_chunk_nth(&chunk, below));
}

uint64_t
bb_bitmap_rank(BbReader *reader, int64_t id)
{
	bool in_chunk = bb_reader_find(reader, bb_key(id)) == bb_key(id);

	return bb_reader_before(reader) + (in_chunk ? count_below(reader, bb_low(id) + 1) : 0);
}

uint64_t
bb_bitmap_count_between(BbReader *reader, int64_t first, int64_t last)
{
	if (first > last)
		return 0;

	uint64_t below = first == INT64_MIN ? 0 : bb_bitmap_rank(reader, first - 1);

	return bb_bitmap_rank(reader, last) - below;
}

int64_t
bb_bitmap_nth(BbReader *reader, uint64_t below)
{
	BB_ASSERT(below < reader->cardinality);
	return member(reader, bb_reader_find_nth(reader, below));
}

bool
bb_bitmap_next(BbReader *reader, int64_t id, int64_t *found)
{
	uint32_t below = 0;

	if (bb_reader_find(reader, bb_key(id)) == bb_key(id))
	{
		below = count_below(reader, bb_low(id));
		if (below >= bb_reader_count(reader))
		{
			bb_reader_next(reader);
			below = 0;
		}
	}
	if (reader->key == BB_AFTER_KEYS)
		return false;
	*found = member(reader, below);
	if (*found < id)
		bb_malformed("bitmap", "A chunk's ids are out of order.");
	return true;
}

bool
bb_bitmap_previous(BbReader *reader, int64_t id, int64_t *found)
{
	uint32_t up_to = 0;

	if (bb_reader_find(reader, bb_key(id)) == bb_key(id))
		up_to = count_below(reader, bb_low(id) + 1);
	if (up_to == 0)
	{
		if (bb_reader_previous(reader) == BB_BEFORE_KEYS)
			return false;
		up_to = bb_reader_count(reader);
	}
	*found = member(reader, up_to - 1);
	return true;
}

BbBuffer
bb_bitmap_slice(BbReader *reader, uint64_t skip, uint64_t take, bool descending)
{
	if (skip >= reader->cardinality || take == 0)
		return bb_buffer_copy(&bb_empty_bitmap);
	take = BB_MIN(take, reader->cardinality - skip);
	if (descending)
		skip = reader->cardinality - skip - take;

	int64_t first = bb_bitmap_nth(reader, skip);
	BbOperand operands[2] = {{.reader = reader},
							 bb_range_operand(first, bb_bitmap_nth(reader, skip + take - 1))};

	return bb_evaluate_pair(BB_AND, operands);
}
