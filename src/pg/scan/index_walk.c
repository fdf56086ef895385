#include "pg/scan/index_walk.h"

#include "access/itup.h"
#include "catalog/pg_index.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "pg/bitmap/arguments.h"

/* For a set larger than this, it pays to look first at which ids the index has at its two ends. */
#define FEW_IDS 200

static void
add_range_keys(BbIndexWalk *walk, ScanKey keys)
{
	static const StrategyNumber strategies[] = {BTGreaterEqualStrategyNumber,
												BTLessEqualStrategyNumber};
	AttrNumber column = walk->plan->column;
	Oid type = walk->index->rd_opcintype[column - 1];

	walk->range = keys;
	walk->width = get_typlen(type);
	walk->is_descending = walk->index->rd_indoption[column - 1] & INDOPTION_DESC;
	for (size_t i = 0; i < lengthof(strategies); i++)
		ScanKeyInit(&keys[i], column, strategies[i],
					get_opcode(get_opfamily_member(walk->index->rd_opfamily[column - 1], type, type,
												   (int16) strategies[i])),
					(Datum) 0);
}

void
bb_index_walk_open(BbIndexWalk *walk, const BbDriverPlan *plan, List *limits, List *values,
				   ScanState *node)
{
	EState *query = node->ps.state;
	Index table = ((Scan *) node->ps.plan)->scanrelid;
	int count = plan->limit_count;

	*walk =
		(BbIndexWalk){.plan = plan,
					  .index = index_open(plan->index, exec_rt_fetch(table, query)->rellockmode),
					  .memory = CurrentMemoryContext,
					  .keys = palloc((count + 2) * sizeof(ScanKeyData)),
					  .values = values};

	/* The keys must be in the order of their columns, as the limits are. */
	ScanKey key = walk->keys;

	for (int i = 0; i <= count; i++)
	{
		const BbIndexLimit *limit = i < count ? bb_unpack(list_nth(limits, i)) : NULL;

		if (walk->range == NULL && (limit == NULL || limit->column > plan->column))
		{
			add_range_keys(walk, key);
			key += 2;
		}
		if (limit != NULL)
			ScanKeyEntryInitialize(key++, 0, limit->column, limit->strategy, limit->type,
								   limit->collation, limit->function, (Datum) 0);
	}
	walk->scan =
		bb_index_beginscan(node->ss_currentRelation, walk->index, query->es_snapshot, count + 2);
	walk->scan->xs_want_itup = true;
}

void
bb_index_walk_close(BbIndexWalk *walk)
{
	index_endscan(walk->scan);
	index_close(walk->index, NoLock);
}

static void
compute_limits(BbIndexWalk *walk, ExprContext *context)
{
	ScanKey key = walk->keys;

	for (int i = 0; i < walk->plan->limit_count; i++, key++)
	{
		bool is_null;

		key += key == walk->range ? 2 : 0;
		key->sk_argument = ExecEvalExpr(list_nth(walk->values, i), context, &is_null);
		key->sk_flags = is_null ? SK_ISNULL : 0;
	}
}

/* What the index allocates here lasts as long as its scan, not as long as one search. */
static void
set_range(BbIndexWalk *walk, int64_t first, int64_t last)
{
	MemoryContext caller = MemoryContextSwitchTo(walk->memory);

	walk->range[0].sk_argument = Int64GetDatum(walk->first = first);
	walk->range[1].sk_argument = Int64GetDatum(walk->last = last);
	index_rescan(walk->scan, walk->keys, walk->plan->limit_count + 2, NULL, 0);
	MemoryContextSwitchTo(caller);
}

static ItemPointer
next_entry(BbIndexWalk *walk, ScanDirection direction)
{
	MemoryContext caller = MemoryContextSwitchTo(walk->memory);
	IndexScanDesc scan = walk->scan;
	ItemPointer place = index_getnext_tid(scan, walk->is_descending ? -direction : direction);
	bool is_null;

	MemoryContextSwitchTo(caller);
	CHECK_FOR_INTERRUPTS();
	if (place != NULL)
		walk->id = bb_datum_id(
			index_getattr(scan->xs_itup, walk->plan->column, scan->xs_itupdesc, &is_null),
			walk->width);
	return place;
}

/* Shrink the ends to the ids that the index has. A partition may have few or none. */
static bool
find_ends(BbIndexWalk *walk)
{
	set_range(walk, walk->least, walk->greatest);
	if (next_entry(walk, ForwardScanDirection) == NULL)
		return false;
	walk->least = walk->id;
	set_range(walk, walk->least, walk->greatest);
	if (next_entry(walk, BackwardScanDirection) == NULL)
		return false;
	walk->greatest = walk->id;
	walk->density = walk->plan->entries / ((double) walk->greatest - (double) walk->least + 1);
	return true;
}

double
bb_index_walk_start(BbIndexWalk *walk, const BbSource *ids, ExprContext *context)
{
	compute_limits(walk, context);
	bb_reader_open(&walk->members, ids);
	walk->greatest = INT64_MAX >> (64 - 8 * walk->width);
	walk->least = -walk->greatest - 1;
	walk->density = walk->plan->rows_per_id;
	walk->is_new = true;
	if (walk->members.cardinality <= FEW_IDS)
		return (double) walk->members.cardinality;
	if (!find_ends(walk))
		bb_reader_open(&walk->members, &bb_empty_bitmap);
	bb_index_walk_stop(walk);
	return (double) bb_bitmap_count_between(&walk->members, walk->least, walk->greatest);
}

/* The nearest member from this id on, between the ends. */
static bool
nearest_member(BbIndexWalk *walk, int64_t from, ScanDirection direction, int64_t *member)
{
	return ScanDirectionIsForward(direction)
			   ? bb_bitmap_next(&walk->members, from, member) && *member <= walk->greatest
			   : bb_bitmap_previous(&walk->members, from, member) && *member >= walk->least;
}

/* The index copies all of a page's entries that are in range, so a lone member gets its own. */
static bool
seek(BbIndexWalk *walk, int64_t from, ScanDirection direction)
{
	bool forward = ScanDirectionIsForward(direction);
	int64_t end = forward ? walk->greatest : walk->least;
	int64_t member;
	int64_t following;

	walk->past_end = direction;
	if (!nearest_member(walk, from, direction, &member))
		return false;
	if (member == end || !nearest_member(walk, member + direction, direction, &following) ||
		((double) following - (double) member) * direction * walk->density > BB_STEPS_PER_DESCENT)
		end = member;
	set_range(walk, forward ? member : end, forward ? end : member);
	walk->past_end = NoMovementScanDirection;
	return true;
}

ItemPointer
bb_index_walk_next(BbIndexWalk *walk, ScanDirection direction)
{
	bool forward = ScanDirectionIsForward(direction);
	int64_t end = forward ? walk->greatest : walk->least;
	bool goes_on = walk->is_new || walk->past_end == -direction
					   ? seek(walk, forward ? walk->least : walk->greatest, direction)
					   : walk->past_end != direction;

	walk->is_new = false;
	for (int misses = 0; goes_on;)
	{
		ItemPointer place = next_entry(walk, direction);
		int64_t reached = forward ? walk->last : walk->first;

		if (place == NULL)
			goes_on = reached != end && seek(walk, reached + direction, direction);
		else if (walk->first == walk->last || bb_bitmap_contains(&walk->members, walk->id))
			return place;
		else if (++misses % BB_STEPS_PER_DESCENT == 0)
			goes_on = seek(walk, walk->id, direction);
	}
	bb_index_walk_stop(walk);
	walk->past_end = direction;
	return NULL;
}

void
bb_index_walk_stop(BbIndexWalk *walk)
{
	set_range(walk, 1, 0);
}
