/* Splitting the calls of aggregates for Citus, and joining them again. */
#include "pg/citus/citus.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/planner.h"
#include "parser/parse_coerce.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/aggregate.h"
#include "pg/catalog.h"
#include "pg/planning.h"

/* Among the arguments of bitbloom_finish. */
#define FIRST_CONSTANT 3

static create_upper_paths_hook_type previous_hook;

/* It marks our transition functions, and asking it for their cost loads the library in time. */
BB_SQL_RETURNING(bb_sql_aggregate_support, PointerGetDatum(NULL));

Oid
bb_step_of(Oid aggregate)
{
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));

	if (!HeapTupleIsValid(row))
		return InvalidOid;

	Form_pg_aggregate functions = (Form_pg_aggregate) GETSTRUCT(row);
	Oid step = functions->aggtransfn;
	bool has_stages = OidIsValid(functions->aggcombinefn) && OidIsValid(functions->aggserialfn) &&
					  OidIsValid(functions->aggfinalfn);

	ReleaseSysCache(row);
	return has_stages && get_func_namespace(step) == get_func_namespace(aggregate) &&
				   bb_supported_function(step, bb_sql_aggregate_support) != NULL
			   ? step
			   : InvalidOid;
}

bool
bb_arguments_fit(Oid aggregate, const List *types, bool all)
{
	Oid *declared;
	int count;

	get_func_signature(aggregate, &declared, &count);

	int first = count - list_length(types);

	if (first < 0 || (all && first > 0))
		return false;
	for (int i = first; i < count; i++)
		if (!IsBinaryCoercible(list_nth_oid(types, i - first), declared[i]))
			return false;
	return true;
}

static Oid
shard_aggregate(Oid sibling)
{
	return bb_sibling_function(sibling, "bit_or", 2, (Oid[]){ANYOID, ANYOID});
}

/* The arguments after the last one that depends on the row, for a group that has no rows. */
static List *
last_constants(const Aggref *call)
{
	List *constants = NIL;

	for (int i = list_length(call->args) - 1; i > 0; i--)
	{
		Expr *argument = list_nth_node(TargetEntry, call->args, i)->expr;

		if (!bb_is_constant_argument(argument))
			break;
		constants = lcons(copyObjectImpl(argument), constants);
	}
	return constants;
}

static void
list_argument_types(Aggref *call)
{
	ListCell *each;

	call->aggargtypes = NIL;
	foreach (each, call->args)
		call->aggargtypes =
			lappend_oid(call->aggargtypes, exprType((Node *) lfirst_node(TargetEntry, each)->expr));
}

static void
add_argument(Aggref *call, Expr *argument)
{
	call->args =
		lappend(call->args,
				makeTargetEntry(argument, (AttrNumber) (list_length(call->args) + 1), NULL, false));
	list_argument_types(call);
}

/* It takes the call over. */
static Node *
split_call(Aggref *call)
{
	Oid aggregate = call->aggfnoid;
	Oid finish = bb_sibling_function(aggregate, "bitbloom_finish", 3,
									 (Oid[]){ANYELEMENTOID, REGPROCEDUREOID, ANYOID});
	Const *name = makeConst(REGPROCEDUREOID, -1, InvalidOid, sizeof(Oid),
							ObjectIdGetDatum(aggregate), false, true);
	Const *result = makeNullConst(call->aggtype, -1, InvalidOid);
	List *arguments =
		list_concat(list_make3(result, copyObjectImpl(name), call), last_constants(call));

	call->aggfnoid = shard_aggregate(aggregate);
	call->aggtype = bb_sibling_type(aggregate, "bitbloom_partial");
	call->aggno = call->aggtransno = -1;
	add_argument(call, (Expr *) name);
	return (Node *) makeFuncExpr(finish, result->consttype, arguments, InvalidOid, InvalidOid,
								 COERCE_EXPLICIT_CALL);
}

typedef struct Place
{
	Query *query;			  /* NULL if it is not to get a subquery */
	bool is_after_aggregates; /* Citus computes that on the coordinator, and refuses a subquery */
} Place;

static Node *
split_calls(Node *node, void *context)
{
	Place place = *(const Place *) context;

	if (node == NULL)
		return NULL;
	if (IsA(node, Query))
	{
		place = (Place){((Query *) node)->rtable != NIL ? (Query *) node : NULL, false};
		return (Node *) query_tree_mutator((Query *) node, split_calls, &place,
										   QTW_DONT_COPY_QUERY);
	}
	if (IsA(node, RangeTblFunction))
		place.query = NULL;
	if (IsA(node, TargetEntry) || IsA(node, Aggref))
		place.is_after_aggregates = IsA(node, TargetEntry) && contain_aggs_of_level(node, 0);
	node = expression_tree_mutator(node, split_calls, &place);
	if (bb_may_read_audiences(node) && !place.is_after_aggregates)
		return bb_kept_on_coordinator(node, place.query);

	Aggref *call = (Aggref *) node;

	/* Citus leaves an aggregate that has ORDER BY whole, as it must. */
	return IsA(node, Aggref) && call->aggorder == NIL && OidIsValid(bb_step_of(call->aggfnoid))
			   ? split_call(call)
			   : node;
}

static bool
may_need_splitting(Node *node, void *unused)
{
	if (node != NULL && IsA(node, Query))
		return ((Query *) node)->hasAggs ||
			   query_tree_walker((Query *) node, may_need_splitting, NULL, 0);
	return node != NULL &&
		   (bb_may_read_audiences(node) || expression_tree_walker(node, may_need_splitting, NULL));
}

static bool
reads_shards(Node *node, void *unused)
{
	if (node != NULL && IsA(node, RangeTblEntry))
		return ((RangeTblEntry *) node)->rtekind == RTE_RELATION &&
			   bb_citus_manages(((RangeTblEntry *) node)->relid);
	if (node != NULL && IsA(node, Query))
		return query_tree_walker((Query *) node, reads_shards, NULL, QTW_EXAMINE_RTES_BEFORE);
	return expression_tree_walker(node, reads_shards, NULL);
}

Query *
bb_citus_split(Query *query)
{
	if (!bb_citus_is_installed() || !may_need_splitting((Node *) query, NULL) ||
		!reads_shards((Node *) query, NULL))
		return query;
	return (Query *) split_calls((Node *) query, &(Place){0});
}

/*
 * Citus first has the server plan the statement, and for one that has no subquery or outer join it
 * then works from what that planner leaves. So this serves also where the planning loaded the
 * library. For any other statement it is then too late, and Citus is made to fetch the rows.
 */
static void
split_when_planned(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				   RelOptInfo *output, void *extra)
{
	Query *query = root->parse;
	ListCell *each;

	if (previous_hook != NULL)
		previous_hook(root, stage, input, output, extra);
	if (stage != UPPERREL_FINAL || !query->hasAggs || !bb_citus_is_installed())
		return;
	if (!bb_planning_is_hooked())
		bb_citus_fetch_rows();
	foreach (each, root->parent_root == NULL ? query->rtable : NIL)
		if (reads_shards(lfirst(each), NULL))
		{
			query->targetList = (List *) split_calls((Node *) query->targetList, &(Place){0});
			query->havingQual = split_calls(query->havingQual, &(Place){0});
			return;
		}
}

/* On the coordinator, the merged state need not be saved and read again. With no rows it is NULL.
 */
static Node *
merged_call(const FuncExpr *finish)
{
	FuncExpr *of_no_rows = copyObjectImpl(finish);
	Aggref *call = copyObjectImpl(lthird(finish->args));
	CoalesceExpr *either = makeNode(CoalesceExpr);

	list_argument_types(lthird(of_no_rows->args));

	/* This gives NULL. A constant would let the planner finish it now, and raise its errors. */
	((Aggref *) lthird(of_no_rows->args))->aggfilter = (Expr *) makeBoolConst(false, false);
	call->aggfnoid = bb_sibling_function(finish->funcid, "bitbloom_merge", 3,
										 (Oid[]){call->aggtype, ANYELEMENTOID, REGPROCEDUREOID});
	call->aggtype = finish->funcresulttype;
	add_argument(call, linitial(finish->args));
	add_argument(call, lsecond(finish->args));
	either->coalescetype = call->aggtype;
	either->args = list_make2(call, of_no_rows);
	either->location = -1;
	return (Node *) either;
}

/* The aggregate is named twice. Where Citus fetches the rows, it makes a column of the inner name.
 */
static Node *
joined_call(const FuncExpr *finish)
{
	const Const *name = lsecond(finish->args);
	Aggref *call = lthird(finish->args);
	ListCell *each;

	if (!IsA(name, Const) || name->constisnull || !IsA(linitial(finish->args), Const) ||
		!IsA(call, Aggref) || call->aggno >= 0 || call->aggorder != NIL)
		return NULL;

	Oid aggregate = DatumGetObjectId(name->constvalue);

	if (call->aggfnoid == bb_sibling_function(finish->funcid, "bit_or", 1, &call->aggtype) &&
		call->aggdistinct == NIL && call->aggfilter == NULL)
		return merged_call(finish);
	if (call->aggfnoid != shard_aggregate(finish->funcid) || !OidIsValid(bb_step_of(aggregate)) ||
		get_func_rettype(aggregate) != finish->funcresulttype)
		return NULL;

	const TargetEntry *last = llast(call->args);

	if (!IsA(last->expr, Var) && !equal(last->expr, name))
		return NULL;
	call = copyObjectImpl(call);
	call->args = list_delete_last(call->args);

	/* It makes columns of the constants too, which a group with no rows needs. */
	for (int i = 1; i <= list_length(finish->args) - FIRST_CONSTANT && i < list_length(call->args);
		 i++)
		list_nth_node(TargetEntry, call->args, list_length(call->args) - i)->expr =
			list_nth(finish->args, list_length(finish->args) - i);
	list_argument_types(call);
	foreach (each, call->aggdistinct)
		if (lfirst_node(SortGroupClause, each)->tleSortGroupRef == last->ressortgroupref)
			call->aggdistinct = foreach_delete_current(call->aggdistinct, each);
	call->aggfnoid = aggregate;
	call->aggtype = finish->funcresulttype;
	return bb_arguments_fit(aggregate, call->aggargtypes, true) ? (Node *) call : NULL;
}

BB_SQL_FUNCTION(bb_sql_finish_support);
Datum
bb_sql_finish_support(PG_FUNCTION_ARGS)
{
	const SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);

	PG_RETURN_POINTER(IsA(request, SupportRequestSimplify) ? joined_call(request->fcall) : NULL);
}

void
bb_citus_init(void)
{
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = split_when_planned;
}
