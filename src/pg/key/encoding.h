/*
 * The canonical bytes of a key: the same for all values that SQL calls equal, on every machine and
 * in every database encoding. docs/format-filters.md defines them.
 */
#ifndef BB_ENCODING_H
#define BB_ENCODING_H

#include "pg/compat.h"

#include "access/tupdesc.h"
#include "lib/stringinfo.h"

#include "core/key/key_type.h"
#include "pg/key/nested.h"

/* How to encode the values of one type. */
typedef struct BbEncoder
{
	Oid type; /* never a domain */
	BbFamily family;
	BbFamily as; /* the family to convert them to; at first, their own */
	MemoryContext memory;

	/* An array's element, or the fields of the row that was seen last, without dropped ones. */
	struct BbEncoder *parts;
	int part_count;
	TupleDesc row;
	uint64 row_identifier;
	int16 element_length;
	bool element_by_value;
	char element_alignment;
} BbEncoder;

/* They lie in the key, in "small", or in the current memory context. */
typedef struct BbKeyBytes
{
	const char *data;
	size_t length;
	char small[18];
} BbKeyBytes;

/* 0A000 for a type or collation that keys cannot have. It lives in the current memory context. */
extern void bb_encoder_init(BbEncoder *encoder, Oid type, Oid collation);

/* Fit a row's encoder to the fields of this value, and tell whether that changed it. */
extern bool bb_encoder_see_row(BbEncoder *encoder, Datum row);

/* Whether every value of the type can be encoded. False for rows, whose fields can change. */
extern bool bb_encoder_cannot_fail(const BbEncoder *encoder);

/* Whether text can be read as a key of the family, whatever the settings. */
extern bool bb_text_reads_as(BbFamily family);

/* Strings lose their trailing spaces only if trim is set, or within a row or an array. */
extern void bb_encode(BbEncoder *encoder, Datum key, bool trim, const BbPlace *place,
					  BbKeyBytes *bytes);

/* What bb_encode gives for a float. */
extern uint64 bb_float_bits(double value);

/* Whether strings are stored as the bytes that are hashed. */
extern bool bb_strings_are_canonical(void);

static inline size_t
bb_trimmed_length(const char *text, size_t length)
{
	while (length > 0 && text[length - 1] == ' ')
		length--;
	return length;
}

#endif
