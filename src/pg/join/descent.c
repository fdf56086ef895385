/*
 * A row whose key is not in the filter is doomed: the join will drop it. So is every row that a
 * node makes from it with the same key. A filter passes a node only if dropping doomed rows from
 * its input removes doomed rows from its output, and changes nothing else.
 *
 * That rules out limits, row locks, grouping sets, volatile functions, the nullable side of an
 * outer join, groups and windows that the key does not define, and whatever is not known here.
 */
#include "pg/join/descent.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "pg/join/plans.h"
#include "pg/planner/calls.h"
#include "pg/scan/demand.h"
#include "pg/scan/scan.h"

Var *
bb_key_var(Expr *key)
{
	const FuncExpr *cast = (FuncExpr *) bb_unlabelled(key);

	if (IsA(cast, FuncExpr) &&
		(cast->funcid == F_INT8_INT4 || cast->funcid == F_INT8_INT2 || cast->funcid == F_INT4_INT2))
		return bb_key_var(linitial(cast->args));
	return bb_plain_column(key);
}

bool
bb_is_exact_equality(Oid equality)
{
	static const Oid functions[] = {F_INT2EQ,  F_INT4EQ,  F_INT8EQ,	 F_INT24EQ, F_INT42EQ,
									F_INT28EQ, F_INT82EQ, F_INT48EQ, F_INT84EQ, F_DATE_EQ};
	Oid function = get_opcode(equality);

	for (size_t i = 0; i < lengthof(functions); i++)
		if (functions[i] == function)
			return true;
	return false;
}

/* A hash function takes one type, so for it no cast may lie on the way. */
static Var *
key_var(const BbPlacement *filter, Expr *key)
{
	return filter->form.is_exact ? bb_key_var(key) : bb_plain_column(key);
}

/* Whether values that this operator calls equal are one key to the filter. */
static bool
is_same_equality(const BbPlacement *filter, int part, Oid equality, Oid collation)
{
	if (filter->form.is_exact)
		return bb_is_exact_equality(equality);
	return equality == filter->equalities[part] && collation == filter->form.collations[part] &&
		   get_commutator(equality) == equality;
}

/* The Vars that the node's key columns are, if all have one source; else NIL. */
static List *
key_vars(const BbPlacement *filter, const Plan *plan, const BbWay *way)
{
	List *vars = NIL;

	for (int i = 0; i < filter->form.part_count; i++)
	{
		const TargetEntry *column = get_tle_by_resno(plan->targetlist, way->columns[i]);
		Var *var = column == NULL ? NULL : key_var(filter, column->expr);

		if (var == NULL || (vars != NIL && var->varno != linitial_node(Var, vars)->varno))
			return NIL;
		vars = lappend(vars, var);
	}
	return vars;
}

/* Whether each of the key's columns is one that the rows are grouped by. */
static bool
defines_groups(const BbPlacement *filter, const BbWay *way, int count, const AttrNumber *columns,
			   const Oid *equalities, const Oid *collations)
{
	for (int part = 0; part < filter->form.part_count; part++)
	{
		int i = 0;

		while (i < count && (columns[i] != way->columns[part] ||
							 !is_same_equality(filter, part, equalities[i], collations[i])))
			i++;
		if (i == count)
			return false;
	}
	return true;
}

static bool
groups_by_key(const BbPlacement *filter, const Plan *plan, const BbWay *way)
{
	const Agg *agg = (Agg *) plan;
	const Group *group = (Group *) plan;
	const Unique *unique = (Unique *) plan;
	const WindowAgg *window = (WindowAgg *) plan;

	if (IsA(plan, Agg))
		return agg->groupingSets == NIL && defines_groups(filter, way, agg->numCols, agg->grpColIdx,
														  agg->grpOperators, agg->grpCollations);
	if (IsA(plan, Group))
		return defines_groups(filter, way, group->numCols, group->grpColIdx, group->grpOperators,
							  group->grpCollations);
	if (IsA(plan, Unique))
		return defines_groups(filter, way, unique->numCols, unique->uniqColIdx,
							  unique->uniqOperators, unique->uniqCollations);
	return defines_groups(filter, way, window->partNumCols, window->partColIdx,
						  window->partOperators, window->partCollations);
}

/* The other operand, if the clause says that the column equals it. */
static Expr *
equal_to(const BbPlacement *filter, const Var *column, const OpExpr *clause)
{
	if (!IsA(clause, OpExpr) || list_length(clause->args) != 2 ||
		!is_same_equality(filter, 0, clause->opno, clause->inputcollid))
		return NULL;
	for (int side = 0; side < 2; side++)
	{
		const Var *var = key_var(filter, list_nth(clause->args, side));

		if (var != NULL && var->varno == column->varno && var->varattno == column->varattno)
			return list_nth(clause->args, !side);
	}
	return NULL;
}

/* The outer column by which a nested loop looks up this column of its inner side; else NULL. */
static Var *
looked_up_by(const BbPlacement *filter, const NestLoop *loop, const BbWay *way)
{
	const Plan *inner = innerPlan(loop);
	ListCell *each;
	ListCell *given;

	if (IsA(inner, Memoize))
		inner = outerPlan(inner);
	if (bb_is_custom(inner, &bb_tester_methods))
		inner = outerPlan(inner);

	List *vars = key_vars(filter, inner, way);

	foreach (each, vars == NIL					? NIL
				   : IsA(inner, IndexScan)		? ((IndexScan *) inner)->indexqualorig
				   : IsA(inner, IndexOnlyScan)	? ((IndexOnlyScan *) inner)->indexqual
				   : IsA(inner, BitmapHeapScan) ? ((BitmapHeapScan *) inner)->bitmapqualorig
												: NIL)
	{
		Expr *value = equal_to(filter, linitial(vars), lfirst(each));
		const Param *parameter = value == NULL ? NULL : (Param *) bb_unlabelled(value);

		if (parameter == NULL || !IsA(parameter, Param) || parameter->paramkind != PARAM_EXEC)
			continue;
		foreach (given, loop->nestParams)
			if (((NestLoopParam *) lfirst(given))->paramno == parameter->paramid)
				return bb_plain_column((Expr *) ((NestLoopParam *) lfirst(given))->paramval);
	}
	return NULL;
}

/*
 * Some nodes read one row past those that they use. With a filter that row can lie much further on,
 * where the plain plan never comes if it stops early.
 */
static bool
may_meet_error(const BbPlacement *filter, Plan *input)
{
	return !bb_drains_children(input, false) && bb_can_fail(input, filter->statement->planned);
}

static void
descend_to_side(BbPlacement *filter, Join *join, bool is_inner, BbWay way)
{
	if (IsA(join, MergeJoin) &&
		may_meet_error(filter, is_inner ? innerPlan(join) : outerPlan(join)))
		return;
	way.is_marked = is_inner && IsA(join, MergeJoin);
	if (is_inner && IsA(join, NestLoop))
		way.loops *= outerPlan(join)->plan_rows;
	way.may_stop_soon |= is_inner && IsA(join, NestLoop);
	bb_descend(filter, is_inner ? &innerPlan(join) : &outerPlan(join), way);
}

/*
 * In an inner join or a semi-join, a row of the other side with the same key meets only doomed
 * ones.
 */
static void
descend_to_equals(BbPlacement *filter, Join *join, const Var *column, BbWay way)
{
	List *clauses = IsA(join, HashJoin)	   ? ((HashJoin *) join)->hashclauses
					: IsA(join, MergeJoin) ? ((MergeJoin *) join)->mergeclauses
										   : NIL;
	ListCell *each;

	foreach (each, list_concat_copy(clauses, join->joinqual))
	{
		Expr *value = equal_to(filter, column, lfirst(each));
		const Var *other = value == NULL ? NULL : key_var(filter, value);

		if (other == NULL || other->varno == column->varno)
			continue;
		way.columns[0] = other->varattno;
		descend_to_side(filter, join, other->varno == INNER_VAR, way);
		return;
	}
}

static bool
has_effects(Plan *plan, void *statement)
{
	return IsA(plan, LockRows) ||
		   bb_is_volatile(plan, ((BbStatement *) statement)->has_volatile_subplans);
}

/* Fewer rows on one side can mean fewer runs of the other, or none. */
static void
descend_through_join(BbPlacement *filter, Join *join, const Var *column, BbWay way)
{
	JoinType type = join->jointype;
	bool is_inner = column->varno == INNER_VAR;
	bool has_equals = filter->form.part_count == 1 && (type == JOIN_INNER || type == JOIN_SEMI);

	if (bb_any_node(is_inner ? outerPlan(join) : innerPlan(join), has_effects, filter->statement))
		return;
	if (type != JOIN_INNER &&
		(is_inner ? !bb_is_right_join(type)
				  : type != JOIN_LEFT && type != JOIN_SEMI && type != JOIN_ANTI))
		return;

	const Var *outer = has_equals && is_inner && IsA(join, NestLoop)
						   ? looked_up_by(filter, (NestLoop *) join, &way)
						   : NULL;

	if (outer != NULL)
		way.columns[0] = outer->varattno;
	descend_to_side(filter, join, is_inner && outer == NULL, way);
	if (has_equals && outer == NULL && !bb_any_node(&join->plan, has_effects, filter->statement))
		descend_to_equals(filter, join, column, way);
}

/*
 * Whether the filter can pass a node that is neither a join nor a scan. It notes what that means.
 */
static bool
passes(const BbPlacement *filter, const Plan *plan, BbWay *way)
{
	bool keeps_rows = true; /* from one run to the next, when the filter may be another */

	switch (nodeTag(plan))
	{
		case T_Agg:
		case T_Group:
		case T_Unique:
		case T_WindowAgg:
			if (!filter->is_early || !groups_by_key(filter, plan, way))
				return false;
			keeps_rows = IsA(plan, Agg) && ((Agg *) plan)->aggstrategy != AGG_SORTED;
			way->is_grouped = way->passes_blocker = true;
			way->may_stop_soon &= !keeps_rows;
			break;
		case T_Hash:
		case T_Sort:
			way->may_stop_soon = false;
			way->passes_blocker = true;
			break;
		case T_Material:
		case T_Memoize:
			break;
		case T_Gather:
		case T_GatherMerge:
			way->passes_blocker = true;
			break;
		case T_Append:
		case T_MergeAppend:
		case T_IncrementalSort:
		case T_SubqueryScan:
		case T_ProjectSet:
		case T_Result:
		case T_CustomScan: /* only our own show their children */
			keeps_rows = false;
			break;
		default:
			return false;
	}
	way->is_marked &= IsA(plan, Result);
	return !keeps_rows || !filter->is_rebuilt;
}

static void
send_to_workers(BbPlacement *filter, Plan *gather)
{
	Bitmapset **parameters = IsA(gather, Gather) ? &((Gather *) gather)->initParam
												 : &((GatherMerge *) gather)->initParam;

	*parameters = bms_add_member(bms_copy(*parameters), filter->source.number);
	filter->source.is_for_workers = true;
}

static bool
is_target(const Plan *plan)
{
	return IsA(plan, SeqScan) || IsA(plan, IndexScan) || IsA(plan, IndexOnlyScan) ||
		   IsA(plan, BitmapHeapScan) || IsA(plan, CteScan) || bb_is_scan(plan);
}

static bool
reads_ahead(const Plan *plan)
{
	return IsA(plan, Agg) || IsA(plan, WindowAgg) || IsA(plan, IncrementalSort) ||
		   IsA(plan, MergeAppend);
}

/* Whether each child would take the filter. It is tried on copies. */
static bool
reaches_all(const BbPlacement *filter, Plan *plan, BbWay way)
{
	ListCell *each;

	foreach (each, bb_children(plan))
	{
		BbPlacement trial = *filter;
		Plan *child = copyObject(*(Plan **) lfirst(each));

		bb_descend(&trial, &child, way);
		if (trial.source.tests == filter->source.tests)
			return false;
	}
	return true;
}

void
bb_descend(BbPlacement *filter, Plan **node, BbWay way)
{
	Plan *plan = bb_is_custom(*node, &bb_tester_methods) ? outerPlan(*node) : *node;
	List *vars = key_vars(filter, plan, &way);
	double tests_before = filter->source.tests;
	ListCell *each;

	if (vars == NIL || bb_is_volatile(plan, filter->statement->has_volatile_subplans))
		return;
	if (is_target(plan))
	{
		bb_give_to_scan(filter, node, vars, &way);
		return;
	}
	foreach (each, vars)
		way.columns[foreach_current_index(each)] = lfirst_node(Var, each)->varattno;
	if (IsA(plan, HashJoin) || IsA(plan, MergeJoin) || IsA(plan, NestLoop))
	{
		descend_through_join(filter, (Join *) plan, linitial(vars), way);
		return;
	}
	if (!passes(filter, plan, &way))
		return;

	/* A group must lose all its rows or none. */
	if (way.is_grouped && list_length(bb_children(plan)) > 1 && !reaches_all(filter, plan, way))
		return;
	foreach (each, way.may_stop_soon && reads_ahead(plan) ? bb_children(plan) : NIL)
		if (may_meet_error(filter, *(Plan **) lfirst(each)))
			return;
	foreach (each, bb_children(plan))
		bb_descend(filter, lfirst(each), way);
	if ((IsA(plan, Gather) || IsA(plan, GatherMerge)) && filter->source.tests > tests_before)
		send_to_workers(filter, plan);
}
