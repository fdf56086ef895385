/* Row estimates: for @>, <@ and &&, as restrictions and in joins, and for unnest. */
#include "pg/bitmap/operators.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/filter/plan.h"
#include "pg/bitmap/arguments.h"
#include "pg/catalog.h"
#include "pg/filter/probe.h"
#include "pg/planner/estimates.h"
#include "pg/planner/joins.h"
#include "pg/planner/statistics.h"

/* For a column of sets with no statistics, as the server assumes of arrays. */
#define UNKNOWN_FREQUENCY 0.005

/* One side of an operator: its value, if that is known when planning, and its statistics. */
typedef struct Side
{
	const Const *constant;
	VariableStatData variable;
	double not_null;
	bool summarised; /* it is a column of bitmaps that ANALYZE has seen */
	double cardinality;
	double frequency;
	const BbCommonId *common;
	int64 common_count;
} Side;

static void
examine(PlannerInfo *root, Node *expression, Oid bitmap, Side *side)
{
	Node *value = estimate_expression_value(root, expression);

	*side = (Side){.not_null = 1, .frequency = UNKNOWN_FREQUENCY};
	if (IsA(value, Const))
	{
		side->constant = (Const *) value;
		side->not_null = !side->constant->constisnull;
		return;
	}
	examine_variable(root, expression, 0, &side->variable);
	if (!HeapTupleIsValid(side->variable.statsTuple))
		return;
	side->not_null -= ((Form_pg_statistic) GETSTRUCT(side->variable.statsTuple))->stanullfrac;

	const BbMemberStatistics *members =
		getBaseType(side->variable.atttype) == bitmap
			? bb_member_statistics_read(side->variable.statsTuple, true)
			: NULL;

	if (members == NULL)
		return;
	side->summarised = true;
	side->cardinality = members->cardinality;
	side->frequency = members->frequency;
	side->common = members->common;
	side->common_count = members->common_count;
}

/* An empty slot if the side has none of this kind. */
static AttStatsSlot
slot_of(const Side *side, int kind, int flags)
{
	AttStatsSlot slot = {0};

	if (HeapTupleIsValid(side->variable.statsTuple))
		get_attstatsslot(&slot, side->variable.statsTuple, kind, InvalidOid, flags);
	return slot;
}

static double
distinct_values(Side *side)
{
	bool guessed;

	return get_variable_numdistinct(&side->variable, &guessed);
}

/* Planning probes the set a few hundred times at most, so a stored one is not read whole. */
static void
open_constant(const Side *side, BbReader *reader)
{
	BbSource source = bb_stored_open(side->constant->constvalue, BB_READ_ONCE, NULL);

	bb_reader_open(reader, &source);
}

/*
 * The share of a histogram's rows that are in the set.
 *
 * As for "column = constant", members are taken to be values that the column has, so each bucket
 * gives its members over its distinct values. That is too high for a set drawn from a wider
 * population; but the bounds are a sample of the column, and tell when it is far too high.
 */
static double
histogram_share(BbReader *set, const AttStatsSlot *histogram, double distinct)
{
	int width = get_typlen(histogram->valuetype);
	int buckets = histogram->nvalues - 1;
	double share = 0;
	double hits = 0;
	uint64_t below = 0;

	for (int i = 0; i <= buckets; i++)
	{
		int64_t bound = bb_datum_id(histogram->values[i], width);
		uint64_t up_to = bb_bitmap_rank(set, bound);
		bool hit = bb_bitmap_contains(set, bound);

		hits += hit;
		if (i > 0)
			share += Min((double) (up_to - below) / distinct, 1.0 / buckets);
		below = i == 0 ? up_to - hit : up_to;
	}
	return share * (buckets + 1) > hits + 3 * sqrt(hits) + 5 ? (hits + 0.5) / (buckets + 1) : share;
}

/* The share of an integer column's rows that are in a known bitmap. */
static double
share_in_bitmap(const Side *set, Side *key)
{
	AttStatsSlot common =
		slot_of(key, STATISTIC_KIND_MCV, ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS);
	AttStatsSlot histogram = slot_of(key, STATISTIC_KIND_HISTOGRAM, ATTSTATSSLOT_VALUES);
	double distinct = Max(distinct_values(key) - common.nvalues, 1);
	double share = 0;
	double rest = key->not_null;
	BbReader reader;

	open_constant(set, &reader);

	double others = (double) reader.cardinality;

	for (int i = 0; i < common.nvalues; i++)
	{
		rest -= common.numbers[i];
		if (bb_bitmap_contains(&reader,
							   bb_datum_id(common.values[i], get_typlen(common.valuetype))))
		{
			share += common.numbers[i];
			others--;
		}
	}
	return share + Max(rest, 0) * (histogram.nvalues > 1
									   ? histogram_share(&reader, &histogram, distinct)
									   : Min(others / distinct, 1));
}

/* The filter's keys are taken to be values that the column has; the others pass at its rate. */
static double
share_in_filter(const Side *set, Side *key)
{
	BbFilterEstimate filter = bb_filter_estimate(set->constant->constvalue);
	double held = Min(filter.keys / distinct_values(key), 1);

	return key->not_null * (held + (1 - held) * filter.false_positive_rate);
}

/* The share of a column's sets that hold all, or any, of the ids; they are taken as independent. */
static double
share_holding(const Side *column, BbReader *ids, bool all)
{
	double others = (double) ids->cardinality;
	double product = 1;

	for (int64 i = 0; i < column->common_count; i++)
		if (bb_bitmap_contains(ids, column->common[i].id))
		{
			product *= all ? column->common[i].frequency : 1 - column->common[i].frequency;
			others--;
		}
	product *= pow(all ? column->frequency : 1 - column->frequency, others);
	return column->not_null * (all ? product : 1 - product);
}

static double
share_holding_id(const Side *column, const Const *id)
{
	int64_t member = bb_datum_id(id->constvalue, id->constlen);
	BbBuffer bytes = bb_bitmap_from_sorted(&member, 1);
	BbSource source = bb_buffer_source(&bytes);
	BbReader ids;

	bb_reader_open(&ids, &source);
	return share_holding(column, &ids, true);
}

/* Guesses that were multiplied would soon come to no rows, so a table's tests share one. */
static double
share_of_guess(const RelOptInfo *rel)
{
	int guesses = 0;
	ListCell *each;

	foreach (each, rel->baserestrictinfo)
	{
		BbMembership other;

		guesses += bb_membership_of((Node *) lfirst_node(RestrictInfo, each)->clause, &other) &&
				   !IsA(other.set, Const);
	}
	return pow(BB_UNKNOWN_SHARE, 1.0 / Max(guesses, 1));
}

static BbShare
exact_share(double share)
{
	CLAMP_PROBABILITY(share);
	return (BbShare){share, share, share};
}

/* For a key that comes from the rows of a table. */
static BbShare
share_of_rows(PlannerInfo *root, const BbMembership *membership, Side *key)
{
	double distinct = distinct_values(key);
	double spread = bb_spread_over_partitions(root, (Node *) membership->key,
											  distinct > key->variable.rel->tuples / 10);
	BbSetSize size =
		bb_set_size(root, membership->call.function,
					estimate_expression_value(root, (Node *) membership->set), distinct * spread);
	Side set = {.constant = size.constant};

	if (size.constant != NULL)
		return exact_share(size.constant->constisnull ? 0
						   : membership->is_filter	  ? share_in_filter(&set, key)
													  : share_in_bitmap(&set, key));

	double others = membership->is_filter ? BB_DEFAULT_FPP : 0;
	double likely = size.is_guess ? share_of_guess(key->variable.rel) : size.likely;

	likely = key->not_null * (likely + (1 - likely) * others);
	return (BbShare){likely, Max(likely, key->not_null * size.most),
					 Max(likely, bb_share_beyond_join(root, (Node *) membership->key, &size))};
}

BbShare
bb_membership_share(PlannerInfo *root, const BbMembership *membership)
{
	Oid bitmap = bb_sibling_type(membership->call.function, "bitmap");
	BbShare share;
	Side key;
	Side set = {0};

	examine(root, (Node *) membership->key, bitmap, &key);
	if (key.variable.rel != NULL && key.not_null > 0)
		share = share_of_rows(root, membership, &key);
	else
	{
		examine(root, (Node *) membership->set, bitmap, &set);
		share = exact_share(key.not_null == 0 || set.not_null == 0 ? 0
							: !set.summarised					   ? BB_UNKNOWN_SHARE
							: key.constant != NULL ? share_holding_id(&set, key.constant)
												   : set.not_null * set.frequency);
	}
	ReleaseVariableStats(key.variable);
	ReleaseVariableStats(set.variable);
	return share;
}

/* Whether the holder has all, or any, of the other's members. */
static double
sets_share(const Side *holder, const Side *other, bool all)
{
	BbReader ids;

	if (holder->constant == NULL && other->constant != NULL)
	{
		open_constant(other, &ids);
		return share_holding(holder, &ids, all);
	}
	if (!holder->summarised || !other->summarised)
		return all ? UNKNOWN_FREQUENCY : 2 * UNKNOWN_FREQUENCY;
	return holder->not_null * other->not_null *
		   (all ? pow(holder->frequency, other->cardinality)
				: 1 - pow(1 - holder->frequency, other->cardinality));
}

/* A join's clause gets the same estimate whether it is seen as a join or, with a parameter, not. */
static Datum
estimate(FunctionCallInfo fcinfo)
{
	PlannerInfo *root = (PlannerInfo *) PG_GETARG_POINTER(0);
	BbCall call = {.function = get_opcode(PG_GETARG_OID(1)),
				   .arguments = (List *) PG_GETARG_POINTER(2)};
	PGFunction function = bb_function_address(call.function);
	Oid bitmap = bb_sibling_type(fcinfo->flinfo->fn_oid, "bitmap");
	BbMembership membership;
	Side sides[2];
	double share = UNKNOWN_FREQUENCY;

	if (list_length(call.arguments) != 2)
		PG_RETURN_FLOAT8(share);
	if (bb_membership_of_call(&call, &membership))
		PG_RETURN_FLOAT8(bb_membership_share(root, &membership).counted);
	examine(root, linitial(call.arguments), bitmap, &sides[0]);
	examine(root, lsecond(call.arguments), bitmap, &sides[1]);
	if (sides[0].not_null == 0 || sides[1].not_null == 0)
		share = 0;
	else if (function == bb_sql_bitmap_overlaps || function == bb_sql_bitmap_contains ||
			 function == bb_sql_bitmap_contained_by)
	{
		bool all = function != bb_sql_bitmap_overlaps;
		int holder = all ? function == bb_sql_bitmap_contained_by : sides[0].constant != NULL;

		share = sets_share(&sides[holder], &sides[!holder], all);
	}
	ReleaseVariableStats(sides[0].variable);
	ReleaseVariableStats(sides[1].variable);
	CLAMP_PROBABILITY(share);
	PG_RETURN_FLOAT8(share);
}

BB_SQL_FUNCTION(bb_sql_selectivity);
Datum
bb_sql_selectivity(PG_FUNCTION_ARGS)
{
	return estimate(fcinfo);
}

BB_SQL_FUNCTION(bb_sql_join_selectivity);
Datum
bb_sql_join_selectivity(PG_FUNCTION_ARGS)
{
	const SpecialJoinInfo *join = (const SpecialJoinInfo *) PG_GETARG_POINTER(4);
	double share = DatumGetFloat8(estimate(fcinfo));

	/* For these the planner wants the share of outer rows that match any inner one. */
	if (join != NULL && (join->jointype == JOIN_SEMI || join->jointype == JOIN_ANTI))
	{
		PlannerInfo *root = (PlannerInfo *) PG_GETARG_POINTER(0);
		int inner;

		if (bms_get_singleton_member(join->min_righthand, &inner))
			share = 1 - pow(1 - share, Max(root->simple_rel_array[inner]->rows, 1));
	}
	PG_RETURN_FLOAT8(share);
}

BB_SQL_FUNCTION(bb_sql_bitmap_unnest_support);
Datum
bb_sql_bitmap_unnest_support(PG_FUNCTION_ARGS)
{
	SupportRequestRows *request = (SupportRequestRows *) PG_GETARG_POINTER(0);
	BbCall call;
	BbReader reader;
	Side set;

	if (!IsA(request, SupportRequestRows) || request->root == NULL || request->node == NULL ||
		!bb_call_of(request->node, &call))
		PG_RETURN_POINTER(NULL);
	examine(request->root, linitial(call.arguments), bb_sibling_type(call.function, "bitmap"),
			&set);
	ReleaseVariableStats(set.variable);
	if (set.constant != NULL && !set.constant->constisnull)
	{
		open_constant(&set, &reader);
		set.cardinality = (double) reader.cardinality;
	}
	request->rows = set.not_null * set.cardinality;
	PG_RETURN_POINTER(set.constant != NULL || set.summarised ? request : NULL);
}
