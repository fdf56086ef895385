/* Turning a scan's path into its plan. */
#include "pg/scan/paths.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "pg/scan/clauses.h"
#include "pg/scan/indexes.h"
#include "pg/scan/scan.h"

Const *
bb_pack(const void *data, size_t size)
{
	bytea *bytes = palloc(VARHDRSZ + size);

	SET_VARSIZE(bytes, VARHDRSZ + size);
	memcpy(VARDATA(bytes), data, size);
	return makeConst(BYTEAOID, -1, InvalidOid, -1, PointerGetDatum(bytes), false, false);
}

void *
bb_unpack(const Const *packed)
{
	const bytea *bytes = (const bytea *) DatumGetPointer(packed->constvalue);

	return memcpy(palloc(VARSIZE(bytes) - VARHDRSZ), VARDATA(bytes), VARSIZE(bytes) - VARHDRSZ);
}

void
bb_plan_begin(CustomScan *plan, const BbScanPlan *scan)
{
	plan->custom_exprs = list_make3(NIL, NIL, NIL);
	plan->custom_private =
		list_make5(list_make1(bb_pack(scan, sizeof(BbScanPlan))), NIL, NIL, NIL, NIL);
	plan->custom_relids = bms_make_singleton((int) plan->scan.scanrelid);
	plan->methods = &bb_scan_methods;
}

/* Grouping or sorting takes all rows before it gives the first, however few of those are wanted. */
static bool
is_drained(const PlannerInfo *root, const Path *path)
{
	const Query *query = root->parse;

	return (query->hasAggs && query->groupClause == NIL) ||
		   (path->pathkeys == NIL && (query->groupClause != NIL || query->sortClause != NIL));
}

/* A subquery may be planned before its outer query knows how many rows it wants. */
static bool
wants_all(const PlannerInfo *root)
{
	for (const PlannerInfo *outer = root->parent_root; outer != NULL; outer = outer->parent_root)
		if (outer->parse->limitCount != NULL)
			return false;
	return root->tuple_fraction <= 0;
}

/* Only those of the path's index, if it has an order; and that is the order of their ids. */
static List *
drivers_of(PlannerInfo *root, const CustomPath *path, List *clauses, ScanDirection *order)
{
	List *drivers = bb_find_drivers(root, path->path.parent, clauses);
	List *in_order = NIL;
	ListCell *each;

	if (path->custom_private == NIL)
		return bb_best_drivers(drivers);
	foreach (each, drivers)
	{
		BbDriver *driver = lfirst(each);
		int direction = intVal(lsecond(path->custom_private));

		if (driver->index != linitial(path->custom_private) ||
			(in_order != NIL &&
			 driver->plan.column != ((BbDriver *) linitial(in_order))->plan.column))
			continue;
		*order = driver->index->reverse_sort[driver->plan.column - 1] ? -direction : direction;
		in_order = lappend(in_order, driver);
	}
	if (in_order == NIL)
		elog(ERROR, "membership scan has lost its index");
	return in_order;
}

static void
add_driver(CustomScan *plan, BbDriver *driver, bool key_only)
{
	ListCell *limit;
	ListCell *value;

	driver->plan.clause = list_length(bb_plan_expressions(&plan->scan.plan, BB_PLAN_CLAUSES));
	driver->plan.key_only = key_only;
	bb_plan_add(plan->custom_private, BB_PLAN_DRIVERS,
				bb_pack(&driver->plan, sizeof(BbDriverPlan)));
	forboth(limit, driver->limits, value, driver->values)
	{
		bb_plan_add(plan->custom_private, BB_PLAN_LIMITS, lfirst(limit));
		bb_plan_add(plan->custom_exprs, BB_PLAN_LIMIT_VALUES, lfirst(value));
	}
}

static void
add_clause(CustomScan *plan, RelOptInfo *rel, RestrictInfo *clause)
{
	BbClausePlace *place = palloc0(sizeof(BbClausePlace));

	place->quals_before = list_length(plan->scan.plan.qual);
	place->may_lead = restriction_is_securely_promotable(clause, rel) &&
					  bb_tests_only_columns(clause->clause, rel->relid);
	bb_plan_add(plan->custom_private, BB_PLAN_PLACES, bb_pack(place, sizeof(BbClausePlace)));
	bb_plan_add(plan->custom_exprs, BB_PLAN_CLAUSES, clause->clause);
}

/* The clauses come in the plain plan's order. Under a partitionwise join they are copies. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	BbScanPlan *scan = palloc0(sizeof(BbScanPlan));
	List *drivers = drivers_of(root, path, clauses, &scan->order);
	ListCell *each;
	ListCell *driver;

	scan->rows = rel->tuples;
	scan->pages = rel->pages;
	scan->reads_all = is_drained(root, &path->path) || wants_all(root);
	foreach (each, clauses)
		scan->has_policies |=
			lfirst_node(RestrictInfo, each)->security_level > rel->baserestrict_min_security;
	plan->scan.plan.targetlist = target_list;
	plan->scan.scanrelid = rel->relid;
	plan->flags = path->flags;
	bb_plan_begin(plan, scan);
	foreach (each, clauses)
	{
		RestrictInfo *clause = lfirst(each);

		if (clause->pseudoconstant)
			continue;
		foreach (driver, drivers)
			if (((BbDriver *) lfirst(driver))->clause == clause)
				add_driver(plan, lfirst(driver),
						   bb_needs_only_key(lfirst(driver), &path->path, clauses));
		if (bb_has_scan_test(clause->clause, rel->relid))
			add_clause(plan, rel, clause);
		else
			plan->scan.plan.qual = lappend(plan->scan.plan.qual, clause->clause);
	}
	return &plan->scan.plan;
}

const CustomPathMethods bb_scan_path_methods = {.CustomName = BB_SCAN_NAME,
												.PlanCustomPath = make_plan};
