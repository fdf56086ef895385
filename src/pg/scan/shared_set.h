/*
 * The value of an expression that gives a set, and what has been prepared from it for testing many
 * keys. It belongs to the statement: all partitions and rescans that have the same expression use
 * it, for as long as the expression's parameters keep their values.
 */
#ifndef BB_SCAN_SHARED_SET_H
#define BB_SCAN_SHARED_SET_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

#include "core/bitmap/lookup.h"
#include "core/filter/filter.h"

typedef struct BbSharedSet
{
	NullableDatum value;
	size_t size;
	double cardinality; /* of a bitmap */

	/* At most one of these is set, once it pays. They do not refer to the value. */
	BbLookup *lookup;
	BbFilter *filter;

	/* The rest is private. */
	bool is_filter;
	bool is_computed; /* the value is its own, not a constant's or a parameter's */
	bool is_known;
	Expr *expression;
	List *inputs;
	double tested;
	double next_review;
	ExprContext *context;
	MemoryContext value_memory;
	MemoryContext prepared_memory;
} BbSharedSet;

/* One node's way to a shared set. */
typedef struct BbSetUse
{
	BbSharedSet *set;
	ExprState *expression;
} BbSetUse;

extern BbSetUse bb_set_use(Expr *expression, bool is_filter, PlanState *node);

/* Whether bringing the set up to date computes nothing, and so cannot fail. */
extern bool bb_set_is_at_hand(const BbSharedSet *set);

/* Bring the set up to date. It stays so until the node is rescanned. */
extern BbSharedSet *bb_set_refresh(const BbSetUse *use);

/*
 * Count keys that are about to be tested, and prepare the set if they and those ahead pay for it.
 */
extern void bb_set_review(BbSharedSet *set, double keys);

static inline void
bb_set_expect(BbSharedSet *set, int keys, double ahead)
{
	set->tested += keys;
	if (unlikely(set->tested + ahead >= set->next_review))
		bb_set_review(set, set->tested + ahead);
}

#endif
