/*
 * "id <@ (a & b)" becomes "id <@ (SELECT a & b)". The server then computes the set when it is first
 * needed and again only if its inputs change, in any plan and anywhere in it, and partitions and
 * workers share the result.
 */
#include "pg/planner/hoisting.h"

#include "access/detoast.h"
#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "parser/parse_coerce.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"
#include "pg/planner/set_size.h"

/* Each partition's plan has a copy of a constant, and a larger one is worth sharing. */
#define LARGEST_COPIED_CONSTANT 8192

/* The name of the subquery's column. */
#define HOISTED "hoisted set"

static bool
is_volatile(Oid function, void *unused)
{
	return func_volatile(function) == PROVOLATILE_VOLATILE;
}

/* Whether it must be computed where it stands. A subquery's own functions do not count. */
static bool
is_bound(Node *node, void *has_outer_columns)
{
	if (node == NULL || IsA(node, Query))
		return false;
	if (IsA(node, Var))
		*(bool *) has_outer_columns = true;
	if (IsA(node, CaseExpr) && ((CaseExpr *) node)->arg != NULL)
		return true;
	if (IsA(node, Aggref) || IsA(node, WindowFunc) || IsA(node, GroupingFunc) ||
		IsA(node, PlaceHolderVar) || IsA(node, SubPlan) || IsA(node, NextValueExpr) ||
		bb_is_result_of_change(node) ||
		(IsA(node, Param) && ((Param *) node)->paramkind != PARAM_EXTERN) ||
		check_functions_in_node(node, is_volatile, NULL))
		return true;
	return expression_tree_walker(node, is_bound, has_outer_columns);
}

static bool
gains(const PlannerInfo *root, const BbMembership *membership)
{
	Node *set = (Node *) bb_unlabelled(membership->set);
	const Var *column = bb_key_column((Node *) membership->key);

	if (!IsA(set, Const))
		return !IsA(set, Param) && !IsA(set, Var) && !IsA(set, SubLink);
	if (((Const *) set)->constisnull || column == NULL ||
		column->varno > list_length(root->parse->rtable) ||
		toast_raw_datum_size(((Const *) set)->constvalue) <= LARGEST_COPIED_CONSTANT)
		return false;

	const RangeTblEntry *entry = rt_fetch(column->varno, root->parse->rtable);

	return entry->rtekind == RTE_RELATION && entry->inh && has_subclass(entry->relid);
}

static SubLink *
select_alone(Expr *set)
{
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);

	set = copyObjectImpl(set);
	IncrementVarSublevelsUp((Node *) set, 1, 0);
	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->hasSubLinks = checkExprHasSubLink((Node *) set);
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = list_make1(makeTargetEntry(set, 1, pstrdup(HOISTED), false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;
	return link;
}

/* The set that an InitPlan was made for, or NULL if it is a subquery of the user's. */
static Node *
set_of(const PlannerInfo *root, const SubPlan *plan)
{
	const Query *query = ((PlannerInfo *) list_nth(root->glob->subroots, plan->plan_id - 1))->parse;

	if (plan->subLinkType != EXPR_SUBLINK || query->jointree->quals != NULL ||
		list_length(query->rtable) != 1 || rt_fetch(1, query->rtable)->rtekind != RTE_RESULT ||
		query->limitCount != NULL || query->limitOffset != NULL || query->havingQual != NULL)
		return NULL;

	const TargetEntry *output = linitial(query->targetList);

	return output->resname != NULL && strcmp(output->resname, HOISTED) == 0 ? (Node *) output->expr
																			: NULL;
}

/* Equal sets share one InitPlan, and so stay equal for ORDER BY and DISTINCT. */
static Node *
plan_now(PlannerInfo *root, Expr *set)
{
	ListCell *each;

	foreach (each, root->init_plans)
	{
		const SubPlan *plan = lfirst(each);

		if (!equal(set_of(root, plan), set))
			continue;

		Param *result = makeNode(Param);

		result->paramkind = PARAM_EXEC;
		result->paramid = linitial_int(plan->setParam);
		result->paramtype = exprType((Node *) set);
		result->paramtypmod = exprTypmod((Node *) set);
		result->location = -1;
		return (Node *) result;
	}
	return SS_process_sublinks(root, (Node *) select_alone(set), false);
}

static bool
may_be_test(Oid function, void *unused)
{
	return function >= FirstNormalObjectId && !get_func_retset(function);
}

static bool
may_hold_test(Node *node, void *unused)
{
	return node != NULL && !IsA(node, Query) &&
		   (check_functions_in_node(node, may_be_test, NULL) ||
			expression_tree_walker(node, may_hold_test, NULL));
}

/*
 * A subquery's functions in FROM are simplified under a root that is then dropped, InitPlans and
 * all.
 */
static bool
may_be_dropped(const PlannerInfo *root)
{
	ListCell *each;

	foreach (each, root->parse->rtable)
	{
		const RangeTblEntry *entry = lfirst(each);

		if (entry->rtekind == RTE_FUNCTION && entry->lateral &&
			may_hold_test((Node *) entry->functions, NULL))
			return true;
	}
	return false;
}

/*
 * Under grouping sets the server must find each use of a key again, to make it NULL. A subquery
 * would hide a key that is part of the set, and only plan_now keeps a key with the test in it
 * equal.
 */
static bool
may_lose_grouping_key(const Query *query, Expr *set, bool has_outer_columns)
{
	ListCell *each;

	if (query->groupingSets == NIL)
		return false;
	foreach (each, get_sortgrouplist_exprs(query->groupClause, query->targetList))
		if (!contain_vars_of_level(lfirst(each), 0) ||
			(may_hold_test(lfirst(each), NULL) &&
			 (has_outer_columns || checkExprHasSubLink((Node *) set))))
			return true;
	return false;
}

/*
 * The server plans a query's subqueries right after it has simplified its expressions, if the query
 * says that it has any. But it also simplifies the conditions of an EXISTS under the outer query's
 * root, and then that cannot be said. It drops that attempt if they use the outer query's columns.
 */
static Node *
hoisted(PlannerInfo *root, Expr *set, bool has_outer_columns)
{
	if (checkExprHasSubLink((Node *) set))
		return (Node *) select_alone(set);
	if (!has_outer_columns)
		return may_be_dropped(root) ? NULL : plan_now(root, set);
	if (!contain_vars_of_level((Node *) set, 1))
		return NULL;
	root->parse->hasSubLinks = true;
	return (Node *) select_alone(set);
}

Expr *
bb_hoist_set(PlannerInfo *root, const BbMembership *membership)
{
	bool has_outer_columns = false;

	/* Once the tables are set up it is too late, and without a table there are no rows. */
	if (root == NULL || root->parse == NULL || root->simple_rel_array != NULL ||
		!gains(root, membership) || !contain_vars_of_level((Node *) membership->key, 0) ||
		contain_vars_of_level((Node *) membership->set, 0) ||
		contain_aggs_of_level((Node *) membership->set, 0) ||
		expression_returns_set((Node *) membership->set) ||
		is_bound((Node *) membership->set, &has_outer_columns) ||
		may_lose_grouping_key(root->parse, membership->set, has_outer_columns))
		return NULL;

	Oid test_operator =
		bb_operator_of(membership->call.function, membership->set_position ? "<@" : "@>");
	Node *set =
		OidIsValid(test_operator) ? hoisted(root, membership->set, has_outer_columns) : NULL;

	if (set == NULL)
		return NULL;

	Expr *operands[2] = {membership->key, membership->key};

	operands[membership->set_position] = (Expr *) set;

	Expr *test = make_opclause(test_operator, BOOLOID, false, operands[0], operands[1], InvalidOid,
							   membership->call.collation);

	set_opfuncid((OpExpr *) test);
	return test;
}

/* A filter reads text as its own type of key. */
static bool
may_fail(const BbMembership *membership)
{
	return bb_plain_column(membership->key) == NULL ||
		   (membership->is_filter &&
			TypeCategory(exprType((Node *) membership->key)) == TYPCATEGORY_STRING);
}

Cost
bb_hoisted_cost(PlannerInfo *root, const BbMembership *membership)
{
	const Param *result = (Param *) membership->set;
	QualCost cost = {0};
	ListCell *each;

	if (root == NULL || !IsA(result, Param) || result->paramkind != PARAM_EXEC ||
		!may_fail(membership))
		return 0;
	foreach (each, root->init_plans)
		if (list_member_int(((SubPlan *) lfirst(each))->setParam, result->paramid))
			cost_qual_eval_node(&cost, set_of(root, lfirst(each)), root);
	return cost.per_tuple;
}
