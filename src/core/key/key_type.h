/*
 * What a filter or sketch records about its keys, in letters rather than type OIDs:
 *
 *	key		= field | "(" field... | "#" 15 hex digits
 *	field	= a family's letter | "[" field
 *
 * Letters that do not fit are replaced by "#" and their hash, so that every header has one size.
 */
#ifndef BB_KEY_TYPE_H
#define BB_KEY_TYPE_H

#include "core/base/bytes.h"

#define BB_KEY_TYPE_SIZE 16

typedef enum BbFamily
{
	BB_FAMILY_NONE = 0, /* there has been no key yet */
	BB_FAMILY_NUMBER = 'n',
	BB_FAMILY_INT32 = 'i', /* numbers as Guava's integer funnel hashes them */
	BB_FAMILY_FLOAT = 'f',
	BB_FAMILY_REAL = 'g', /* floats whose first key was a real, so that text is read as one */
	BB_FAMILY_STRING = 's',
	BB_FAMILY_BYTEA = 'x',
	BB_FAMILY_UUID = 'u',
	BB_FAMILY_BOOLEAN = 'b',
	BB_FAMILY_DATE = 'd',
	BB_FAMILY_TIMESTAMP = 't',
	BB_FAMILY_TIMESTAMPTZ = 'z',
	BB_FAMILY_INET = 'a',
	BB_FAMILY_ENUM = 'e',
	BB_FAMILY_INNER_ROW = 'r', /* within a row or an array, where its fields may be unknown */
	BB_FAMILY_ARRAY = '[',
	BB_FAMILY_ROW = '(',
	BB_FAMILY_WIDE = '#'
} BbFamily;

/* Padded with zeros, and not terminated when full. */
typedef struct BbKeyType
{
	char letters[BB_KEY_TYPE_SIZE];
} BbKeyType;

typedef struct BbKeyTypeName
{
	char text[BB_KEY_TYPE_SIZE * 16];
} BbKeyTypeName;

extern BbKeyType bb_key_type(const char *letters, size_t length);
extern bool bb_key_type_is_valid(const BbKeyType *type);

/* Such as "number" or "row(uuid, string[])". The type must be valid. */
extern BbKeyTypeName bb_key_type_name(const BbKeyType *type);

/* Make the first type that of both, if they are the same or one has had no key. */
extern bool bb_key_type_unify(BbKeyType *type, const BbKeyType *other);

BB_INLINE bool
bb_key_type_is_set(const BbKeyType *type)
{
	return type->letters[0] != BB_FAMILY_NONE;
}

BB_INLINE bool
bb_key_type_equal(const BbKeyType *a, const BbKeyType *b)
{
	return memcmp(a, b, sizeof(*a)) == 0;
}

#endif
