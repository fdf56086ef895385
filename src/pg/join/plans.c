#include "pg/join/plans.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/bitmap/arguments.h"
#include "pg/join/join.h"
#include "pg/scan/paths.h"
#include "pg/scan/plan.h"
#include "pg/scan/scan.h"

static bool
is_ours(const Plan *plan)
{
	return bb_is_scan(plan) || bb_is_custom(plan, &bb_choice_methods) ||
		   bb_is_custom(plan, &bb_collector_methods) || bb_is_custom(plan, &bb_tester_methods);
}

List *
bb_children(Plan *plan)
{
	List *members = IsA(plan, Append)		 ? ((Append *) plan)->appendplans
					: IsA(plan, MergeAppend) ? ((MergeAppend *) plan)->mergeplans
					: IsA(plan, BitmapAnd)	 ? ((BitmapAnd *) plan)->bitmapplans
					: IsA(plan, BitmapOr)	 ? ((BitmapOr *) plan)->bitmapplans
					: IsA(plan, CustomScan)	 ? ((CustomScan *) plan)->custom_plans
											 : NIL;
	List *children = NIL;
	ListCell *each;

	check_stack_depth();
	if (IsA(plan, ForeignScan) || (IsA(plan, CustomScan) && !is_ours(plan)))
		return NIL;
	if (IsA(plan, SubqueryScan))
		return list_make1(&((SubqueryScan *) plan)->subplan);
	foreach (each, members)
		children = lappend(children, &lfirst(each));
	if (plan->lefttree != NULL)
		children = lappend(children, &plan->lefttree);
	return plan->righttree != NULL ? lappend(children, &plan->righttree) : children;
}

/* Beside its output and its qual. */
static List *
own_conditions(Plan *plan)
{
	switch (nodeTag(plan))
	{
		case T_HashJoin:
			return list_make2(((HashJoin *) plan)->hashclauses, ((Join *) plan)->joinqual);
		case T_Hash:
			return ((Hash *) plan)->hashkeys;
		case T_MergeJoin:
			return list_make2(((MergeJoin *) plan)->mergeclauses, ((Join *) plan)->joinqual);
		case T_NestLoop:
			return ((Join *) plan)->joinqual;
		case T_IndexScan:
			return ((IndexScan *) plan)->indexqualorig;
		case T_IndexOnlyScan:
			return ((IndexOnlyScan *) plan)->indexqual;
		case T_BitmapHeapScan:
			return ((BitmapHeapScan *) plan)->bitmapqualorig;
		case T_Result:
			return (List *) ((Result *) plan)->resconstantqual;
		case T_CustomScan:
			return bb_is_scan(plan) ? bb_plan_expressions(plan, BB_PLAN_CLAUSES) : NIL;
		default:
			return NIL;
	}
}

static Node *
expressions_of(Plan *plan)
{
	return (Node *) list_make3(plan->targetlist, plan->qual, own_conditions(plan));
}

bool
bb_is_volatile(Plan *plan, bool subplans_are)
{
	return contain_volatile_functions(expressions_of(plan)) ||
		   (subplans_are && contain_subplans(expressions_of(plan)));
}

bool
bb_any_node(Plan *plan, bool (*holds)(Plan *plan, void *context), void *context)
{
	ListCell *each;

	if (holds(plan, context))
		return true;
	foreach (each, bb_children(plan))
		if (bb_any_node(*(Plan **) lfirst(each), holds, context))
			return true;
	return false;
}

/* These are not leakproof, since they allocate by their input's size. No value makes them fail. */
static bool
is_unsafe(Oid function, void *unused)
{
	static const Oid safe[] = {
		F_NUMERIC_EQ,		 F_NUMERIC_NE,		  F_NUMERIC_LT,		   F_NUMERIC_LE,
		F_NUMERIC_GT,		 F_NUMERIC_GE,		  F_NUMERIC_INT4,	   F_NUMERIC_INT8,
		F_TEXT_BPCHAR,		 F_LOWER_TEXT,		  F_UPPER_TEXT,		   F_TEXTCAT,
		F_ENUM_EQ,			 F_ENUM_NE,			  F_DATE_LT_TIMESTAMP, F_DATE_LE_TIMESTAMP,
		F_DATE_GT_TIMESTAMP, F_DATE_GE_TIMESTAMP, F_DATE_EQ_TIMESTAMP, F_NOW};

	for (size_t i = 0; i < lengthof(safe); i++)
		if (safe[i] == function)
			return false;
	return !get_func_leakproof(function) || func_volatile(function) == PROVOLATILE_VOLATILE;
}

/* Only a pattern that ends in its escape character is an error. */
static bool
is_sound_like(const OpExpr *call)
{
	Oid function = call->opfuncid;

	if (function != F_TEXTLIKE && function != F_TEXTNLIKE && function != F_BPCHARLIKE &&
		function != F_BPCHARNLIKE)
		return false;

	const Const *pattern = lsecond(call->args);

	return IsA(pattern, Const) && !pattern->constisnull && OidIsValid(call->inputcollid) &&
		   get_collation_isdeterministic(call->inputcollid) &&
		   strchr(TextDatumGetCString(pattern->constvalue), '\\') == NULL;
}

static bool
is_sound_division(const OpExpr *call)
{
	Oid function = call->opfuncid;

	if (function != F_INT4MOD && function != F_INT4DIV && function != F_INT8MOD &&
		function != F_INT8DIV && function != F_INT84DIV)
		return false;

	const Const *divisor = lsecond(call->args);

	return IsA(divisor, Const) && !divisor->constisnull &&
		   bb_datum_id(divisor->constvalue, divisor->constlen) > 0;
}

/* The server's own aggregates of these names overflow only past any real sum. */
static bool
is_sound_aggregate(const Aggref *aggregate)
{
	const char *name = get_func_name(aggregate->aggfnoid);

	return aggregate->aggfnoid < FirstGenbkiObjectId &&
		   (strcmp(name, "count") == 0 || strcmp(name, "min") == 0 || strcmp(name, "max") == 0 ||
			((strcmp(name, "sum") == 0 || strcmp(name, "avg") == 0) &&
			 (linitial_oid(aggregate->aggargtypes) == NUMERICOID ||
			  linitial_oid(aggregate->aggargtypes) == INT4OID ||
			  linitial_oid(aggregate->aggargtypes) == INT8OID)));
}

static bool
is_collatable(Node *node, void *unused)
{
	if (node == NULL || IsA(node, List))
		return expression_tree_walker(node, is_collatable, NULL);
	return type_is_collatable(exprType(node));
}

/* Operands whose collations conflict are an error only once the call runs. */
static bool
lacks_collation(Node *call)
{
	return !OidIsValid(exprInputCollation(call)) &&
		   expression_tree_walker(call, is_collatable, NULL);
}

static bool
expression_can_fail(Node *node, void *loop_parameters)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Param: /* it may be a subquery's result, which is computed when it is first read */
			return ((Param *) node)->paramkind == PARAM_EXEC &&
				   !bms_is_member(((Param *) node)->paramid, loop_parameters);
		case T_Aggref:
			if (!is_sound_aggregate((Aggref *) node) ||
				(!OidIsValid(exprInputCollation(node)) && type_is_collatable(exprType(node))))
				return true;
			break;
		case T_OpExpr:
			if (lacks_collation(node))
				return true;
			if (!is_sound_like((OpExpr *) node) && !is_sound_division((OpExpr *) node) &&
				check_functions_in_node(node, is_unsafe, NULL))
				return true;
			break;
		case T_FuncExpr:
		case T_DistinctExpr:
		case T_NullIfExpr:
		case T_ScalarArrayOpExpr:
			if (lacks_collation(node) || check_functions_in_node(node, is_unsafe, NULL))
				return true;
			break;
		case T_List:
		case T_TargetEntry:
		case T_Var:
		case T_Const:
		case T_BoolExpr:
		case T_RelabelType:
		case T_NullTest:
		case T_BooleanTest:
		case T_CaseExpr:
		case T_CaseTestExpr:
		case T_CoalesceExpr:
		case T_SQLValueFunction:
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, expression_can_fail, loop_parameters);
}

typedef struct Inquiry
{
	const PlannedStmt *statement;
	Bitmapset *loop_parameters;
} Inquiry;

static bool
node_can_fail(Plan *plan, void *context)
{
	static const NodeTag plain[] = {
		T_SeqScan,	 T_IndexScan,	T_IndexOnlyScan, T_BitmapHeapScan, T_BitmapIndexScan,
		T_BitmapAnd, T_BitmapOr,	T_SubqueryScan,	 T_CteScan,		   T_NestLoop,
		T_MergeJoin, T_HashJoin,	T_Hash,			 T_Sort,		   T_IncrementalSort,
		T_Material,	 T_Memoize,		T_Agg,			 T_Group,		   T_Unique,
		T_Append,	 T_MergeAppend, T_Gather,		 T_GatherMerge,	   T_Result};
	Inquiry *inquiry = context;
	bool is_plain = is_ours(plan);
	ListCell *each;

	for (size_t i = 0; i < lengthof(plain); i++)
		is_plain |= nodeTag(plan) == plain[i];
	foreach (each, IsA(plan, NestLoop) ? ((NestLoop *) plan)->nestParams : NIL)
		inquiry->loop_parameters =
			bms_add_member(inquiry->loop_parameters, ((NestLoopParam *) lfirst(each))->paramno);
	return !is_plain || expression_can_fail(expressions_of(plan), inquiry->loop_parameters) ||
		   (IsA(plan, CteScan) &&
			bb_can_fail(list_nth(inquiry->statement->subplans, ((CteScan *) plan)->ctePlanId - 1),
						inquiry->statement));
}

bool
bb_can_fail(Plan *plan, const PlannedStmt *statement)
{
	return bb_any_node(plan, node_can_fail, &(Inquiry){.statement = statement});
}

static bool
node_restricts(Plan *plan, void *unused)
{
	if (IsA(plan, SeqScan) || IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan))
		return plan->qual != NIL || own_conditions(plan) != NIL;
	return !IsA(plan, Hash) && !IsA(plan, Append) && !IsA(plan, Gather) && !IsA(plan, HashJoin) &&
		   !bb_is_custom(plan, &bb_collector_methods);
}

bool
bb_is_restricted(Plan *plan)
{
	return bb_any_node(plan, node_restricts, NULL);
}

CustomScan *
bb_wrap(Plan *child, const CustomScanMethods *methods, int id)
{
	CustomScan *wrapper = makeNode(CustomScan);
	Plan *plan = &wrapper->scan.plan;
	ListCell *each;

	*plan = *child;
	plan->type = T_CustomScan;
	plan->plan_node_id = id;
	plan->parallel_aware = false;
	plan->targetlist = plan->qual = plan->initPlan = NIL;
	plan->lefttree = child;
	plan->righttree = NULL;
	plan->allParam = plan->extParam;
	foreach (each, child->targetlist)
	{
		TargetEntry *column = flatCopyTargetEntry(lfirst(each));

		column->expr = (Expr *) makeVarFromTargetEntry(OUTER_VAR, lfirst(each));
		plan->targetlist = lappend(plan->targetlist, column);
	}
	wrapper->methods = methods;
	return wrapper;
}
