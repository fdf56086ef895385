#include "pg/join/filter_test.h"

#include "utils/ruleutils.h"

#include "pg/join/bounds.h"
#include "pg/join/filter.h"

/*
 * A filter is judged by each run of so many keys. If too many of them pass it rests, twice as long
 * each time. It never stops for good, since rows that lie together are often alike.
 */
#define TRIAL_KEYS 2048
#define LONGEST_REST (16 * TRIAL_KEYS)

/* It pays as long as at most this share passes: for ids in batches, and for all else. */
#define MOST_PASSING_IDS 0.9
#define MOST_PASSING 0.6

/* Calling a hash function and probing a Bloom filter, against testing an id. */
#define HASH_EFFORT 6

typedef struct FilterTest
{
	BbKeyTest base;
	const BbFilterUse *use;
	List *keys;
	ScanState *scan;
	BbRuntimeFilter *filter;
	BbKeyHasher hasher;
	double most_passing;

	uint32 generation; /* of the filter, when the rest was set */
	bool is_excluded;  /* the scan's partition can hold none of the keys */
	int64 tested;	   /* in this trial */
	int64 passed;
	double passing; /* in the last one */
	int64 rest;		/* the rows that it will let by */
	int64 next_rest;
	uint64 cardinality; /* of the last filter that it met */
	size_t size;
	double all_tested;
	double all_rested;
} FilterTest;

static pg_noinline void
meet_filter(FilterTest *test)
{
	BbSource ids = bb_buffer_source(&test->filter->ids);

	test->generation = test->filter->generation + 1;
	test->rest = 0;
	test->cardinality = test->filter->cardinality;
	test->size = test->filter->size;
	test->is_excluded = test->filter->cardinality == 0 ||
						(test->use->form.is_exact &&
						 !bb_partition_may_hold(test->scan, linitial(test->keys), &ids));
}

static inline bool
is_ready(FilterTest *test)
{
	if (!bb_runtime_filter_is_ready(test->filter, test->use->form.is_exact))
		return false;
	if (unlikely(test->generation != test->filter->generation + 1))
		meet_filter(test);
	return true;
}

static bool
rests(BbKeyTest *base, int rows)
{
	FilterTest *test = (FilterTest *) base;

	if (test->rest <= 0)
		return !is_ready(test);
	test->rest -= rows;
	test->all_rested += rows;
	return true;
}

static void
judge(FilterTest *test)
{
	test->passing = (double) test->passed / (double) test->tested;
	test->all_tested += (double) test->tested;
	test->tested = test->passed = 0;
	if (test->passing <= test->most_passing || !test->use->may_rest)
		test->next_rest = TRIAL_KEYS;
	else
	{
		test->rest = test->next_rest;
		test->next_rest = Min(2 * test->next_rest, LONGEST_REST);
	}
}

/* Fetching it would cost more than the scan's own conditions, which may well drop the row. */
static inline bool
is_out_of_line(const FilterTest *test, BbKeys keys, int row)
{
	for (int part = 0; part < test->use->form.part_count; part++)
		if (test->base.parts[part].length == -1 &&
			VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(keys[part][row])))
			return true;
	return false;
}

static void
test_hashed(FilterTest *test, BbKeys keys, int count, bool *passes)
{
	bool is_spared[BB_MOST_ROWS];

	for (int i = 0; i < count; i++)
	{
		is_spared[i] = test->use->may_rest && is_out_of_line(test, keys, i);
		if (!is_spared[i])
			keys[0][i] = (Datum) bb_key_hasher_id(&test->hasher, &keys[0][i], BB_MOST_ROWS);
	}
	bb_runtime_filter_probe(test->filter, (const int64_t *) keys[0], count, passes);
	for (int i = 0; i < count; i++)
		passes[i] |= is_spared[i];
}

static void
test_keys(BbKeyTest *base, BbKeys keys, int count, bool *passes, double ahead)
{
	FilterTest *test = (FilterTest *) base;
	int passed = 0;

	if (test->use->form.is_exact)
		bb_lookup_test(test->filter->lookup, (const int64_t *) keys[0], count, passes);
	else
		test_hashed(test, keys, count, passes);
	for (int i = 0; i < count; i++)
		passed += passes[i];
	test->passed += passed;
	test->tested += count;
	if (test->tested >= TRIAL_KEYS)
		judge(test);
}

static BbSetState
state(BbKeyTest *base)
{
	FilterTest *test = (FilterTest *) base;

	return is_ready(test) && test->is_excluded ? BB_SET_HOPELESS : BB_SET_HARMLESS;
}

static bool
ids(BbKeyTest *base, BbSource *source)
{
	FilterTest *test = (FilterTest *) base;

	if (!test->use->form.is_exact || !is_ready(test))
		return false;
	*source = bb_buffer_source(&test->filter->ids);
	return true;
}

BbKeyTest *
bb_filter_test(const BbFilterUse *use, List *keys, ScanState *scan, bool is_batched)
{
	static const BbKeyTestMethods methods = {
		.test = test_keys, .state = state, .ids = ids, .rests = rests};
	FilterTest *test = palloc0(sizeof(FilterTest));

	bb_key_test_init(&test->base, &methods, keys, scan);
	test->base.effort = use->form.is_exact ? 1 : HASH_EFFORT * use->form.part_count;
	test->use = use;
	test->keys = keys;
	test->scan = scan;
	test->filter = bb_runtime_filter(scan->ps.state, use->number);
	test->most_passing = is_batched && use->form.is_exact ? MOST_PASSING_IDS : MOST_PASSING;
	test->next_rest = TRIAL_KEYS;
	bb_key_hasher_init(&test->hasher, &use->form);
	return &test->base;
}

double
bb_filter_test_passing(const BbKeyTest *test)
{
	return ((const FilterTest *) test)->passing;
}

char *
bb_filter_label(int number, List *keys, Plan *plan, List *ancestors, const ExplainState *output)
{
	List *names = set_deparse_context_plan(output->deparse_cxt, plan, ancestors);

	return psprintf(list_length(keys) > 1 ? "#%d (%s)" : "#%d %s", number,
					deparse_expression((Node *) keys, names, true, false));
}

/* As far as this process has seen. */
static const char *
outcome(const FilterTest *test)
{
	if (test->filter->stage == BB_FILTER_TOO_LARGE)
		return "given up: too large for work_mem";
	if (test->generation == 0)
		return "not used";
	return psprintf("%s of %llu keys, %zu kB%s",
					test->use->form.is_exact ? "exact set" : "Bloom filter",
					(unsigned long long) test->cardinality, (test->size + 1023) / 1024,
					test->is_excluded					  ? ", no row can pass"
					: test->all_rested > test->all_tested ? ", given up: removes too little"
														  : "");
}

void
bb_explain_filters(List *tests, const PlanState *node, List *ancestors, ExplainState *output)
{
	bool has_run = output->analyze && node->instrument != NULL && node->instrument->nloops > 0;
	List *lines = NIL;
	ListCell *each;

	foreach (each, tests)
	{
		const FilterTest *test = lfirst(each);
		char *line =
			bb_filter_label(test->use->number, test->keys, test->scan->ps.plan, ancestors, output);

		lines = lappend(lines, has_run ? psprintf("%s: %s", line, outcome(test)) : line);
		if (output->format == EXPLAIN_FORMAT_TEXT)
			ExplainPropertyText("Runtime Filter", llast(lines), output);
	}
	if (lines != NIL && output->format != EXPLAIN_FORMAT_TEXT)
		ExplainPropertyList("Runtime Filter", lines, output);
	if (lines != NIL && has_run)
		ExplainPropertyFloat("Rows Removed by Runtime Filter", NULL,
							 node->instrument->ntuples2 / node->instrument->nloops, 0, output);
}
