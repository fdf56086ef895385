#include "pg/planning.h"

#include "optimizer/planner.h"

#include "pg/join/join.h"

static planner_hook_type previous_hook;

/* An error leaves this behind, but each planning sets it. */
static bool is_for_cursor;

bool
bb_planning_is_for_cursor(void)
{
	return is_for_cursor;
}

static PlannedStmt *
plan(Query *query, const char *text, int options, ParamListInfo parameters)
{
	bool outer = is_for_cursor;

	is_for_cursor = (options & CURSOR_OPT_FAST_PLAN) != 0;

	PlannedStmt *planned = (previous_hook != NULL ? previous_hook : standard_planner)(
		query, text, options, parameters);

	bb_join_add_filters(planned);
	is_for_cursor = outer;
	return planned;
}

void
bb_planning_init(void)
{
	previous_hook = planner_hook;
	planner_hook = plan;
}
