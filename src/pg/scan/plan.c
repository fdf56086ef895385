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

/* The clauses come in the plain plan's order. Under a partitionwise join they are copies. */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);
	BbScanPlan *scan = palloc0(sizeof(BbScanPlan));
	List *drivers = drivers_of(root, path, clauses, &scan->order);
	List *own = NIL;
	List *places = NIL;
	List *packed_drivers = NIL;
	List *limits = NIL;
	List *values = NIL;
	ListCell *each;
	ListCell *other;

	foreach (each, clauses)
	{
		RestrictInfo *clause = lfirst(each);
		BbClausePlace *place = palloc0(sizeof(BbClausePlace));

		if (clause->pseudoconstant)
			continue;
		scan->has_policies |= clause->security_level > rel->baserestrict_min_security;
		if (!bb_has_scan_test(clause->clause, rel->relid))
		{
			plan->scan.plan.qual = lappend(plan->scan.plan.qual, clause->clause);
			continue;
		}
		foreach (other, drivers)
		{
			BbDriver *driver = lfirst(other);

			if (driver->clause != clause)
				continue;
			driver->plan.clause = list_length(own);
			driver->plan.key_only = bb_needs_only_key(driver, &path->path, clauses);
			packed_drivers = lappend(packed_drivers, bb_pack(&driver->plan, sizeof(BbDriverPlan)));
			limits = list_concat(limits, driver->limits);
			values = list_concat(values, driver->values);
		}
		place->quals_before = list_length(plan->scan.plan.qual);
		place->may_lead = restriction_is_securely_promotable(clause, rel) &&
						  bb_tests_only_columns(clause->clause, rel->relid);
		places = lappend(places, bb_pack(place, sizeof(BbClausePlace)));
		own = lappend(own, clause->clause);
	}
	scan->rows = rel->tuples;
	scan->pages = rel->pages;
	scan->reads_all = is_drained(root, &path->path) || wants_all(root);
	plan->scan.plan.targetlist = target_list;
	plan->scan.scanrelid = rel->relid;
	plan->flags = path->flags;
	plan->custom_exprs = list_make2(own, values);
	plan->custom_private =
		list_make4(list_make1(bb_pack(scan, sizeof(BbScanPlan))), places, packed_drivers, limits);
	plan->methods = &bb_scan_methods;
	return &plan->scan.plan;
}

const CustomPathMethods bb_scan_path_methods = {.CustomName = BB_SCAN_NAME,
												.PlanCustomPath = make_plan};
