#include "pg/scan/clauses.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

/* It serves both the planner and the executor, so it asks nothing of a PlannerInfo. */
static bool
uses_table(Node *node, void *table)
{
	if (node != NULL && IsA(node, Var))
		return ((Var *) node)->varno == *(Index *) table;
	return expression_tree_walker(node, uses_table, table);
}

/* A page's keys are computed together, and a subplan frees each result when it gives the next. */
bool
bb_scan_test_of(Expr *clause, Index table, BbScanTest *test)
{
	test->negated = is_notclause(clause);
	test->call = test->negated ? get_notclausearg(clause) : clause;
	return bb_membership_of((Node *) test->call, &test->membership) &&
		   uses_table((Node *) test->membership.key, &table) &&
		   !uses_table((Node *) test->membership.set, &table) &&
		   !contain_subplans((Node *) test->membership.key) &&
		   !contain_volatile_functions((Node *) test->call);
}

bool
bb_has_scan_test(Expr *clause, Index table)
{
	BbScanTest test;
	ListCell *each;

	check_stack_depth();
	if (!is_andclause(clause) && !is_orclause(clause))
		return bb_scan_test_of(clause, table, &test);
	foreach (each, ((BoolExpr *) clause)->args)
		if (bb_has_scan_test(lfirst(each), table))
			return true;
	return false;
}

bool
bb_tests_only_columns(Expr *clause, Index table)
{
	BbScanTest test;
	ListCell *each;

	if (!is_andclause(clause) && !is_orclause(clause))
		return bb_scan_test_of(clause, table, &test) &&
			   bb_plain_column(test.membership.key) != NULL;
	foreach (each, ((BoolExpr *) clause)->args)
		if (!bb_tests_only_columns(lfirst(each), table))
			return false;
	return true;
}

List *
bb_listing_tests(Expr *clause, Index table)
{
	List *parts = is_orclause(clause) ? ((BoolExpr *) clause)->args : list_make1(clause);
	List *tests = NIL;
	ListCell *each;

	foreach (each, parts)
	{
		BbScanTest *test = palloc(sizeof(BbScanTest));

		if (!bb_scan_test_of(lfirst(each), table, test) || test->negated ||
			test->membership.is_filter ||
			(tests != NIL &&
			 !equal(test->membership.key, ((BbScanTest *) linitial(tests))->membership.key)))
			return NIL;
		tests = lappend(tests, test);
	}
	return tests;
}
