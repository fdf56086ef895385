/*
 * All entries are gathered before any row is returned. So the search can still give way to a scan
 * when ids turn out to have many rows each, and each page of the table is visited once.
 */
#include "pg/scan/index_search.h"

#include "access/itup.h"
#include "access/relscan.h"
#include "access/tableam.h"
#include "access/visibilitymap.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "storage/predicate.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "core/bitmap/iterator.h"
#include "pg/bitmap/arguments.h"
#include "pg/scan/scan.h"

/* For a set larger than this, it pays to look first at which ids the index has at its two ends. */
#define FEW_IDS 200

void
bb_index_search_open(BbIndexSearch *search, Relation table, Oid index, LOCKMODE lock,
					 Snapshot snapshot, bool key_only)
{
	static const StrategyNumber strategies[] = {BTGreaterEqualStrategyNumber,
												BTLessEqualStrategyNumber};

	search->index = index_open(index, lock);
	search->scan = bb_index_beginscan(table, search->index, snapshot, lengthof(search->keys));
	search->scan->xs_want_itup = true;
	search->memory = CurrentMemoryContext;
	search->key_only = key_only;

	Oid type = search->index->rd_opcintype[0];

	search->width = get_typlen(type);
	for (size_t i = 0; i < lengthof(search->keys); i++)
		ScanKeyInit(&search->keys[i], 1, strategies[i],
					get_opcode(get_opfamily_member(search->index->rd_opfamily[0], type, type,
												   (int16) strategies[i])),
					(Datum) 0);
}

void
bb_index_search_close(BbIndexSearch *search)
{
	if (BufferIsValid(search->visibility_map))
		ReleaseBuffer(search->visibility_map);
	index_endscan(search->scan);
	index_close(search->index, NoLock);
}

static Datum
key_datum(const BbIndexSearch *search, int64_t id)
{
	return search->width == 8 ? Int64GetDatum(id) : Int32GetDatum((int32) id);
}

/* What the index allocates here lasts as long as its scan, not as long as one search. */
static void
start(BbIndexSearch *search, int64_t first, int64_t last)
{
	search->keys[0].sk_argument = key_datum(search, first);
	search->keys[1].sk_argument = key_datum(search, last);

	MemoryContext caller = MemoryContextSwitchTo(search->memory);

	index_rescan(search->scan, search->keys, lengthof(search->keys), NULL, 0);
	MemoryContextSwitchTo(caller);
}

static ItemPointer
next_entry(BbIndexSearch *search, ScanDirection direction)
{
	MemoryContext caller = MemoryContextSwitchTo(search->memory);
	ItemPointer place = index_getnext_tid(search->scan, direction);

	MemoryContextSwitchTo(caller);
	CHECK_FOR_INTERRUPTS();
	return place;
}

static int64_t
entry_id(const BbIndexSearch *search)
{
	bool is_null;

	return bb_datum_id(index_getattr(search->scan->xs_itup, 1, search->scan->xs_itupdesc, &is_null),
					   search->width);
}

/* Shrink the range to the ids that the index has in it. A partition may have few or none. */
static BbOperand
narrow(BbIndexSearch *search, BbOperand range)
{
	int64_t ends[2];

	for (int i = 0; i < 2; i++)
	{
		start(search, range.first, range.last);
		if (next_entry(search, i == 0 ? ForwardScanDirection : BackwardScanDirection) == NULL)
			return bb_range_operand(1, 0);
		ends[i] = entry_id(search);
	}
	return bb_range_operand(Min(ends[0], ends[1]), Max(ends[0], ends[1]));
}

/* The range of ids that is worth searching, and how many members lie in it. */
static BbOperand
useful_range(BbIndexSearch *search, BbReader *set, uint64_t *members)
{
	int64_t most = INT64_MAX >> (64 - 8 * search->width);
	BbOperand range = bb_range_operand(-most - 1, most);

	*members = set->cardinality;
	if (*members <= FEW_IDS)
		return range;
	range = narrow(search, range);
	*members = bb_bitmap_count_between(set, range.first, range.last);
	return range;
}

/* The effort that is left after a descent for each run; it stops counting once that is negative. */
static double
spend_on_descents(const BbSource *ids, double effort)
{
	BbIterator runs;

	bb_iterator_open(&runs, ids);
	for (int64_t first, last; effort >= 0 && bb_iterator_next_run(&runs, &first, &last);)
		effort -= BB_DESCENT_EFFORT;
	return effort;
}

/*
 * The map is read while the entry's index page is pinned, so VACUUM cannot have removed its row. A
 * row that it vouches for counts as read now: a SERIALIZABLE writer that came between this and a
 * later predicate lock would go unnoticed.
 */
static void
record(BbIndexSearch *search, ItemPointer place)
{
	BlockNumber block = ItemPointerGetBlockNumber(place);
	bool visible = false;

	if (search->key_only)
	{
		visible = VM_ALL_VISIBLE(search->scan->heapRelation, block, &search->visibility_map);
		if (visible)
			PredicateLockPage(search->scan->heapRelation, block, search->scan->xs_snapshot);
		search->ids[search->count] = entry_id(search);
	}
	search->places[search->count++] =
		(int64_t) block << 17 | ItemPointerGetOffsetNumber(place) << 1 | visible;
}

static bool
gather(BbIndexSearch *search, const BbSource *ids, int64 most)
{
	BbIterator runs;
	int64 capacity = 0;

	bb_iterator_open(&runs, ids);
	for (int64_t first, last; bb_iterator_next_run(&runs, &first, &last);)
	{
		start(search, first, last);
		for (ItemPointer place; (place = next_entry(search, ForwardScanDirection)) != NULL;)
		{
			if (search->count == most)
				return false;
			if (search->count == capacity)
			{
				capacity = Min(2 * capacity + 64, most);
				search->places = bb_realloc(search->places, capacity * sizeof(int64_t));
				if (search->key_only)
					search->ids = bb_realloc(search->ids, capacity * sizeof(int64_t));
			}
			record(search, place);
		}
	}
	if (!search->key_only)
		bb_sort_ids(search->places, search->count);
	return true;
}

static bool
search_if_it_pays(BbIndexSearch *search, Datum set, double effort)
{
	BbSource source = bb_stored_open(set, BB_READ_ONCE, NULL);
	double room = (double) Min(get_hash_memory_limit(), MaxAllocSize) / (2 * sizeof(int64_t));
	BbReader reader;
	uint64_t members;

	search->places = search->ids = NULL;
	search->count = 0;
	bb_reader_open(&reader, &source);

	BbOperand operands[2] = {{.reader = &reader}, useful_range(search, &reader, &members)};

	if ((double) members > Min(effort / BB_FETCH_EFFORT, room))
		return false;

	BbBuffer bytes = bb_evaluate_pair(BB_AND, operands);
	BbSource ids = bb_buffer_source(&bytes);
	double fetches = spend_on_descents(&ids, effort) / BB_FETCH_EFFORT;

	return fetches >= (double) members && gather(search, &ids, (int64) Min(fetches, room));
}

bool
bb_index_search_run(BbIndexSearch *search, Datum set, double effort)
{
	bool found = search_if_it_pays(search, set, effort);

	/* A scan that stops early keeps its page pinned, and VACUUM would wait for the whole query. */
	start(search, 1, 0);
	return found;
}

bool
bb_index_search_fetch(BbIndexSearch *search, int64 number, TupleTableSlot *slot)
{
	IndexScanDesc scan = search->scan;
	int64_t found = search->places[number];
	int column = search->index->rd_index->indkey.values[0] - 1;
	ItemPointerData place;
	bool call_again = false;

	ItemPointerSet(&place, (BlockNumber) (found >> 17), (OffsetNumber) (found >> 1));
	if (found % 2 == 0)
	{
		pgstat_count_heap_fetch(search->index);
		return table_index_fetch_tuple(scan->xs_heapfetch, &place, scan->xs_snapshot, slot,
									   &call_again, NULL);
	}

	ExecStoreAllNullTuple(slot);
	slot->tts_values[column] = key_datum(search, search->ids[number]);
	slot->tts_isnull[column] = false;
	return true;
}
