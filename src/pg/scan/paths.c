#include "pg/scan/scan.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/guc.h"
#include "utils/spccache.h"

/* Testing a row in a batch takes about this share of the time that a plain scan spends on it. */
#define BATCHED_ROW_SHARE 0.25

static bool enable_scan = true;
static set_rel_pathlist_hook_type previous_hook;

bool
bb_scannable(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause, BbMembership *membership)
{
	if (clause->pseudoconstant || !bb_membership_of((Node *) clause->clause, membership))
		return false;

	const Var *column = bb_membership_column(membership);

	/* A filter can raise an error about a key, so it must not see rows that a policy hides. */
	return column != NULL && column->varno == rel->relid &&
		   !bms_is_member((int) rel->relid, pull_varnos(root, (Node *) membership->set)) &&
		   !contain_volatile_functions((Node *) membership->set) &&
		   (!membership->is_filter || restriction_is_securely_promotable(clause, rel));
}

/* The smallest btree that leads with the column, if the set is a bitmap. */
static Oid
choose_index(const RelOptInfo *rel, const BbMembership *membership)
{
	const IndexOptInfo *best = NULL;
	ListCell *each;

	if (membership->is_filter || !enable_indexscan)
		return InvalidOid;
	foreach (each, rel->indexlist)
	{
		const IndexOptInfo *index = lfirst(each);

		if (index->relam == BTREE_AM_OID && !index->hypothetical &&
			index->indexkeys[0] == bb_membership_column(membership)->varattno &&
			index->opfamily[0] == INTEGER_BTREE_FAM_OID &&
			(index->indpred == NIL || index->predOK) &&
			(best == NULL || index->pages < best->pages))
			best = index;
	}
	return best == NULL ? InvalidOid : best->indexoid;
}

static Const *
number_constant(double number)
{
	return makeConst(FLOAT8OID, -1, InvalidOid, sizeof(float8), Float8GetDatum(number), false,
					 FLOAT8PASSBYVAL);
}

static bool
needs_only(const RelOptInfo *rel, const Var *column, const CustomPath *path, List *clauses)
{
	Bitmapset *needed = NULL;

	pull_varattnos((Node *) path->path.pathtarget->exprs, rel->relid, &needed);
	pull_varattnos((Node *) clauses, rel->relid, &needed);
	return bms_is_empty(
		bms_del_member(needed, column->varattno - FirstLowInvalidHeapAttributeNumber));
}

/*
 * The path's own clause is found again among those given. If the path has been moved under a
 * partitionwise join they are copies, and then any on the same column of the same sort will do.
 */
static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
		  List *children)
{
	RestrictInfo *chosen = linitial(path->custom_private);
	CustomScan *plan = makeNode(CustomScan);
	BbMembership wanted;
	BbMembership found;

	bb_membership_of((Node *) chosen->clause, &wanted);
	for (int i = 0; !list_member_ptr(clauses, chosen); i++)
	{
		if (i == list_length(clauses))
			elog(ERROR, "membership scan has lost its clause");
		if (bb_scannable(root, rel, list_nth(clauses, i), &found) &&
			found.is_filter == wanted.is_filter && equal(found.key, wanted.key))
			chosen = list_nth(clauses, i);
	}
	bb_membership_of((Node *) chosen->clause, &wanted);
	plan->scan.plan.targetlist = target_list;
	plan->scan.plan.qual =
		extract_actual_clauses(list_delete_ptr(list_copy(clauses), chosen), false);
	plan->scan.scanrelid = rel->relid;
	plan->flags = path->flags;
	plan->custom_exprs = list_make1(chosen->clause);
	plan->custom_private = list_make4(
		makeConst(OIDOID, -1, InvalidOid, sizeof(Oid), ObjectIdGetDatum(choose_index(rel, &wanted)),
				  false, true),
		number_constant(rel->tuples), number_constant(rel->pages),
		makeBoolConst(needs_only(rel, bb_membership_column(&wanted), path, plan->scan.plan.qual),
					  false));
	plan->methods = &bb_scan_methods;
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BB_SCAN_NAME,
											   .PlanCustomPath = make_plan};

/* The share of the work that falls to each process, as the server reckons it. */
static double
parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers + (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

static void
set_costs(PlannerInfo *root, Path *path, RestrictInfo *clause, const BbMembership *membership)
{
	RelOptInfo *rel = path->parent;
	List *clauses = list_concat_copy(rel->baserestrictinfo,
									 path->param_info ? path->param_info->ppi_clauses : NIL);
	double matches =
		rel->tuples * clause_selectivity(root, (Node *) clause, (int) rel->relid, JOIN_INNER, NULL);
	double divisor = parallel_divisor(path->parallel_workers);
	double page_cost;
	QualCost set_cost;
	QualCost others;

	get_tablespace_page_costs(rel->reltablespace, NULL, &page_cost);
	cost_qual_eval_node(&set_cost, (Node *) membership->set, root);
	cost_qual_eval(&others, list_delete_ptr(clauses, clause), root);

	double row_cost = cpu_tuple_cost * BATCHED_ROW_SHARE;
	double finding = rel->pages * page_cost + rel->tuples * row_cost / divisor;

	if (OidIsValid(choose_index(rel, membership)))
	{
		double whole = rel->pages * page_cost + rel->tuples * row_cost;
		double index_share = matches * (BB_DESCENT_EFFORT + BB_FETCH_EFFORT) /
							 (rel->tuples + rel->pages * BB_PAGE_EFFORT + 1);

		/*
		 * An unknown set may well be small. Workers would then only add their start-up time, many
		 * times that of the search, so the cost does not count on them.
		 */
		if (!IsA(membership->set, Const))
			index_share = Min(index_share, 0.5);
		if (index_share < 1)
			finding = whole * index_share;
	}
	path->rows =
		clamp_row_est((path->param_info ? path->param_info->ppi_rows : rel->rows) / divisor);
	path->startup_cost =
		set_cost.startup + set_cost.per_tuple + others.startup + path->pathtarget->cost.startup;
	path->total_cost =
		path->startup_cost + finding +
		matches * (cpu_tuple_cost * (1 - BATCHED_ROW_SHARE) + others.per_tuple) / divisor +
		path->rows * path->pathtarget->cost.per_tuple;
}

static Path *
make_path(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause, const BbMembership *membership,
		  ParamPathInfo *parameters, int workers)
{
	CustomPath *path = makeNode(CustomPath);

	path->path.pathtype = T_CustomScan;
	path->path.parent = rel;
	path->path.pathtarget = rel->reltarget;
	path->path.param_info = parameters;
	path->path.parallel_aware = workers > 0;
	path->path.parallel_safe = rel->consider_parallel;
	path->path.parallel_workers = workers;
	path->flags = CUSTOMPATH_SUPPORT_BACKWARD_SCAN | CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_private = list_make1(clause);
	path->methods = &path_methods;
	set_costs(root, &path->path, clause, membership);
	return &path->path;
}

/* The scan reads heap pages itself, so it is not for other table access methods. */
static bool
is_heap(Oid table)
{
	Relation relation = table_open(table, NoLock);
	bool heap = relation->rd_tableam == GetHeapamTableAmRoutine();

	table_close(relation, NoLock);
	return heap;
}

static void
offer(PlannerInfo *root, RelOptInfo *rel, Oid table, RestrictInfo *clause, bool is_join)
{
	BbMembership membership;

	if (!bb_scannable(root, rel, clause, &membership) || !is_heap(table) ||
		(is_join && !join_clause_is_movable_to(clause, rel)) ||
		(!enable_seqscan && !OidIsValid(choose_index(rel, &membership))))
		return;

	Relids outer = bms_union(rel->lateral_relids,
							 is_join ? bms_difference(clause->clause_relids, rel->relids) : NULL);
	ParamPathInfo *parameters =
		get_baserel_parampathinfo(root, rel, bms_is_empty(outer) ? NULL : outer);

	if (is_join && (parameters == NULL || !list_member_ptr(parameters->ppi_clauses, clause)))
		return;
	add_path(rel, make_path(root, rel, clause, &membership, parameters, 0));
	if (parameters == NULL && rel->consider_parallel)
	{
		int workers = compute_parallel_worker(rel, rel->pages, -1, max_parallel_workers_per_gather);

		if (workers > 0)
			add_partial_path(rel, make_path(root, rel, clause, &membership, NULL, workers));
	}
}

static void
add_paths(PlannerInfo *root, RelOptInfo *rel, Index number, RangeTblEntry *entry)
{
	ListCell *each;

	if (previous_hook != NULL)
		previous_hook(root, rel, number, entry);
	if (!enable_scan || entry->rtekind != RTE_RELATION || entry->tablesample != NULL ||
		IS_DUMMY_REL(rel))
		return;
	if (rel->part_scheme != NULL)
		bb_add_partition_bounds(root, rel);
	if (entry->inh || (entry->relkind != RELKIND_RELATION && entry->relkind != RELKIND_MATVIEW))
		return;

	/* WHERE CURRENT OF can be run only by a TID scan. */
	foreach (each, rel->baserestrictinfo)
		if (IsA(lfirst_node(RestrictInfo, each)->clause, CurrentOfExpr))
			return;
	foreach (each, rel->baserestrictinfo)
		offer(root, rel, entry->relid, lfirst(each), false);
	foreach (each, rel->joininfo)
		offer(root, rel, entry->relid, lfirst(each), true);
}

void
bb_scan_init(void)
{
	DefineCustomBoolVariable("bitbloom.enable_scan", "Lets the planner use the membership scan.",
							 NULL, &enable_scan, true, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bb_scan_methods);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = add_paths;
}
