#include "pg/key/nested.h"

#include <ctype.h>
#include <math.h>

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#define DIGITS "0123456789"

/* Whether it is a word such as "today", or starts as "May 8, 1999" does. */
static bool
starts_as_date(const char *text)
{
	char word[TOKMAXLEN + 1] = {0};
	int length = 0;
	int meaning;

	for (; length < TOKMAXLEN && isalpha((unsigned char) text[length]); length++)
		word[length] = (char) pg_ascii_tolower(text[length]);

	int role = DecodeSpecial(0, word, &meaning);

	return role != UNKNOWN_FIELD &&
		   ((role == RESERV && text[length] == '\0') || strpbrk(text, DIGITS) != NULL);
}

/*
 * Whether another family's input might take the text, and give other bytes. It errs towards true.
 */
static bool
may_be_other_than_string(const char *literal)
{
	const char *text = literal + strspn(literal, " \t\r\n+-.");
	size_t length = strlen(text);
	bool truth;

	if (length == 0)
		return false;
	if (strchr(DIGITS "{([", text[0]) != NULL || strchr(text, '\\') != NULL ||
		isspace((unsigned char) text[length - 1]))
		return true;
	if (strspn(text, DIGITS "abcdefABCDEF-:./") == length &&
		(length / 2 >= UUID_LEN || strchr(text, ':') != NULL))
		return true;
	return parse_bool(text, &truth) || pg_strcasecmp(text, "nan") == 0 ||
		   pg_strcasecmp(text, "inf") == 0 || starts_as_date(text);
}

static void
check_untyped(const char *literal)
{
	if (may_be_other_than_string(literal))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot tell the type of an untyped field in a nested row"),
				errdetail("The field is \"%s\".", literal),
				errhint("Cast the field, to text if it is a string."));
}

/* Whether the current reading gives the field its other family. */
static bool
is_switched(const BbPlace *place, BbFamily own)
{
	BbReadings *readings = place->readings;
	uint64 field = place->path + own;

	for (int i = 0; i < readings->field_count; i++)
		if (readings->fields[i] == field)
			return (readings->current >> i & 1) != 0;
	if (readings->field_count == BB_MOST_VARYING_FIELDS)
		readings->are_too_many = true;
	else
		readings->fields[readings->field_count++] = field;
	return false;
}

/* Of the numbers that round to the float: the whole one, or else the one with the fewest digits. */
static void
float_to_number(Oid *type, Datum *value)
{
	double number = *type == FLOAT8OID ? DatumGetFloat8(*value) : DatumGetFloat4(*value);

	*type = fabs(number) < 0x1p63 && number == rint(number) ? INT8OID : NUMERICOID;
	*value =
		*type == INT8OID
			? Int64GetDatum((int64) number)
			: DirectFunctionCall3(numeric_in, CStringGetDatum(double_to_shortest_decimal(number)),
								  ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
}

static BbFamily
switch_number(BbFamily own, Oid *type, Datum *value)
{
	if (own == BB_FAMILY_FLOAT)
	{
		float_to_number(type, value);
		return BB_FAMILY_NUMBER;
	}
	if (*type == NUMERICOID)
	{
		/* Unlike the server's cast, this raises no error for a number out of range. */
		*value = Float8GetDatum(strtod(numeric_normalize(DatumGetNumeric(*value)), NULL));
		*type = FLOAT8OID;
	}
	return BB_FAMILY_FLOAT;
}

/* A value that has no equal in the other family stays as it is. */
static BbFamily
switch_time(BbFamily own, Oid *type, Datum *value)
{
	if (own == BB_FAMILY_DATE)
	{
		int overflow;
		Timestamp midnight = date2timestamp_opt_overflow(DatumGetDateADT(*value), &overflow);

		if (overflow != 0)
			return own;
		*type = TIMESTAMPOID;
		*value = TimestampGetDatum(midnight);
		return BB_FAMILY_TIMESTAMP;
	}

	Timestamp time = DatumGetTimestamp(*value);

	if (!TIMESTAMP_NOT_FINITE(time) && time % USECS_PER_DAY != 0)
		return own;
	*type = DATEOID;
	*value = DirectFunctionCall1(timestamp_date, *value);
	return BB_FAMILY_DATE;
}

BbFamily
bb_read_nested(const BbPlace *place, BbFamily family, Oid *type, Datum *value)
{
	if (place->nested_row != RECORDOID)
		return family;
	if (*type == UNKNOWNOID)
		check_untyped(DatumGetCString(*value));
	if ((family == BB_FAMILY_NUMBER || family == BB_FAMILY_FLOAT) && is_switched(place, family))
		return switch_number(family, type, value);
	if ((family == BB_FAMILY_DATE || family == BB_FAMILY_TIMESTAMP) && is_switched(place, family))
		return switch_time(family, type, value);
	return family;
}
