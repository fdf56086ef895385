/*
 * Runtime filters: a hash join hands the keys of one side to the scans that feed its other side.
 *
 * The server plans as it always does, and nodes are then added to the finished plan. None of them
 * calls a SQL function of ours, so they work in a database that does not have the extension.
 * A filter only ever drops rows that its join would drop, so a scan may go without it, unless
 * a group would then lose only some of its rows.
 *
 * Planning:
 *	placement.c		finds the joins that are worth a filter, and which way it should go
 *	descent.c		takes a filter down the plan as far as is safe
 *	targets.c		gives it to a scan
 *	plans.c			the children and expressions of any node, and whether they can fail
 *
 * Running:
 *	collector.c		the node that sees a side's rows on their way to the join
 *	filter.c		gathers their keys, shares them among processes, and prepares them
 *	filter_test.c	the key test, which rests while it removes too little
 *	bounds.c		whether a partition can hold any of the keys
 *	tester.c		the node that applies filters within a scan of the server's
 */
#ifndef BB_JOIN_H
#define BB_JOIN_H

#include "pg/scan/key_test.h"

#include "nodes/extensible.h"

/*
 * How one side's keys become ids: integers and dates as they are, and all else by the join's hash.
 */
typedef struct BbKeyForm
{
	bool is_exact;
	int part_count;
	Oid hash_functions[BB_MOST_KEY_PARTS];
	Oid collations[BB_MOST_KEY_PARTS];
} BbKeyForm;

/*
 * A collector's custom_private has one of these for each filter, and its custom_exprs their keys.
 */
typedef struct BbFilterSource
{
	int number; /* of a parameter, which carries the filter to the workers of a Gather below */
	BbKeyForm form;
	double tests; /* the keys that are expected to be tested */
	bool is_for_workers;
	bool is_reverse; /* it goes from the probe side, which is then read first, to the build side */
	bool builds_first; /* the join is not to fetch a row from its probe side before it builds */
} BbFilterSource;

/* Likewise for a scan or a tester that applies a filter. */
typedef struct BbFilterUse
{
	int number;
	BbKeyForm form;
	bool may_lead; /* no policy has to see a row first */
	bool may_rest; /* false where that would leave a group with only some of its rows */
} BbFilterUse;

extern const CustomScanMethods bb_collector_methods;
extern const CustomScanMethods bb_tester_methods;

extern void bb_join_init(void);

/* If the setting is on. */
extern void bb_join_add_filters(PlannedStmt *planned);

/* Before a query runs: let its collectors know their joins. */
extern void bb_join_link(PlanState *plan);

#endif
