/*
 * What a membership scan costs.
 *
 * A set's size is seldom known when planning, and the scan adapts to it. So its cost is the mean of
 * two: with the sets as estimated, and with the largest that they may well be.
 */
#ifndef BB_SCAN_COSTS_H
#define BB_SCAN_COSTS_H

#include "pg/scan/indexes.h"

/* What a table's clauses offer to a scan. Shares are pairs: as estimated, and at most. */
typedef struct BbProspect
{
	PlannerInfo *root;
	RelOptInfo *rel;
	ParamPathInfo *parameters;
	List *clauses;
	List *drivers;		/* all of them */
	double passing[2];	/* the share of rows that pass the tests that go first */
	double uncounted;	/* a share that the table's estimate leaves to a join */
	QualCost set_cost;	/* of computing their sets */
	QualCost rest_cost; /* of the other clauses */
} BbProspect;

extern BbProspect bb_prospect(PlannerInfo *root, RelOptInfo *rel, ParamPathInfo *parameters);

/* Set the path's rows and costs. The driver is the one that gives its order, if it has any. */
extern void bb_cost_scan(const BbProspect *prospect, Path *path, const BbDriver *order);

/* Make the path cheaper than one that it is known to beat. */
extern void bb_undercut(Path *path, const Path *other);

/*
 * Up to how many rows may pass the clause for the scan to be faster than an index path of the
 * server's: none, infinity, or some number between. With a NULL clause, for any sets. Our path may
 * be a Sort of the scan.
 */
extern double bb_break_even(const BbProspect *prospect, const RestrictInfo *clause,
							const Path *ours, const Path *rival);

#endif
