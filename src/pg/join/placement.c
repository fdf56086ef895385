/*
 * Going over a finished plan from the top, and giving filters to the hash joins that gain by them.
 */
#include "pg/join/descent.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "optimizer/clauses.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/plancache.h"
#include "utils/syscache.h"

#include "pg/join/plans.h"
#include "pg/planner/calls.h"
#include "pg/planning.h"
#include "pg/scan/demand.h"
#include "pg/scan/plan.h"

/* A cheaper plan reads too few rows for any filter, and is not even looked at. */
#define LEAST_COST 200

/* The server numbers its nodes from 0, and these keep clear of them. */
#define FIRST_NODE_ID (1 << 28)

/* A join with a whole table needs no filter, unless it is expected to keep less than this share. */
#define MOST_KEPT 0.7

/* The probe side goes first if it costs at most this share of the build side. */
#define REVERSE_COST_SHARE 0.5

/* Where a node stands. */
typedef struct Setting
{
	bool may_run_again;
	bool is_drained;	/* all its rows are certain to be read */
	bool may_stop_soon; /* there is cause to think that few will be */
	bool is_in_workers;
} Setting;

typedef struct Sides
{
	HashJoin *join;
	Setting setting;
	bool is_reverse;
	bool is_early;
} Sides;

static bool enabled;

/*
 * Make the clause one more part of the filter's key, if its sides allow. The server computes a
 * later key only for rows whose earlier ones are not null, so a later one must be a plain column.
 */
static bool
add_part(BbPlacement *filter, const Sides *sides, int number, BbWay *way, List **source_keys)
{
	const OpExpr *clause = list_nth(sides->join->hashclauses, number);
	Expr *keys[2] = {list_nth(sides->join->hashkeys, number),
					 list_nth(((Hash *) innerPlan(sides->join))->hashkeys, number)};
	int to = sides->is_reverse;
	const Var *column = filter->form.is_exact ? bb_key_var(keys[to]) : bb_plain_column(keys[to]);
	int part = filter->form.part_count;
	Oid functions[2];

	if (column == NULL || part == BB_MOST_KEY_PARTS || !op_strict(clause->opno) ||
		contain_subplans((Node *) keys[!to]) ||
		((number > 0 || sides->is_reverse) && bb_key_var(keys[!to]) == NULL) ||
		!get_op_hash_functions(clause->opno, &functions[0], &functions[1]))
		return false;
	way->columns[part] = column->varattno;
	filter->equalities[part] = clause->opno;
	filter->form.hash_functions[part] = functions[to];
	filter->source.form.hash_functions[part] = functions[!to];
	filter->form.collations[part] = filter->source.form.collations[part] = clause->inputcollid;
	filter->form.part_count = filter->source.form.part_count = part + 1;
	*source_keys = lappend(*source_keys, keys[!to]);
	return true;
}

static Plan **
side_of(HashJoin *join, bool is_build)
{
	return is_build ? &outerPlan(innerPlan(join)) : &outerPlan(join);
}

static void
add_source(BbStatement *statement, const Sides *sides, const BbFilterSource *source, List *keys)
{
	Plan **side = side_of(sides->join, !sides->is_reverse);

	if (!bb_is_custom(*side, &bb_collector_methods))
		*side = (Plan *) bb_wrap(*side, &bb_collector_methods, statement->next_node_id++);

	CustomScan *collector = (CustomScan *) *side;

	collector->scan.plan.parallel_aware = sides->join->join.plan.parallel_aware;
	collector->custom_private =
		lappend(collector->custom_private, bb_pack(source, sizeof(BbFilterSource)));
	collector->custom_exprs = lappend(collector->custom_exprs, keys);
	statement->planned->paramExecTypes = lappend_oid(statement->planned->paramExecTypes, BYTEAOID);
}

/*
 * A filter on one of the join's clauses, or for -1 on all of them together. Gives whether it is
 * used.
 */
static bool
place(BbStatement *statement, const Sides *sides, int clause)
{
	BbPlacement *filter = palloc0(sizeof(BbPlacement));
	BbWay way = {.loops = 1, .may_stop_soon = sides->setting.may_stop_soon};
	List *keys = NIL;

	filter->statement = statement;
	filter->keys = (*side_of(sides->join, !sides->is_reverse))->plan_rows;
	filter->is_rebuilt = sides->setting.may_run_again;
	filter->is_early = sides->is_early;
	filter->source.number = list_length(statement->planned->paramExecTypes);
	filter->source.is_reverse = sides->is_reverse;
	filter->form.is_exact = filter->source.form.is_exact =
		clause >= 0 && bb_is_exact_equality(list_nth_oid(sides->join->hashoperators, clause));
	for (int i = 0; i < list_length(sides->join->hashclauses); i++)
		if (clause < 0 || clause == i)
			add_part(filter, sides, i, &way, &keys);
	if (list_length(keys) < (clause < 0 ? 2 : 1))
		return false;
	bb_descend(filter, side_of(sides->join, sides->is_reverse), way);
	if (filter->source.tests == 0)
		return false;
	filter->source.builds_first =
		!sides->is_reverse && sides->is_early && filter->wants_to_be_early;
	add_source(statement, sides, &filter->source, keys);
	return true;
}

static bool
place_all(BbStatement *statement, const Sides *sides)
{
	bool placed = false;

	for (int clause = -1; clause < list_length(sides->join->hashclauses); clause++)
		placed |= place(statement, sides, clause);
	return placed;
}

/*
 * The planner hashes the side with fewer distinct keys or narrower rows, which can be much the
 * dearer to make. The join reads all its probe side only if it keeps that side's rows and is itself
 * read to the end. Otherwise reading it first must be harmless.
 */
static bool
should_reverse(const BbStatement *statement, HashJoin *join, Setting setting)
{
	JoinType type = join->join.jointype;
	bool keeps_probe_side = type == JOIN_LEFT || type == JOIN_ANTI;
	Plan *probe = outerPlan(join);

	return (keeps_probe_side || type == JOIN_INNER || type == JOIN_SEMI) &&
		   !setting.may_run_again && !setting.is_in_workers && !setting.may_stop_soon &&
		   probe->total_cost <= innerPlan(join)->total_cost * REVERSE_COST_SHARE &&
		   bb_is_restricted(probe) &&
		   ((keeps_probe_side && setting.is_drained) || !bb_can_fail(probe, statement->planned));
}

/*
 * The server first fetches one row of the probe side, if that is cheap, and builds nothing if there
 * is none. Building first must then be harmless, and not take longer than that side would.
 */
static bool
can_build_first(const BbStatement *statement, HashJoin *join, Setting setting)
{
	const Plan *probe = outerPlan(join);
	Plan *build = innerPlan(join);

	return bb_is_right_join(join->join.jointype) || probe->startup_cost >= build->total_cost ||
		   (!setting.may_run_again && build->total_cost <= probe->total_cost &&
			!bb_can_fail(build, statement->planned));
}

static void
consider(BbStatement *statement, HashJoin *join, Setting setting)
{
	JoinType type = join->join.jointype;
	Plan *probe = outerPlan(join);

	if (should_reverse(statement, join, setting) &&
		place_all(statement, &(Sides){join, setting, .is_reverse = true, .is_early = true}))
	{
		/* This is what makes the join turn to that side first. */
		outerPlan(join)->startup_cost = 0;
		return;
	}
	if ((type == JOIN_INNER || type == JOIN_SEMI || bb_is_right_join(type)) &&
		(bb_is_restricted(innerPlan(join)) ||
		 join->join.plan.plan_rows < probe->plan_rows * MOST_KEPT))
		place_all(statement,
				  &(Sides){join, setting, .is_early = can_build_first(statement, join, setting)});
}

static Setting
setting_below(const Plan *plan, const Plan *child, Setting setting)
{
	bool is_inner = child == innerPlan(plan);

	setting.may_run_again |= is_inner && (IsA(plan, NestLoop) || IsA(plan, RecursiveUnion));
	setting.is_in_workers |= IsA(plan, Gather) || IsA(plan, GatherMerge);
	setting.is_drained = bb_drains_children(plan, setting.is_drained);
	setting.may_stop_soon =
		!bb_drains_children(plan, false) &&
		(setting.may_stop_soon || IsA(plan, Limit) || (is_inner && IsA(plan, NestLoop)));
	return setting;
}

static void
visit(BbStatement *statement, Plan *plan, Setting setting)
{
	ListCell *each;

	if (IsA(plan, HashJoin))
		consider(statement, (HashJoin *) plan, setting);
	foreach (each, bb_children(plan))
		visit(statement, *(Plan **) lfirst(each),
			  setting_below(plan, *(Plan **) lfirst(each), setting));
}

static bool
any_node(const PlannedStmt *planned, bool (*holds)(Plan *plan, void *context), void *context)
{
	ListCell *each;

	foreach (each, planned->subplans)
		if (lfirst(each) != NULL && bb_any_node(lfirst(each), holds, context))
			return true;
	return bb_any_node(planned->planTree, holds, context);
}

static bool
is_hash_join(Plan *plan, void *unused)
{
	return IsA(plan, HashJoin);
}

/* The expressions of these nodes are not looked into. */
static bool
may_be_volatile(Plan *plan, void *unused)
{
	return IsA(plan, FunctionScan) || IsA(plan, ValuesScan) || IsA(plan, SampleScan) ||
		   bb_is_volatile(plan, false);
}

static bool
has_policies(Oid table)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
	bool has = ((Form_pg_class) GETSTRUCT(row))->relrowsecurity;

	ReleaseSysCache(row);
	return has;
}

/* False if it has a security barrier. A finished plan does not show where that lies. */
static bool
survey(BbStatement *statement)
{
	ListCell *each;

	foreach (each, statement->planned->rtable)
	{
		const RangeTblEntry *entry = lfirst(each);

		if (entry->security_barrier)
			return false;
		if (entry->rtekind != RTE_RELATION)
			continue;
		statement->has_policies |= has_policies(entry->relid);
		statement->writes_through_view |=
			entry->relkind == RELKIND_VIEW && entry->rellockmode != AccessShareLock;
	}
	foreach (each, statement->planned->subplans)
		statement->has_volatile_subplans |=
			lfirst(each) != NULL && bb_any_node(lfirst(each), may_be_volatile, NULL);
	return true;
}

static bool
scans_cte(Plan *plan, void *number)
{
	return IsA(plan, CteScan) && ((CteScan *) plan)->ctePlanId == *(int *) number;
}

/* Any other subplan may be that of an EXISTS, which wants one row. */
static bool
is_cte(const PlannedStmt *planned, int number)
{
	return any_node(planned, scans_cte, &number);
}

static void
add_filters(PlannedStmt *planned)
{
	BbStatement statement = {.planned = planned, .next_node_id = FIRST_NODE_ID};
	ListCell *each;

	if (!any_node(planned, is_hash_join, NULL) || !survey(&statement))
		return;
	visit(&statement, planned->planTree, (Setting){.may_stop_soon = bb_planning_is_for_cursor()});
	foreach (each, planned->subplans)
	{
		Plan *plan = lfirst(each);

		if (plan != NULL)
			visit(&statement, plan,
				  (Setting){.may_stop_soon = !is_cte(planned, foreach_current_index(each) + 1),
							.may_run_again = !bms_is_empty(plan->extParam) ||
											 bms_is_member(foreach_current_index(each) + 1,
														   planned->rewindPlanIDs)});
	}
}

void
bb_join_add_filters(PlannedStmt *planned)
{
	if (enabled && planned->planTree->total_cost >= LEAST_COST)
		add_filters(planned);
}

static void
assign_enabled(bool value, void *extra)
{
	if (value != enabled)
		ResetPlanCache();
}

void
bb_join_init(void)
{
	DefineCustomBoolVariable("bitbloom.runtime_filters",
							 "Lets hash joins hand their keys to the scans of their other side.",
							 NULL, &enabled, false, PGC_USERSET, GUC_EXPLAIN, NULL, assign_enabled,
							 NULL);
	RegisterCustomScanMethods(&bb_collector_methods);
	RegisterCustomScanMethods(&bb_tester_methods);
}
