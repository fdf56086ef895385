#include "core/bitmap/fold.h"
#include "core/bitmap/adder.h"
#include "core/bitmap/bitmap.h"
#include "core/bitmap/iterator.h"

/* The id buffer doubles freely up to the first size, and to the second only while that pays. */
#define FIRST_IDS 8
#define FREE_IDS 4096
#define MOST_IDS (512 * 1024)

/* A bitmap this small, or as scattered as this, is cheaper to take as ids than chunk by chunk. */
#define FEW_IDS 32
#define SCATTERED_BYTES_PER_ID 3
#define MOST_SCATTERED_IDS (MOST_IDS / 4)

/*
 * Parts are joined once their weight passes both the most of these and the size of the result so
 * far. A small result is joined sooner, so that parts reuse memory and a union shows what is full.
 */
#define MOST_WAITING ((size_t) 4 * 1024 * 1024)
#define LEAST_WAITING ((size_t) 512 * 1024)
#define SMALL_RESULT_RATIO 16
#define PART_OVERHEAD 512

/* An intersection joins its parts sooner: the result can only shrink, and may settle. */
#define MOST_AND_PARTS 8

#define MAX_LEVELS 65

static void
free_part(const BbPart *part)
{
	BbBuffer bytes = {.data = (uint8_t *) part->source.data};

	if (part->owned)
		bb_buffer_free(&bytes);
}

static BbPart
owned_part(BbBuffer bitmap, uint32_t level)
{
	bb_buffer_trim(&bitmap);
	return (BbPart){bb_buffer_source(&bitmap), (uint8_t) level, true};
}

static bool
counts(const BbFold *fold)
{
	return fold->at_least > 1;
}

/* A borrowed part takes only a window when it is joined, but adding it writes sums of its size. */
static void
append_part(BbFold *fold, BbPart part)
{
	if (fold->part_count == fold->part_capacity)
	{
		fold->part_capacity = BB_MAX(2 * fold->part_capacity, 2);
		fold->parts = bb_realloc(fold->parts, fold->part_capacity * sizeof(BbPart));
	}
	fold->parts[fold->part_count++] = part;
	fold->waiting +=
		PART_OVERHEAD + (part.owned || counts(fold) ? part.source.size
													: BB_MIN(part.source.size, BB_WINDOW_SIZE / 2));
}

/* The level at which one occurrence is enough, so that counting can stop. */
static uint32_t
top_level(const BbFold *fold)
{
	return counts(fold) ? bb_bit_width(fold->at_least - 1) : 0;
}

/* Sort the ids, and take each pair of equal ones out; one id of each goes to halves, if given. */
static uint32_t
take_pairs(BbFold *fold, int64_t *halves)
{
	int64_t *ids = fold->ids;
	uint32_t kept = 0;
	uint32_t pairs = 0;

	bb_sort_ids(ids, fold->id_count);
	for (uint32_t i = 0; i < fold->id_count; i++)
	{
		if (i + 1 == fold->id_count || ids[i] != ids[i + 1])
			ids[kept++] = ids[i];
		else if (halves != NULL)
			halves[pairs++] = ids[i++];
		else
			i++;
	}
	fold->id_count = kept;
	return pairs;
}

/* What the waiting ids come to, in a fold that does not count. They go on waiting. */
static BbBuffer
ids_as_bitmap(BbFold *fold)
{
	if (fold->op == BB_XOR)
		take_pairs(fold, NULL);
	return bb_bitmap_from_ids(fold->ids, fold->id_count);
}

static void
flush_ids(BbFold *fold)
{
	int64_t *halves = counts(fold) ? bb_alloc(fold->id_count / 2 * sizeof(int64_t)) : NULL;

	for (uint32_t level = 0; fold->id_count > 0; level++)
	{
		uint32_t pairs = halves != NULL && level < top_level(fold) ? take_pairs(fold, halves) : 0;

		append_part(fold, owned_part(halves != NULL ? bb_bitmap_from_ids(fold->ids, fold->id_count)
													: ids_as_bitmap(fold),
									 level));
		for (fold->id_count = 0; fold->id_count < pairs; fold->id_count++)
			fold->ids[fold->id_count] = halves[fold->id_count];
	}
	bb_free(halves);
}

/* The parts, and one more bitmap if it is given, joined by one operator. Free the operands after.
 */
static BbExpression
join_expression(BbOp op, const BbPart *parts, uint32_t count, const BbSource *extra)
{
	uint32_t arity = count + (extra != NULL);
	BbOperand *operands = bb_alloc_zero((arity + 1) * (sizeof(BbOperand) + sizeof(BbTerm)));
	BbTerm *terms = (BbTerm *) (operands + arity + 1);

	operands[0].source = bb_empty_bitmap;
	for (uint32_t i = 0; i < arity; i++)
		operands[i].source = i < count ? parts[i].source : *extra;
	terms[arity] = (BbTerm){.arity = arity, .op = op};
	return (BbExpression){terms, arity <= 1 ? 1 : arity + 1, operands};
}

static BbBuffer
join_parts(BbOp op, const BbPart *parts, uint32_t count)
{
	BbExpression expression = join_expression(op, parts, count, NULL);
	BbBuffer result = bb_evaluate(expression);

	bb_free((void *) expression.operands);
	return result;
}

/* Gives the sum of two or three parts; what they carry becomes a part of the next level. */
static BbBuffer
add_parts(BbFold *fold, uint32_t start, uint32_t count)
{
	BbSource bitmaps[BB_MAX_ADDENDS];
	BbBuffer sum;
	BbBuffer carry;

	for (uint32_t i = 0; i < count; i++)
		bitmaps[i] = fold->parts[start + i].source;
	bb_add_bitmaps(bitmaps, count, &sum, &carry);
	append_part(fold, owned_part(carry, fold->parts[start].level + 1U));
	return sum;
}

/* Bring the parts of one level to the front of those from the given one on; gives their end. */
static uint32_t
collect_level(BbFold *fold, uint32_t start, uint32_t level)
{
	for (uint32_t i = start; i < fold->part_count; i++)
	{
		BbPart part = fold->parts[i];

		if (part.level != level)
			continue;
		fold->parts[i] = fold->parts[start];
		fold->parts[start++] = part;
	}
	return start;
}

/*
 * Reduce a level's parts, from start to end, to one. Below the top they are added three at a time,
 * in rounds, so that sums of like size meet; each addition carries into the next level.
 */
static void
reduce_level(BbFold *fold, uint32_t start, uint32_t end, uint32_t level)
{
	bool adds = level < top_level(fold);
	BbOp op = counts(fold) ? BB_OR : fold->op;
	uint32_t old_end = end;

	while (end - start > 1)
	{
		uint32_t sums = start;

		for (uint32_t at = start, take; at < end; at += take)
		{
			take = adds ? BB_MIN(end - at, BB_MAX_ADDENDS) : end - at;

			BbPart sum = fold->parts[at];

			if (take > 1)
			{
				sum = owned_part(adds ? add_parts(fold, at, take)
									  : join_parts(op, fold->parts + at, take),
								 level);
				for (uint32_t i = at; i < at + take; i++)
					free_part(&fold->parts[i]);
			}
			fold->parts[sums++] = sum;
		}
		end = sums;
	}
	memmove(fold->parts + end, fold->parts + old_end,
			(fold->part_count - old_end) * sizeof(BbPart));
	fold->part_count -= old_end - end;
}

void
bb_fold_compact(BbFold *fold)
{
	flush_ids(fold);
	fold->compacted = 0;
	for (uint32_t level = 0, done = 0; done < fold->part_count; level++)
	{
		uint32_t end = collect_level(fold, done, level);

		if (end == done)
			continue;
		reduce_level(fold, done, end, level);
		fold->compacted += fold->parts[done++].source.size;
	}
	fold->waiting = 0;
}

static void
compact_if_due(BbFold *fold, size_t least_waiting)
{
	if (fold->op == BB_AND ? fold->part_count >= MOST_AND_PARTS
						   : fold->waiting > BB_MAX(least_waiting, fold->compacted))
		bb_fold_compact(fold);
}

static void
resize_ids(BbFold *fold, uint32_t capacity)
{
	fold->ids = bb_realloc(fold->ids, capacity * sizeof(int64_t));
	fold->id_capacity = capacity;
}

void
bb_fold_make_room(BbFold *fold)
{
	if (fold->id_capacity < FREE_IDS)
	{
		resize_ids(fold, BB_MAX(2 * fold->id_capacity, FIRST_IDS));
		return;
	}

	size_t waited = fold->waiting;

	bb_check_cancel();
	flush_ids(fold);

	/* Ids that repeat or come in order take little room once sorted, and need no larger buffer. */
	if (fold->waiting - waited >= fold->id_capacity && fold->id_capacity < MOST_IDS)
	{
		bb_free(fold->ids);
		fold->ids = NULL;
		resize_ids(fold, BB_MIN(4 * fold->id_capacity, MOST_IDS));
	}
	compact_if_due(fold, fold->id_capacity * sizeof(int64_t));
}

/* Take the bitmap as ids, if that is better. */
static bool
add_as_ids(BbFold *fold, const BbSource *bitmap)
{
	BbIterator iterator;

	if (fold->op == BB_AND || bitmap->size > (size_t) 8 * MOST_SCATTERED_IDS)
		return false;
	bb_iterator_open(&iterator, bitmap);

	uint64_t count = iterator.reader.cardinality;
	bool better = count <= FEW_IDS ||
				  (count <= MOST_SCATTERED_IDS && bitmap->size >= SCATTERED_BYTES_PER_ID * count);

	if (better && count > 0)
	{
		if (count > FREE_IDS && fold->id_count + count > fold->id_capacity &&
			fold->id_capacity < MOST_IDS)
			resize_ids(fold, (uint32_t) BB_MIN(2 * (fold->id_count + count), MOST_IDS));
		while (count > fold->id_capacity - fold->id_count)
			bb_fold_make_room(fold);
		bb_iterator_drain(&iterator, fold->ids + fold->id_count, sizeof(int64_t));
		fold->id_count += (uint32_t) count;
	}
	bb_iterator_close(&iterator);
	return better;
}

static void
add_part(BbFold *fold, BbPart part)
{
	append_part(fold, part);
	fold->largest = BB_MAX(fold->largest, part.source.size);
	compact_if_due(fold, BB_MIN(BB_MAX(LEAST_WAITING,
									   SMALL_RESULT_RATIO * BB_MAX(fold->largest, fold->compacted)),
								MOST_WAITING));
}

void
bb_fold_add(BbFold *fold, const BbSource *bitmap)
{
	/* An intersection only shrinks, so nothing is gained by letting a copy wait. */
	if (fold->op == BB_AND && fold->part_count == 1 && fold->parts[0].owned)
	{
		BbOperand operands[2] = {{.source = fold->parts[0].source}, {.source = *bitmap}};
		BbPart both = owned_part(bb_evaluate_pair(BB_AND, operands), 0);

		free_part(&fold->parts[0]);
		fold->parts[0] = both;
	}
	else if (!add_as_ids(fold, bitmap))
		bb_fold_take(fold, bb_buffer_copy(bitmap));
}

void
bb_fold_borrow(BbFold *fold, const BbSource *bitmap)
{
	if (!add_as_ids(fold, bitmap))
		add_part(fold, (BbPart){.source = *bitmap});
}

void
bb_fold_take(BbFold *fold, BbBuffer bitmap)
{
	add_part(fold, owned_part(bitmap, 0));
}

/*
 * "The count is at least k", from the lowest level up: where k has a one the count needs one too,
 * and where k has a zero, a one decides it. Any member of the top level has reached k.
 */
static BbExpression
threshold_expression(const BbFold *fold)
{
	BbOperand *operands = bb_alloc_zero(MAX_LEVELS * (sizeof(BbOperand) + 2 * sizeof(BbTerm)));
	BbTerm *terms = (BbTerm *) (operands + MAX_LEVELS);
	uint32_t lowest = (uint32_t) __builtin_ctzll(fold->at_least);
	size_t term_count = 0;

	for (uint32_t level = lowest; level <= top_level(fold); level++)
	{
		operands[level - lowest].source = bb_empty_bitmap;
		term_count++;
		if (level > lowest)
			terms[term_count++] = (BbTerm){2, fold->at_least >> level & 1 ? BB_AND : BB_OR, false};
	}
	for (uint32_t i = 0; i < fold->part_count; i++)
		if (fold->parts[i].level >= lowest)
			operands[fold->parts[i].level - lowest].source = fold->parts[i].source;
	return (BbExpression){terms, term_count, operands};
}

/* Evaluate the result, into whichever of the two is given. */
static void
conclude(BbFold *fold, BbBuffer *result, uint64_t *count)
{
	BB_ASSERT(!counts(fold) || (fold->id_count == 0 && fold->waiting == 0));

	BbBuffer ids = fold->id_count > 0 ? ids_as_bitmap(fold) : (BbBuffer){0};
	BbSource source = bb_buffer_source(&ids);

	if (result != NULL && ids.data != NULL && fold->part_count == 0)
	{
		*result = ids;
		return;
	}

	BbExpression expression = counts(fold)
								  ? threshold_expression(fold)
								  : join_expression(fold->op, fold->parts, fold->part_count,
													ids.data != NULL ? &source : NULL);

	if (result == NULL)
		*count = bb_evaluate_count(expression);
	else
		*result = expression.term_count == 1 ? bb_buffer_copy(&expression.operands[0].source)
											 : bb_evaluate(expression);
	bb_free((void *) expression.operands);
	bb_buffer_free(&ids);
}

BbBuffer
bb_fold_result(BbFold *fold)
{
	BbBuffer result;

	conclude(fold, &result, NULL);
	return result;
}

uint64_t
bb_fold_count(BbFold *fold)
{
	uint64_t count;

	conclude(fold, NULL, &count);
	return count;
}

BbBuffer
bb_fold_finish(BbFold *fold)
{
	BbBuffer result = bb_fold_result(fold);

	for (uint32_t i = 0; i < fold->part_count; i++)
		free_part(&fold->parts[i]);
	bb_free(fold->parts);
	bb_free(fold->ids);
	return result;
}

/* A count of parts; then for each its level, its size in 4 bytes, and its bytes. */
size_t
bb_fold_saved_size(const BbFold *fold)
{
	size_t size = 1;

	for (uint32_t i = 0; i < fold->part_count; i++)
		size += 5 + fold->parts[i].source.size;
	return size;
}

size_t
bb_fold_save(const BbFold *fold, uint8_t *out)
{
	BB_ASSERT(fold->id_count == 0 && fold->part_count <= MAX_LEVELS);

	size_t at = 1;

	out[0] = (uint8_t) fold->part_count;
	for (uint32_t i = 0; i < fold->part_count; i++)
	{
		const BbPart *part = &fold->parts[i];

		out[at] = part->level;
		bb_store32(out + at + 1, (uint32_t) part->source.size);
		bb_source_read(&part->source, 0, part->source.size, out + at + 5);
		at += 5 + part->source.size;
	}
	return at;
}

void
bb_fold_absorb(BbFold *fold, BbSaved *saved)
{
	for (uint32_t left = *bb_saved_take(saved, 1); left > 0; left--)
	{
		const uint8_t *part = bb_saved_take(saved, 5);
		BbSource bitmap = bb_saved_value(saved, bb_load32(part + 1), bb_bitmap_validate);

		bb_saved_require(part[0] <= top_level(fold));
		if (part[0] == 0)
			bb_fold_add(fold, &bitmap);
		else
			add_part(fold, owned_part(bb_buffer_copy(&bitmap), part[0]));
	}
}
