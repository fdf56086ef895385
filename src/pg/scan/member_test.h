/* The key test for "key <@ set", where the set is a bitmap or a filter that the query gives. */
#ifndef BB_SCAN_MEMBER_TEST_H
#define BB_SCAN_MEMBER_TEST_H

#include "pg/planner/membership.h"
#include "pg/scan/key_test.h"

/* The clause is the call itself. Its answers and errors are the operator's. */
extern BbKeyTest *bb_member_test(Expr *clause, const BbMembership *membership, bool negated,
								 ScanState *node);

#endif
