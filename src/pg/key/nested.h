/*
 * The fields of rows that lie within a row or an array.
 *
 * A key type does not record their families, so a key cannot be converted to what was added before
 * it. A probe of an anonymous row tries every reading instead: each number as a number and as a
 * float, and each date or timestamp as both. The rows of an array are read alike.
 *
 * A named composite type is taken at its word, as SQL takes it. A timestamptz has no other reading,
 * since that would depend on the session's time zone.
 */
#ifndef BB_NESTED_H
#define BB_NESTED_H

#include "pg/compat.h"

#include "core/key/key_type.h"

/* Each reading is another chance of a false positive. A field doubles their number. */
#define BB_MOST_VARYING_FIELDS 4
#define BB_MOST_READINGS (1 << BB_MOST_VARYING_FIELDS)

/* Encoding a key in its own reading, which is 0, finds the fields that vary. */
typedef struct BbReadings
{
	int current; /* a bit for each field, set if it is read as its other family */
	bool are_too_many;
	int field_count;
	uint64 fields[BB_MOST_VARYING_FIELDS];
} BbReadings;

/* Where a value lies in its key. */
typedef struct BbPlace
{
	BbReadings *readings; /* NULL if the key is taken as it is */
	uint64 path;		  /* a hash of the way there; 0 for the whole key */
	Oid nested_row;		  /* the type of the innermost nested row around it, if there is one */
} BbPlace;

/*
 * Give the family that a value in a nested row has in the current reading, and change it and its
 * type as far as bb_encode cannot. 42804 for an untyped literal that need not be a string.
 */
extern BbFamily bb_read_nested(const BbPlace *place, BbFamily family, Oid *type, Datum *value);

#endif
