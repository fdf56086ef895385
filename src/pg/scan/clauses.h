/* Finding the membership tests that a scan of one table can make. */
#ifndef BB_SCAN_CLAUSES_H
#define BB_SCAN_CLAUSES_H

#include "pg/planner/membership.h"

#include "nodes/pathnodes.h"

typedef struct BbScanTest
{
	Expr *call; /* without the NOT */
	BbMembership membership;
	bool negated;
} BbScanTest;

/* Whether the clause tests a key from the table's row against one set for all its rows. */
extern bool bb_scan_test_of(Expr *clause, Index table, BbScanTest *test);

/* Whether it is such a test, or has one under AND and OR. */
extern bool bb_has_scan_test(Expr *clause, Index table);

/* Whether it is made of nothing but such tests, and their keys are plain columns. */
extern bool bb_tests_only_columns(Expr *clause, Index table);

/*
 * If the clause holds exactly for the ids that are in one or more bitmaps, the BbScanTest for each;
 * they all have the same key. Else NIL.
 */
extern List *bb_listing_tests(Expr *clause, Index table);

#endif
