/*
 * Folding any number of ids and bitmaps into one: the state of every bitmap aggregate.
 *
 * Ids wait in a buffer, and are sorted into a bitmap when it fills. Bitmaps wait as parts, and the
 * evaluator joins them all in one pass once they outweigh the result so far. So each input is
 * rewritten only a few times, and memory stays within a small multiple of the result.
 *
 * To find the ids that are in at least k inputs, it counts in binary: a part at level n stands for
 * 2^n occurrences of each of its members.
 */
#ifndef BB_FOLD_H
#define BB_FOLD_H

#include "core/base/saved.h"
#include "core/bitmap/expression.h"

typedef struct BbPart
{
	BbSource source;
	uint8_t level;
	bool owned; /* the bytes are a buffer's, which the fold frees */
} BbPart;

typedef struct BbFold
{
	int64_t *ids;
	uint32_t id_count;
	uint32_t id_capacity;
	BbPart *parts;
	uint32_t part_count;
	uint32_t part_capacity;
	size_t waiting;	   /* the weight of the parts added since the last compaction */
	size_t compacted;  /* the size that it left */
	size_t largest;	   /* of the bitmaps that it has been given */
	uint64_t at_least; /* 0 unless the fold counts */
	BbOp op;
} BbFold;

/* For BB_OR, BB_XOR or BB_AND; the last takes no single ids. */
BB_INLINE BbFold
bb_fold_begin(BbOp op)
{
	return (BbFold){.op = op};
}

BB_INLINE BbFold
bb_fold_begin_at_least(uint64_t k)
{
	return (BbFold){.op = k > 1 ? BB_XOR : BB_OR, .at_least = k};
}

extern void bb_fold_make_room(BbFold *fold);

BB_INLINE void
bb_fold_add_id(BbFold *fold, int64_t id)
{
	BB_ASSERT(fold->op != BB_AND);
	if (bb_unlikely(fold->id_count == fold->id_capacity))
		bb_fold_make_room(fold);
	fold->ids[fold->id_count++] = id;
}

/* Add a bitmap: by copying it, by keeping a source that outlives the fold, or by taking it over. */
extern void bb_fold_add(BbFold *fold, const BbSource *bitmap);
extern void bb_fold_borrow(BbFold *fold, const BbSource *bitmap);
extern void bb_fold_take(BbFold *fold, BbBuffer bitmap);

/* Whether no further input can change the result. */
BB_INLINE bool
bb_fold_is_settled(const BbFold *fold)
{
	return fold->op == BB_AND && fold->part_count > 0 &&
		   fold->parts[0].source.size == BB_EMPTY_SIZE;
}

/* Join all that waits. Unless the fold counts, at most one part is left. */
extern void bb_fold_compact(BbFold *fold);

/*
 * The result so far. These neither change what the fold means nor give it memory, and a fold that
 * counts must be compact.
 */
extern BbBuffer bb_fold_result(BbFold *fold);
extern uint64_t bb_fold_count(BbFold *fold);

/* Give the result and free the fold. */
extern BbBuffer bb_fold_finish(BbFold *fold);

/*
 * Write a compact fold's contents, for one of its kind to absorb. Both give the number of bytes,
 * which can pass the limit on a value, since a fold that counts holds several.
 */
extern size_t bb_fold_saved_size(const BbFold *fold);
extern size_t bb_fold_save(const BbFold *fold, uint8_t *out);
extern void bb_fold_absorb(BbFold *fold, BbSaved *saved);

#endif
