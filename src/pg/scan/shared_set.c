#include "pg/scan/shared_set.h"

#include <math.h>

#include "access/detoast.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

#include "core/base/buffer.h"
#include "pg/attached.h"
#include "pg/planner/calls.h"
#include "pg/storage/stored.h"

/* Copying or filling this many bytes takes as long as one call of the operator. */
#define BYTES_PER_CALL 256.0

/* Setting up anything takes as long as this many calls. */
#define LEAST_KEYS 16

/* A lookup table may take this much, or four times the set's own size, even if work_mem is less. */
#define LEAST_TABLE_LIMIT ((size_t) 16 * 1024 * 1024)

/* A parameter that the expression uses, and what it was when the set was computed. */
typedef struct Input
{
	int number;
	bool by_value;
	int16 length;
	bool is_set;	 /* of the same type as the result */
	bool was_unused; /* it is the result of a subquery that had not run */
	bool is_null;
	size_t size;
	Datum value; /* or a copy of as much of it as tells it from others */
} Input;

static bool
find_inputs(Node *node, void *context)
{
	BbSharedSet *set = context;

	if (node != NULL && IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC)
	{
		Input *input = palloc0(sizeof(Input));

		input->number = ((Param *) node)->paramid;
		input->is_set = exprType(node) == exprType((Node *) set->expression);
		get_typlenbyval(exprType(node), &input->length, &input->by_value);
		set->inputs = lappend(set->inputs, input);
	}
	return expression_tree_walker(node, find_inputs, context);
}

static BbSharedSet *
new_set(Expr *expression, bool is_filter, EState *query)
{
	BbSharedSet *set = palloc(sizeof(BbSharedSet));

	*set = (BbSharedSet){.is_filter = is_filter,
						 .is_computed = !IsA(expression, Const) && !IsA(expression, Param),
						 .expression = expression,
						 .context = CreateExprContext(query),
						 .value_memory = AllocSetContextCreate(query->es_query_cxt, "bitbloom set",
															   ALLOCSET_SMALL_SIZES),
						 .prepared_memory = AllocSetContextCreate(
							 query->es_query_cxt, "bitbloom prepared set", ALLOCSET_DEFAULT_SIZES)};
	find_inputs((Node *) expression, set);
	return set;
}

/* A subplan may use parameters that its expression does not show, so its set is not shared. */
BbSetUse
bb_set_use(Expr *expression, bool is_filter, PlanState *node)
{
	List **sets = bb_attached(node->state, node->state->es_query_cxt, sizeof(List *));
	BbSetUse use = {.expression = ExecInitExpr(expression, node)};
	ListCell *each;

	expression = bb_unlabelled(expression);
	foreach (each, *sets)
		if (equal(((BbSharedSet *) lfirst(each))->expression, expression))
			use.set = lfirst(each);
	if (use.set != NULL)
		return use;
	use.set = new_set(expression, is_filter, node->state);
	if (contain_subplans((Node *) expression))
		use.set->expression = NULL;
	else
		*sets = lappend(*sets, use.set);
	return use;
}

/* The start of a large set has its checksum. A value that is out of line is told by its pointer. */
static size_t
telling_size(const Input *input, Datum value, size_t size)
{
	return input->is_set && bb_stored_is_plain(value) ? Min(size, VARHDRSZ + BB_FETCH_GRAIN) : size;
}

/* A value in memory can change under the same pointer, so it is told by a flat copy. */
static Datum
flat(const Input *input, Datum value)
{
	struct varlena *bytes = (struct varlena *) DatumGetPointer(value);

	return input->length == -1 && VARATT_IS_EXTERNAL(bytes) && !VARATT_IS_EXTERNAL_ONDISK(bytes)
			   ? PointerGetDatum(detoast_external_attr(bytes))
			   : value;
}

static bool
is_unchanged(const Input *input, const ParamExecData *now)
{
	if (now->execPlan != NULL || input->was_unused)
		return input->was_unused;
	if (now->isnull != input->is_null)
		return false;
	if (now->isnull || input->by_value)
		return now->isnull || now->value == input->value;

	Datum value = flat(input, now->value);
	bool is_same = datumGetSize(value, false, input->length) == input->size &&
				   memcmp(DatumGetPointer(value), DatumGetPointer(input->value),
						  telling_size(input, value, input->size)) == 0;

	if (value != now->value)
		pfree(DatumGetPointer(value));
	return is_same;
}

static void
remember(Input *input, const ParamExecData *now, MemoryContext memory)
{
	input->was_unused = now->execPlan != NULL;
	input->is_null = now->isnull;
	input->value = now->value;
	if (input->was_unused || input->is_null || input->by_value)
		return;

	Datum value = flat(input, now->value);

	input->size = datumGetSize(value, false, input->length);

	size_t size = telling_size(input, value, input->size);

	input->value =
		PointerGetDatum(memcpy(MemoryContextAlloc(memory, size), DatumGetPointer(value), size));
	if (value != now->value)
		pfree(DatumGetPointer(value));
}

static bool
is_current(const BbSharedSet *set)
{
	ListCell *each;

	if (!set->is_known || set->expression == NULL)
		return false;
	foreach (each, set->inputs)
	{
		const Input *input = lfirst(each);

		if (!is_unchanged(input, &set->context->ecxt_param_exec_vals[input->number]))
			return false;
	}
	return true;
}

bool
bb_set_is_at_hand(const BbSharedSet *set)
{
	if (set->is_computed)
		return is_current(set);
	return set->inputs == NIL ||
		   set->context->ecxt_param_exec_vals[((Input *) linitial(set->inputs))->number].execPlan ==
			   NULL;
}

static void
forget(BbSharedSet *set)
{
	set->is_known = false;
	set->lookup = NULL;
	set->filter = NULL;
	set->tested = 0;
	MemoryContextReset(set->value_memory);
	MemoryContextReset(set->prepared_memory);
}

/* The result of an expression may be one of its inputs, which the set can outlive. */
static void
take_value(BbSharedSet *set)
{
	MemoryContext caller = MemoryContextSwitchTo(set->value_memory);
	ListCell *each;

	foreach (each, set->inputs)
		remember(lfirst(each),
				 &set->context->ecxt_param_exec_vals[((Input *) lfirst(each))->number],
				 set->value_memory);
	set->cardinality = 0;
	if (!set->value.isnull)
	{
		if (set->is_computed)
			set->value.value = datumCopy(set->value.value, false, -1);
		set->size = toast_raw_datum_size(set->value.value);
		set->next_review = Max((double) set->size / BYTES_PER_CALL, LEAST_KEYS);
	}
	if (!set->value.isnull && !set->is_filter)
	{
		BbSource source = bb_stored_open(set->value.value, BB_READ_HEAD, NULL);
		BbReader reader;

		bb_reader_open(&reader, &source);
		set->cardinality = (double) reader.cardinality;
	}
	set->is_known = true;
	MemoryContextSwitchTo(caller);
}

BbSharedSet *
bb_set_refresh(const BbSetUse *use)
{
	BbSharedSet *set = use->set;

	/* A parameter is read each time, since an equal value may lie elsewhere by now. */
	if (set->is_computed && is_current(set))
		return set;
	if (set->is_computed)
		forget(set);
	set->value.value = ExecEvalExprSwitchContext(use->expression, set->context, &set->value.isnull);
	if (!is_current(set))
	{
		forget(set);
		take_value(set);
	}
	if (set->is_computed)
		ResetExprContext(set->context);
	return set;
}

static void
prepare_bitmap(BbSharedSet *set, double keys)
{
	BbSource source = bb_stored_open(set->value.value, BB_READ_BULK, NULL);
	size_t limit = Max(get_hash_memory_limit(), Max(LEAST_TABLE_LIMIT, 4 * source.size));
	BbLookup *lookup = palloc(sizeof(BbLookup));

	bb_lookup_open(lookup, &source, keys, limit);

	/* Only an exact table does without the set, which a parameter may hold elsewhere next time. */
	if (!lookup->exact && !set->is_computed && bb_stored_is_plain(set->value.value))
	{
		BbBuffer copy = bb_buffer_copy(&source);

		source = bb_buffer_source(&copy);
		bb_reader_open(&lookup->reader, &source);
	}
	set->lookup = lookup;
}

static void
prepare_filter(BbSharedSet *set)
{
	BbSource source = bb_stored_open(set->value.value, BB_READ_ONCE, NULL);
	BbFilter *filter = palloc(sizeof(BbFilter));

	*filter = bb_filter_load(&source);
	bb_filter_index(filter);
	bb_stored_close(set->value.value, &source);
	set->filter = filter;
}

/* More keys can pay for a better table, so one that is not exact is thought over again. */
void
bb_set_review(BbSharedSet *set, double keys)
{
	set->lookup = NULL;
	MemoryContextReset(set->prepared_memory);

	MemoryContext caller = MemoryContextSwitchTo(set->prepared_memory);

	if (set->is_filter)
		prepare_filter(set);
	else
		prepare_bitmap(set, keys);
	MemoryContextSwitchTo(caller);
	set->next_review = set->is_filter || set->lookup->exact ? INFINITY : 4 * keys;
}
