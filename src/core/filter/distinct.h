/*
 * The hashes of an aggregate's keys, in memory that grows with the distinct ones. Of each it keeps
 * as many copies as the kind of filter can count. Any more are repeats, and are dropped.
 *
 * A large set is split into parts by the top bits of the hash. A part fits in the CPU's cache while
 * its repeats are dropped, and so does the piece of a filter that it then goes into. Every part has
 * about the same number of distinct hashes, so the first tells whether the rest are worth a pass:
 * unique keys are looked at only once, at the end.
 */
#ifndef BB_FILTER_DISTINCT_H
#define BB_FILTER_DISTINCT_H

#include "core/filter/layer.h"

/* A set that has been seen to hold no more than this is in one part, in no order of hash. */
#define BB_DISTINCT_UNSPLIT 16384

/* What is left when repeats have been dropped. */
typedef struct BbKept
{
	uint32_t hashes;
	uint32_t keys; /* the distinct ones */
} BbKept;

typedef struct BbDistinct BbDistinct;
typedef void BbHashVisitor(void *context, const uint64_t *hashes, size_t count);

extern BbDistinct *bb_distinct_create(const BbKind *kind);
extern void bb_distinct_free(BbDistinct *set);

/* BB_PAST_LIMIT if the hashes that are kept come to take 1 GB. */
extern void bb_distinct_add(BbDistinct *set, const uint64_t *hashes, size_t count);

/* The set keeps at least this much, and exactly this once it is settled. */
extern BbKept bb_distinct_known(const BbDistinct *set);

/* With the repeats that it has not dropped yet, which are at most about as many again. */
extern size_t bb_distinct_held(const BbDistinct *set);

/* Drop all repeats. */
extern void bb_distinct_settle(BbDistinct *set);

/* Show the visitor all hashes, at most BB_HASH_BATCH at a time. */
extern void bb_distinct_visit(const BbDistinct *set, BbHashVisitor *visit, void *context);

/* A new array of all hashes of a settled set, which take one word each, in ascending order. */
extern uint64_t *bb_distinct_sorted(const BbDistinct *set);

/* Keep the first copies of each hash in an array. */
extern BbKept bb_drop_repeats(uint64_t *hashes, size_t count, const BbKind *kind);

#endif
