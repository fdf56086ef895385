/*
 * A runtime filter, as one process has it. Its keys are gathered as the ids of a bitmap, which
 * drops repeats and is small enough to hand to other processes. Exact ids are then tested through a
 * lookup table, and hashes through a Bloom filter. If that would pass work_mem, there is no filter.
 */
#ifndef BB_JOIN_FILTER_H
#define BB_JOIN_FILTER_H

#include "pg/join/join.h"

#include "storage/spin.h"
#include "utils/dsa.h"

#include "core/bitmap/fold.h"
#include "core/bitmap/lookup.h"
#include "core/filter/filter.h"

typedef enum BbFilterStage
{
	BB_FILTER_GATHERING,
	BB_FILTER_GATHERED,
	BB_FILTER_READY,
	BB_FILTER_TOO_LARGE
} BbFilterStage;

/* Under Parallel Hash, each process leaves its keys here before the build ends. */
typedef struct BbSharedFilter
{
	slock_t lock;
	dsa_pointer parts;
	bool is_too_large;
} BbSharedFilter;

typedef struct BbRuntimeFilter
{
	BbFilterStage stage;
	uint32 generation; /* it changes with the keys */
	BbBuffer ids;
	uint64 cardinality;
	size_t size; /* of what is tested */
	BbLookup *lookup;
	BbFilter *bloom;

	/* Set by the collector. A worker below a Gather that is below the join has none. */
	const BbFilterSource *source;
	const HashJoinState *join;
	BbSharedFilter *shared;

	/* The rest is private. */
	int number;
	EState *query;
	MemoryContext memory;
	BbFold fold;
	int64_t *waiting;
	uint32 waiting_count;
	uint32 waiting_room;
} BbRuntimeFilter;

/* The hash functions of a BbKeyForm, ready to call. */
typedef struct BbKeyHasher
{
	const BbKeyForm *form;
	FmgrInfo functions[BB_MOST_KEY_PARTS];
} BbKeyHasher;

extern void bb_key_hasher_init(BbKeyHasher *hasher, const BbKeyForm *form);

/* The id of a key that is not exact, whose parts lie so far apart. */
extern int64_t bb_key_hasher_id(BbKeyHasher *hasher, const Datum *parts, size_t stride);

extern BbRuntimeFilter *bb_runtime_filter(EState *query, int number);

/* All the query's filters so far. */
extern List *bb_runtime_filters(const EState *query);

/* Forget the keys. Those in shared memory go only with the second. */
extern void bb_runtime_filter_reset(BbRuntimeFilter *filter);
extern void bb_runtime_filter_reset_shared(BbRuntimeFilter *filter);

extern void bb_runtime_filter_make_room(BbRuntimeFilter *filter);

static inline void
bb_runtime_filter_add(BbRuntimeFilter *filter, int64_t id)
{
	filter->waiting[filter->waiting_count++] = id;
	if (unlikely(filter->waiting_count == filter->waiting_room))
		bb_runtime_filter_make_room(filter);
}

/* This process has added all its keys. */
extern void bb_runtime_filter_finish(BbRuntimeFilter *filter);

extern bool bb_runtime_filter_prepare(BbRuntimeFilter *filter, bool is_exact);

/*
 * Whether it can be used, by a scan on the other side of its join. A join that is about to build
 * anew has no table, but may first ask that side for a row.
 */
static inline bool
bb_runtime_filter_is_ready(BbRuntimeFilter *filter, bool is_exact)
{
	if (filter->source != NULL && !filter->source->is_reverse &&
		(filter->join == NULL || filter->join->hj_HashTable == NULL))
		return false;
	return filter->stage == BB_FILTER_READY || bb_runtime_filter_prepare(filter, is_exact);
}

/* Test the ids that a BbKeyHasher gave. */
extern void bb_runtime_filter_probe(const BbRuntimeFilter *filter, const int64_t *ids, int count,
									bool *found);

#endif
