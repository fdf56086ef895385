#include "pg/scan/paths.h"

#include <math.h>

#include "access/table.h"
#include "access/tableam.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/guc.h"

#include "pg/planning.h"
#include "pg/scan/clauses.h"
#include "pg/scan/costs.h"
#include "pg/scan/scan.h"

/* A choice counts at most so many of an index's entries, since it may do so in vain. */
#define MOST_COUNTED_ROWS 1000

static bool enable_scan = true;
static set_rel_pathlist_hook_type previous_hook;

static Path *
scan_path(const BbProspect *prospect, int workers, const BbDriver *order)
{
	CustomPath *path = makeNode(CustomPath);

	path->path.pathtype = T_CustomScan;
	path->path.parent = prospect->rel;
	path->path.pathtarget = prospect->rel->reltarget;
	path->path.param_info = prospect->parameters;
	path->path.parallel_aware = workers > 0;
	path->path.parallel_safe = prospect->rel->consider_parallel;
	path->path.parallel_workers = workers;
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	path->methods = &bb_scan_path_methods;
	bb_cost_scan(prospect, &path->path, order);
	return &path->path;
}

/*
 * Unlike add_path, it leaves the server's paths there. Only those can be given a join's parameters,
 * which a member of an Append needs when another member has an index for the join.
 */
static void
offer(RelOptInfo *rel, Path *path)
{
	int place = 0;

	while (place < list_length(rel->pathlist) &&
		   compare_path_costs(list_nth(rel->pathlist, place), path, TOTAL_COST) <= 0)
		place++;
	rel->pathlist = list_insert_nth(rel->pathlist, place, path);
}

/* The server's cheapest path in this order that takes no parameters. */
static Path *
plain_path(RelOptInfo *rel, List *pathkeys)
{
	ListCell *each;

	foreach (each, rel->pathlist)
	{
		Path *path = lfirst(each);

		if (!IsA(path, CustomPath) && path->param_info == NULL &&
			pathkeys_contained_in(pathkeys, path->pathkeys))
			return path;
	}
	return NULL;
}

static bool
uses_index(const Path *path)
{
	return path != NULL && (IsA(path, IndexPath) || IsA(path, BitmapHeapPath));
}

/*
 * A cursor may go back or name its row, which it cannot do through a choice. If this very planning
 * has loaded the library, the cursor shows only in the share of rows that is wanted.
 */
static bool
may_be_cursor(const PlannerInfo *root)
{
	return bb_planning_is_for_cursor() ||
		   (root->query_level == 1 && root->tuple_fraction > 0 && root->parse->limitCount == NULL);
}

/*
 * The server's costs are for data on disk and rest on a guess at the sets, so against one of its
 * index paths the scan runs only for the sets that it is known to win with. Gives whether that is
 * all sets.
 */
static bool
challenge(const BbProspect *prospect, Path *ours, Path *rival)
{
	List *bitmaps = NIL;
	List *most_members = NIL;
	int most_rows = 0;
	ListCell *each;

	if (bb_break_even(prospect, NULL, ours, rival) > 0)
	{
		bb_undercut(ours, rival);
		return true;
	}
	foreach (each, prospect->clauses)
	{
		RestrictInfo *clause = lfirst(each);
		List *tests = bb_listing_tests(clause->clause, prospect->rel->relid);

		if (list_length(tests) != 1)
			continue;

		const BbMembership *test = &((BbScanTest *) linitial(tests))->membership;

		if (contain_subplans((Node *) test->set))
			continue;

		double rows = Min(bb_break_even(prospect, clause, ours, rival), PG_INT32_MAX);
		double rows_per_key = bb_rows_per_key(prospect->root, prospect->rel, test->key);

		if (rows < 1)
			continue;
		bitmaps = lappend(bitmaps, test->set);
		most_members = lappend_int(most_members, (int) (rows / rows_per_key));
		if (rows_per_key > 2 && prospect->drivers != NIL)
			most_rows = Max(most_rows, (int) Min(rows, MOST_COUNTED_ROWS));
	}
	if (bitmaps != NIL && !may_be_cursor(prospect->root))
		offer(prospect->rel, bb_choice_path(ours, rival, bitmaps, most_members, most_rows));
	return false;
}

/* Whether the driver's walk reads no entry and no row that the server's scan would not. */
static bool
does_less(const BbProspect *prospect, const BbDriver *driver, const Path *rival)
{
	int limits = 0;
	ListCell *each;

	if (!IsA(rival, IndexPath) || ((IndexPath *) rival)->indexinfo != driver->index)
		return false;
	foreach (each, ((IndexPath *) rival)->indexclauses)
	{
		const NullTest *test = (NullTest *) lfirst_node(IndexClause, each)->rinfo->clause;

		limits += !IsA(test, NullTest) || test->nulltesttype != IS_NOT_NULL;
	}
	return limits <= driver->plan.limit_count &&
		   (rival->pathtype == T_IndexScan || bb_needs_only_key(driver, rival, prospect->clauses));
}

/* Whether it has offered a path in the order that the query wants, ties aside. */
static bool
offer_ordered(const BbProspect *prospect, const BbDriver *driver, ScanDirection direction)
{
	PlannerInfo *root = prospect->root;
	List *pathkeys = truncate_useless_pathkeys(
		root, prospect->rel, build_index_pathkeys(root, driver->index, direction));

	if (pathkeys == NIL)
		return false;

	Path *path = scan_path(prospect, 0, driver);
	Path *rival = plain_path(prospect->rel, pathkeys);

	path->pathkeys = pathkeys;
	((CustomPath *) path)->custom_private = list_make2(driver->index, makeInteger(direction));
	if (uses_index(rival) && does_less(prospect, driver, rival))
	{
		bb_undercut(path, rival);
		offer(prospect->rel, path);
	}
	else if (!uses_index(rival) || challenge(prospect, path, rival))
		offer(prospect->rel, path);
	return root->query_pathkeys == NIL || linitial(root->query_pathkeys) == linitial(pathkeys);
}

/*
 * An index in the query's order finds the first rows of a large set soon, and those of a small one
 * late. It need not break ties, which an incremental sort above can do.
 */
static void
challenge_order(const BbProspect *prospect)
{
	PlannerInfo *root = prospect->root;
	List *order = list_copy(root->query_pathkeys);
	ListCell *each;

	while (order != NIL && !uses_index(plain_path(prospect->rel, order)))
		order = list_delete_last(order);
	if (order == NIL || root->limit_tuples <= 0)
		return;
	foreach (each, order)
		if (!relation_can_be_sorted_early(root, prospect->rel,
										  ((PathKey *) lfirst(each))->pk_eclass, false))
			return;

	Path *rival = plain_path(prospect->rel, order);
	Path *sorted =
		(Path *) create_sort_path(root, prospect->rel, scan_path(prospect, 0, NULL), order, -1);

	if (challenge(prospect, sorted, rival))
		offer(prospect->rel, sorted);
}

static void
offer_whole_table(PlannerInfo *root, RelOptInfo *rel)
{
	BbProspect prospect =
		bb_prospect(root, rel, get_baserel_parampathinfo(root, rel, rel->lateral_relids));
	Path *rival = plain_path(rel, NIL);
	bool has_order = false;
	ListCell *each;

	if ((!enable_seqscan && prospect.drivers == NIL) ||
		(rival != NULL && rival->pathtype != T_SeqScan && !uses_index(rival)))
		return;
	if (prospect.parameters != NULL)
	{
		offer(rel, scan_path(&prospect, 0, NULL));
		return;
	}
	foreach (each, prospect.drivers)
	{
		has_order |= offer_ordered(&prospect, lfirst(each), ForwardScanDirection);
		has_order |= offer_ordered(&prospect, lfirst(each), BackwardScanDirection);
	}
	if (!has_order)
		challenge_order(&prospect);
	if (uses_index(rival) && !challenge(&prospect, scan_path(&prospect, 0, NULL), rival))
		return;
	offer(rel, scan_path(&prospect, 0, NULL));

	int workers = rel->consider_parallel ? compute_parallel_worker(rel, rel->pages, -1,
																   max_parallel_workers_per_gather)
										 : 0;

	if (workers > 0)
		add_partial_path(rel, scan_path(&prospect, workers, NULL));
}

/* The scan runs once for each row that brings a set. Gives what it takes parameters from. */
static List *
offer_for_join(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause, List *offered)
{
	Relids outer =
		bms_union(rel->lateral_relids, bms_difference(clause->clause_relids, rel->relids));
	ParamPathInfo *parameters = get_baserel_parampathinfo(root, rel, outer);

	if (parameters == NULL || list_member_ptr(offered, parameters) ||
		!list_member_ptr(parameters->ppi_clauses, clause))
		return offered;

	BbProspect prospect = bb_prospect(root, rel, parameters);

	if (enable_seqscan || prospect.drivers != NIL)
		offer(rel, scan_path(&prospect, 0, NULL));
	return lappend(offered, parameters);
}

/*
 * The scan reads heap pages itself. So it is not for other table access methods, nor for a table
 * that another extension has given paths of its own, whose rows may then lie elsewhere.
 */
static bool
is_plain_heap(const RelOptInfo *rel, const RangeTblEntry *entry)
{
	ListCell *each;

	if (entry->rtekind != RTE_RELATION || entry->inh || entry->tablesample != NULL ||
		(entry->relkind != RELKIND_RELATION && entry->relkind != RELKIND_MATVIEW))
		return false;
	foreach (each, rel->pathlist)
		if (((Path *) lfirst(each))->pathtype != T_SeqScan && !uses_index(lfirst(each)) &&
			!IsA(lfirst(each), TidPath) && !IsA(lfirst(each), TidRangePath))
			return false;

	Relation relation = table_open(entry->relid, NoLock);
	bool heap = relation->rd_tableam == GetHeapamTableAmRoutine();

	table_close(relation, NoLock);
	return heap;
}

static bool
has_test(const RelOptInfo *rel, List *clauses)
{
	ListCell *each;

	foreach (each, clauses)
		if (bb_has_scan_test(lfirst_node(RestrictInfo, each)->clause, rel->relid))
			return true;
	return false;
}

/*
 * An Append within another keeps only its cheapest path, so one over the server's paths is added.
 */
static void
keep_plain_append(PlannerInfo *root, RelOptInfo *rel)
{
	const AppendPath *cheapest = (AppendPath *) plain_path(rel, NIL);
	List *members = NIL;
	ListCell *each;

	if (cheapest == NULL || !IsA(cheapest, AppendPath))
		return;
	foreach (each, cheapest->subpaths)
	{
		Path *member = lfirst(each);
		Path *plain = IsA(member, CustomPath) ? plain_path(member->parent, NIL) : member;

		if (plain == NULL)
			return;
		members = lappend(members, plain);
	}
	offer(rel, (Path *) create_append_path(root, rel, members, NIL, NIL, NULL, 0, false, -1));
}

static void
add_paths(PlannerInfo *root, RelOptInfo *rel, const RangeTblEntry *entry)
{
	bool restricts = has_test(rel, rel->baserestrictinfo);
	List *offered = NIL;
	ListCell *each;

	if ((!restricts && !has_test(rel, rel->joininfo)) || IS_DUMMY_REL(rel))
		return;
	if (entry->inh && IS_OTHER_REL(rel))
		keep_plain_append(root, rel);
	if (entry->inh)
		bb_prune_partitions(root, rel);
	if (!is_plain_heap(rel, entry))
		return;

	/* WHERE CURRENT OF can be run only by a TID scan. */
	foreach (each, rel->baserestrictinfo)
		if (IsA(lfirst_node(RestrictInfo, each)->clause, CurrentOfExpr))
			return;
	if (restricts)
		offer_whole_table(root, rel);
	foreach (each, rel->joininfo)
		if (bb_has_scan_test(lfirst_node(RestrictInfo, each)->clause, rel->relid) &&
			join_clause_is_movable_to(lfirst(each), rel))
			offered = offer_for_join(root, rel, lfirst(each), offered);
}

/* Another extension's hook sees our paths as it does the server's, and can remove or wrap them. */
static void
add_paths_first(PlannerInfo *root, RelOptInfo *rel, Index number, RangeTblEntry *entry)
{
	if (enable_scan)
		add_paths(root, rel, entry);
	if (previous_hook != NULL)
		previous_hook(root, rel, number, entry);
}

void
bb_scan_init(void)
{
	DefineCustomBoolVariable("bitbloom.enable_scan", "Lets the planner use the membership scan.",
							 NULL, &enable_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bb_scan_methods);
	RegisterCustomScanMethods(&bb_choice_methods);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_paths_first;
}
