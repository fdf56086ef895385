/*
 * As a rule all entries are gathered before any row is returned. So the search can still give way
 * to a scan when ids turn out to have many rows each, and each page of the table is visited once.
 * Rows are streamed instead if they must come in order, or if the query may want only the first.
 */
#include "pg/scan/index_search.h"

#include <math.h>

#include "access/tableam.h"
#include "access/visibilitymap.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/predicate.h"
#include "tcop/pquery.h"
#include "utils/memutils.h"

#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"
#include "core/bitmap/iterator.h"
#include "pg/scan/index_walk.h"
#include "pg/scan/scan.h"

typedef struct Driver
{
	BbDriverPlan *plan;
	List *limits; /* from its own on */
	List *values;
	BbIndexWalk walk; /* open if it has a scan */
	double members;
	double effort;
} Driver;

struct BbIndexSearch
{
	ScanState *node;
	const BbScanPlan *plan;
	BbConditions *conditions;
	Driver *drivers;
	int driver_count;
	bool may_go_back;
	Buffer visibility_map;

	/* What follows lasts until the next search, in this context's per-tuple memory. */
	ExprContext *context;
	Driver *driver;
	bool streams;
	bool key_only;

	/*
	 * What has been gathered: in the table's order, or if key_only in the index's, with the ids. A
	 * place is a block, an offset, and in its lowest bit whether the row is known to be visible.
	 */
	int64_t *places;
	int64_t *ids;
	int64 count;
	int64 at; /* it can be one past either end */
};

BbIndexSearch *
bb_index_search_create(ScanState *node, const BbScanPlan *plan, BbConditions *conditions,
					   bool may_go_back)
{
	List *drivers = bb_plan_private(node->ps.plan, BB_PLAN_DRIVERS);
	List *limits = bb_plan_private(node->ps.plan, BB_PLAN_LIMITS);
	List *values =
		ExecInitExprList(bb_plan_expressions(node->ps.plan, BB_PLAN_LIMIT_VALUES), &node->ps);
	BbIndexSearch *search = palloc(sizeof(BbIndexSearch));

	*search = (BbIndexSearch){.node = node,
							  .plan = plan,
							  .conditions = conditions,
							  .drivers = palloc0(list_length(drivers) * sizeof(Driver)),
							  .driver_count = list_length(drivers),
							  .may_go_back = may_go_back,
							  .context = drivers != NIL ? CreateExprContext(node->ps.state) : NULL};
	for (int i = 0, used = 0; i < search->driver_count; i++)
	{
		Driver *driver = &search->drivers[i];

		driver->plan = bb_unpack(list_nth(drivers, i));
		driver->limits = list_copy_tail(limits, used);
		driver->values = list_copy_tail(values, used);
		used += driver->plan->limit_count;
	}
	return search;
}

void
bb_index_search_close(BbIndexSearch *search)
{
	if (BufferIsValid(search->visibility_map))
		ReleaseBuffer(search->visibility_map);
	for (int i = 0; i < search->driver_count; i++)
		if (search->drivers[i].walk.scan != NULL)
			bb_index_walk_close(&search->drivers[i].walk);
}

static double
effort_of_pages(const BbScanPlan *plan)
{
	return plan->rows * BB_TEST_EFFORT + plan->pages * BB_PAGE_EFFORT;
}

/* It stops counting once there are too many. */
static double
count_runs(BbIndexWalk *walk, double most)
{
	BbOperand operands[2] = {{.reader = &walk->members},
							 bb_range_operand(walk->least, walk->greatest)};
	BbBuffer bytes = bb_evaluate_pair(BB_AND, operands);
	BbSource ids = bb_buffer_source(&bytes);
	BbIterator runs;
	double count = 0;

	bb_iterator_open(&runs, &ids);
	for (int64_t first, last; count <= most && bb_iterator_next_run(&runs, &first, &last);)
		count++;
	bb_iterator_close(&runs);
	bb_buffer_free(&bytes);
	return count;
}

static void
start_walk(BbIndexSearch *search, Driver *driver, const BbSource *ids)
{
	if (driver->walk.scan == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(search->node->ps.state->es_query_cxt);

		bb_index_walk_open(&driver->walk, driver->plan, driver->limits, driver->values,
						   search->node);
		MemoryContextSwitchTo(caller);
	}
	driver->members = bb_index_walk_start(&driver->walk, ids, search->context);
}

/* It is exact only as far as it is below the effort to beat. */
static void
appraise(BbIndexSearch *search, Driver *driver, double to_beat)
{
	BbSource ids;

	driver->effort = INFINITY;
	if (!bb_conditions_ids(search->conditions, driver->plan->clause, &ids))
		return;
	start_walk(search, driver, &ids);

	/* Common ids raise the mean, and gathering notices those, so it hopes for the best. */
	double rows_per_id = search->streams || driver->members > 1 ? driver->plan->rows_per_id : 1;
	double fetching = Min(driver->members * rows_per_id, Max(driver->plan->entries, 1)) *
					  (BB_FETCH_EFFORT - BB_PASS_EFFORT);
	double descents = Min(driver->members, driver->plan->entries / BB_STEPS_PER_DESCENT + 1);

	if (!search->streams && fetching < to_beat && fetching + descents * BB_DESCENT_EFFORT > to_beat)
		descents = count_runs(&driver->walk, (to_beat - fetching) / BB_DESCENT_EFFORT);
	driver->effort = fetching + descents * BB_DESCENT_EFFORT;
}

/* The memory of the search must be current. */
static Driver *
choose_driver(BbIndexSearch *search)
{
	bool must = !ScanDirectionIsNoMovement(search->plan->order);
	double to_beat = must ? INFINITY : effort_of_pages(search->plan);
	Driver *best = NULL;

	ResetExprContext(search->context);
	for (int i = 0; i < search->driver_count && to_beat > 0; i++)
	{
		appraise(search, &search->drivers[i], to_beat);
		if (search->drivers[i].effort < to_beat)
		{
			best = &search->drivers[i];
			to_beat = best->effort;
		}
	}
	return best;
}

/*
 * Ids often have far fewer rows than the mean, or none, so where that would decide they are
 * counted.
 */
static bool
has_few_rows(BbIndexSearch *search, Driver *driver, double most)
{
	BbSource ids;
	BbReader reader;
	double rows = 0;

	if (!bb_conditions_ids(search->conditions, driver->plan->clause, &ids))
		return false;
	bb_reader_open(&reader, &ids);
	if ((double) reader.cardinality > most ||
		(double) reader.cardinality * driver->plan->rows_per_id <= most)
		return (double) reader.cardinality <= most;
	start_walk(search, driver, &ids);
	while (rows <= most && bb_index_walk_next(&driver->walk, ForwardScanDirection) != NULL)
		rows++;
	bb_index_walk_stop(&driver->walk);
	return rows <= most;
}

bool
bb_index_search_is_short(BbIndexSearch *search, double most)
{
	bool is_short = false;

	for (int i = 0; i < search->driver_count && !is_short; i++)
	{
		ResetExprContext(search->context);

		MemoryContext caller = MemoryContextSwitchTo(search->context->ecxt_per_tuple_memory);

		is_short = has_few_rows(search, &search->drivers[i], most);
		MemoryContextSwitchTo(caller);
	}
	return is_short;
}

/*
 * WHERE CURRENT OF can ask a named cursor for its row's place, and only the table knows that: after
 * a HOT update the index points at the start of the chain. The portal of EXECUTE has a name, but is
 * hidden and is no cursor.
 */
static bool
runs_as_cursor(const EState *query)
{
	return ActivePortal != NULL && ActivePortal->visible && ActivePortal->name[0] != '\0' &&
		   ActivePortal->queryDesc != NULL && ActivePortal->queryDesc->estate == query;
}

/*
 * Whether the row need not be fetched. The map is read while the entry's index page is pinned, so
 * VACUUM cannot have removed its row. A row that it vouches for counts as read now: a SERIALIZABLE
 * writer that came between this and a later predicate lock would go unnoticed.
 */
static bool
is_vouched_for(BbIndexSearch *search, ItemPointer place)
{
	Relation table = search->node->ss_currentRelation;
	BlockNumber block = ItemPointerGetBlockNumber(place);

	if (!search->key_only || !VM_ALL_VISIBLE(table, block, &search->visibility_map))
		return false;
	PredicateLockPage(table, block, search->node->ps.state->es_snapshot);
	return true;
}

static bool
gather(BbIndexSearch *search)
{
	BbIndexWalk *walk = &search->driver->walk;
	double room = (double) Min(get_hash_memory_limit(), MaxAllocSize) / (2 * sizeof(int64_t));
	int64 most =
		(int64) Min(effort_of_pages(search->plan) / (BB_FETCH_EFFORT - BB_PASS_EFFORT), room);
	int64 capacity = 0;

	search->places = search->ids = NULL;
	search->count = 0;
	search->at = -1;
	for (ItemPointer place; (place = bb_index_walk_next(walk, ForwardScanDirection)) != NULL;)
	{
		if (search->count == most)
		{
			bb_index_walk_stop(walk);
			return false;
		}
		if (search->count == capacity)
		{
			capacity = Min(2 * capacity + 64, most);
			search->places = bb_realloc(search->places, capacity * sizeof(int64_t));
			if (search->key_only)
				search->ids = bb_realloc(search->ids, capacity * sizeof(int64_t));
		}
		if (search->key_only)
			search->ids[search->count] = walk->id;
		search->places[search->count++] = (int64_t) ItemPointerGetBlockNumber(place) << 17 |
										  ItemPointerGetOffsetNumber(place) << 1 |
										  is_vouched_for(search, place);
	}
	if (!search->key_only)
		bb_sort_ids(search->places, search->count);
	return true;
}

bool
bb_index_search_start(BbIndexSearch *search)
{
	if (search->driver_count == 0)
		return false;
	if (search->driver != NULL)
		bb_index_walk_stop(&search->driver->walk);

	MemoryContext caller = MemoryContextSwitchTo(search->context->ecxt_per_tuple_memory);

	search->streams = !ScanDirectionIsNoMovement(search->plan->order) ||
					  !(search->plan->reads_all || search->may_go_back);
	search->driver = choose_driver(search);
	search->key_only = search->driver != NULL && search->driver->plan->key_only &&
					   !runs_as_cursor(search->node->ps.state);

	bool started = search->driver != NULL && (search->streams || gather(search));

	MemoryContextSwitchTo(caller);
	return started;
}

/* False if the snapshot does not see the row. */
static bool
show_row(BbIndexSearch *search, ItemPointer place, bool is_visible, int64_t id)
{
	BbIndexWalk *walk = &search->driver->walk;
	TupleTableSlot *slot = search->node->ss_ScanTupleSlot;
	int column = walk->index->rd_index->indkey.values[walk->plan->column - 1];
	bool call_again = false;

	if (!is_visible && search->streams)
		return index_fetch_heap(walk->scan, slot);
	if (!is_visible)
	{
		pgstat_count_heap_fetch(walk->index);
		return table_index_fetch_tuple(walk->scan->xs_heapfetch, place, walk->scan->xs_snapshot,
									   slot, &call_again, NULL);
	}
	ExecStoreAllNullTuple(slot);
	if (column > 0)
	{
		slot->tts_values[column - 1] = Int64GetDatum(id);
		slot->tts_isnull[column - 1] = false;
	}
	return true;
}

static bool
next_streamed(BbIndexSearch *search, ScanDirection direction)
{
	BbIndexWalk *walk = &search->driver->walk;

	for (;;)
	{
		MemoryContext caller = MemoryContextSwitchTo(search->context->ecxt_per_tuple_memory);
		ItemPointer place = bb_index_walk_next(
			walk, ScanDirectionIsBackward(search->plan->order) ? -direction : direction);

		MemoryContextSwitchTo(caller);
		if (place == NULL || show_row(search, place, is_vouched_for(search, place), walk->id))
			return place != NULL;
	}
}

static bool
next_gathered(BbIndexSearch *search, ScanDirection direction)
{
	for (;;)
	{
		search->at = Max(Min(search->at + direction, search->count), -1);
		if (search->at < 0 || search->at == search->count)
			return false;
		CHECK_FOR_INTERRUPTS();

		int64_t found = search->places[search->at];
		ItemPointerData place;

		ItemPointerSet(&place, (BlockNumber) (found >> 17), (OffsetNumber) (found >> 1));
		if (show_row(search, &place, found % 2, search->key_only ? search->ids[search->at] : 0))
			return true;
	}
}

/* Under a policy, the count of removed rows would tell whether a hidden one is in the set. */
bool
bb_index_search_next(BbIndexSearch *search, ScanDirection direction)
{
	while (search->streams ? next_streamed(search, direction) : next_gathered(search, direction))
		if (bb_conditions_test_row(search->conditions, search->driver->plan->clause,
								   !search->plan->has_policies))
			return true;
	return false;
}
