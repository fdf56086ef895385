#include "pg/planning.h"

#include "optimizer/planner.h"

#include "pg/citus/citus.h"
#include "pg/join/join.h"

static planner_hook_type previous_hook;

/* An error leaves these behind, but each later planning sets them. */
static bool is_hooked;
static bool is_for_cursor;

bool
bb_planning_is_hooked(void)
{
	return is_hooked;
}

bool
bb_planning_is_for_cursor(void)
{
	return is_for_cursor;
}

static PlannedStmt *
plan(Query *query, const char *text, int options, ParamListInfo parameters)
{
	bool was_hooked = is_hooked;
	bool outer = is_for_cursor;

	is_hooked = true;
	is_for_cursor = (options & CURSOR_OPT_FAST_PLAN) != 0;

	PlannedStmt *planned = (previous_hook != NULL ? previous_hook : standard_planner)(
		bb_citus_split(query), text, options, parameters);

	bb_join_add_filters(planned);
	is_hooked = was_hooked;
	is_for_cursor = outer;
	return planned;
}

void
bb_planning_init(void)
{
	previous_hook = planner_hook;
	planner_hook = plan;
}
