/*
 * A node with two plans for the same rows, in the same order: a membership scan for when one of its
 * bitmaps is small, and an index scan of the server's for when none is.
 */
#include "pg/scan/paths.h"

#include "commands/explain.h"
#include "nodes/makefuncs.h"
#include "optimizer/tlist.h"
#include "utils/ruleutils.h"

#include "pg/scan/costs.h"
#include "pg/scan/relay.h"
#include "pg/scan/scan.h"
#include "pg/scan/shared_set.h"

#define CHOICE_NAME "Choice by Set Size"

typedef struct ChoiceNode
{
	CustomScanState base;
	BbSetUse *sets;
	PlanState *chosen;
} ChoiceNode;

/*
 * The server frees a path that another displaces, and may change the columns of one that it takes.
 */
static Path *
own_copy(const Path *path)
{
	size_t size = IsA(path, IndexPath) ? sizeof(IndexPath) : sizeof(BitmapHeapPath);

	return memcpy(palloc(size), path, size);
}

Path *
bb_choice_path(Path *small, Path *large, List *bitmaps, List *most_members, int most_rows)
{
	CustomPath *path = makeNode(CustomPath);

	path->path = *small;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	bb_undercut(&path->path, small);
	bb_undercut(&path->path, large);
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
	path->custom_paths = list_make2(small, own_copy(large));
	path->custom_private = list_make3(bitmaps, most_members, makeInteger(most_rows));
	path->methods = &bb_choice_path_methods;
	return &path->path;
}

static Plan *
make_plan(PlannerInfo *root, RelOptInfo *rel, CustomPath *path, List *target_list, List *clauses,
		  List *children)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->flags = path->flags;
	plan->custom_plans = children;
	plan->custom_scan_tlist = copyObjectImpl(((Plan *) lsecond(children))->targetlist);
	plan->custom_exprs = linitial(path->custom_private);
	plan->custom_private = list_copy_tail(path->custom_private, 1);
	plan->methods = &bb_choice_methods;
	return &plan->scan.plan;
}

const CustomPathMethods bb_choice_path_methods = {.CustomName = CHOICE_NAME,
												  .PlanCustomPath = make_plan};

static const CustomScan *
plan_of(const CustomScanState *state)
{
	return (const CustomScan *) state->ss.ps.plan;
}

static void
begin(CustomScanState *state, EState *query, int flags)
{
	ChoiceNode *node = (ChoiceNode *) state;
	List *bitmaps = plan_of(state)->custom_exprs;

	bb_relay_begin(state, query, flags);
	node->sets = palloc(list_length(bitmaps) * sizeof(BbSetUse));
	for (int i = 0; i < list_length(bitmaps); i++)
		node->sets[i] = bb_set_use(list_nth(bitmaps, i), false, &state->ss.ps);
}

static PlanState *
choose(ChoiceNode *node)
{
	List *most_members = linitial(plan_of(&node->base)->custom_private);

	for (int i = 0; i < list_length(most_members); i++)
		if (bb_set_refresh(&node->sets[i])->cardinality <= list_nth_int(most_members, i))
			return linitial(node->base.custom_ps);

	int most_rows = intVal(lsecond(plan_of(&node->base)->custom_private));
	PlanState *scan = linitial(node->base.custom_ps);

	while (!bb_is_scan(scan->plan))
		scan = outerPlanState(scan);
	return list_nth(node->base.custom_ps, most_rows == 0 || !bb_scan_is_short(scan, most_rows));
}

static TupleTableSlot *
execute(CustomScanState *state)
{
	ChoiceNode *node = (ChoiceNode *) state;

	if (unlikely(node->chosen == NULL))
		node->chosen = choose(node);
	return bb_relay_row(state, ExecProcNode(node->chosen));
}

static void
rescan(CustomScanState *state)
{
	((ChoiceNode *) state)->chosen = NULL;
	bb_relay_rescan(state);
}

static void
explain(CustomScanState *state, List *ancestors, ExplainState *output)
{
	const CustomScan *plan = plan_of(state);
	List *names = set_deparse_context_plan(output->deparse_cxt, state->ss.ps.plan, ancestors);
	StringInfoData text;

	initStringInfo(&text);
	for (int i = 0; i < list_length(plan->custom_exprs); i++)
		appendStringInfo(&text, "%s%s has at most %d members", i > 0 ? ", or " : "",
						 deparse_expression(list_nth(plan->custom_exprs, i), names, false, false),
						 list_nth_int(linitial(plan->custom_private), i));
	if (intVal(lsecond(plan->custom_private)) > 0)
		appendStringInfo(&text, ", or an index finds at most %d rows",
						 intVal(lsecond(plan->custom_private)));
	ExplainPropertyText("First Plan If", text.data, output);
}

static Node *
create_state(CustomScan *plan)
{
	static const CustomExecMethods methods = {.CustomName = CHOICE_NAME,
											  .BeginCustomScan = begin,
											  .ExecCustomScan = execute,
											  .EndCustomScan = bb_relay_end,
											  .ReScanCustomScan = rescan,
											  .ExplainCustomScan = explain};

	return bb_new_state(sizeof(ChoiceNode), &methods);
}

const CustomScanMethods bb_choice_methods = {.CustomName = CHOICE_NAME,
											 .CreateCustomScanState = create_state};
