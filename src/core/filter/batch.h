/*
 * The loops behind every kind's probe and insert. Cache misses cost more than all the rest, so the
 * loops prefetch some keys ahead. A kind passes its steps, which the compiler inlines.
 */
#ifndef BB_FILTER_BATCH_H
#define BB_FILTER_BATCH_H

#include "core/filter/layer.h"

#define BB_PREFETCH_DISTANCE 24

typedef enum BbInsertion
{
	BB_INSERTED_AGAIN, /* the key tested present already */
	BB_INSERTED_NEW,
	BB_NOT_INSERTED
} BbInsertion;

typedef void BbPrefetchStep(const BbLayer *layer, BbHash hash);
typedef bool BbContainsStep(const BbLayer *layer, BbWindow *window, BbHash hash);
typedef BbInsertion BbInsertStep(BbLayer *layer, BbHash hash);

BB_INLINE void
bb_batch_prefetch(const BbLayer *layer, const uint64_t *hashes, size_t words, size_t count,
				  BbPrefetchStep *prefetch)
{
	for (size_t i = 0; i < BB_MIN(count, BB_PREFETCH_DISTANCE); i++)
		prefetch(layer, bb_hash_at(hashes, i, words));
}

/* The layer is a copy, which stores cannot alias, so that its fields stay in registers. */
BB_INLINE void
bb_batch_probe(BbLayer layer, const uint64_t *hashes, size_t words, size_t count, bool *found,
			   BbPrefetchStep *prefetch, BbContainsStep *contains)
{
	bb_batch_prefetch(&layer, hashes, words, count, prefetch);
	for (size_t i = 0; i < count; i++)
	{
		if (i + BB_PREFETCH_DISTANCE < count)
			prefetch(&layer, bb_hash_at(hashes, i + BB_PREFETCH_DISTANCE, words));
		found[i] |= contains(&layer, NULL, bb_hash_at(hashes, i, words));
	}
}

BB_INLINE size_t
bb_batch_insert(BbLayer *target, const uint64_t *hashes, size_t words, size_t count,
				uint64_t most_keys, BbPrefetchStep *prefetch, BbInsertStep *insert)
{
	BbLayer layer = *target;
	size_t i = 0;

	bb_batch_prefetch(&layer, hashes, words, count, prefetch);
	for (; i < count && layer.keys < most_keys; i++)
	{
		if (i + BB_PREFETCH_DISTANCE < count)
			prefetch(&layer, bb_hash_at(hashes, i + BB_PREFETCH_DISTANCE, words));

		BbInsertion outcome = insert(&layer, bb_hash_at(hashes, i, words));

		if (outcome == BB_NOT_INSERTED)
		{
			target->jammed = true;
			break;
		}
		layer.keys += outcome;
	}
	target->keys = layer.keys;
	target->filled = layer.filled;
	target->stale = true;
	return i;
}

#endif
