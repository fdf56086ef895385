#include "pg/planner/membership.h"

#include "access/htup_details.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/catalog.h"
#include "pg/planner/estimates.h"
#include "pg/planner/hoisting.h"

/* NULL leaves the function its declared cost. */
static SupportRequestCost *
with_cost(SupportRequestCost *question)
{
	BbMembership membership;

	if (question->node == NULL || !bb_membership_of(question->node, &membership))
		return NULL;
	question->per_tuple = bb_hoisted_cost(question->root, &membership);
	if (question->per_tuple == 0)
		return NULL;

	HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(question->funcid));

	question->per_tuple += ((Form_pg_proc) GETSTRUCT(row))->procost * cpu_operator_cost;
	ReleaseSysCache(row);
	return question;
}

/*
 * Besides what it answers, it marks the functions that test membership; and the planner's call of
 * it loads the library, and with it the scan's hook, before paths are built.
 */
BB_SQL_FUNCTION(bb_sql_membership_support);
Datum
bb_sql_membership_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);
	BbMembership membership;

	if (IsA(request, SupportRequestSimplify) &&
		bb_membership_of((Node *) ((SupportRequestSimplify *) request)->fcall, &membership))
		PG_RETURN_POINTER(bb_hoist_set(((SupportRequestSimplify *) request)->root, &membership));
	if (IsA(request, SupportRequestCost))
		PG_RETURN_POINTER(with_cost((SupportRequestCost *) request));
	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);

	SupportRequestSelectivity *question = (SupportRequestSelectivity *) request;
	BbCall call = {question->funcid, question->inputcollid, question->args};

	if (!bb_membership_of_call(&call, &membership))
		PG_RETURN_POINTER(NULL);
	question->selectivity = bb_membership_share(question->root, &membership).counted;
	PG_RETURN_POINTER(question);
}

bool
bb_membership_of_call(const BbCall *call, BbMembership *membership)
{
	Oid *types;
	int count;

	if (list_length(call->arguments) != 2 ||
		bb_supported_function(call->function, bb_sql_membership_support) == NULL)
		return false;
	get_func_signature(call->function, &types, &count);

	/* The key's declared type is a built-in one, and the set's is ours. */
	int set_position = types[0] < types[1];

	*membership = (BbMembership){.call = *call,
								 .is_filter = IsPolymorphicType(types[!set_position]),
								 .set_position = set_position,
								 .set = list_nth(call->arguments, set_position),
								 .key = list_nth(call->arguments, !set_position)};
	return true;
}

static bool
find_membership(Node *node, void *unused)
{
	BbMembership membership;

	return node != NULL && (bb_membership_of(node, &membership) ||
							expression_tree_walker(node, find_membership, NULL));
}

bool
bb_has_membership(Node *expression)
{
	return find_membership(expression, NULL);
}
