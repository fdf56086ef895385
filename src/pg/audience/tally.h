/*
 * A source's sets in memory, by column and value. Rows are counted into it, and stored layers are
 * noted in it. Building, writing, merging, reading and checking all work on one.
 *
 * A measure has one set for each scale of its values, so that no value can make adding another
 * fail. Its layers have the sums of the values beside the counts of the rows.
 */
#ifndef BB_AUDIENCE_TALLY_H
#define BB_AUDIENCE_TALLY_H

#include "pg/audience/source.h"

#include "storage/itemptr.h"

#include "core/bsi/counts.h"

/* The "scale" of NaN, infinity, and numbers that do not fit bigint. Their sums are not kept. */
#define BB_UNFIT_SCALE (-1)

typedef struct BbRow
{
	int64 id;
	int sign;	/* 1 for a row that came, and -1 for one that went */
	bool whole; /* the row came or went; otherwise only the columns that are not NULL did */
	Datum *values;
	bool *nulls; /* like the values, by column */
} BbRow;

typedef struct BbSetLayer
{
	Datum counts;
	Datum sums; /* 0 for a tag */
	uint32 shape;
	size_t size;
	ItemPointerData place; /* invalid if it is not stored */
} BbSetLayer;

typedef struct BbValue
{
	int column;
	Datum value;
	uint32 hash;
	uint64 last_row;
	BbSum *open; /* the counts, then any sums, that are not yet a layer; or NULL */
	List *layers;
	bool loaded; /* its stored layers are among them */
} BbValue;

typedef struct BbTally
{
	const BbTracked *tracked;
	MemoryContext memory;
	MemoryContext layer_memory;
	struct values_hash **tables; /* for each column */
	List **values;
	bool *skipped; /* columns that rows need not be counted for */
	uint64 rows;
	uint64 open_entries;
	size_t unsaved; /* the bytes of the layers that are not stored */
} BbTally;

/* It lives in a child of the current memory context. */
extern BbTally *bb_tally_create(const BbTracked *tracked);

/* The entry of a value, made now if there is none. */
extern BbValue *bb_tally_value(BbTally *tally, int column, Datum value);
extern int bb_compare_values(const BbColumn *column, Datum a, Datum b);

extern void bb_tally_row(BbTally *tally, const BbRow *row);

/* Make a layer of what has been counted for the value, or for each value. */
extern void bb_tally_seal(BbTally *tally, BbValue *value);
extern void bb_tally_seal_all(BbTally *tally);

/* Forget all layers, but not the values. */
extern void bb_tally_drop_layers(BbTally *tally);

/* The following take their memory from the current context. */

extern BbCounts *bb_open_counts(const List *layers);

/* The sums of the layers but one, which may be NULL, added. They may be wide. */
extern BbSource bb_add_sums(const List *layers, const BbSetLayer *left_out);

/* Say whole if these are all of a value's layers. */
extern BbSetLayer *bb_join_layers(const List *layers, bool has_sums, bool whole);

/* 22003, for a measure that has such a value: in the row of this id, if that is known. */
extern _Noreturn void bb_unfit_measure(const BbTracked *tracked, int column, const int64 *id);

static inline bool
bb_has_sums(const BbTally *tally, const BbValue *value)
{
	return tally->tracked->columns[value->column].is_measure &&
		   DatumGetInt32(value->value) != BB_UNFIT_SCALE;
}

#endif
