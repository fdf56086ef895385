#include "pg/planner/membership.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"

/*
 * It answers no request. Its use is that the planner calls it, which loads the library, and with it
 * the scan's hook, before paths are built; and that it marks the functions that test membership.
 */
BB_SQL_FUNCTION(bb_sql_membership_support);
Datum
bb_sql_membership_support(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(NULL);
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

Var *
bb_membership_column(const BbMembership *membership)
{
	Expr *key = membership->key;

	while (IsA(key, RelabelType))
		key = ((RelabelType *) key)->arg;
	return IsA(key, Var) && ((Var *) key)->varlevelsup == 0 && ((Var *) key)->varattno > 0
			   ? (Var *) key
			   : NULL;
}
