#include "pg/scan/indexes.h"

#include "access/sysattr.h"
#include "catalog/pg_am.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "pg/scan/clauses.h"

double
bb_rows_per_key(PlannerInfo *root, const RelOptInfo *rel, Expr *key)
{
	VariableStatData variable;
	bool guessed;

	examine_variable(root, (Node *) key, (int) rel->relid, &variable);

	double distinct = get_variable_numdistinct(&variable, &guessed);

	ReleaseVariableStats(variable);
	return guessed ? 1 : Max(rel->tuples / distinct, 1);
}

/* "(a, b) > (x, y)" implies "a >= x". Any other clause is given as it is. */
static Expr *
first_comparison(Expr *clause)
{
	const RowCompareExpr *rows = (RowCompareExpr *) clause;
	int strategy;
	Oid left;
	Oid right;

	if (!IsA(clause, RowCompareExpr))
		return clause;
	get_op_opfamily_properties(linitial_oid(rows->opnos), linitial_oid(rows->opfamilies), false,
							   &strategy, &left, &right);

	Oid or_equal =
		get_opfamily_member(linitial_oid(rows->opfamilies), left, right,
							strategy < BTEqualStrategyNumber ? BTLessEqualStrategyNumber
															 : BTGreaterEqualStrategyNumber);

	return make_opclause(or_equal, BOOLOID, false, linitial(rows->largs), linitial(rows->rargs),
						 InvalidOid, linitial_oid(rows->inputcollids));
}

/*
 * Add the clause to the driver's limits if it compares the column with a value; give its strategy.
 */
static int
add_limit(PlannerInfo *root, BbDriver *driver, int column, RestrictInfo *clause)
{
	IndexOptInfo *index = driver->index;
	const OpExpr *comparison = (OpExpr *) first_comparison(clause->clause);

	if (!is_opclause(comparison) || list_length(comparison->args) != 2 || clause->pseudoconstant ||
		(OidIsValid(index->indexcollations[column]) &&
		 index->indexcollations[column] != comparison->inputcollid))
		return InvalidStrategy;

	bool is_left = match_index_to_operand(linitial(comparison->args), column, index);
	Node *value = list_nth(comparison->args, is_left);
	Oid comparator = is_left ? comparison->opno : get_commutator(comparison->opno);

	if ((!is_left && !match_index_to_operand(lsecond(comparison->args), column, index)) ||
		!op_in_opfamily(comparator, index->opfamily[column]) ||
		bms_is_member((int) index->rel->relid, pull_varnos(root, value)) ||
		contain_volatile_functions(value) || contain_subplans(value) ||
		!restriction_is_securely_promotable(clause, index->rel))
		return InvalidStrategy;

	BbIndexLimit *limit = palloc0(sizeof(BbIndexLimit));
	int strategy;
	Oid left_type;

	get_op_opfamily_properties(comparator, index->opfamily[column], false, &strategy, &left_type,
							   &limit->type);
	limit->column = (AttrNumber) (column + 1);
	limit->strategy = (StrategyNumber) strategy;
	limit->function = get_opcode(comparator);
	limit->collation = comparison->inputcollid;
	driver->limits = lappend(driver->limits, bb_pack(limit, sizeof(BbIndexLimit)));
	driver->values = lappend(driver->values, value);
	return strategy;
}

/* False unless each column before the key's is held to one value. */
static bool
add_limits(PlannerInfo *root, BbDriver *driver, List *clauses)
{
	RelOptInfo *rel = driver->index->rel;
	List *narrowing[2] = {NIL, NIL}; /* on the earlier columns, and on those and the key */
	ListCell *each;

	for (int column = 0; column < driver->index->nkeycolumns; column++)
	{
		int place = column + 1 - driver->plan.column;
		bool is_held = false;

		foreach (each, clauses)
		{
			int strategy = add_limit(root, driver, column, lfirst(each));

			is_held |= strategy == BTEqualStrategyNumber;
			for (int i = place < 0 ? 0 : place + 1; strategy != InvalidStrategy && i < 2; i++)
				narrowing[i] = lappend(narrowing[i], lfirst(each));
		}
		if (place < 0 && !is_held)
			return false;
	}
	driver->plan.limit_count = list_length(driver->limits);
	driver->plan.entries =
		driver->index->tuples *
		clauselist_selectivity(root, narrowing[1], (int) rel->relid, JOIN_INNER, NULL);
	driver->plan.rows_per_id =
		Max(bb_rows_per_key(root, rel, driver->key) *
				clauselist_selectivity(root, narrowing[0], (int) rel->relid, JOIN_INNER, NULL),
			1);
	return true;
}

static BbDriver *
match_index(PlannerInfo *root, IndexOptInfo *index, RestrictInfo *clause, Expr *key, List *clauses)
{
	if (index->relam != BTREE_AM_OID || index->hypothetical ||
		(index->indpred != NIL && !index->predOK))
		return NULL;
	for (int column = 0; column < index->nkeycolumns; column++)
	{
		if (index->opfamily[column] != INTEGER_BTREE_FAM_OID ||
			!match_index_to_operand((Node *) key, column, index))
			continue;

		BbDriver *driver = palloc0(sizeof(BbDriver));

		driver->plan.index = index->indexoid;
		driver->plan.column = (AttrNumber) (column + 1);
		driver->clause = clause;
		driver->key = key;
		driver->index = index;
		return add_limits(root, driver, clauses) ? driver : NULL;
	}
	return NULL;
}

/* Under a policy, it uses an index where the server would for "key = value". */
List *
bb_find_drivers(PlannerInfo *root, RelOptInfo *rel, List *clauses)
{
	List *drivers = NIL;
	ListCell *each;
	ListCell *index;

	if (!enable_indexscan || rel->indexlist == NIL)
		return NIL;
	foreach (each, clauses)
	{
		RestrictInfo *clause = lfirst(each);
		List *tests = bb_listing_tests(clause->clause, rel->relid);
		Expr *key = tests == NIL ? NULL : ((BbScanTest *) linitial(tests))->membership.key;

		if (key == NULL ||
			(!restriction_is_securely_promotable(clause, rel) && contain_leaked_vars((Node *) key)))
			continue;
		foreach (index, rel->indexlist)
		{
			BbDriver *driver = match_index(root, lfirst(index), clause, key, clauses);

			if (driver != NULL)
				drivers = lappend(drivers, driver);
		}
	}
	return drivers;
}

static bool
is_better(const BbDriver *driver, const BbDriver *other)
{
	if (driver->plan.limit_count != other->plan.limit_count)
		return driver->plan.limit_count > other->plan.limit_count;
	return driver->index->pages < other->index->pages;
}

List *
bb_best_drivers(List *drivers)
{
	List *best = NIL;
	ListCell *each;

	foreach (each, drivers)
	{
		BbDriver *driver = lfirst(each);

		if (best == NIL || ((BbDriver *) llast(best))->clause != driver->clause)
			best = lappend(best, driver);
		else if (is_better(driver, llast(best)))
			llast(best) = driver;
	}
	return best;
}

bool
bb_needs_only_key(const BbDriver *driver, const Path *path, List *clauses)
{
	Bitmapset *needed = NULL;
	int column = driver->index->indexkeys[driver->plan.column - 1];

	pull_varattnos((Node *) path->pathtarget->exprs, path->parent->relid, &needed);
	pull_varattnos(
		(Node *) extract_actual_clauses(list_delete_ptr(list_copy(clauses), driver->clause), false),
		path->parent->relid, &needed);
	if (column != 0)
		needed = bms_del_member(needed, column - FirstLowInvalidHeapAttributeNumber);
	return bms_is_empty(needed);
}
