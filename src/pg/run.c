#include "pg/run.h"

#include "executor/executor.h"

#include "pg/gather.h"
#include "pg/join/join.h"

static ExecutorRun_hook_type previous_hook;

/* An error leaves this behind, but it is only ever compared, and each run sets it. */
static const EState *partial_query;

bool
bb_run_is_partial(const EState *query)
{
	return query == partial_query;
}

/*
 * Starting the query has loaded the library if it calls any of our functions, so this is in time.
 */
static void
run(QueryDesc *query, ScanDirection direction, uint64 count BB_RUN_PARAMETER)
{
	const EState *outer = partial_query;

	if (query->plannedstmt->parallelModeNeeded)
		bb_watch_gathers(query->planstate);
	bb_join_link(query->planstate);
	partial_query = count != 0 ? query->estate : NULL;
	(previous_hook != NULL ? previous_hook : standard_ExecutorRun)(query, direction,
																   count BB_RUN_ARGUMENT);
	partial_query = outer;
}

void
bb_run_init(void)
{
	previous_hook = ExecutorRun_hook;
	ExecutorRun_hook = run;
}
