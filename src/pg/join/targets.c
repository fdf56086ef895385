/*
 * Giving a filter to a scan. A sequential scan of a heap becomes a membership scan, which tests a
 * page at a time and can use an index. Any other keeps its node, and gets a tester above it.
 */
#include "pg/join/descent.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_statistic.h"
#include "catalog/pg_type.h"
#include "optimizer/cost.h"
#include "parser/parsetree.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/join/plans.h"
#include "pg/scan/plan.h"
#include "pg/scan/scan.h"

/* A filter pays on a scan that reads at least so many rows, and so many for each of its keys. */
#define LEAST_ROWS 10000
#define LEAST_ROWS_PER_KEY 2

/* A child table is under its parent's policies. */
static bool
may_hide_rows(const BbStatement *statement, Relation table, Index number)
{
	ListCell *each;

	if (statement->writes_through_view || table->rd_rel->relrowsecurity)
		return true;
	foreach (each, statement->has_policies ? statement->planned->appendRelations : NIL)
		if (lfirst_node(AppendRelInfo, each)->child_relid == number)
			return true;
	return false;
}

static double
rows_per_id(Relation table, AttrNumber column, double rows)
{
	HeapTuple row = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(RelationGetRelid(table)),
									Int16GetDatum(column), BoolGetDatum(false));
	double distinct = 0;

	if (HeapTupleIsValid(row))
	{
		distinct = ((Form_pg_statistic) GETSTRUCT(row))->stadistinct;
		ReleaseSysCache(row);
	}
	return distinct == 0 ? 1 : Max(distinct < 0 ? -1 / distinct : rows / distinct, 1);
}

static bool
can_drive(Relation index, AttrNumber column)
{
	return index->rd_rel->relam == BTREE_AM_OID && index->rd_index->indisvalid &&
		   !index->rd_index->indcheckxmin && index->rd_index->indkey.values[0] == column &&
		   RelationGetIndexPredicate(index) == NIL &&
		   bb_is_exact_equality(get_opfamily_member(index->rd_opfamily[0], index->rd_opcintype[0],
													index->rd_opcintype[0],
													BTEqualStrategyNumber)) &&
		   (index->rd_opfamily[0] == INTEGER_BTREE_FAM_OID || index->rd_opcintype[0] == DATEOID);
}

/* The smallest btree that leads with the column. The planner has locked them all. */
static Oid
index_on(Relation table, AttrNumber column)
{
	Oid best = InvalidOid;
	int32 least_pages = PG_INT32_MAX;
	ListCell *each;

	foreach (each, enable_indexscan ? RelationGetIndexList(table) : NIL)
	{
		Relation index = index_open(lfirst_oid(each), AccessShareLock);

		if (can_drive(index, column) && index->rd_rel->relpages < least_pages)
		{
			best = lfirst_oid(each);
			least_pages = index->rd_rel->relpages;
		}
		index_close(index, NoLock);
	}
	return best;
}

static CustomScan *
as_membership_scan(const Scan *scan, Relation table, double rows, const BbWay *way)
{
	CustomScan *plan = makeNode(CustomScan);
	BbScanPlan *settings = palloc0(sizeof(BbScanPlan));

	settings->rows = rows;
	settings->pages = table->rd_rel->relpages;
	settings->reads_all = !way->may_stop_soon;
	plan->scan = *scan;
	plan->scan.plan.type = T_CustomScan;
	bb_plan_begin(plan, settings);
	return plan;
}

static void
add_to_scan(BbPlacement *filter, CustomScan *scan, Relation table, const BbFilterUse *use,
			List *keys)
{
	const BbScanPlan *settings =
		bb_unpack(linitial(bb_plan_private(&scan->scan.plan, BB_PLAN_SCAN)));
	AttrNumber column = linitial_node(Var, keys)->varattno;
	BbDriverPlan *driver = palloc0(sizeof(BbDriverPlan));

	driver->clause = list_length(bb_plan_expressions(&scan->scan.plan, BB_PLAN_CLAUSES)) +
					 list_length(bb_plan_private(&scan->scan.plan, BB_PLAN_FILTERS));
	bb_plan_add(scan->custom_private, BB_PLAN_FILTERS, bb_pack(use, sizeof(BbFilterUse)));
	bb_plan_add(scan->custom_exprs, BB_PLAN_FILTER_KEYS, keys);

	/* Rows keep the table's order only if all are looked up first, which a LIMIT would not repay.
	 */
	if (!use->form.is_exact || !use->may_lead || !settings->reads_all ||
		!ScanDirectionIsNoMovement(settings->order))
		return;
	driver->index = index_on(table, column);
	driver->column = 1;
	driver->entries = settings->rows;
	driver->rows_per_id = rows_per_id(table, column, settings->rows);
	if (!OidIsValid(driver->index))
		return;
	bb_plan_add(scan->custom_private, BB_PLAN_DRIVERS, bb_pack(driver, sizeof(BbDriverPlan)));
	filter->wants_to_be_early = true;
}

static void
add_to_tester(BbPlacement *filter, Plan **node, const BbFilterUse *use, List *keys)
{
	if (!bb_is_custom(*node, &bb_tester_methods))
		*node = (Plan *) bb_wrap(*node, &bb_tester_methods, filter->statement->next_node_id++);

	CustomScan *tester = (CustomScan *) *node;

	tester->custom_private = lappend(tester->custom_private, bb_pack(use, sizeof(BbFilterUse)));
	tester->custom_exprs = lappend(tester->custom_exprs, keys);
}

/* A partition is worth it whatever its size, since it may not have to be read at all. */
static bool
pays(const BbPlacement *filter, Relation table, double rows)
{
	return (table != NULL && table->rd_rel->relispartition) ||
		   rows >= Max(LEAST_ROWS, filter->keys * LEAST_ROWS_PER_KEY);
}

void
bb_give_to_scan(BbPlacement *filter, Plan **node, List *keys, const BbWay *way)
{
	const Scan *scan =
		(Scan *) (bb_is_custom(*node, &bb_tester_methods) ? outerPlan(*node) : *node);
	const RangeTblEntry *entry = rt_fetch(scan->scanrelid, filter->statement->planned->rtable);
	Relation table = IsA(scan, CteScan) ? NULL : table_open(entry->relid, NoLock);
	bool reads_pages = table != NULL && (IsA(scan, SeqScan) || IsA(scan, CustomScan));
	double rows = Max(scan->plan.plan_rows, reads_pages ? table->rd_rel->reltuples : 0);
	BbFilterUse *use = palloc0(sizeof(BbFilterUse));

	use->number = filter->source.number;
	use->form = filter->form;
	use->may_lead = table == NULL || !may_hide_rows(filter->statement, table, scan->scanrelid);
	use->may_rest = !way->is_grouped;
	if (!way->is_marked && pays(filter, table, rows * way->loops) &&
		(!reads_pages || table->rd_tableam == GetHeapamTableAmRoutine()))
	{
		if (reads_pages && IsA(scan, SeqScan))
			*node = (Plan *) as_membership_scan(scan, table, rows, way);
		if (reads_pages)
			add_to_scan(filter, (CustomScan *) *node, table, use, keys);
		else
			add_to_tester(filter, node, use, keys);
		filter->source.tests += Max(rows * way->loops, 1);
		filter->wants_to_be_early |=
			way->passes_blocker || (table != NULL && table->rd_rel->relispartition);
	}
	if (table != NULL)
		table_close(table, NoLock);
}
