#include "pg/planner/joins.h"

#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"

#include "pg/planner/membership.h"

/* Turn a member's column into its parent's; false if it has none. */
static bool
go_to_parent(PlannerInfo *root, Var *column)
{
	const AppendRelInfo *link =
		root->append_rel_array == NULL ? NULL : root->append_rel_array[column->varno];

	if (link == NULL || column->varattno <= 0 || column->varattno > link->num_child_cols ||
		link->parent_colnos[column->varattno - 1] == 0)
		return false;
	column->varno = link->parent_relid;
	column->varattno = link->parent_colnos[column->varattno - 1];
	return true;
}

static bool
is_column(Node *expression, const Var *column)
{
	const Var *found = bb_key_column(expression);

	return found != NULL && found->varno == column->varno && found->varattno == column->varattno;
}

double
bb_spread_over_partitions(PlannerInfo *root, Node *key, bool grows_with_rows)
{
	double spread = 1;

	if (bb_key_column(key) == NULL)
		return 1;
	for (Var column = *bb_key_column(key); go_to_parent(root, &column);)
	{
		const RelOptInfo *parent = root->simple_rel_array[column.varno];

		if (parent != NULL && parent->part_scheme != NULL &&
			(grows_with_rows || is_column(linitial(parent->partexprs[0]), &column)))
			spread *= Max(parent->nparts, 1);
	}
	return spread;
}

static bool
is_source(PlannerInfo *root, const Var *column, const BbSetSize *set)
{
	const RangeTblEntry *entry = root->simple_rte_array[column->varno];

	if (column->varattno != set->column || entry->rtekind != set->source->rtekind)
		return false;
	if (entry->rtekind == RTE_CTE)
		return strcmp(entry->ctename, set->source->ctename) == 0;
	return entry->rtekind == RTE_RELATION && entry->relid == set->source->relid;
}

/* The table may not have its size yet. Its own membership tests could lead back here. */
static double
share_joined(PlannerInfo *root, const RelOptInfo *rel)
{
	List *clauses = NIL;
	ListCell *each;

	foreach (each, rel->baserestrictinfo)
	{
		const RestrictInfo *clause = lfirst(each);

		if (!bb_has_membership((Node *) clause->clause))
			clauses = lappend(clauses, lfirst(each));
	}
	return rel->rtekind == RTE_RELATION ? clauselist_selectivity(root, clauses, 0, JOIN_INNER, NULL)
										: 0;
}

/* The smaller of the two selections is taken to lie within the larger. */
double
bb_share_beyond_join(PlannerInfo *root, Node *key, const BbSetSize *set)
{
	ListCell *each;
	ListCell *member;

	if (set->source == NULL || bb_key_column(key) == NULL)
		return 0;

	Var column = *bb_key_column(key);

	while (go_to_parent(root, &column))
		;
	foreach (each, root->eq_classes)
	{
		const RelOptInfo *joined = NULL;
		bool has_key = false;

		foreach (member, ((EquivalenceClass *) lfirst(each))->ec_members)
		{
			Node *expression = (Node *) ((EquivalenceMember *) lfirst(member))->em_expr;
			const Var *other = bb_key_column(expression);

			if (is_column(expression, &column))
				has_key = true;
			else if (other != NULL && is_source(root, other, set))
				joined = root->simple_rel_array[other->varno];
		}
		if (has_key && joined != NULL)
			return set->source_share / Max(share_joined(root, joined), set->source_share);
	}
	return 0;
}
