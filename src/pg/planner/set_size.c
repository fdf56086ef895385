#include "pg/planner/set_size.h"

#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/tlist.h"
#include "parser/parsetree.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/syscache.h"

#include "core/bitmap/formula.h"
#include "pg/attached.h"
#include "pg/bitmap/arguments.h"
#include "pg/bitmap/operators.h"
#include "pg/catalog.h"
#include "pg/planner/calls.h"
#include "pg/planner/statistics.h"

/* A subquery may well give this many times the rows that it is estimated to. */
#define DOUBT 10

typedef struct Question
{
	Oid our_function;
	Oid bitmap;
	double keys;
} Question;

typedef struct LastRead
{
	Oid table;
	AttrNumber column;
	const BbMemberStatistics *members;
} LastRead;

static const BbSetSize unknown = {.is_guess = true, .likely = BB_UNKNOWN_SHARE, .most = 1};

static BbSetSize size_of(PlannerInfo *root, const Question *question, Node *set);

Var *
bb_key_column(Node *key)
{
	for (key = strip_implicit_coercions(key); IsA(key, RowExpr) && ((RowExpr *) key)->args != NIL;)
		key = strip_implicit_coercions(linitial(((RowExpr *) key)->args));
	return IsA(key, Var) && ((Var *) key)->varlevelsup == 0 ? (Var *) key : NULL;
}

static BbSetSize
of_members(const Question *question, double likely, double most)
{
	return (BbSetSize){.likely = Min(likely / question->keys, 1),
					   .most = Min(most / question->keys, 1)};
}

static BbSetSize
of_output(PlannerInfo *subquery, const Question *question, AttrNumber column)
{
	if (subquery == NULL || subquery->parse->setOperations != NULL)
		return unknown;

	const Query *query = subquery->parse;
	const TargetEntry *output = get_tle_by_resno(
		query->commandType == CMD_SELECT ? query->targetList : query->returningList, column);

	return output == NULL ? unknown : size_of(subquery, question, (Node *) output->expr);
}

static BbSetSize
of_subplan(PlannerInfo *root, const Question *question, const SubPlan *plan)
{
	return plan->subLinkType != EXPR_SUBLINK
			   ? unknown
			   : of_output(list_nth(root->glob->subroots, plan->plan_id - 1), question, 1);
}

/* The result of a subquery, or a column of an outer query. */
static BbSetSize
of_parameter(PlannerInfo *root, const Question *question, int number)
{
	ListCell *each;

	for (; root != NULL; root = root->parent_root)
	{
		foreach (each, root->init_plans)
			if (list_member_int(((SubPlan *) lfirst(each))->setParam, number))
				return of_subplan(root, question, lfirst(each));
		foreach (each, root->plan_params)
		{
			const PlannerParamItem *item = lfirst(each);

			if (item->paramId == number && IsA(item->item, Var))
				return size_of(root, question, item->item);
		}
	}
	return unknown;
}

static PlannerInfo *
plan_of_cte(PlannerInfo *root, const RangeTblEntry *entry)
{
	ListCell *cte;
	ListCell *plan;

	for (Index up = entry->ctelevelsup; up > 0 && root != NULL; up--)
		root = root->parent_root;
	if (root == NULL)
		return NULL;
	forboth(cte, root->parse->cteList, plan, root->cte_plan_ids)
	{
		if (strcmp(((CommonTableExpr *) lfirst(cte))->ctename, entry->ctename) == 0 &&
			lfirst_int(plan) > 0)
			return list_nth(root->glob->subroots, lfirst_int(plan) - 1);
	}
	return NULL;
}

/* Each partition asks again, and the statistics take a while to unpack. */
static const BbMemberStatistics *
statistics_once(PlannerInfo *root, const RangeTblEntry *table, AttrNumber column)
{
	LastRead *last = bb_attached(root->glob, root->planner_cxt, sizeof(LastRead));

	if (last->table == table->relid && last->column == column)
		return last->members;

	HeapTuple row = SearchSysCache3(STATRELATTINH, ObjectIdGetDatum(table->relid),
									Int16GetDatum(column), BoolGetDatum(table->inh));

	*last = (LastRead){table->relid, column, NULL};
	if (!HeapTupleIsValid(row))
		return NULL;

	MemoryContext caller = MemoryContextSwitchTo(root->planner_cxt);

	last->members = bb_member_statistics_read(row, false);
	MemoryContextSwitchTo(caller);
	ReleaseSysCache(row);
	return last->members;
}

/* An outer query's tables have not been set up yet, so this goes by the range table. */
static BbSetSize
of_column(PlannerInfo *root, const Question *question, const Var *column)
{
	const RangeTblEntry *entry = rt_fetch(column->varno, root->parse->rtable);

	if (entry->rtekind == RTE_CTE)
		return of_output(plan_of_cte(root, entry), question, column->varattno);
	if (entry->rtekind == RTE_SUBQUERY && column->varno < root->simple_rel_array_size &&
		root->simple_rel_array[column->varno] != NULL)
		return of_output(root->simple_rel_array[column->varno]->subroot, question,
						 column->varattno);
	if (entry->rtekind != RTE_RELATION || getBaseType(column->vartype) != question->bitmap)
		return unknown;

	const BbMemberStatistics *members = statistics_once(root, entry, column->varattno);

	return members == NULL ? unknown : of_members(question, members->cardinality, members->largest);
}

static double
rows_in_group(PlannerInfo *root, const Aggref *aggregate)
{
	Relids tables = bb_all_relids(root);
	int table;
	const RelOptInfo *input = bms_get_singleton_member(tables, &table)
								  ? find_base_rel(root, table)
								  : find_join_rel(root, tables);
	double rows = input == NULL ? 1 : Max(input->rows, 1);

	if (root->parse->groupClause != NIL)
		rows /= estimate_num_groups(
			root, get_sortgrouplist_exprs(root->parse->groupClause, root->parse->targetList), rows,
			NULL, NULL);
	if (aggregate->aggfilter != NULL)
		rows *= clause_selectivity(root, (Node *) aggregate->aggfilter, 0, JOIN_INNER, NULL);
	return clamp_row_est(rows);
}

/* As in an equijoin, the side with fewer distinct keys is taken to lie within the other. */
static BbSetSize
of_keys(PlannerInfo *root, const Question *question, Node *key, double rows)
{
	const Var *column = bb_key_column(key);
	VariableStatData variable;
	bool guessed;

	examine_variable(root, key, 0, &variable);

	double all = get_variable_numdistinct(&variable, &guessed);
	double table_rows = variable.rel != NULL ? Max(variable.rel->tuples, rows) : rows;

	ReleaseVariableStats(variable);
	if (guessed)
		all = table_rows;

	double members =
		guessed ? rows : Min(estimate_num_groups(root, list_make1(key), rows, NULL, NULL), rows);
	Question wider = {.keys = Max(question->keys, all)};
	BbSetSize size = of_members(&wider, members, DOUBT * members);

	if (column != NULL)
	{
		size.source = rt_fetch(column->varno, root->parse->rtable);
		size.column = column->varattno;
		size.source_share = Min(members / all, 1);
	}
	return size;
}

static bool
is_named(const Question *question, Oid function, const char *name)
{
	return get_func_namespace(function) == get_func_namespace(question->our_function) &&
		   strcmp(get_func_name(function), name) == 0;
}

static BbSetSize
of_aggregate(PlannerInfo *root, const Question *question, const Aggref *aggregate)
{
	Oid function = aggregate->aggfnoid;
	bool is_segment = is_named(question, function, "bitmap_segment_agg");

	if (aggregate->args == NIL || aggregate->agglevelsup != 0 || root->simple_rel_array == NULL)
		return unknown;

	Node *first = (Node *) list_nth_node(TargetEntry, aggregate->args, is_segment)->expr;
	double rows = rows_in_group(root, aggregate);

	if (is_named(question, function, "bitmap_agg") || is_named(question, function, "bloom_agg"))
		return of_keys(root, question, first, rows);
	if (exprType(first) != aggregate->aggtype)
		return unknown;

	/* Other aggregates give about as much as one of their sets, and at most their union. */
	BbSetSize size = size_of(root, question, first);

	if (!size.is_guess && is_named(question, function, "bitmap_or_agg"))
		size.likely = Min(size.likely * rows, 1);
	return (BbSetSize){
		.is_guess = size.is_guess, .likely = size.likely, .most = Min(size.most * rows, 1)};
}

/* Members are taken to fall independently. */
static BbSetSize
combine(BbSetSize a, BbOp op, BbSetSize b)
{
	BbSetSize size = {.is_guess = a.is_guess && b.is_guess, .most = Min(a.most + b.most, 1)};

	if (op == BB_AND)
		size.likely = a.is_guess || b.is_guess ? Min(a.likely, b.likely) : a.likely * b.likely;
	else if (op == BB_AND_NOT)
		size.likely = a.likely * Max(1 - b.likely, 0.5);
	else
		size.likely = a.likely + b.likely - a.likely * b.likely;
	if (op == BB_AND || op == BB_AND_NOT)
		size.most = op == BB_AND ? Min(a.most, b.most) : a.most;
	return size;
}

static BbSetSize
of_operand(PlannerInfo *root, const Question *question, Node *operand)
{
	if (exprType(operand) == INT8OID)
		return of_members(question, 1, 1);
	if (!type_is_range(exprType(operand)))
		return size_of(root, question, operand);

	/* A range is there to cut the set or to add to it, by an amount that it does not tell. */
	return (BbSetSize){.likely = 0.5, .most = 1};
}

static BbSetSize
of_formula(PlannerInfo *root, const Question *question, List *arguments)
{
	const char *written = TextDatumGetCString(linitial_node(Const, arguments)->constvalue);
	BbFormula formula = bb_formula_parse(written, strlen(written), pg_mbstrlen_with_len);
	BbSetSize *stack = palloc(formula.term_count * sizeof(BbSetSize));
	bool *negated = palloc(formula.term_count * sizeof(bool));
	uint32_t depth = 0;
	int operand = 1;

	if (formula.operand_count != list_length(arguments) - 1)
		return unknown;
	for (const BbTerm *term = formula.terms; term < formula.terms + formula.term_count; term++)
	{
		depth -= term->arity;
		if (term->arity == 0)
			stack[depth] = of_operand(root, question, list_nth(arguments, operand++));
		for (uint32_t i = 1; i < term->arity; i++)
			stack[depth] =
				combine(stack[depth], negated[depth + i] ? BB_AND_NOT : term->op, stack[depth + i]);
		negated[depth++] = term->negated;
	}
	return stack[0];
}

static BbSetSize
of_call(PlannerInfo *root, const Question *question, const BbCall *call)
{
	List *arguments = call->arguments;
	PGFunction function = bb_supported_function(call->function, bb_sql_bitmap_fusion_support);
	const char *symbol = strchr("&|#-", bb_operator_symbol(function));

	if (*symbol != '\0')
		return combine(of_operand(root, question, linitial(arguments)),
					   *symbol == '&'	? BB_AND
					   : *symbol == '-' ? BB_AND_NOT
										: BB_OR,
					   of_operand(root, question, lsecond(arguments)));
	if (function == bb_sql_bitmap_evaluate && IsA(linitial(arguments), Const) &&
		!linitial_node(Const, arguments)->constisnull)
		return of_formula(root, question, arguments);

	int count = is_named(question, call->function, "bitmap_slice")	  ? 2
				: is_named(question, call->function, "bitmap_sample") ? 1
																	  : 0;
	const Const *most =
		count > 0 && count < list_length(arguments) ? list_nth(arguments, count) : NULL;

	if (most == NULL || !IsA(most, Const) || most->constisnull || most->consttype != INT8OID)
		return unknown;

	double members = (double) Max(DatumGetInt64(most->constvalue), 0);

	return of_members(question, members, members);
}

static BbSetSize
of_constant(const Question *question, Const *set)
{
	BbSetSize size = unknown;

	if (!set->constisnull && getBaseType(set->consttype) == question->bitmap)
	{
		BbSource source = bb_stored_open(set->constvalue, BB_READ_HEAD, NULL);
		BbReader reader;

		bb_reader_open(&reader, &source);
		size = of_members(question, (double) reader.cardinality, (double) reader.cardinality);
	}
	size.constant = set;
	return size;
}

static BbSetSize
size_of(PlannerInfo *root, const Question *question, Node *set)
{
	BbCall call;

	check_stack_depth();
	switch (nodeTag(set))
	{
		case T_Const:
			return of_constant(question, (Const *) set);
		case T_RelabelType:
			return size_of(root, question, (Node *) ((RelabelType *) set)->arg);
		case T_CoerceToDomain:
			return size_of(root, question, (Node *) ((CoerceToDomain *) set)->arg);
		case T_PlaceHolderVar:
			return size_of(root, question, (Node *) ((PlaceHolderVar *) set)->phexpr);
		case T_Var:
			return ((Var *) set)->varlevelsup == 0 ? of_column(root, question, (Var *) set)
												   : unknown;
		case T_Param:
			return ((Param *) set)->paramkind == PARAM_EXEC
					   ? of_parameter(root, question, ((Param *) set)->paramid)
					   : unknown;
		case T_SubPlan:
			return of_subplan(root, question, (SubPlan *) set);
		case T_Aggref:
			return of_aggregate(root, question, (Aggref *) set);
		default:
			return bb_call_of(set, &call) ? of_call(root, question, &call) : unknown;
	}
}

BbSetSize
bb_set_size(PlannerInfo *root, Oid our_function, Node *set, double keys)
{
	Question question = {our_function, bb_sibling_type(our_function, "bitmap"), keys};

	return size_of(root, &question, set);
}
