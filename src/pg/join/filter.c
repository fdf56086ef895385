#include "pg/join/filter.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/bitmap/bitmap.h"
#include "core/bitmap/iterator.h"
#include "pg/attached.h"
#include "pg/storage/io.h"

/* Ids wait to be sorted in a buffer that grows from the first size to the second. */
#define FIRST_WAITING 256
#define MOST_WAITING 65536

#define BLOOM_RATE 0.01

/* A worker is not told how many keys it will test, but would not be there for few. */
#define TESTS_IN_WORKER 1e6

/* One process's keys, in shared memory. */
typedef struct Part
{
	dsa_pointer next;
	size_t size;
	uint8_t bytes[FLEXIBLE_ARRAY_MEMBER];
} Part;

void
bb_key_hasher_init(BbKeyHasher *hasher, const BbKeyForm *form)
{
	hasher->form = form;
	for (int i = 0; !form->is_exact && i < form->part_count; i++)
		fmgr_info(form->hash_functions[i], &hasher->functions[i]);
}

int64_t
bb_key_hasher_id(BbKeyHasher *hasher, const Datum *parts, size_t stride)
{
	uint32 hash = 0;

	for (int i = 0; i < hasher->form->part_count; i++)
		hash = murmurhash32(hash) +
			   DatumGetUInt32(FunctionCall1Coll(&hasher->functions[i], hasher->form->collations[i],
												parts[i * stride]));
	return hash;
}

/* The query itself is the key of its shared sets. */
static const void *
key_of(const EState *query)
{
	return &query->es_param_exec_vals;
}

List *
bb_runtime_filters(const EState *query)
{
	List **filters = bb_find_attached(key_of(query));

	return filters == NULL ? NIL : *filters;
}

BbRuntimeFilter *
bb_runtime_filter(EState *query, int number)
{
	List **filters = bb_attached(key_of(query), query->es_query_cxt, sizeof(List *));
	ListCell *each;

	foreach (each, *filters)
		if (((BbRuntimeFilter *) lfirst(each))->number == number)
			return lfirst(each);

	BbRuntimeFilter *filter = palloc0(sizeof(BbRuntimeFilter));

	filter->number = number;
	filter->query = query;
	filter->memory = AllocSetContextCreate(query->es_query_cxt, "bitbloom runtime filter",
										   ALLOCSET_DEFAULT_SIZES);
	*filters = lappend(*filters, filter);
	return filter;
}

static ParamExecData *
parameter_of(const BbRuntimeFilter *filter)
{
	return &filter->query->es_param_exec_vals[filter->number];
}

static size_t
memory_limit(void)
{
	return (size_t) work_mem * 1024;
}

void
bb_runtime_filter_reset(BbRuntimeFilter *filter)
{
	MemoryContextReset(filter->memory);
	filter->stage = BB_FILTER_GATHERING;
	filter->generation++;
	filter->ids = (BbBuffer){0};
	filter->lookup = NULL;
	filter->bloom = NULL;
	filter->fold = bb_fold_begin(BB_OR);
	filter->waiting = MemoryContextAlloc(filter->memory, FIRST_WAITING * sizeof(int64_t));
	filter->waiting_count = 0;
	filter->waiting_room = FIRST_WAITING;
	parameter_of(filter)->isnull = true;
}

void
bb_runtime_filter_reset_shared(BbRuntimeFilter *filter)
{
	dsa_area *area = filter->query->es_query_dsa;

	while (DsaPointerIsValid(filter->shared->parts))
	{
		dsa_pointer part = filter->shared->parts;

		filter->shared->parts = ((Part *) dsa_get_address(area, part))->next;
		dsa_free(area, part);
	}
	filter->shared->is_too_large = false;
	bb_runtime_filter_reset(filter);
}

static void
give_up(BbRuntimeFilter *filter)
{
	bb_runtime_filter_reset(filter);
	filter->stage = BB_FILTER_TOO_LARGE;
}

/* Joining the fold's parts takes as much memory again. False if it has grown too large. */
static bool
fold_waiting(BbRuntimeFilter *filter)
{
	BbFold *fold = &filter->fold;

	bb_fold_take(fold, bb_bitmap_from_ids(filter->waiting, filter->waiting_count));
	filter->waiting_count = 0;
	if (fold->waiting + fold->compacted > memory_limit() / 2)
		bb_fold_compact(fold);
	return fold->compacted <= memory_limit() / 3;
}

void
bb_runtime_filter_make_room(BbRuntimeFilter *filter)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->memory);
	bool fits = true;

	if (filter->waiting_room < Min(MOST_WAITING, memory_limit() / 8 / sizeof(int64_t)))
	{
		filter->waiting_room *= 2;
		filter->waiting = repalloc(filter->waiting, filter->waiting_room * sizeof(int64_t));
	}
	else
		fits = fold_waiting(filter);
	MemoryContextSwitchTo(caller);
	if (!fits)
		give_up(filter);
}

static void
publish(BbRuntimeFilter *filter)
{
	BbSharedFilter *shared = filter->shared;
	dsa_area *area = filter->query->es_query_dsa;
	dsa_pointer place = dsa_allocate(area, sizeof(Part) + filter->ids.size);
	Part *part = dsa_get_address(area, place);

	part->size = filter->ids.size;
	if (part->size > 0)
		memcpy(part->bytes, filter->ids.data, part->size);
	SpinLockAcquire(&shared->lock);
	part->next = shared->parts;
	shared->parts = place;
	shared->is_too_large |= filter->stage == BB_FILTER_TOO_LARGE;
	SpinLockRelease(&shared->lock);
}

void
bb_runtime_filter_finish(BbRuntimeFilter *filter)
{
	MemoryContext caller = MemoryContextSwitchTo(filter->memory);

	if (filter->stage == BB_FILTER_GATHERING && fold_waiting(filter))
	{
		filter->ids = bb_fold_finish(&filter->fold);
		filter->stage = BB_FILTER_GATHERED;
	}
	MemoryContextSwitchTo(caller);
	if (filter->stage != BB_FILTER_GATHERED)
		give_up(filter);
	if (filter->shared != NULL)
		publish(filter);
	else if (filter->stage == BB_FILTER_GATHERED && filter->source->is_for_workers)
		*parameter_of(filter) = (ParamExecData){.value = bb_buffer_datum(filter->ids)};
}

/*
 * The build is over, so nothing there changes any more. A process that came late has added nothing.
 */
static bool
unite_parts(BbRuntimeFilter *filter)
{
	BbFold fold = bb_fold_begin(BB_OR);

	if (filter->shared->is_too_large)
		return false;
	bb_buffer_free(&filter->ids);
	for (dsa_pointer place = filter->shared->parts; DsaPointerIsValid(place);)
	{
		const Part *part = dsa_get_address(filter->query->es_query_dsa, place);

		bb_fold_borrow(&fold, &(BbSource){.data = part->bytes, .size = part->size});
		place = part->next;
	}
	filter->ids = bb_fold_finish(&fold);
	return filter->ids.size <= memory_limit() / 2;
}

static void
make_bloom(BbRuntimeFilter *filter, const BbSource *ids)
{
	BbRecipe recipe = {&bb_kind_blocked, Max(filter->cardinality, 1), BLOOM_RATE};
	uint64_t hashes[BB_HASH_BATCH];
	BbIterator members;
	size_t count = 0;

	filter->bloom = palloc(sizeof(BbFilter));
	*filter->bloom = bb_filter_create_table(&recipe);
	bb_iterator_open(&members, ids);
	for (int64_t id; bb_iterator_next(&members, &id);)
	{
		hashes[count++] = bb_hash_word(id);
		if (count < BB_HASH_BATCH)
			continue;
		bb_filter_add(filter->bloom, hashes, count);
		count = 0;
	}
	bb_filter_add(filter->bloom, hashes, count);
	filter->size = bb_filter_size(filter->bloom);
}

static void
make_ready(BbRuntimeFilter *filter, bool is_exact)
{
	BbSource ids = bb_buffer_source(&filter->ids);
	BbReader reader;

	bb_reader_open(&reader, &ids);
	filter->cardinality = reader.cardinality;
	if (is_exact)
	{
		filter->lookup = palloc(sizeof(BbLookup));
		bb_lookup_open(filter->lookup, &ids,
					   filter->source != NULL ? filter->source->tests : TESTS_IN_WORKER,
					   memory_limit() - Min(ids.size, memory_limit() / 2));
		filter->size =
			ids.size + (filter->lookup->bits != NULL ? filter->lookup->bit_count / 8 : 0);
	}
	else
		make_bloom(filter, &ids);
	filter->stage = BB_FILTER_READY;
}

bool
bb_runtime_filter_prepare(BbRuntimeFilter *filter, bool is_exact)
{
	const ParamExecData *sent = parameter_of(filter);

	if (filter->stage == BB_FILTER_TOO_LARGE ||
		(filter->source == NULL ? sent->isnull || sent->value == (Datum) 0
								: filter->shared == NULL && filter->stage == BB_FILTER_GATHERING))
		return false;

	MemoryContext caller = MemoryContextSwitchTo(filter->memory);

	if (filter->source == NULL)
		filter->ids = (BbBuffer){.data = (uint8_t *) VARDATA(DatumGetPointer(sent->value)),
								 .size = VARSIZE(DatumGetPointer(sent->value)) - VARHDRSZ};
	if (filter->shared == NULL || unite_parts(filter))
		make_ready(filter, is_exact);
	MemoryContextSwitchTo(caller);
	if (filter->stage != BB_FILTER_READY)
		give_up(filter);
	return filter->stage == BB_FILTER_READY;
}

void
bb_runtime_filter_probe(const BbRuntimeFilter *filter, const int64_t *ids, int count, bool *found)
{
	uint64_t hashes[BB_HASH_BATCH];

	for (int at = 0; at < count; at += BB_HASH_BATCH)
	{
		int step = Min(count - at, BB_HASH_BATCH);

		for (int i = 0; i < step; i++)
			hashes[i] = bb_hash_word(ids[at + i]);
		bb_filter_probe(filter->bloom, hashes, step, found + at);
	}
}
