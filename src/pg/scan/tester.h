/* Testing the keys of many rows against one bitmap or filter. */
#ifndef BB_SCAN_TESTER_H
#define BB_SCAN_TESTER_H

#include "pg/planner/membership.h"

typedef struct BbTester BbTester;

/*
 * The set must outlive the tester, which lives in the current memory context. The function is that
 * of the clause. The number of rows expected decides how much preparation pays.
 */
extern BbTester *bb_tester_create(const BbMembership *membership, FmgrInfo *function, Datum set,
								  double rows);

/* No key is null, and there are no more than a page holds. */
extern void bb_tester_test(BbTester *tester, const Datum *keys, int count, bool *found);

#endif
