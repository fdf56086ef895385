/*
 * "id <@ (a & b)" becomes "id <@ (SELECT a & b)". The server then computes the set when it is first
 * needed and again only if its inputs change, in any plan and anywhere in it, and partitions and
 * workers share the result.
 */
#include "pg/planner/hoisting.h"

#include "access/detoast.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"
#include "pg/planner/set_size.h"

/* Each partition's plan has a copy of a constant, and a larger one is worth sharing. */
#define LARGEST_COPIED_CONSTANT 8192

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
	query->targetList = list_make1(makeTargetEntry(set, 1, NULL, false));
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;
	return link;
}

/* Equal expressions must stay equal, since GROUP BY and ORDER BY find theirs by that. */
static Node *
plan_now(PlannerInfo *root, Expr *set)
{
	ListCell *each;

	foreach (each, root->init_plans)
	{
		const SubPlan *plan = lfirst(each);
		const Query *query =
			((PlannerInfo *) list_nth(root->glob->subroots, plan->plan_id - 1))->parse;

		if (plan->subLinkType != EXPR_SUBLINK || query->jointree->quals != NULL ||
			list_length(query->rtable) != 1 || rt_fetch(1, query->rtable)->rtekind != RTE_RESULT ||
			query->limitCount != NULL || query->limitOffset != NULL || query->havingQual != NULL ||
			!equal(linitial_node(TargetEntry, query->targetList)->expr, set))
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
		return plan_now(root, set);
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
		is_bound((Node *) membership->set, &has_outer_columns))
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
