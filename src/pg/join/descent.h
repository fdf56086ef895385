/* Taking a filter from its join down to the scans that can apply it. */
#ifndef BB_JOIN_DESCENT_H
#define BB_JOIN_DESCENT_H

#include "pg/join/join.h"

/* What holds for the whole statement. */
typedef struct BbStatement
{
	PlannedStmt *planned;
	int next_node_id;
	bool has_volatile_subplans;
	bool has_policies;
	bool writes_through_view;
} BbStatement;

/* A filter that is being placed. */
typedef struct BbPlacement
{
	BbStatement *statement;
	BbKeyForm form; /* of the side that it goes to */
	Oid equalities[BB_MOST_KEY_PARTS];
	double keys;	 /* how many it is expected to have */
	bool is_rebuilt; /* its join may run again, with other keys */
	bool is_early;	 /* it is there before any row of that side is read */

	/* What comes of it. */
	BbFilterSource source;
	bool wants_to_be_early;
} BbPlacement;

/* The way from the join to a node. */
typedef struct BbWay
{
	AttrNumber columns[BB_MOST_KEY_PARTS]; /* the key's, in the node's output */
	double loops;						   /* how often the node runs */
	bool may_stop_soon;					   /* few of its rows may be read */
	bool is_grouped;
	bool is_marked;		 /* a merge join goes back among its rows */
	bool passes_blocker; /* a node that takes all its rows before it gives any */
} BbWay;

/* The node may be replaced. */
extern void bb_descend(BbPlacement *filter, Plan **node, BbWay way);

/* The column that a key is, apart from casts that keep its id or its bytes; else NULL. */
extern Var *bb_key_var(Expr *key);

/* Whether the operator compares integers, or dates. */
extern bool bb_is_exact_equality(Oid equality);

/* In targets.c. The keys are Vars of the scan's own tuple. */
extern void bb_give_to_scan(BbPlacement *filter, Plan **node, List *keys, const BbWay *way);

#endif
