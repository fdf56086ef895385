/* Finding the btrees in which a scan can look up the ids of its bitmaps. */
#ifndef BB_SCAN_INDEXES_H
#define BB_SCAN_INDEXES_H

#include "pg/scan/plan.h"

#include "nodes/pathnodes.h"

typedef struct BbDriver
{
	BbDriverPlan plan; /* but for its clause's number, and key_only */
	RestrictInfo *clause;
	Expr *key;
	IndexOptInfo *index;
	List *limits; /* packed */
	List *values;
	double passing[2]; /* for costs.c */
} BbDriver;

/* A BbDriver for each index that each of the clauses can drive, in the order of the clauses. */
extern List *bb_find_drivers(PlannerInfo *root, RelOptInfo *rel, List *clauses);

/* Of those, the one for each clause that has the least to read. */
extern List *bb_best_drivers(List *drivers);

/* Whether the path and the other clauses need no column but the driver's key. */
extern bool bb_needs_only_key(const BbDriver *driver, const Path *path, List *clauses);

/* The rows that a table has for each value of the key. */
extern double bb_rows_per_key(PlannerInfo *root, const RelOptInfo *rel, Expr *key);

#endif
