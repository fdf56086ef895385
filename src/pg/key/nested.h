/*
 * The fields of rows that lie within a row or an array.
 *
 * A key type does not record their families, so a key cannot be converted to what was added before
 * it. A probe tries every reading instead: each number as a number and as a float, and each date or
 * time as all three types that SQL compares. The rows of an array are read alike.
 */
#ifndef BB_NESTED_H
#define BB_NESTED_H

#include "pg/compat.h"

#include "core/key/key_type.h"

/* Each reading is another chance of a false positive. A field at least doubles their number. */
#define BB_MOST_VARYING_FIELDS 4
#define BB_MOST_READINGS (1 << BB_MOST_VARYING_FIELDS)

/* The reading in which every field has its own family. */
#define BB_OWN_READING (-1)

/* Encoding a key in its own reading finds the fields that vary, and so counts the readings. */
typedef struct BbReadings
{
	int current; /* BB_OWN_READING, or a number with a digit for each field */
	int count;	 /* past BB_MOST_READINGS, it is no longer exact */
	bool trusts_named_types;
	int field_count;
	uint64 fields[BB_MOST_VARYING_FIELDS];
	int units[BB_MOST_VARYING_FIELDS]; /* of their digits */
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
