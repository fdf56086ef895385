#include "pg/audience/tally.h"

#include "access/detoast.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/datum.h"
#include "utils/memutils.h"

#include "pg/audience/names.h"
#include "pg/bitmap/arguments.h"
#include "pg/bsi/numerics.h"

typedef struct Slot
{
	Datum key;
	BbValue *value;
	uint32 hash;
	char status;
} Slot;

int
bb_compare_values(const BbColumn *column, Datum a, Datum b)
{
	return DatumGetInt32(
		FunctionCall2Coll(&column->values->cmp_proc_finfo, column->collation, a, b));
}

/* Values of variable length have been detoasted. Most that are equal have the same bytes. */
static inline bool
are_equal(const BbColumn *column, Datum a, Datum b)
{
	const void *left = DatumGetPointer(a);
	const void *right = DatumGetPointer(b);

	if (a == b ||
		(column->values->typlen == -1 && VARSIZE_ANY_EXHDR(left) == VARSIZE_ANY_EXHDR(right) &&
		 memcmp(VARDATA_ANY(left), VARDATA_ANY(right), VARSIZE_ANY_EXHDR(left)) == 0))
		return true;
	return bb_compare_values(column, a, b) == 0;
}

static inline uint32
hash_of(const BbColumn *column, Datum value)
{
	return DatumGetUInt32(
		FunctionCall1Coll(&column->values->hash_proc_finfo, column->collation, value));
}

#define SH_PREFIX values
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE Datum
#define SH_KEY key
#define SH_HASH_KEY(table, key) hash_of((table)->private_data, key)
#define SH_EQUAL(table, a, b) are_equal((table)->private_data, a, b)
#define SH_STORE_HASH
#define SH_GET_HASH(table, slot) ((slot)->hash)
#define SH_SCOPE static inline pg_attribute_unused()
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

BbTally *
bb_tally_create(const BbTracked *tracked)
{
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom tally", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	BbTally *tally = palloc(sizeof(BbTally));

	*tally = (BbTally){.tracked = tracked,
					   .memory = memory,
					   .layer_memory =
						   AllocSetContextCreate(memory, "bitbloom layers", ALLOCSET_DEFAULT_SIZES),
					   .tables = palloc0(tracked->column_count * sizeof(void *)),
					   .values = palloc0(tracked->column_count * sizeof(void *)),
					   .skipped = palloc0(tracked->column_count * sizeof(bool))};
	MemoryContextSwitchTo(caller);
	return tally;
}

static BbValue *
new_value(BbTally *tally, int column, Datum datum, uint32 hash)
{
	const TypeCacheEntry *type = tally->tracked->columns[column].values;
	MemoryContext caller = MemoryContextSwitchTo(tally->memory);
	BbValue *value = palloc(sizeof(BbValue));

	*value = (BbValue){column, datumCopy(datum, type->typbyval, type->typlen), hash};
	tally->values[column] = lappend(tally->values[column], value);
	MemoryContextSwitchTo(caller);
	return value;
}

BbValue *
bb_tally_value(BbTally *tally, int column, Datum value)
{
	BbColumn *described = &tally->tracked->columns[column];
	bool found;

	if (described->values->typlen == -1 && value != 0 && !bb_stored_is_plain(value))
		value = PointerGetDatum(PG_DETOAST_DATUM(value));
	if (tally->tables[column] == NULL)
		tally->tables[column] = values_create(tally->memory, 32, described);

	Slot *slot = values_insert(tally->tables[column], value, &found);

	if (!found)
	{
		slot->value = new_value(tally, column, value, slot->hash);
		slot->key = slot->value->value;
	}
	return slot->value;
}

static inline void
add_to(BbTally *tally, BbSum *sum, int64 id, int64 units, uint32 scale)
{
	BbDecimal value = {units, scale};

	tally->open_entries++;
	if (bb_sum_is_ready(sum, value))
	{
		bb_sum_add_pair(sum, id, value);
		return;
	}

	MemoryContext caller = MemoryContextSwitchTo(tally->layer_memory);

	bb_sum_add_pair(sum, id, value);
	MemoryContextSwitchTo(caller);
}

/* An array's repeated element counts once. */
static inline BbValue *
count_value(BbTally *tally, int column, Datum datum, const BbRow *row)
{
	BbValue *value = tally->values[column] != NIL &&
							 tally->tracked->columns[column].values->typbyval &&
							 ((BbValue *) linitial(tally->values[column]))->value == datum
						 ? linitial(tally->values[column])
						 : bb_tally_value(tally, column, datum);

	if (value->open == NULL)
		value->open = MemoryContextAllocZero(tally->layer_memory, 2 * sizeof(BbSum));
	if (value->last_row != tally->rows)
		add_to(tally, &value->open[0], row->id, row->sign, 0);
	value->last_row = tally->rows;
	return value;
}

static void
count_measure(BbTally *tally, int column, const BbRow *row)
{
	Oid type = tally->tracked->columns[column].type;
	Datum datum = row->values[column];
	BbDecimal number = {bb_integer_of(type, datum), 0};
	bool fits = type != NUMERICOID || bb_numeric_fits(datum, &number);
	BbValue *value = count_value(tally, column,
								 Int32GetDatum(fits ? (int32) number.scale : BB_UNFIT_SCALE), row);

	if (!fits)
		return;

	/* The least bigint has no negative, so it is subtracted in two steps. */
	if (row->sign < 0 && number.units == INT64_MIN)
	{
		add_to(tally, &value->open[1], row->id, 1, number.scale);
		number.units++;
	}
	add_to(tally, &value->open[1], row->id, row->sign * number.units, number.scale);
}

static void
count_elements(BbTally *tally, int column, const BbRow *row)
{
	const TypeCacheEntry *type = tally->tracked->columns[column].values;
	ArrayType *array = DatumGetArrayTypeP(row->values[column]);
	Datum *elements;
	bool *nulls;
	int count;

	deconstruct_array(array, ARR_ELEMTYPE(array), type->typlen, type->typbyval, type->typalign,
					  &elements, &nulls, &count);
	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		if (!nulls[i])
			count_value(tally, column, elements[i], row);
	}
}

void
bb_tally_row(BbTally *tally, const BbRow *row)
{
	tally->rows++;
	if (row->whole)
		count_value(tally, 0, 0, row);
	for (int i = 1; i < tally->tracked->column_count; i++)
	{
		const BbColumn *column = &tally->tracked->columns[i];

		if (row->nulls[i] || tally->skipped[i])
			continue;
		if (column->is_measure)
			count_measure(tally, i, row);
		else if (column->is_array)
			count_elements(tally, i, row);
		else
			count_value(tally, i, row->values[i], row);
	}
}

static BbSetLayer *
new_layer(BbBuffer counts, uint32 shape, BbBuffer sums)
{
	BbSetLayer *layer = palloc0(sizeof(BbSetLayer));

	layer->counts = bb_buffer_datum(counts);
	layer->sums = sums.data != NULL ? bb_buffer_datum(sums) : 0;
	layer->shape = shape;
	layer->size = counts.size + sums.size;
	return layer;
}

void
bb_tally_seal(BbTally *tally, BbValue *value)
{
	if (value->open == NULL)
		return;

	MemoryContext caller = MemoryContextSwitchTo(tally->layer_memory);
	uint32 shape;
	BbBuffer counts = bb_counts_from_sum(&value->open[0], &shape);

	value->open[1].wide = true;

	BbBuffer sums = bb_has_sums(tally, value) ? bb_sum_finish(&value->open[1]) : (BbBuffer){0};

	value->layers = lappend(value->layers, new_layer(counts, shape, sums));
	tally->unsaved += sizeof(BbSetLayer) + counts.capacity + sums.capacity;
	pfree(value->open);
	value->open = NULL;
	MemoryContextSwitchTo(caller);
}

void
bb_tally_seal_all(BbTally *tally)
{
	ListCell *each;

	for (int i = 0; i < tally->tracked->column_count; i++)
		foreach (each, tally->values[i])
			bb_tally_seal(tally, lfirst(each));
	tally->open_entries = 0;
}

void
bb_tally_drop_layers(BbTally *tally)
{
	ListCell *each;

	for (int i = 0; i < tally->tracked->column_count; i++)
		foreach (each, tally->values[i])
		{
			BbValue *value = lfirst(each);

			*value = (BbValue){value->column, value->value, value->hash};
		}
	MemoryContextReset(tally->layer_memory);
	tally->open_entries = tally->unsaved = 0;
}

BbCounts *
bb_open_counts(const List *layers)
{
	BbCounts *counts = palloc(list_length(layers) * sizeof(BbCounts));
	ListCell *each;

	foreach (each, layers)
	{
		const BbSetLayer *layer = lfirst(each);

		counts[foreach_current_index(each)] =
			(BbCounts){bb_stored_open(layer->counts, BB_READ_BULK, NULL), layer->shape};
	}
	return counts;
}

BbSource
bb_add_sums(const List *layers, const BbSetLayer *left_out)
{
	BbSum sum = {.wide = true};

	for (int i = 0; i < list_length(layers); i++)
	{
		const BbSetLayer *layer = list_nth(layers, i);

		if (layer == left_out || layer->sums == 0)
			continue;

		BbSource map = bb_stored_open(layer->sums, BB_READ_BULK, NULL);

		bb_sum_borrow(&sum, &map);
	}

	BbBuffer sums = bb_sum_finish(&sum);

	return bb_buffer_source(&sums);
}

BbSetLayer *
bb_join_layers(const List *layers, bool has_sums, bool whole)
{
	uint32 shape;
	BbBuffer counts = bb_counts_join(bb_open_counts(layers), list_length(layers), whole, &shape);
	BbSource sums = has_sums ? bb_add_sums(layers, NULL) : (BbSource){0};

	/* An id with no rows left has the sum 0, and is no longer present. */
	if (has_sums && whole && !(shape & BB_HAS_NEGATIVES))
	{
		BbSource map = bb_buffer_source(&counts);
		BbSource present = bb_bsi_id_source(&map);
		BbSource summed = bb_bsi_id_source(&sums);

		if (!bb_bitmap_equal(&present, &summed))
			sums = bb_map_part(&sums, &present);
	}
	return new_layer(counts, shape, (BbBuffer){(uint8_t *) sums.data, sums.size, sums.size});
}

void
bb_unfit_measure(const BbTracked *tracked, int column, const int64 *id)
{
	ereport(
		ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
		errmsg("measure \"%s\" has a value that is out of range for type bsi",
			   bb_column_name(tracked, column)),
		errdetail("%s is NaN or infinity, or has more digits than bigint, as a quotient can.",
				  id != NULL ? psprintf("A value of id " INT64_FORMAT, *id) : "It"),
		errhint(
			"Correct that row, or track a view that rounds the values or leaves such ones out."));
}
