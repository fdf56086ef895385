/* audience_facets: how many keys of a segment have each value of each tag. */
#include "pg/audience/reading.h"

#include "utils/builtins.h"
#include "utils/memutils.h"

#include "core/bitmap/iterator.h"
#include "core/bitmap/lookup.h"
#include "pg/audience/names.h"
#include "pg/bitmap/arguments.h"
#include "pg/rows.h"

/* A layer of changes has few ids in each chunk, so up to this many are looked up one by one. */
#define MOST_PROBES (BB_STRIPE_POSITIONS - 1)

typedef struct Facet
{
	const BbValue *value;
	int64 count;
} Facet;

typedef struct Counting
{
	BbReading reading;
	BbSource within;
	BbLookup *lookup; /* once a layer needs it */
} Counting;

static int64
count_within(const Counting *counting, const BbSource *set)
{
	BbOperand operands[2] = {{.source = *set}, {.source = counting->within}};

	return set->size <= BB_EMPTY_SIZE ? 0 : (int64) bb_evaluate_pair_count(BB_AND, operands);
}

static BbLookup *
lookup_of(Counting *counting)
{
	if (counting->lookup == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(counting->reading.tally->memory);

		counting->lookup = palloc(sizeof(BbLookup));
		bb_lookup_open(counting->lookup, &counting->within, 16 * MOST_PROBES,
					   (size_t) work_mem * 1024);
		MemoryContextSwitchTo(caller);
	}
	return counting->lookup;
}

/* The sum of the layer's counts, which are all 1 or -1, over the segment. */
static int64
sum_within(Counting *counting, const BbCounts *layer)
{
	BbReader within;
	uint64_t count;
	BbBsi bsi;

	bb_bsi_open(&bsi, &layer->map);
	if (bsi.count > MOST_PROBES || bsi.count == 0 ||
		(layer->shape == 0 && bsi.ids.source.size < 2 * bsi.count))
	{
		bb_reader_open(&within, &counting->within);
		return layer->shape == 0 ? count_within(counting, &bsi.ids.source)
								 : (int64) bb_bsi_total(&bsi, &within, &count);
	}

	int64_t *ids = palloc(bsi.count * sizeof(int64_t));
	bool *found = palloc(bsi.count);
	BbIterator members;
	int64 sum = 0;

	bb_iterator_open(&members, &bsi.ids.source);
	bb_iterator_drain(&members, ids, sizeof(int64_t));
	bb_lookup_test(lookup_of(counting), ids, bsi.count, found);
	bb_bsi_seek(&bsi, 0, 0, BB_BITS_WORDS);

	const BbU64 *signs = bsi.stripe.base != 0 ? bb_bsi_slice(&bsi, 0) : NULL;

	for (size_t i = 0; i < bsi.count; i++)
		sum += found[i] * (signs != NULL ? 1 - 2 * (int64) (signs[i / 64] >> i % 64 & 1) : 1);
	return sum;
}

/* Where each key has one row, keys are rows, and the layers' counts simply add up. */
static int64
count_value(Counting *counting, const BbValue *value)
{
	if (!bb_reading_toggles(&counting->reading, value))
	{
		BbMembers members = bb_reading_members(&counting->reading, value);

		return count_within(counting, &members.base) - count_within(counting, &members.gone) +
			   count_within(counting, &members.added);
	}

	const BbCounts *layers = bb_open_counts(value->layers);
	int64 count = 0;

	for (int i = 0; i < list_length(value->layers); i++)
		count += sum_within(counting, &layers[i]);
	return count;
}

static int
commonest_first(const void *left, const void *right, void *column)
{
	const Facet *a = left;
	const Facet *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return bb_compare_values(column, a->value->value, b->value->value);
}

static void
put_facets(Counting *counting, int column, int top, ReturnSetInfo *rows)
{
	const BbTracked *tracked = counting->reading.tracked;
	List *values = bb_reading_values(&counting->reading, column);
	Facet *facets = palloc(list_length(values) * sizeof(Facet));
	Datum name = DirectFunctionCall1(namein, CStringGetDatum(bb_column_name(tracked, column)));
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom facet", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	int count = 0;
	ListCell *each;

	foreach (each, values)
	{
		CHECK_FOR_INTERRUPTS();
		facets[count] = (Facet){lfirst(each), count_value(counting, lfirst(each))};
		count += facets[count].count > 0;
		MemoryContextReset(memory);
	}
	qsort_arg(facets, count, sizeof(Facet), commonest_first, &tracked->columns[column]);
	for (int i = 0; i < Min(count, top); i++)
	{
		Datum row[] = {name, CStringGetTextDatum(bb_value_text(tracked, facets[i].value)),
					   Int64GetDatum(facets[i].count)};
		bool nulls[lengthof(row)] = {false};

		tuplestore_putvalues(rows->setResult, rows->setDesc, row, nulls);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(memory);
}

BB_SQL_FUNCTION(bb_sql_audience_facets);
Datum
bb_sql_audience_facets(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rows = bb_collect_rows(fcinfo);
	int top = PG_ARGISNULL(2) ? INT_MAX : PG_GETARG_INT32(2);
	Counting counting = {0};

	if (top < 0)
		bb_fail(BB_BAD_PARAMETER, "top must be at least 0", "For all values, leave it out.",
				"It is %d.", top);
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return 0;
	bb_reading_begin(&counting.reading, fcinfo);
	counting.within = bb_stored_whole(PG_GETARG_DATUM(1), fcinfo->flinfo);

	const BbTracked *tracked = counting.reading.tracked;

	for (int i = 1; i < tracked->column_count; i++)
		if (!tracked->columns[i].is_measure)
			bb_reading_want(&counting.reading, i);
	for (int i = 1; i < tracked->column_count; i++)
		if (!tracked->columns[i].is_measure)
			put_facets(&counting, i, top, rows);
	bb_reading_close(&counting.reading);
	return 0;
}
