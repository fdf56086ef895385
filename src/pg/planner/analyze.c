/*
 * ANALYZE for a bitmap column.
 *
 * Sets can be far too large to tally every member. So some members are picked, evenly over all the
 * occurrences in the sample, and the rows that hold each are then counted exactly. Common ids are
 * sure to be picked, and how often the others turn up in a second row gives their frequency.
 */
#include "pg/compat.h"

#include <math.h>

#include "access/detoast.h"
#include "commands/vacuum.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"
#include "core/bitmap/iterator.h"
#include "pg/planner/statistics.h"
#include "pg/storage/stored.h"

/* Bounds on the work: bytes of sets read, members picked, and members of rows that match a pick. */
#define MAX_BYTES (256.0 * 1024 * 1024)
#define MAX_PICKS 20000.0
#define MAX_MATCHES 2e7

/* An id is common if it is in this many rows of the sample, or in a tenth of a smaller one. */
#define COMMON_ROWS 10
#define ROWS_PER_COMMON_ID 30

typedef struct Standard
{
	AnalyzeAttrComputeStatsFunc compute;
	void *extra_data;
} Standard;

typedef struct Tally
{
	int64_t id;
	int32 picks;
	int32 rows;
} Tally;

typedef struct Survey
{
	Datum *rows;
	int row_count;
	double members;
	double largest;
	Tally *tallies; /* by id */
	int tally_count;
	MemoryContext lasting;
	MemoryContext scratch; /* current while rows are read, and reset for each */
} Survey;

static int
compare_rows_descending(const void *a, const void *b)
{
	return ((const Tally *) b)->rows - ((const Tally *) a)->rows;
}

static int
compare_ids(const void *a, const void *b)
{
	return (((const Tally *) a)->id > ((const Tally *) b)->id) -
		   (((const Tally *) a)->id < ((const Tally *) b)->id);
}

/* The reader lasts until the next row is opened. */
static void
open_row(Survey *survey, int row, BbReader *reader)
{
	bb_vacuum_delay_point();
	MemoryContextReset(survey->scratch);

	BbSource source = bb_stored_open(survey->rows[row], BB_READ_ONCE, NULL);

	bb_reader_open(reader, &source);
}

/* Keep the rows that are not null, or as many as fit the budget, evenly spread. */
static void
choose_rows(Survey *survey, VacAttrStats *stats, AnalyzeAttrFetchFunc fetch, int sample_rows)
{
	double bytes = 0;
	int count = 0;

	for (int i = 0; i < sample_rows; i++)
	{
		bool is_null;

		survey->rows[count] = fetch(stats, i, &is_null);
		if (!is_null)
			bytes += (double) toast_raw_datum_size(survey->rows[count++]);
	}
	survey->row_count =
		bytes <= MAX_BYTES ? count : Max((int) (count * MAX_BYTES / bytes), Min(count, 30));
	for (int i = 0; i < survey->row_count; i++)
	{
		BbReader reader;

		survey->rows[i] = survey->rows[(int64) i * count / survey->row_count];
		open_row(survey, i, &reader);
		survey->members += (double) reader.cardinality;
		survey->largest = Max(survey->largest, (double) reader.cardinality);
	}
}

/* Pick one occurrence from each of so many equal stretches of all the rows' members, end to end. */
static int
pick_members(Survey *survey, int64_t *picks, int wanted)
{
	double stretch = survey->members / wanted;
	double before = 0;
	int count = 0;

	for (int row = 0; row < survey->row_count; row++)
	{
		BbReader reader;

		open_row(survey, row, &reader);
		for (; count < wanted; count++)
		{
			/* An irrational step keeps the picks from falling on the same place in every row. */
			double position = floor((count + fmod(count * M_SQRT2, 1)) * stretch) - before;

			if (position >= (double) reader.cardinality)
				break;
			picks[count] = bb_bitmap_nth(&reader, (uint64_t) Max(position, 0));
		}
		before += (double) reader.cardinality;
	}
	return count;
}

static void
count_rows(Survey *survey, const BbSource *picked)
{
	for (int row = 0; row < survey->row_count; row++)
	{
		BbReader reader;
		BbIterator matches;
		BbOperand operands[2] = {{.reader = &reader}, {.source = *picked}};

		open_row(survey, row, &reader);

		BbBuffer both = bb_evaluate_pair(BB_AND, operands);
		BbSource source = bb_buffer_source(&both);

		bb_iterator_open(&matches, &source);
		for (Tally match; bb_iterator_next(&matches, &match.id);)
		{
			Tally *tally =
				bsearch(&match, survey->tallies, survey->tally_count, sizeof(Tally), compare_ids);

			if (tally != NULL)
				tally->rows++;
		}
	}
}

static void
tally_members(Survey *survey)
{
	double most = survey->members <= MAX_MATCHES ? MAX_PICKS : MAX_MATCHES / survey->row_count;
	int wanted = (int) Min(survey->members, Min(most, MAX_PICKS));
	int64_t *picks = MemoryContextAlloc(survey->lasting, wanted * sizeof(int64_t));
	int count = pick_members(survey, picks, wanted);

	MemoryContextSwitchTo(survey->lasting);
	bb_sort_ids(picks, count);
	survey->tallies = palloc0(count * sizeof(Tally));
	for (int i = 0; i < count; i++)
	{
		survey->tally_count += i == 0 || picks[i] != picks[i - 1];
		survey->tallies[survey->tally_count - 1].id = picks[i];
		survey->tallies[survey->tally_count - 1].picks++;
	}

	BbBuffer picked = bb_bitmap_from_sorted(picks, count);
	BbSource source = bb_buffer_source(&picked);

	MemoryContextSwitchTo(survey->scratch);
	count_rows(survey, &source);
}

/* Move the commonest ids to the front, in order of id, and give their number. */
static int
choose_common(Survey *survey, int most)
{
	int least_rows = Max(Min(COMMON_ROWS, survey->row_count / 10), 2);
	int count = 0;

	qsort(survey->tallies, survey->tally_count, sizeof(Tally), compare_rows_descending);
	while (count < Min(most, survey->tally_count) && survey->tallies[count].rows >= least_rows)
		count++;
	qsort(survey->tallies, count, sizeof(Tally), compare_ids);
	return count;
}

/* How often the picks that are not common are in another row than the one they came from. */
static double
other_frequency(const Survey *survey, int common)
{
	double picks = 1;
	double repeats = 0.5;

	for (int i = common; i < survey->tally_count; i++)
	{
		picks += survey->tallies[i].picks;
		repeats += (double) survey->tallies[i].picks * Max(survey->tallies[i].rows - 1, 0);
	}
	return repeats / picks / Max(survey->row_count - 1, 1);
}

static BbMemberStatistics *
summarise(Survey *survey, int most_common)
{
	int common = choose_common(survey, most_common);
	BbMemberStatistics *statistics = palloc(bb_member_statistics_size(common));

	statistics->cardinality = survey->members / survey->row_count;
	statistics->largest = Max(survey->largest, statistics->cardinality);
	statistics->frequency = other_frequency(survey, common);
	statistics->common_count = common;
	for (int i = 0; i < common; i++)
		statistics->common[i] = (BbCommonId){survey->tallies[i].id,
											 (double) survey->tallies[i].rows / survey->row_count};
	return statistics;
}

/* A column of large or much repeated sets has no histogram yet. */
static void
append_to_histogram(VacAttrStats *stats, Datum bound)
{
	int slot = 0;

	while (stats->stakind[slot] != 0 && stats->stakind[slot] != STATISTIC_KIND_HISTOGRAM)
		slot++;

	int count = stats->numvalues[slot];
	Datum *bounds = palloc((count + 1) * sizeof(Datum));

	for (int i = 0; i < count; i++)
		bounds[i] = stats->stavalues[slot][i];
	bounds[count] = bound;
	stats->stakind[slot] = STATISTIC_KIND_HISTOGRAM;
	stats->staop[slot] = lookup_type_cache(stats->attrtypid, TYPECACHE_LT_OPR)->lt_opr;
	stats->stavalues[slot] = bounds;
	stats->numvalues[slot] = count + 1;
}

static void
compute_statistics(VacAttrStats *stats, AnalyzeAttrFetchFunc fetch, int sample_rows,
				   double total_rows)
{
	Standard *standard = stats->extra_data;
	Survey survey = {.rows = palloc(sample_rows * sizeof(Datum)), .lasting = CurrentMemoryContext};

	/* The statistics of whole values, for = and GROUP BY, take at most three of the five slots. */
	stats->extra_data = standard->extra_data;
	standard->compute(stats, fetch, sample_rows, total_rows);
	stats->extra_data = standard;

	survey.scratch =
		AllocSetContextCreate(CurrentMemoryContext, "bitmap analysis", ALLOCSET_DEFAULT_SIZES);

	MemoryContextSwitchTo(survey.scratch);
	choose_rows(&survey, stats, fetch, sample_rows);
	if (survey.row_count > 0)
	{
		tally_members(&survey);

		BbMemberStatistics *statistics = summarise(&survey, stats->minrows / ROWS_PER_COMMON_ID);

		MemoryContextSwitchTo(stats->anl_context);
		append_to_histogram(stats, bb_member_statistics_write(statistics));
	}
	MemoryContextSwitchTo(survey.lasting);
	MemoryContextDelete(survey.scratch);
}

BB_SQL_FUNCTION(bb_sql_bitmap_analyze);
Datum
bb_sql_bitmap_analyze(PG_FUNCTION_ARGS)
{
	VacAttrStats *stats = (VacAttrStats *) PG_GETARG_POINTER(0);
	Standard *standard = palloc(sizeof(Standard));

	if (!std_typanalyze(stats))
		PG_RETURN_BOOL(false);
	*standard = (Standard){stats->compute_stats, stats->extra_data};
	stats->compute_stats = compute_statistics;
	stats->extra_data = standard;
	PG_RETURN_BOOL(true);
}
