/*
 * An extension that keeps a table's rows outside its heap, as column stores do. Any table named
 * "elsewhere" gets one path, which gives the integers 1 to 1,000 and costs more than reading the
 * heap.
 */
#include "pg/compat.h"

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "optimizer/pathnode.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

PG_MODULE_MAGIC;

typedef struct Counter
{
	CustomScanState base;
	int32 last;
} Counter;

static bool goes_first;
static set_rel_pathlist_hook_type previous_hook;

static TupleTableSlot *
next_row(ScanState *state)
{
	TupleTableSlot *slot = ExecClearTuple(state->ss_ScanTupleSlot);

	slot->tts_values[0] = Int32GetDatum(++((Counter *) state)->last);
	slot->tts_isnull[0] = false;
	return ((Counter *) state)->last > 1000 ? slot : ExecStoreVirtualTuple(slot);
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	return ExecScan(&state->ss, next_row, NULL);
}

static void
begin(CustomScanState *state, EState *query, int flags)
{
}

static void
rewind_counter(CustomScanState *state)
{
	((Counter *) state)->last = 0;
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {"Elsewhere", begin, execute, rewind_counter,
											  rewind_counter};
	Counter *counter = palloc0(sizeof(Counter));

	NodeSetTag(counter, T_CustomScanState);
	counter->base.methods = &methods;
	return (Node *) counter;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
		  List *children)
{
	static const CustomScanMethods methods = {"Elsewhere", create_state};
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->scan.plan.qual = extract_actual_clauses(clauses, false);
	plan->scan.scanrelid = rel->relid;
	plan->methods = &methods;
	return &plan->scan.plan;
}

static void
replace_paths(PlannerInfo *root, RelOptInfo *rel, Index number, RangeTblEntry *entry)
{
	static const CustomPathMethods methods = {"Elsewhere", make_plan};

	if (previous_hook != NULL && !goes_first)
		previous_hook(root, rel, number, entry);
	if (entry->rtekind == RTE_RELATION && strcmp(get_rel_name(entry->relid), "elsewhere") == 0)
	{
		CustomPath *path = makeNode(CustomPath);

		path->path.pathtype = T_CustomScan;
		path->path.parent = rel;
		path->path.pathtarget = rel->reltarget;
		path->path.rows = rel->rows;
		path->path.total_cost = 1e4;
		path->methods = &methods;
		rel->pathlist = list_make1(path);
		rel->partial_pathlist = NIL;
	}
	if (previous_hook != NULL && goes_first)
		previous_hook(root, rel, number, entry);
}

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	DefineCustomBoolVariable("other_hook.goes_first", "It acts before it calls the previous hook.",
							 NULL, &goes_first, false, PGC_USERSET, 0, NULL, NULL, NULL);
	previous_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = replace_paths;
}
