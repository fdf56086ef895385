/*
 * The key test for a runtime filter. Until the filter is there, and while it rests, all rows pass.
 */
#ifndef BB_JOIN_FILTER_TEST_H
#define BB_JOIN_FILTER_TEST_H

#include "pg/join/join.h"

#include "commands/explain.h"

/*
 * The keys are columns of the scan's tuple. A test that gets one row at a time has to remove more.
 */
extern BbKeyTest *bb_filter_test(const BbFilterUse *use, List *keys, ScanState *scan,
								 bool is_batched);

/* The share of keys that have passed lately. */
extern double bb_filter_test_passing(const BbKeyTest *test);

/*
 * The tests are those of a scan. The node has counted the rows that they removed, in its ntuples2.
 */
extern void bb_explain_filters(List *tests, const PlanState *node, List *ancestors,
							   ExplainState *output);

/* A filter's number and its keys, which are expressions of the plan. */
extern char *bb_filter_label(int number, List *keys, Plan *plan, List *ancestors,
							 const ExplainState *output);

#endif
