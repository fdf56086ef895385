/*
 * Pruning partitions by a bitmap's bounds.
 *
 * For "column <@ set" the partitioned table gets "column >= bitmap_min(set)" and "column <=
 * bitmap_max(set)". Its partitions have their own clauses by now, so no row is ever tested against
 * these. They are read only when the Append is planned, which turns them into run-time pruning.
 */
#include "pg/scan/scan.h"

#include "access/stratnum.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/restrictinfo.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"

static void
add_bound(PlannerInfo *root, RelOptInfo *rel, const BbMembership *membership, const char *name,
		  StrategyNumber strategy)
{
	Oid bitmap = bb_sibling_type(membership->call.function, "bitmap");
	Oid function = bb_sibling_function(membership->call.function, name, 1, &bitmap);
	Oid comparison = get_opfamily_member(INTEGER_BTREE_FAM_OID, exprType((Node *) membership->key),
										 INT8OID, (int16) strategy);

	if (!OidIsValid(function) || !OidIsValid(comparison))
		return;

	FuncExpr *bound = makeFuncExpr(function, INT8OID, list_make1(copyObjectImpl(membership->set)),
								   InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
	Expr *test = make_opclause(comparison, BOOLOID, false, copyObjectImpl(membership->key),
							   (Expr *) bound, InvalidOid, InvalidOid);

	set_opfuncid((OpExpr *) test);

	RestrictInfo *clause = make_simple_restrictinfo(root, test);

	/* It removes no row that the membership test keeps. */
	clause->norm_selec = 1;
	rel->baserestrictinfo = lappend(rel->baserestrictinfo, clause);
}

void
bb_add_partition_bounds(PlannerInfo *root, RelOptInfo *rel)
{
	for (int i = 0, count = list_length(rel->baserestrictinfo); i < count; i++)
	{
		BbMembership membership;

		if (!bb_scannable(root, rel, list_nth(rel->baserestrictinfo, i), &membership) ||
			membership.is_filter || contain_subplans((Node *) membership.set))
			continue;
		add_bound(root, rel, &membership, "bitmap_min", BTGreaterEqualStrategyNumber);
		add_bound(root, rel, &membership, "bitmap_max", BTLessEqualStrategyNumber);
	}
}
