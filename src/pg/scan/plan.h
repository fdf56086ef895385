/*
 * What the planner hands to the scan's executor.
 *
 * The clauses that have a membership test in them are the plan's own, and the others are in its
 * qual. The plan's custom_exprs and custom_private are lists of the parts named here.
 */
#ifndef BB_SCAN_PLAN_H
#define BB_SCAN_PLAN_H

#include "pg/compat.h"

#include "access/sdir.h"
#include "access/stratnum.h"
#include "nodes/extensible.h"

enum
{
	BB_PLAN_CLAUSES,	  /* in the order in which the plain plan has them */
	BB_PLAN_LIMIT_VALUES, /* one for each BbIndexLimit */
	BB_PLAN_FILTER_KEYS	  /* a list for each BbFilterUse */
};

enum
{
	BB_PLAN_SCAN,	 /* a BbScanPlan */
	BB_PLAN_PLACES,	 /* a BbClausePlace for each clause */
	BB_PLAN_DRIVERS, /* BbDriverPlan */
	BB_PLAN_LIMITS,	 /* BbIndexLimit: those of each driver in turn */
	BB_PLAN_FILTERS	 /* BbFilterUse: runtime filters, which count as further clauses */
};

typedef struct BbScanPlan
{
	double rows; /* the table's size, as the planner saw it */
	double pages;
	ScanDirection order; /* of the one driver's ids, if rows must come in it; else no movement */
	bool reads_all;		 /* a guess, for choosing how to read: nothing stops it early */
	bool has_policies;	 /* some of its clauses hide rows from the others */
} BbScanPlan;

typedef struct BbClausePlace
{
	int quals_before;
	bool may_lead; /* it tests only plain columns, and no policy has to see a row first */
} BbClausePlace;

/* A btree in which a clause's ids can be looked up. */
typedef struct BbDriverPlan
{
	int clause;
	Oid index;
	AttrNumber column; /* of the index; each earlier one has a limit to one value */
	bool key_only;	   /* the query needs no other column of the table */
	int limit_count;
	double entries; /* within the limits */
	double rows_per_id;
} BbDriverPlan;

/* A comparison of one of the index's columns with a value. */
typedef struct BbIndexLimit
{
	AttrNumber column;
	StrategyNumber strategy;
	Oid type; /* of the value */
	Oid function;
	Oid collation;
} BbIndexLimit;

/* A struct as a node, which can be copied and sent to a worker. */
extern Const *bb_pack(const void *data, size_t size);

/* The struct, in the current memory context. */
extern void *bb_unpack(const Const *packed);

/* Give the plan its settings, and all its other parts empty. */
extern void bb_plan_begin(CustomScan *plan, const BbScanPlan *scan);

/* Append to a part of custom_exprs or custom_private. */
static inline void
bb_plan_add(List *parts, int part, void *item)
{
	lfirst(list_nth_cell(parts, part)) = lappend(list_nth(parts, part), item);
}

/* A node's state of this size, which is zeros past its methods. */
static inline Node *
bb_new_state(size_t size, const CustomExecMethods *methods)
{
	CustomScanState *state = palloc0(size);

	NodeSetTag(state, T_CustomScanState);
	state->methods = methods;
	return (Node *) state;
}

static inline List *
bb_plan_expressions(const Plan *plan, int part)
{
	return list_nth(((const CustomScan *) plan)->custom_exprs, part);
}

static inline List *
bb_plan_private(const Plan *plan, int part)
{
	return list_nth(((const CustomScan *) plan)->custom_private, part);
}

#endif
