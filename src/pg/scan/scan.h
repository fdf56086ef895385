/*
 * The membership scan: a plan node for "column <@ set" that drops rows before any other work is
 * done on them. It reads the table a page at a time and probes the page's keys as one batch, or, if
 * the set turns out to be a small bitmap, finds the rows through a btree.
 *
 *	paths.c			offers it to the planner
 *	partitions.c	lets the server prune partitions by a bitmap's bounds
 *	node.c			runs it
 *	tester.c		tests keys against the set
 *	index_search.c	finds rows through the index, and decides whether that pays
 */
#ifndef BB_SCAN_H
#define BB_SCAN_H

#include "pg/compat.h"

#include "nodes/extensible.h"

#include "pg/planner/membership.h"

#define BB_SCAN_NAME "Membership"

/* The plan's custom_exprs is the clause alone, and its custom_private these constants. */
enum
{
	BB_PLAN_INDEX, /* oid; InvalidOid for none */
	BB_PLAN_ROWS,  /* double precision: the table's size, as the planner saw it */
	BB_PLAN_PAGES,
	BB_PLAN_KEY_ONLY /* boolean: the query needs no other column of the table */
};

/*
 * The time of each step, in that of testing one row of a page, with the data in memory. Out of
 * memory the index is no worse off, since it visits a subset of the same pages in the same order.
 */
#define BB_PAGE_EFFORT 40.0
#define BB_DESCENT_EFFORT 70.0
#define BB_FETCH_EFFORT 15.0

extern void bb_scan_init(void);

/* Whether the clause tests a column of this relation against one set for all its rows. */
extern bool bb_scannable(PlannerInfo *root, RelOptInfo *rel, RestrictInfo *clause,
						 BbMembership *membership);

extern void bb_add_partition_bounds(PlannerInfo *root, RelOptInfo *rel);

extern const CustomScanMethods bb_scan_methods;

#endif
