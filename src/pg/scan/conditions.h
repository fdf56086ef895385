/*
 * A scan's clauses, as steps to apply to a whole page or to one row.
 *
 * The scan must raise no error that the plain plan would not, and show no row that a policy hides.
 * So a step sees only the rows that have passed all steps before it in the plain plan's order, and
 * only when the plain plan would have got to them. The exception is a test of plain columns whose
 * set is known to be harmless. Those go first, the most rewarding of them first of all.
 */
#ifndef BB_SCAN_CONDITIONS_H
#define BB_SCAN_CONDITIONS_H

#include "pg/scan/key_test.h"
#include "pg/scan/plan.h"

typedef struct BbConditions BbConditions;

/* For a node with a membership scan's plan. */
extern BbConditions *bb_conditions_create(ScanState *node);
extern void bb_conditions_rescan(BbConditions *conditions);

/* The key tests of its runtime filters. */
extern List *bb_conditions_filters(const BbConditions *conditions);

/* Whether it is known by now that no row passes. */
extern bool bb_conditions_are_hopeless(BbConditions *conditions);

/* Apply what can be applied to all these rows of the page, and give how many are left. */
extern int bb_conditions_test_page(BbConditions *conditions, const BbPage *page, OffsetNumber *rows,
								   int count);

/* Apply the rest to one of those rows, which is in the node's slot. */
extern bool bb_conditions_test_rest(BbConditions *conditions);

/* Apply all but the given one of the plan's clauses, or all for -1, to the row in the slot. */
extern bool bb_conditions_test_row(BbConditions *conditions, int skipped_clause, bool counted);

/* The ids that pass one of the plan's clauses, in the current memory context or for longer. */
extern bool bb_conditions_ids(BbConditions *conditions, int clause, BbSource *ids);

#endif
