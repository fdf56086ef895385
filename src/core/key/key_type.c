#include <inttypes.h>
#include <stdio.h>

#include "core/key/hash.h"
#include "core/key/key_type.h"

static const char *const family_names[UINT8_MAX + 1] = {
	[BB_FAMILY_NUMBER] = "number",		 [BB_FAMILY_INT32] = "int32",
	[BB_FAMILY_FLOAT] = "float",		 [BB_FAMILY_STRING] = "string",
	[BB_FAMILY_BYTEA] = "bytea",		 [BB_FAMILY_UUID] = "uuid",
	[BB_FAMILY_BOOLEAN] = "boolean",	 [BB_FAMILY_DATE] = "date",
	[BB_FAMILY_TIMESTAMP] = "timestamp", [BB_FAMILY_TIMESTAMPTZ] = "timestamptz",
	[BB_FAMILY_INET] = "inet",			 [BB_FAMILY_ENUM] = "enum",
	[BB_FAMILY_INNER_ROW] = "row",		 [BB_FAMILY_REAL] = "float",
};

BbKeyType
bb_key_type(const char *letters, size_t length)
{
	BbKeyType type = {0};
	char wide[BB_KEY_TYPE_SIZE + 1];

	if (length > BB_KEY_TYPE_SIZE)
	{
		(void) snprintf(wide, sizeof(wide), "#%015" PRIx64, XXH3_64bits(letters, length) >> 4);
		letters = wide;
	}
	memcpy(type.letters, letters, BB_MIN(length, BB_KEY_TYPE_SIZE));
	return type;
}

bool
bb_key_type_is_valid(const BbKeyType *type)
{
	char letters[BB_KEY_TYPE_SIZE + 1] = {0};

	memcpy(letters, type->letters, BB_KEY_TYPE_SIZE);

	bool is_row = letters[0] == BB_FAMILY_ROW;
	const char *at = letters + is_row;

	if (letters[0] == BB_FAMILY_WIDE)
		return strspn(letters + 1, "0123456789abcdef") == BB_KEY_TYPE_SIZE - 1;
	while (*at != '\0' && (is_row || at == letters))
	{
		at += strspn(at, "[");
		if (family_names[(uint8_t) *at] == NULL ||
			(at == letters ? *at == BB_FAMILY_INNER_ROW
						   : *at == BB_FAMILY_INT32 || *at == BB_FAMILY_REAL))
			return false;
		at++;
	}
	while (at < letters + BB_KEY_TYPE_SIZE && *at == '\0')
		at++;
	return at == letters + BB_KEY_TYPE_SIZE;
}

BbKeyTypeName
bb_key_type_name(const BbKeyType *type)
{
	BbKeyTypeName name;
	bool is_row = type->letters[0] == BB_FAMILY_ROW;
	const char *separator = "";
	int depth = 0;

	BB_ASSERT(bb_key_type_is_valid(type));
	if (type->letters[0] == BB_FAMILY_WIDE)
	{
		(void) snprintf(name.text, sizeof(name.text), "row(%.*s)", BB_KEY_TYPE_SIZE, type->letters);
		return name;
	}

	char *end = stpcpy(name.text, is_row ? "row(" : bb_key_type_is_set(type) ? "" : "no");

	for (int i = is_row; i < BB_KEY_TYPE_SIZE && type->letters[i] != '\0'; i++)
	{
		if (type->letters[i] == BB_FAMILY_ARRAY)
		{
			depth++;
			continue;
		}
		end = stpcpy(stpcpy(end, separator), family_names[(uint8_t) type->letters[i]]);
		for (; depth > 0; depth--)
			end = stpcpy(end, "[]");
		separator = ", ";
	}
	(void) stpcpy(end, is_row ? ")" : "");
	return name;
}

bool
bb_key_type_unify(BbKeyType *type, const BbKeyType *other)
{
	char first = type->letters[0];
	char second = other->letters[0];

	/* Reals and doubles together are doubles, as in SQL. */
	if (!bb_key_type_is_set(type) || (first == BB_FAMILY_REAL && second == BB_FAMILY_FLOAT))
		*type = *other;
	return (first == BB_FAMILY_FLOAT && second == BB_FAMILY_REAL) || !bb_key_type_is_set(other) ||
		   bb_key_type_equal(type, other);
}
