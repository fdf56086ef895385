/*
 * The server's own pruning is fixed when it plans, before there are filters. So this tries ids
 * against the partition's constraint. Its constants cut the ids into stretches in which all fare
 * alike, unless it hashes them, so the first id of each stretch stands for the rest.
 */
#include "pg/join/bounds.h"

#include "access/sysattr.h"
#include "access/transam.h"
#include "catalog/pg_type.h"
#include "executor/executor.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/array.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "pg/bitmap/arguments.h"

/* Each try evaluates the whole constraint, so past these it is quicker to read the partition. */
#define MOST_STARTS 1024
#define MOST_HASHED 4096

typedef struct Stretches
{
	Oid type;
	int width;
	int64_t starts[MOST_STARTS];
	int count;
	bool hashes;
} Stretches;

static bool
add_constant(Stretches *stretches, Datum value)
{
	int64_t id = bb_datum_id(value, stretches->width);

	if (stretches->count + 2 > MOST_STARTS)
		return false;
	stretches->starts[stretches->count++] = id;
	stretches->starts[stretches->count++] = id + (id < INT64_MAX);
	return true;
}

static bool
add_constants(Stretches *stretches, const Const *constant)
{
	Datum value;
	bool is_null;

	if (constant->constisnull || constant->consttype == stretches->type)
		return constant->constisnull || add_constant(stretches, constant->constvalue);
	if (get_element_type(constant->consttype) != stretches->type)
		return false;

	ArrayIterator elements =
		array_create_iterator(DatumGetArrayTypeP(constant->constvalue), 0, NULL);

	while (array_iterate(elements, &value, &is_null))
		if (!is_null && !add_constant(stretches, value))
			return false;
	return true;
}

static bool
is_comparison(Oid comparison)
{
	return comparison < FirstGenbkiObjectId &&
		   (get_oprrest(comparison) == F_EQSEL || get_oprrest(comparison) == F_NEQSEL ||
			get_oprrest(comparison) == F_SCALARLTSEL || get_oprrest(comparison) == F_SCALARLESEL ||
			get_oprrest(comparison) == F_SCALARGTSEL || get_oprrest(comparison) == F_SCALARGESEL);
}

/*
 * Whether it has anything but the type's own comparisons of the column with constants, or its hash.
 */
static bool
is_unknown(Node *node, void *context)
{
	Stretches *stretches = context;

	if (node == NULL || IsA(node, Var))
		return false;
	if (IsA(node, FuncExpr))
		return !(stretches->hashes = ((FuncExpr *) node)->funcid == F_SATISFIES_HASH_PARTITION &&
									 list_length(((FuncExpr *) node)->args) == 4 &&
									 IsA(llast(((FuncExpr *) node)->args), Var));
	if (IsA(node, Const))
		return !add_constants(stretches, (Const *) node);
	if (IsA(node, OpExpr)			   ? !is_comparison(((OpExpr *) node)->opno)
		: IsA(node, ScalarArrayOpExpr) ? !is_comparison(((ScalarArrayOpExpr *) node)->opno)
									   : !IsA(node, List) && !IsA(node, BoolExpr) &&
											 !IsA(node, NullTest) && !IsA(node, ArrayExpr))
		return true;
	return expression_tree_walker(node, is_unknown, context);
}

/* The parts of the constraint that speak of this column alone. */
static List *
constraint_on(Relation table, AttrNumber column)
{
	List *parts = make_ands_implicit((Expr *) eval_const_expressions(
		NULL, (Node *) make_ands_explicit(RelationGetPartitionQual(table))));
	List *own = NIL;
	ListCell *each;

	foreach (each, parts)
	{
		Bitmapset *columns = NULL;

		pull_varattnos(lfirst(each), 1, &columns);
		if (bms_equal(columns, bms_make_singleton(column - FirstLowInvalidHeapAttributeNumber)))
			own = lappend(own, lfirst(each));
	}
	fix_opfuncids((Node *) own);
	return own;
}

static bool
any_fits(Relation table, AttrNumber column, const BbSource *ids)
{
	Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(table), column - 1);
	List *constraint = constraint_on(table, column);
	Stretches stretches = {attribute->atttypid, attribute->attlen, {INT64_MIN}, 1};
	int64_t most = INT64_MAX >> (64 - 8 * stretches.width);
	int tries = 0;
	BbReader reader;

	/* An oid can be joined as an integer, but is unsigned. */
	if (constraint == NIL || stretches.type == OIDOID ||
		is_unknown((Node *) constraint, &stretches))
		return true;

	ExprState *check = ExecInitCheck(constraint, NULL);
	ExprContext *context = CreateStandaloneExprContext();
	TupleTableSlot *row =
		MakeSingleTupleTableSlot(CreateTupleDescCopy(RelationGetDescr(table)), &TTSOpsVirtual);

	context->ecxt_scantuple = ExecStoreAllNullTuple(row);
	row->tts_isnull[column - 1] = false;
	bb_reader_open(&reader, ids);
	for (int i = 0; i < stretches.count; i++)
		for (int64_t id = Max(stretches.starts[i], -most - 1);
			 bb_bitmap_next(&reader, id, &id) && id <= most; id++)
		{
			row->tts_values[column - 1] = Int64GetDatum(id);
			if (++tries > MOST_HASHED || ExecCheck(check, context))
				return true;
			if (!stretches.hashes || id == most)
				break;
		}
	return false;
}

bool
bb_partition_may_hold(ScanState *scan, const Var *column, const BbSource *ids)
{
	Relation table = scan->ss_currentRelation;

	if (IsA(scan, IndexOnlyScanState))
		column = (Var *) list_nth_node(TargetEntry, ((IndexOnlyScan *) scan->ps.plan)->indextlist,
									   column->varattno - 1)
					 ->expr;
	if (table == NULL || !table->rd_rel->relispartition || !IsA(column, Var))
		return true;

	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom bounds", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	bool may_hold = any_fits(table, column->varattno, ids);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
	return may_hold;
}
