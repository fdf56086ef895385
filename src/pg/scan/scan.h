/*
 * The membership scan: a plan node that drops the rows whose key is not in a set before any other
 * work is done on them. It reads the table a page at a time and tests the page's keys as one batch,
 * or, if a set turns out to be a small bitmap, finds the rows through a btree.
 *
 * Planning:
 *	clauses.c		finds the membership tests in a table's clauses
 *	indexes.c		finds the indexes that a test can drive
 *	costs.c			says what a scan costs, and up to which size of set it beats another path
 *	paths.c			offers it to the planner
 *	plan.c			turns the path into a plan
 *	partitions.c	lets the server prune partitions by a bitmap's members
 *	choice.c		a node that picks the scan or another path once the set's size is known
 *	relay.c			what nodes that hand on a child's rows share
 *
 * Running:
 *	node.c			the node itself
 *	conditions.c	applies the clauses to a page or a row, in a safe and quick order
 *	demand.c		tells whether all rows will be taken, so that any clause can run ahead
 *	pages.c			reads the table a page at a time
 *	key_test.c		reads keys from rows, for any test of keys
 *	member_test.c	the key test for "key <@ set"
 *	shared_set.c	computes and prepares each set once for the whole statement
 *	index_search.c	decides whether an index pays, and fetches its rows
 *	index_walk.c	goes through the index's entries for a set's members
 */
#ifndef BB_SCAN_H
#define BB_SCAN_H

#include "pg/compat.h"

#include "nodes/execnodes.h"
#include "nodes/extensible.h"

#define BB_SCAN_NAME "Membership"

/* The time of each step, in nanoseconds, with the data in memory. Only their ratios matter. */
#define BB_PAGE_EFFORT 400.0
#define BB_TEST_EFFORT 5.0	/* for a row of a page */
#define BB_PASS_EFFORT 30.0 /* for handing on a row that passes */
#define BB_DESCENT_EFFORT 900.0
#define BB_FETCH_EFFORT 200.0

extern void bb_scan_init(void);

extern const CustomScanMethods bb_scan_methods;

/* For a scan that has not started: whether an index will give it no more than so many rows. */
extern bool bb_scan_is_short(PlanState *scan, double most);

static inline bool
bb_is_scan(const Plan *plan)
{
	return IsA(plan, CustomScan) && ((const CustomScan *) plan)->methods == &bb_scan_methods;
}

#endif
