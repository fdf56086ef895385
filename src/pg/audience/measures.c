/* Reading a measure: as a bsi, and as the keys whose total is in a range. */
#include "pg/audience/reading.h"

#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/bitmap/formula.h"
#include "core/bitmap/iterator.h"
#include "pg/audience/names.h"
#include "pg/audience/recall.h"
#include "pg/bitmap/arguments.h"
#include "pg/bsi/numerics.h"

/* The rows whose values have one scale. */
typedef struct Scale
{
	const BbValue *value;
	uint32 digits;
	BbSource present;
	const BbSetLayer *base; /* the largest layer */
	BbSource base_sums;
} Scale;

static uint64
count_of(const BbSource *set)
{
	BbReader reader;

	bb_reader_open(&reader, set);
	bb_reader_close(&reader);
	return reader.cardinality;
}

static _Noreturn void
refuse_unfit(const BbReading *reading, int column, const BbSource *ids)
{
	BbIterator members;
	int64_t first = 0;

	bb_iterator_open(&members, ids);
	bb_iterator_next(&members, &first);
	bb_unfit_measure(reading->tracked, column, &(int64){first});
}

/* Those that any row has now. */
static List *
scales_of(BbReading *reading, int column)
{
	List *scales = NIL;
	ListCell *each;
	ListCell *layer;

	foreach (each, bb_reading_values(reading, column))
	{
		Scale *scale = palloc0(sizeof(Scale));

		scale->value = lfirst(each);
		scale->digits = DatumGetUInt32(scale->value->value);
		scale->present = bb_reading_set(reading, scale->value);
		if (count_of(&scale->present) == 0)
			continue;
		foreach (layer, scale->value->layers)
			if (scale->base == NULL || ((BbSetLayer *) lfirst(layer))->size > scale->base->size)
				scale->base = lfirst(layer);
		if (scale->base == NULL || scale->base->sums == 0)
			refuse_unfit(reading, column, &scale->present);
		scale->base_sums = bb_stored_open(scale->base->sums, BB_READ_BULK, NULL);
		scales = lappend(scales, scale);
	}
	return scales;
}

/* The sums, for just those of their ids that have rows. */
static BbSource
totals_of(const Scale *scale, const BbSource *sums, bool has_all_ids)
{
	BbSource ids = bb_bsi_id_source(sums);
	BbSource totals = has_all_ids && count_of(&ids) == count_of(&scale->present)
						  ? *sums
						  : bb_map_part(sums, &scale->present);

	if (bb_bsi_is_wide(&totals))
		bb_total_does_not_fit(scale->digits);
	return totals;
}

static BbSource
all_totals(const List *scales)
{
	BbSum sum = {0};

	for (int i = 0; i < list_length(scales); i++)
	{
		const Scale *scale = list_nth(scales, i);
		BbSource sums = list_length(scale->value->layers) == 1
							? scale->base_sums
							: bb_add_sums(scale->value->layers, NULL);
		BbSource totals = totals_of(scale, &sums, true);

		if (list_length(scales) == 1)
			return totals;
		bb_sum_borrow(&sum, &totals);
	}

	BbBuffer totals = bb_sum_finish(&sum);

	return bb_buffer_source(&totals);
}

static Datum
read_number(const char *text)
{
	return DirectFunctionCall3(numeric_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid),
							   Int32GetDatum(-1));
}

static void
build_between(BbBuilder *builder, const BbSource *totals, const BbCondition *condition)
{
	BbBound only = {condition->value, true};
	const BbBound *bounds[] = {&condition->lower, &condition->upper};
	BbUnits units = BB_ALL_UNITS;
	BbBsi bsi;

	bb_bsi_open(&bsi, totals);
	for (size_t i = 0; i < lengthof(bounds); i++)
	{
		const BbBound *bound = condition->value != NULL ? &only : bounds[i];

		if (bound->text != NULL)
			bb_units_bound(&units, bsi.scale, read_number(bound->text), i == 0, bound->inclusive);
	}

	BbBuffer ids = bb_bsi_where(&bsi, NULL, units.least, units.most);
	BbSource set = bb_buffer_source(&ids);

	bb_bsi_close(&bsi);
	bb_build_operand(builder, &set);
}

/* The largest layer answers for the keys that no other has, and only the rest are added up. */
void
bb_build_measure(BbBuilder *builder, BbReading *reading, int column, const BbCondition *condition)
{
	List *scales = scales_of(reading, column);
	const Scale *scale = list_length(scales) == 1 ? linitial(scales) : NULL;

	if (scale == NULL || list_length(scale->value->layers) == 1 ||
		bb_bsi_is_wide(&scale->base_sums))
	{
		BbSource totals = all_totals(scales);

		build_between(builder, &totals, condition);
		return;
	}

	BbSource rest = bb_add_sums(scale->value->layers, scale->base);
	BbSource changed = bb_bsi_id_source(&rest);
	BbSource before = bb_map_part(&scale->base_sums, &changed);
	BbSum sum = {.wide = true};

	bb_sum_borrow(&sum, &before);
	bb_sum_borrow(&sum, &rest);

	BbBuffer added = bb_sum_finish(&sum);
	BbSource after = bb_buffer_source(&added);

	after = totals_of(scale, &after, false);
	build_between(builder, &scale->base_sums, condition);
	bb_build_operand(builder, &scale->present);
	bb_build_operand(builder, &changed);
	bb_build_operator(builder, BB_AND_NOT, 3);
	build_between(builder, &after, condition);
	bb_build_operator(builder, BB_OR, 2);
}

/* A measure that is one stored layer is handed over as it is, and read only where it is needed. */
static Datum
values_of(PG_FUNCTION_ARGS)
{
	const char *name = NameStr(*PG_GETARG_NAME(1));
	BbReading reading;

	bb_reading_begin(&reading, fcinfo);

	int column = bb_find_column(reading.tracked, name, true);

	if (column < 0 && (column = bb_find_column(reading.tracked, bb_folded_name(name), true)) < 0)
		bb_not_tracked(reading.tracked, name, true);
	bb_reading_want(&reading, column);
	bb_reading_about(&reading, column);

	List *scales = scales_of(&reading, column);
	const Scale *first = scales != NIL ? linitial(scales) : NULL;
	BbSource totals = all_totals(scales);

	bb_reading_close(&reading);
	if (first != NULL && totals.data == first->base_sums.data)
		return first->base->sums;
	return bb_buffer_datum((BbBuffer){(uint8_t *) totals.data, totals.size, totals.size});
}

BB_SQL_RETURNING(bb_sql_audience_values, bb_recall(fcinfo, values_of));
