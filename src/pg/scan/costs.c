#include "pg/scan/costs.h"

#include <math.h>

#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"
#include "utils/spccache.h"

#include "pg/planner/estimates.h"
#include "pg/scan/clauses.h"
#include "pg/scan/index_walk.h"
#include "pg/scan/scan.h"

/* Testing a row in a batch takes about this share of the time that a plain scan spends on it. */
#define BATCHED_ROW_SHARE 0.25

/* Even a row that passes is spared the operator's call. */
#define PASSED_ROW_SHARE 0.7

/* The effort of a row of the server's index scans lies between these, as its cost suggests. */
#define LEAST_RIVAL_EFFORT 70.0
#define MOST_RIVAL_EFFORT 400.0
#define EFFORT_PER_COST 2500.0

/* The server ignores differences of under 1%. */
#define UNDERCUT_SHARE 0.98

#define SORT_EFFORT 100.0

/* The clause's shares, and the one that the table's estimate has for it. */
static double
find_shares(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause, double shares[2])
{
	double counted = clause_selectivity(root, (Node *) clause, (int) rel->relid, JOIN_INNER, NULL);
	List *tests = bb_listing_tests(clause->clause, rel->relid);
	BbScanTest test;
	ListCell *each;

	if (tests == NIL && bb_scan_test_of(clause->clause, rel->relid, &test) && !test.negated)
		tests = list_make1(&test);
	shares[0] = tests == NIL ? counted : 0;
	shares[1] = tests == NIL ? 1 : 0;
	foreach (each, tests)
	{
		BbShare share = bb_membership_share(root, &((BbScanTest *) lfirst(each))->membership);

		shares[0] = Min(shares[0] + share.likely, counted);
		shares[1] = Min(shares[1] + share.most, 1);
	}
	return counted;
}

static void
add_cost(QualCost *total, PlannerInfo *root, Node *expression)
{
	QualCost cost;

	cost_qual_eval_node(&cost, expression, root);
	total->startup += cost.startup;
	total->per_tuple += cost.per_tuple;
}

BbProspect
bb_prospect(PlannerInfo *root, RelOptInfo *rel, ParamPathInfo *parameters)
{
	BbProspect prospect = {.root = root,
						   .rel = rel,
						   .parameters = parameters,
						   .clauses = list_concat_copy(rel->baserestrictinfo,
													   parameters ? parameters->ppi_clauses : NIL),
						   .passing = {1, 1},
						   .uncounted = 1};
	ListCell *each;
	ListCell *driver;

	prospect.drivers = bb_find_drivers(root, rel, prospect.clauses);
	foreach (each, prospect.clauses)
	{
		RestrictInfo *clause = lfirst(each);
		bool leads = restriction_is_securely_promotable(clause, rel) &&
					 bb_tests_only_columns(clause->clause, rel->relid);
		double shares[2];

		add_cost(leads ? &prospect.set_cost : &prospect.rest_cost, root, (Node *) clause);
		if (!bb_has_scan_test(clause->clause, rel->relid))
			continue;

		double counted = find_shares(root, rel, clause, shares);

		prospect.uncounted *= counted > 0 ? shares[0] / counted : 1;
		for (int i = 0; leads && i < 2; i++)
			prospect.passing[i] *= shares[i];
		foreach (driver, prospect.drivers)
			if (((BbDriver *) lfirst(driver))->clause == clause)
				memcpy(((BbDriver *) lfirst(driver))->passing, shares, sizeof(shares));
	}
	return prospect;
}

/* The share of the work that falls to each process, as the server reckons it. */
static double
parallel_divisor(int workers)
{
	if (workers == 0)
		return 1;
	return workers + (parallel_leader_participation ? Max(1 - 0.3 * workers, 0) : 0);
}

static double
effort_of_pages(const RelOptInfo *rel)
{
	return rel->tuples * BB_TEST_EFFORT + rel->pages * BB_PAGE_EFFORT + 1;
}

/* For so many of the table's rows that pass the driver's clause. */
static double
effort_of_index(const BbDriver *driver, double rows)
{
	double entries = driver->plan.entries;

	rows = Max(rows * entries / Max(driver->index->rel->tuples, 1), 1);
	return Min(rows / driver->plan.rows_per_id, entries / BB_STEPS_PER_DESCENT + 1) *
			   BB_DESCENT_EFFORT +
		   rows * (BB_FETCH_EFFORT - BB_PASS_EFFORT);
}

/* Its rows are handed on, or not, in place of those that pass a page's tests. */
static double
cost_of_driver(const BbProspect *prospect, const BbDriver *driver, int outcome, double unit)
{
	double share = driver->passing[outcome];

	return effort_of_index(driver, prospect->rel->tuples * share) * unit +
		   driver->plan.entries * share *
			   (cpu_tuple_cost * PASSED_ROW_SHARE + prospect->rest_cost.per_tuple);
}

void
bb_cost_scan(const BbProspect *prospect, Path *path, const BbDriver *order)
{
	RelOptInfo *rel = prospect->rel;
	double divisor = parallel_divisor(path->parallel_workers);
	double page_cost;
	double running = 0;
	ListCell *each;

	get_tablespace_page_costs(rel->reltablespace, NULL, &page_cost);

	double reading = rel->pages * page_cost;
	double testing = rel->tuples * cpu_tuple_cost * BATCHED_ROW_SHARE;
	double unit = (reading + testing) / effort_of_pages(rel);

	for (int outcome = 0; outcome < 2; outcome++)
	{
		double passing = rel->tuples * prospect->passing[outcome] *
						 (cpu_tuple_cost * PASSED_ROW_SHARE + prospect->rest_cost.per_tuple);
		double least = order != NULL ? INFINITY : reading + (testing + passing) / divisor;

		/* A query that stops early reads the fewer entries, the larger the set is. */
		foreach (each, prospect->drivers)
			if (order == NULL || order == lfirst(each))
				least = Min(least,
							cost_of_driver(
								prospect, lfirst(each),
								order != NULL && prospect->root->tuple_fraction > 0 ? 0 : outcome,
								unit));
		running += least / 2;
	}
	path->rows = clamp_row_est((path->param_info ? path->param_info->ppi_rows : rel->rows) *
							   prospect->uncounted / divisor);
	path->startup_cost = prospect->set_cost.startup + prospect->set_cost.per_tuple +
						 prospect->rest_cost.startup + path->pathtarget->cost.startup;
	path->total_cost = path->startup_cost + running + path->rows * path->pathtarget->cost.per_tuple;
}

void
bb_undercut(Path *path, const Path *other)
{
	path->startup_cost = Min(path->startup_cost, other->startup_cost * UNDERCUT_SHARE);
	path->total_cost = Min(path->total_cost, other->total_cost * UNDERCUT_SHARE);
}

static double
rows_visited(const Path *path)
{
	Cost cost;
	Selectivity share;

	if (IsA(path, IndexPath))
		share = ((IndexPath *) path)->indexselectivity;
	else
		cost_bitmap_tree_node(((BitmapHeapPath *) path)->bitmapqual, &cost, &share);
	return Max(path->parent->tuples * share, 1);
}

typedef struct Contest
{
	const BbProspect *prospect;
	const RestrictInfo *clause;
	double visited; /* by the rival, if it runs to its end */
	double row_effort;
	double others; /* the share of rows that pass the other clauses */
	double wanted; /* rows of the result */
	bool sorts;
	bool has_pages; /* it can read the table instead of an index */
} Contest;

static bool
scan_wins(const Contest *contest, double rows)
{
	const RelOptInfo *rel = contest->prospect->rel;
	double result = Max(rows * contest->others, 1);
	double read_share = Min(contest->wanted / result, 1);
	double ours = contest->has_pages ? effort_of_pages(rel) + rows * BB_PASS_EFFORT : INFINITY;
	ListCell *each;

	foreach (each, contest->prospect->drivers)
		if (((BbDriver *) lfirst(each))->clause == contest->clause)
			ours = Min(ours, effort_of_index(lfirst(each), rows));
	ours = contest->sorts ? ours + result * SORT_EFFORT : ours * read_share;
	return ours < contest->visited * read_share * contest->row_effort;
}

double
bb_break_even(const BbProspect *prospect, const RestrictInfo *clause, const Path *ours,
			  const Path *rival)
{
	PlannerInfo *root = prospect->root;
	RelOptInfo *rel = prospect->rel;
	List *others = list_delete_ptr(list_copy(prospect->clauses), (void *) clause);
	Contest contest = {.prospect = prospect,
					   .clause = clause,
					   .visited = rows_visited(rival),
					   .others =
						   clauselist_selectivity(root, others, (int) rel->relid, JOIN_INNER, NULL),
					   .wanted = root->limit_tuples > 0 ? root->limit_tuples : INFINITY,
					   .sorts = IsA(ours, SortPath),
					   .has_pages = IsA(ours, SortPath) || ours->pathkeys == NIL};
	double rows = 0;

	contest.row_effort =
		Max(Min(rival->total_cost / contest.visited * EFFORT_PER_COST, MOST_RIVAL_EFFORT),
			LEAST_RIVAL_EFFORT);
	if (scan_wins(&contest, rel->tuples))
		return INFINITY;
	while (clause != NULL && rows < rel->tuples && scan_wins(&contest, 1.25 * rows + 1))
		rows = 1.25 * rows + 1;
	return rows;
}
