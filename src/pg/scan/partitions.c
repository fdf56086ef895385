/*
 * Pruning partitions by a bitmap's members.
 *
 * The server can prune at run time by "key = ANY (ARRAY[...])". So for "key <@ set" the partitioned
 * table gets such a clause with a witness for each partition: an expression that gives a member
 * that lies in the partition if any does. For a range or a list, that is the first member from the
 * partition's lower bound on. For a hash it is the first such member with the right remainder.
 *
 * The clause keeps the right partitions, but not the right rows. The partitions have their own
 * clauses by now, so no row is ever tested against it: it is read only when the Append is planned.
 */
#include "pg/scan/paths.h"

#include "catalog/partition.h"
#include "catalog/pg_opfamily.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/appendinfo.h"
#include "optimizer/restrictinfo.h"
#include "partitioning/partbounds.h"
#include "utils/fmgroids.h"
#include "utils/fmgrprotos.h"
#include "utils/lsyscache.h"

#include "core/bitmap/fold.h"
#include "core/bitmap/iterator.h"
#include "pg/bitmap/arguments.h"
#include "pg/catalog.h"
#include "pg/scan/clauses.h"

/*
 * A witness takes about as long as skipping a page, and there is no use in more of them than this.
 */
#define MOST_WITNESSES 50000

typedef struct Survey
{
	PlannerInfo *root;
	BbFold bounds;
	int64 modulus; /* one that tells all the hash partitions apart */
	bool has_levels;
	bool is_unfit; /* a level would take a witness for something that it is not */
} Survey;

static bool
is_live(const RelOptInfo *rel, int partition)
{
	if (partition < 0)
		partition = rel->boundinfo->default_index;
	return partition >= 0 && rel->part_rels[partition] != NULL &&
		   !IS_DUMMY_REL(rel->part_rels[partition]);
}

/* With several columns, the rows of one value can lie on both sides of a bound. */
static void
add_bounds(Survey *survey, const RelOptInfo *rel, int column)
{
	const PartitionBoundInfoData *bounds = rel->boundinfo;
	bool is_list = bounds->strategy == PARTITION_STRATEGY_LIST;
	bool several = rel->part_scheme->partnatts > 1;

	for (int i = 0; i < bounds->ndatums; i++)
	{
		if (!is_list && bounds->kind[i][column] != PARTITION_RANGE_DATUM_VALUE)
			continue;

		int64_t id = bb_datum_id(bounds->datums[i][column], rel->part_scheme->parttyplen[column]);

		if (several || is_live(rel, bounds->indexes[i + !is_list]))
			bb_fold_add_id(&survey->bounds, id);
		if (id < INT64_MAX && (several || (is_list && is_live(rel, -1))))
			bb_fold_add_id(&survey->bounds, id + 1);
	}
}

static void
add_modulus(Survey *survey, const RelOptInfo *rel)
{
	Oid function = rel->part_scheme->partsupfunc[0].fn_oid;

	survey->is_unfit |= rel->part_scheme->partnatts > 1 || survey->modulus > MOST_WITNESSES ||
						(function != F_HASHINT2EXTENDED && function != F_HASHINT4EXTENDED &&
						 function != F_HASHINT8EXTENDED);
	if (!survey->is_unfit)
		survey->modulus = DatumGetInt64(DirectFunctionCall2(
			int8lcm, Int64GetDatum(survey->modulus), Int64GetDatum(rel->boundinfo->nindexes)));
}

static void
survey_level(Survey *survey, RelOptInfo *rel, Expr *key)
{
	for (int i = 0; i < rel->part_scheme->partnatts; i++)
	{
		if (!equal(bb_unlabelled(linitial(rel->partexprs[i])), bb_unlabelled(key)))
			continue;
		survey->has_levels = true;
		if (rel->part_scheme->strategy == PARTITION_STRATEGY_HASH)
			add_modulus(survey, rel);
		else if (rel->part_scheme->partopfamily[i] == INTEGER_BTREE_FAM_OID)
			add_bounds(survey, rel, i);
		else
			survey->is_unfit = true;
	}
}

/* The table may be a UNION ALL of partitioned tables, and each partition may be one too. */
static void
survey_table(Survey *survey, RelOptInfo *rel, Expr *key)
{
	PlannerInfo *root = survey->root;
	ListCell *each;

	check_stack_depth();
	if (IS_PARTITIONED_REL(rel))
		survey_level(survey, rel, key);
	foreach (each, root->append_rel_list)
	{
		AppendRelInfo *link = lfirst(each);
		RelOptInfo *child = root->simple_rel_array[link->child_relid];

		if (link->parent_relid == rel->relid && child != NULL &&
			root->simple_rte_array[link->child_relid]->inh)
			survey_table(survey, child,
						 (Expr *) adjust_appendrel_attrs(root, (Node *) key, 1, &link));
	}
}

static Const *
bigint_constant(int64 value)
{
	return makeConst(INT8OID, -1, InvalidOid, sizeof(int64), Int64GetDatum(value), false, true);
}

static List *
list_witnesses(const BbMembership *test, Survey *survey)
{
	Oid types[] = {bb_sibling_type(test->call.function, "bitmap"), INT8OID, INT8OID, INT8OID};
	bool hashes = survey->modulus > 1;
	Oid function = bb_sibling_function(test->call.function,
									   hashes ? "bitmap_next_in_partition" : "bitmap_next",
									   hashes ? 4 : 2, types);
	BbBuffer bytes = bb_fold_finish(&survey->bounds);
	BbSource source = bb_buffer_source(&bytes);
	BbIterator bounds;
	List *witnesses = NIL;

	bb_iterator_open(&bounds, &source);
	if (!OidIsValid(function) ||
		(double) bounds.reader.cardinality * (double) survey->modulus > MOST_WITNESSES)
		return NIL;
	for (int64_t bound; bb_iterator_next(&bounds, &bound);)
		for (int64 remainder = 0; remainder < survey->modulus; remainder++)
		{
			List *arguments =
				list_make4(test->set, bigint_constant(bound), bigint_constant(survey->modulus),
						   bigint_constant(remainder));

			witnesses = lappend(
				witnesses, makeFuncExpr(function, INT8OID, list_truncate(arguments, hashes ? 4 : 2),
										InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL));
		}
	return witnesses;
}

/* NULL if the clause prunes nothing. Each witness has the set, so it must not be computed. */
static RestrictInfo *
pruning_clause(PlannerInfo *root, RelOptInfo *rel, const RestrictInfo *given)
{
	ArrayExpr *witnesses = makeNode(ArrayExpr);
	ScalarArrayOpExpr *any = makeNode(ScalarArrayOpExpr);
	ListCell *each;

	foreach (each, bb_listing_tests(given->clause, rel->relid))
	{
		const BbMembership *test = &((BbScanTest *) lfirst(each))->membership;
		Survey survey = {.root = root, .bounds = bb_fold_begin(BB_OR), .modulus = 1};
		Expr *set = bb_unlabelled(test->set);

		if (!IsA(set, Const) && !IsA(set, Param) && !IsA(set, Var))
			return NULL;
		bb_fold_add_id(&survey.bounds, INT64_MIN);
		survey_table(&survey, rel, test->key);

		List *more = survey.has_levels && !survey.is_unfit ? list_witnesses(test, &survey) : NIL;

		if (more == NIL)
			return NULL;
		witnesses->elements = list_concat(witnesses->elements, more);
		any->args = list_make2(test->key, witnesses);
	}
	if (any->args == NIL)
		return NULL;
	witnesses->array_typeid = INT8ARRAYOID;
	witnesses->element_typeid = INT8OID;
	any->opno =
		get_opfamily_member(INTEGER_BTREE_FAM_OID, getBaseType(exprType(linitial(any->args))),
							INT8OID, BTEqualStrategyNumber);
	any->opfuncid = get_opcode(any->opno);
	any->useOr = true;

	RestrictInfo *clause = make_simple_restrictinfo(root, &any->xpr);

	/* It removes no row that the membership test keeps. */
	clause->norm_selec = clause->outer_selec = 1;
	return clause;
}

static List *
with_pruning(PlannerInfo *root, RelOptInfo *rel, List *clauses)
{
	for (int i = 0, count = list_length(clauses); i < count; i++)
	{
		RestrictInfo *pruning = pruning_clause(root, rel, list_nth(clauses, i));

		if (pruning != NULL)
			clauses = lappend(clauses, pruning);
	}
	return clauses;
}

/* The Appends of a partition that has partitions are merged into its parent's. */
void
bb_prune_partitions(PlannerInfo *root, RelOptInfo *rel)
{
	ListCell *each;

	if (IS_OTHER_REL(rel))
		return;
	rel->baserestrictinfo = with_pruning(root, rel, rel->baserestrictinfo);
	foreach (each, rel->ppilist)
	{
		ParamPathInfo *parameters = lfirst(each);

		parameters->ppi_clauses = with_pruning(root, rel, parameters->ppi_clauses);
	}
}

/* The first member from the id on that a table partitioned by hash would give this remainder. */
BB_SQL_FUNCTION(bb_sql_bitmap_next_in_partition);
Datum
bb_sql_bitmap_next_in_partition(PG_FUNCTION_ARGS)
{
	uint64_t modulus = bb_count_arg(fcinfo, 2, "modulus", 1);
	uint64_t remainder = bb_count_arg(fcinfo, 3, "remainder", 0);
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_POINT);
	for (int64_t id = PG_GETARG_INT64(1); remainder < modulus && bb_bitmap_next(&reader, id, &id);
		 id++)
	{
		Datum hash = DirectFunctionCall2(hashint8extended, Int64GetDatum(id),
										 UInt64GetDatum(HASH_PARTITION_SEED));

		if (hash_combine64(0, DatumGetUInt64(hash)) % modulus == remainder)
			PG_RETURN_INT64(id);
		if (id == INT64_MAX)
			break;
		CHECK_FOR_INTERRUPTS();
	}
	PG_RETURN_NULL();
}
