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

/* Whether another family's input might take the text, and give other bytes. It errs towards true.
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

/* Which of these families the field has in the current reading. */
static BbFamily
choose(const BbPlace *place, BbFamily own, const BbFamily *families, int count)
{
	BbReadings *readings = place->readings;
	uint64 field = place->path + families[0];

	if (readings->trusts_named_types && place->nested_row != RECORDOID)
		return own;
	for (int i = 0; i < readings->field_count; i++)
		if (readings->fields[i] == field)
			return readings->current == BB_OWN_READING
					   ? own
					   : families[readings->current / readings->units[i] % count];
	if (readings->count * count > BB_MOST_READINGS)
	{
		readings->count = BB_MOST_READINGS + 1;
		return own;
	}
	readings->fields[readings->field_count] = field;
	readings->units[readings->field_count++] = readings->count;
	readings->count *= count;
	return own;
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
read_number(const BbPlace *place, BbFamily own, Oid *type, Datum *value)
{
	static const BbFamily families[] = {BB_FAMILY_NUMBER, BB_FAMILY_FLOAT};
	BbFamily as = choose(place, own, families, lengthof(families));

	if (as != own && own == BB_FAMILY_FLOAT)
		float_to_number(type, value);
	else if (as != own && *type == NUMERICOID)
	{
		/* Unlike the server's cast, this raises no error for a number out of range. */
		*value = Float8GetDatum(strtod(numeric_normalize(DatumGetNumeric(*value)), NULL));
		*type = FLOAT8OID;
	}
	return as;
}

/* The value on the session's clock, which is how SQL compares the three types. */
static bool
to_local_time(BbFamily family, Datum value, Timestamp *local)
{
	struct pg_tm parts;
	fsec_t fraction;
	int zone;
	int overflow = 0;

	*local = family == BB_FAMILY_DATE
				 ? date2timestamp_opt_overflow(DatumGetDateADT(value), &overflow)
				 : DatumGetTimestamp(value);
	if (family != BB_FAMILY_TIMESTAMPTZ || TIMESTAMP_NOT_FINITE(*local))
		return overflow == 0;
	return timestamp2tm(*local, &zone, &parts, &fraction, NULL, NULL) == 0 &&
		   tm2timestamp(&parts, fraction, NULL, local) == 0;
}

/* A value that has no equal in the chosen family stays as it is. */
static BbFamily
read_time(const BbPlace *place, BbFamily own, Oid *type, Datum *value)
{
	static const BbFamily families[] = {BB_FAMILY_DATE, BB_FAMILY_TIMESTAMP, BB_FAMILY_TIMESTAMPTZ};
	BbFamily as = choose(place, own, families, lengthof(families));
	Timestamp time;
	int overflow = 0;

	if (as == own || !to_local_time(own, *value, &time))
		return own;
	if (as == BB_FAMILY_DATE)
	{
		if (!TIMESTAMP_NOT_FINITE(time) && time % USECS_PER_DAY != 0)
			return own;
		*type = DATEOID;
		*value = DirectFunctionCall1(timestamp_date, TimestampGetDatum(time));
		return as;
	}
	if (as == BB_FAMILY_TIMESTAMPTZ)
		time = timestamp2timestamptz_opt_overflow(time, &overflow);
	if (overflow != 0)
		return own;
	*type = as == BB_FAMILY_TIMESTAMP ? TIMESTAMPOID : TIMESTAMPTZOID;
	*value = TimestampGetDatum(time);
	return as;
}

BbFamily
bb_read_nested(const BbPlace *place, BbFamily family, Oid *type, Datum *value)
{
	if (*type == UNKNOWNOID)
		check_untyped(DatumGetCString(*value));
	if (family == BB_FAMILY_NUMBER || family == BB_FAMILY_FLOAT)
		return read_number(place, family, type, value);
	if (family == BB_FAMILY_DATE || family == BB_FAMILY_TIMESTAMP ||
		family == BB_FAMILY_TIMESTAMPTZ)
		return read_time(place, family, type, value);
	return family;
}
