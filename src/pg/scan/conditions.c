#include "pg/scan/conditions.h"

#include "optimizer/optimizer.h"

#include "core/bitmap/expression.h"
#include "pg/join/filter_test.h"
#include "pg/scan/clauses.h"
#include "pg/scan/demand.h"
#include "pg/scan/member_test.h"

/* The order of the steps is thought over after 1, 2, 4... pages, and then this often. */
#define REVIEW_PAGES 64

/* A clause, or a part of one. Exactly one of the first three is set. */
typedef struct Condition
{
	ExprState *plain;
	BbKeyTest *test;
	List *parts;
	bool any_will_do; /* the parts are joined by OR */
} Condition;

typedef struct Step
{
	Condition *condition;
	int clause; /* its number in the plan; -1 if it has no test */
	bool may_lead;
	bool is_volatile;
	bool is_filter;
	double effort;
	double seen; /* lately */
	double removed;
} Step;

struct BbConditions
{
	ScanState *node;
	List *tests;   /* of membership */
	List *filters; /* the tests of runtime filters */
	Step *steps;   /* in the plain plan's order */
	int step_count;

	/* The steps as they are applied: so many to a page, and the others to each row. */
	Step **order;
	int page_steps;
	int64 pages;
	int64 next_review;
	bool is_hopeless;
	bool knows_demand;
	bool is_drained;
};

static Condition *
plain_condition(BbConditions *conditions, List *clauses)
{
	Condition *condition = palloc0(sizeof(Condition));

	condition->plain = ExecInitQual(clauses, &conditions->node->ps);
	return condition;
}

/* The step's effort is the sum of its tests'. */
static Condition *
make_condition(BbConditions *conditions, Step *step, Expr *clause)
{
	Index table = ((Scan *) conditions->node->ps.plan)->scanrelid;
	BbScanTest found;

	if (!bb_has_scan_test(clause, table))
		return plain_condition(conditions, list_make1(clause));

	Condition *condition = palloc0(sizeof(Condition));
	ListCell *each;

	if (bb_scan_test_of(clause, table, &found))
	{
		condition->test =
			bb_member_test(found.call, &found.membership, found.negated, conditions->node);
		conditions->tests = lappend(conditions->tests, condition->test);
		step->effort += condition->test->effort;
		return condition;
	}
	condition->any_will_do = is_orclause(clause);
	foreach (each, ((BoolExpr *) clause)->args)
		condition->parts =
			lappend(condition->parts, make_condition(conditions, step, lfirst(each)));
	return condition;
}

/* The plan's quals from one position up to another make one step. */
static void
add_plain_step(BbConditions *conditions, int from, int to)
{
	List *quals = list_truncate(list_copy_tail(conditions->node->ps.plan->qual, from), to - from);

	if (quals != NIL)
		conditions->steps[conditions->step_count++] =
			(Step){.condition = plain_condition(conditions, quals),
				   .clause = -1,
				   .is_volatile = contain_volatile_functions((Node *) quals)};
}

static void
add_filter_step(BbConditions *conditions, int clause, const BbFilterUse *use, List *keys)
{
	Condition *condition = palloc0(sizeof(Condition));

	condition->test = bb_filter_test(use, keys, conditions->node, use->may_lead);
	conditions->filters = lappend(conditions->filters, condition->test);
	conditions->steps[conditions->step_count++] = (Step){.condition = condition,
														 .clause = clause,
														 .may_lead = use->may_lead,
														 .is_filter = true,
														 .effort = condition->test->effort};
}

BbConditions *
bb_conditions_create(ScanState *node)
{
	List *clauses = bb_plan_expressions(node->ps.plan, BB_PLAN_CLAUSES);
	List *filters = bb_plan_private(node->ps.plan, BB_PLAN_FILTERS);
	int most_steps = 2 * list_length(clauses) + 1 + list_length(filters);
	BbConditions *conditions = palloc(sizeof(BbConditions));
	int quals = 0;

	*conditions = (BbConditions){.node = node,
								 .steps = palloc(most_steps * sizeof(Step)),
								 .order = palloc(most_steps * sizeof(Step *))};
	for (int i = 0; i < list_length(clauses); i++)
	{
		BbClausePlace *place =
			bb_unpack(list_nth(bb_plan_private(node->ps.plan, BB_PLAN_PLACES), i));

		add_plain_step(conditions, quals, place->quals_before);
		quals = place->quals_before;

		Step *step = &conditions->steps[conditions->step_count++];

		*step = (Step){.clause = i,
					   .may_lead = place->may_lead,
					   .is_volatile = contain_volatile_functions(list_nth(clauses, i))};
		step->condition = make_condition(conditions, step, list_nth(clauses, i));
	}
	add_plain_step(conditions, quals, list_length(node->ps.plan->qual));
	for (int i = 0; i < list_length(filters); i++)
		add_filter_step(conditions, list_length(clauses) + i, bb_unpack(list_nth(filters, i)),
						list_nth(bb_plan_expressions(node->ps.plan, BB_PLAN_FILTER_KEYS), i));
	return conditions;
}

List *
bb_conditions_filters(const BbConditions *conditions)
{
	return conditions->filters;
}

void
bb_conditions_rescan(BbConditions *conditions)
{
	ListCell *each;

	foreach (each, conditions->tests)
		((BbKeyTest *) lfirst(each))->methods->rescan(lfirst(each));
	conditions->pages = conditions->next_review = 0;
	conditions->is_hopeless = false;
}

static BbSetState
state_of(const Condition *condition)
{
	BbSetState state = BB_SET_HOPELESS;
	ListCell *each;

	if (condition->parts == NIL)
		return condition->test != NULL ? condition->test->methods->state(condition->test)
									   : BB_SET_UNTRIED;
	foreach (each, condition->parts)
		state = Min(state, state_of(lfirst(each)));
	return state;
}

/* The share of rows that it removes, for its effort. One that has seen none gets its chance. */
static double
reward(const Step *step)
{
	return (step->removed + 1) / (step->seen + 1) / step->effort;
}

static void
insert_by_reward(Step **order, int count, Step *step)
{
	for (; count > 0 && reward(order[count - 1]) < reward(step); count--)
		order[count] = order[count - 1];
	order[count] = step;
}

static void
review(BbConditions *conditions)
{
	Step **order = conditions->order;
	Step **others = order + conditions->step_count;
	int leaders = 0;
	bool in_page = conditions->is_drained;

	for (Step *step = conditions->steps + conditions->step_count; step-- > conditions->steps;)
	{
		BbSetState state = state_of(step->condition);

		conditions->is_hopeless |= state == BB_SET_HOPELESS;
		if (step->may_lead && state != BB_SET_UNTRIED)
			insert_by_reward(order, leaders++, step);
		else
			*--others = step;
	}

	/* If every row will be read anyway, the others can go ahead too, as far as their last test. */
	conditions->page_steps = leaders;
	for (int i = 0; i < conditions->step_count; i++)
	{
		in_page &= !order[i]->is_volatile;
		if (in_page && order[i]->clause >= 0)
			conditions->page_steps = Max(leaders, i + 1);
		order[i]->seen /= 2;
		order[i]->removed /= 2;
	}
	conditions->next_review = conditions->pages + Max(Min(conditions->pages, REVIEW_PAGES), 1);
}

bool
bb_conditions_are_hopeless(BbConditions *conditions)
{
	if (conditions->pages >= conditions->next_review)
		review(conditions);
	return conditions->is_hopeless;
}

static int select_rows(const Condition *condition, const BbPage *page, OffsetNumber *rows,
					   int count);

/* Each part sees the rows that no earlier one has passed. */
static int
select_any(const Condition *condition, const BbPage *page, OffsetNumber *rows, int count)
{
	bool passed[MaxOffsetNumber + 1];
	int kept = 0;
	ListCell *each;

	for (int i = 0; i < count; i++)
		passed[rows[i]] = false;
	foreach (each, condition->parts)
	{
		OffsetNumber open[BB_MOST_ROWS];
		int left = 0;

		for (int i = 0; i < count; i++)
		{
			open[left] = rows[i];
			left += !passed[rows[i]];
		}
		for (int i = select_rows(lfirst(each), page, open, left); i-- > 0;)
			passed[open[i]] = true;
	}
	for (int i = 0; i < count; i++)
	{
		rows[kept] = rows[i];
		kept += passed[rows[i]];
	}
	return kept;
}

static int
select_rows(const Condition *condition, const BbPage *page, OffsetNumber *rows, int count)
{
	int kept = 0;
	ListCell *each;

	if (count == 0)
		return 0;
	if (condition->test != NULL)
		return bb_key_test_page(condition->test, page, rows, count);
	if (condition->any_will_do)
		return select_any(condition, page, rows, count);
	if (condition->plain == NULL)
	{
		foreach (each, condition->parts)
			count = select_rows(lfirst(each), page, rows, count);
		return count;
	}
	for (int i = 0; i < count; i++)
	{
		bb_page_show(page, rows[i]);
		rows[kept] = rows[i];
		kept += ExecQualAndReset(condition->plain, page->node->ps.ps_ExprContext);
	}
	return kept;
}

static inline void
count_removed(const BbConditions *conditions, const Step *step, int rows)
{
	if (step->is_filter)
		InstrCountTuples2(conditions->node, rows);
	else if (step->clause >= 0)
		InstrCountFiltered2(conditions->node, rows);
	else
		InstrCountFiltered1(conditions->node, rows);
}

int
bb_conditions_test_page(BbConditions *conditions, const BbPage *page, OffsetNumber *rows, int count)
{
	if (unlikely(!conditions->knows_demand))
	{
		conditions->is_drained = bb_is_drained(&conditions->node->ps);
		conditions->knows_demand = true;
		conditions->next_review = conditions->pages;
	}
	if (bb_conditions_are_hopeless(conditions))
		return 0;
	conditions->pages++;
	for (int i = 0; i < conditions->page_steps && count > 0; i++)
	{
		Step *step = conditions->order[i];
		int kept = select_rows(step->condition, page, rows, count);

		step->seen += count;
		step->removed += count - kept;
		count_removed(conditions, step, count - kept);
		count = kept;
	}
	return count;
}

static bool
holds(const Condition *condition, ExprContext *context)
{
	ListCell *each;

	if (condition->plain != NULL)
		return ExecQual(condition->plain, context);
	if (condition->test != NULL)
		return bb_key_test_row(condition->test, context);
	foreach (each, condition->parts)
		if (holds(lfirst(each), context) == condition->any_will_do)
			return condition->any_will_do;
	return !condition->any_will_do;
}

static inline bool
passes(const BbConditions *conditions, const Step *step, bool counted)
{
	ExprContext *context = conditions->node->ps.ps_ExprContext;

	if (holds(step->condition, context))
		return true;
	count_removed(conditions, step, counted);
	ResetExprContext(context);
	return false;
}

bool
bb_conditions_test_rest(BbConditions *conditions)
{
	for (int i = conditions->page_steps; i < conditions->step_count; i++)
		if (!passes(conditions, conditions->order[i], true))
			return false;
	return true;
}

bool
bb_conditions_test_row(BbConditions *conditions, int skipped_clause, bool counted)
{
	for (const Step *step = conditions->steps; step < conditions->steps + conditions->step_count;
		 step++)
		if ((step->clause < 0 || step->clause != skipped_clause) &&
			!passes(conditions, step, counted))
			return false;
	return true;
}

/* The parts of an OR are tests of one key, as the planner has seen to. */
static bool
list_ids(const Condition *condition, BbSource *ids)
{
	if (condition->test != NULL)
		return condition->test->methods->ids(condition->test, ids);

	int count = list_length(condition->parts);
	BbOperand *operands = palloc0(count * sizeof(BbOperand));
	BbTerm *terms = palloc0((count + 1) * sizeof(BbTerm));

	BB_ASSERT(condition->any_will_do);
	for (int i = 0; i < count; i++)
		if (!list_ids(list_nth(condition->parts, i), &operands[i].source))
			return false;
	terms[count] = (BbTerm){.arity = count, .op = BB_OR};

	BbBuffer either = bb_evaluate((BbExpression){terms, count + 1, operands});

	*ids = bb_buffer_source(&either);
	return true;
}

bool
bb_conditions_ids(BbConditions *conditions, int clause, BbSource *ids)
{
	const Step *step = conditions->steps;

	while (step->clause != clause)
		step++;

	/* That computes a set, which can change the order. */
	conditions->next_review = conditions->pages;
	return list_ids(step->condition, ids);
}
