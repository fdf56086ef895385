/*
 * One operator, with a bitmap on its left. Most calls are of this shape and many are on tiny sets,
 * where setting up a tree would take longer than the work.
 */
#include "core/bitmap/cursor.h"
#include "core/bitmap/meeting.h"
#include "core/bitmap/writer.h"

#define FEW_LOWS 4

typedef struct Pair
{
	BbCursor operands[2];
	BbCursor *left; /* the two, in the order in which they are walked */
	BbCursor *right;
} Pair;

BB_INLINE void
open_pair(Pair *pair, BbOp op, const BbOperand operands[2])
{
	BbCursor *first = &pair->operands[0];
	BbCursor *second = &pair->operands[1];

	if (operands[0].is_range)
		__builtin_unreachable();
	bb_cursor_open(first, &operands[0]);
	bb_cursor_open(second, &operands[1]);
	if (op == BB_OR || op == BB_XOR)
		bb_cursor_check_size(second);

	/* The smaller goes first, so that the larger can be probed. */
	bool swap = op == BB_AND && second->reader != NULL &&
				second->reader->cardinality < first->reader->cardinality;

	pair->left = swap ? second : first;
	pair->right = swap ? first : second;
}

BB_INLINE void
close_pair(Pair *pair)
{
	bb_cursor_close(&pair->operands[0]);
	bb_cursor_close(&pair->operands[1]);
}

/* Write the left's chunk OP the right's. */
BB_INLINE void
write_both(BbWriter *writer, BbOp op, Pair *pair, int64_t key)
{
	BbAccumulator result;
	BbChunk right;

	if (op == BB_AND_NOT && bb_cursor_covers(pair->right, key))
		return;
	bb_reader_chunk(pair->left->reader, &result.value);
	if (op == BB_OR || op == BB_XOR ||
		!bb_filter_by_probing(&result, pair->right->reader, op == BB_AND))
	{
		bb_cursor_chunk(pair->right, key, &right);
		bb_accumulate(&result, op, &right);
	}
	bb_writer_add(writer, key, &result.value);
}

BB_INLINE void
write_intersection(BbWriter *writer, Pair *pair)
{
	BbReader *left = pair->left->reader;
	BbMeeting meeting;

	bb_meeting_begin(&meeting, left, pair->right->reader);
	if (pair->right->reader != NULL)
		while (bb_meeting_next(&meeting))
			write_both(writer, BB_AND, pair, left->key);
	else if (pair->right->first <= pair->right->last)
		for (bb_reader_find(left, bb_key(pair->right->first));
			 left->key <= bb_key(pair->right->last); bb_reader_next(left))
			write_both(writer, BB_AND, pair, left->key);
}

BB_INLINE void
write_merged(BbWriter *writer, BbOp op, Pair *pair)
{
	BbReader *left = pair->left->reader;
	int64_t right_key = bb_cursor_seek(pair->right, BB_MIN_KEY);
	BbChunk chunk;

	for (bb_reader_next(left);; bb_reader_next(left))
	{
		if (op == BB_AND_NOT && right_key < left->key)
			right_key =
				left->key == BB_AFTER_KEYS ? left->key : bb_cursor_seek(pair->right, left->key);
		for (; right_key < left->key; right_key = bb_cursor_seek(pair->right, right_key + 1))
		{
			bb_cursor_chunk(pair->right, right_key, &chunk);
			bb_writer_add(writer, right_key, &chunk);
		}
		if (left->key == BB_AFTER_KEYS)
			return;
		if (left->key == right_key)
		{
			write_both(writer, op, pair, right_key);
			right_key = bb_cursor_seek(pair->right, right_key + 1);
			continue;
		}
		bb_reader_peek(left, &chunk);
		bb_writer_add(writer, left->key, &chunk);
	}
}

BbBuffer
bb_evaluate_pair(BbOp op, const BbOperand operands[2])
{
	Pair pair;
	BbWriter writer;

	open_pair(&pair, op, operands);

	uint64_t left = bb_cursor_bytes(pair.left);
	uint64_t right = bb_cursor_bytes(pair.right);

	if (op == BB_AND)
	{
		/* Each chunk of a range can stand for a whole bitset. */
		bb_writer_begin(&writer, BB_MIN(left, pair.right->reader != NULL ? right : right * 512));
		write_intersection(&writer, &pair);
	}
	else
	{
		bb_writer_begin(&writer, left + (op == BB_AND_NOT ? 0 : right));
		write_merged(&writer, op, &pair);
	}
	close_pair(&pair);
	return bb_writer_finish(&writer);
}

/* Each is compared with each. An array's last low stands in for those that it lacks. */
BB_INLINE uint32_t
count_in_few(BbArray a, BbArray b)
{
	uint16_t others[FEW_LOWS];
	uint32_t count = 0;

#pragma GCC unroll 4
	for (uint32_t i = 0; i < FEW_LOWS; i++)
		others[i] = b.lows[BB_MIN(i, b.count - 1)];
#pragma GCC unroll 4
	for (uint32_t i = 0; i < FEW_LOWS; i++)
	{
		uint16_t low = a.lows[BB_MIN(i, a.count - 1)];

		count += (i < a.count) & ((low == others[0]) | (low == others[1]) | (low == others[2]) |
								  (low == others[3]));
	}
	return count;
}

/* Of the chunks that the two readers stand on. Like arrays, runs are safe to count unchecked. */
BB_INLINE uint32_t
count_in_both(BbReader *left, BbReader *right)
{
	BbAccumulator value;
	BbChunk *chunk = &value.value;
	BbChunk other;
	size_t offset = bb_reader_describe(right, &other);

	bb_reader_peek(left, chunk);
	if (other.kind != BB_ARRAY && bb_filter_by_probing(&value, right, true))
		return chunk->count;
	other.bytes = bb_reader_bytes(right, &right->payloads, offset, other.size);
	if ((chunk->kind | other.kind) == BB_ARRAY &&
		((chunk->count - 1) | (other.count - 1)) < FEW_LOWS)
		return count_in_few(bb_as_array(chunk), bb_as_array(&other));
	if (chunk->kind != other.kind || chunk->kind == BB_PACKED)
	{
		bb_chunk_check_shape(chunk);
		bb_chunk_check_shape(&other);
	}
	return bb_chunk_count_and(chunk, &other);
}

/* It may stop once it has counted enough. */
BB_INLINE uint64_t
count_common(Pair *pair, uint64_t enough)
{
	BbReader *left = pair->left->reader;
	BbReader *right = pair->right->reader;
	uint64_t count = 0;

	if (right == NULL)
		return bb_bitmap_count_between(left, pair->right->first, pair->right->last);

	BbMeeting meeting;

	bb_meeting_begin(&meeting, left, right);
	while (count < enough && bb_meeting_next(&meeting))
		count += count_in_both(left, right);
	return count;
}

uint64_t
bb_evaluate_pair_count(BbOp op, const BbOperand operands[2])
{
	Pair pair;

	open_pair(&pair, BB_AND, operands);
	if (op == BB_OR || op == BB_XOR)
		bb_cursor_check_size(pair.right);

	/* The headers give the rest, so only the chunks that both have are visited. */
	uint64_t common = count_common(&pair, UINT64_MAX);
	uint64_t left = pair.operands[0].reader->cardinality;
	uint64_t both_sizes = pair.left->reader->cardinality;

	if (pair.right->reader != NULL)
		both_sizes += pair.right->reader->cardinality;
	else if (pair.right->first <= pair.right->last)
		both_sizes += (uint64_t) pair.right->last - (uint64_t) pair.right->first + 1;
	close_pair(&pair);
	return op == BB_AND		  ? common
		   : op == BB_AND_NOT ? left - common
		   : op == BB_OR	  ? both_sizes - common
							  : both_sizes - 2 * common;
}

bool
bb_readers_overlap(BbReader *a, BbReader *b)
{
	BB_ASSERT(a->key == BB_BEFORE_KEYS && b->key == BB_BEFORE_KEYS);

	BbOperand operands[2] = {{.reader = a}, {.reader = b}};
	Pair pair;

	open_pair(&pair, BB_AND, operands);
	return count_common(&pair, 1) > 0;
}

bool
bb_reader_is_subset(BbReader *part, BbReader *whole)
{
	BB_ASSERT(part->key == BB_BEFORE_KEYS && whole->key == BB_BEFORE_KEYS);

	if (part->cardinality > whole->cardinality)
		return false;
	while (bb_reader_next(part) != BB_AFTER_KEYS)
	{
		uint32_t count = bb_reader_count(part);

		if (bb_reader_seek(whole, part->key) != part->key || count > bb_reader_count(whole) ||
			count_in_both(part, whole) != count)
			return false;
	}
	return true;
}
