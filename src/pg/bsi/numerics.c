/*
 * The server has no call that gives a numeric's digits, and going through its arithmetic or its
 * text would take several times as long as all else that is done for a row. So they are read from
 * the stored form, which pg_upgrade keeps the same in all versions.
 */
#include "pg/bsi/numerics.h"

#include "utils/builtins.h"
#include "utils/numeric.h"

#include "pg/storage/varlena.h"

/* The first two bytes. A long header has its scale there too, and its weight in the next two. */
#define FORM_MASK 0xC000
#define FORM_NEGATIVE 0x4000
#define FORM_SHORT 0x8000
#define FORM_SPECIAL 0xC000
#define MINUS_INFINITY 0xF000
#define LONG_SCALE 0x3FFF
#define SHORT_NEGATIVE 0x2000
#define SHORT_SCALE(header) ((header) >> 7 & 63)
#define SHORT_WEIGHT(header) (((header) &63) - ((header) &64))

/* Beyond any bigint, and far from wrapping. */
#define SATURATED ((BbWide) 1 << 80)

/* The number is the sum of digits[i] * 10000 ^ (weight - i). NaN sorts as infinity does. */
typedef struct Digits
{
	const BbU16 *digits;
	int count;
	int weight;
	uint32_t scale;
	bool negative;
	bool finite;
} Digits;

BB_INLINE Digits
digits_of(Datum number)
{
	const struct varlena *stored = (const struct varlena *) DatumGetPointer(number);

	if (!bb_stored_is_plain(number))
		stored = PG_DETOAST_DATUM(number);

	const BbU16 *words = (const BbU16 *) VARDATA_ANY(stored);
	int count = (int) VARSIZE_ANY_EXHDR(stored) / 2;
	int header = words[0];

	if ((header & FORM_MASK) == FORM_SHORT)
		return (Digits){words + 1,
						count - 1,
						SHORT_WEIGHT(header),
						SHORT_SCALE(header),
						header & SHORT_NEGATIVE,
						true};
	if ((header & FORM_MASK) == FORM_SPECIAL)
		return (Digits){.negative = header == MINUS_INFINITY};
	return (Digits){
		words + 2, count - 2, (int16) words[1], header & LONG_SCALE, header & FORM_NEGATIVE, true};
}

/* The magnitude in whole units of the scale, and whether a fraction of one is left. */
BB_INLINE BbWide
magnitude(const Digits *number, uint32_t scale, bool *fraction)
{
	static const uint32_t powers[] = {1, 10, 100, 1000, 10000};
	int places = 4 * (number->weight + 1) + (int) scale;
	BbWide units = 0;

	*fraction = false;
	if (!number->finite)
		return SATURATED;
	for (int i = 0; i < number->count && units < SATURATED; i++, places -= 4)
	{
		uint32_t digit = number->digits[i];

		if (places >= 4)
			units = units * 10000 + digit;
		else
		{
			uint32_t dropped = powers[4 - Max(places, 0)];

			units = units * powers[Max(places, 0)] + digit / dropped;
			*fraction |= digit % dropped != 0;
		}
	}
	for (; places > 0 && units != 0 && units < SATURATED; places -= 4)
		units *= powers[Min(places, 4)];
	return units;
}

bool
bb_numeric_fits(Datum number, BbDecimal *decimal)
{
	Digits digits = digits_of(number);
	bool fraction;
	BbWide units = magnitude(&digits, digits.scale, &fraction);

	*decimal = (BbDecimal){(int64_t) (digits.negative ? -units : units), digits.scale};
	return units <= (BbWide) INT64_MAX + digits.negative;
}

BbDecimal
bb_numeric_decimal(Datum number)
{
	BbDecimal decimal;

	if (bb_likely(bb_numeric_fits(number, &decimal)))
		return decimal;
	if (!digits_of(number).finite)
		bb_not_finite();
	bb_does_not_fit(psprintf("%.64s", DatumGetCString(DirectFunctionCall1(numeric_out, number))),
					decimal.scale);
}

Datum
bb_decimal_numeric(BbWide units, uint32_t scale)
{
	if (scale == 0 && units == (int64_t) units)
		return NumericGetDatum(int64_to_numeric((int64_t) units));

	char *text = palloc(bb_decimal_text_size(scale));

	bb_decimal_print(units, scale, text);
	return DirectFunctionCall3(numeric_in, CStringGetDatum(text), ObjectIdGetDatum(InvalidOid),
							   Int32GetDatum(-1));
}

void
bb_units_bound(BbUnits *units, uint32_t scale, Datum bound, bool is_lower, bool inclusive)
{
	Digits digits = digits_of(bound);
	bool fraction;
	BbWide floor = magnitude(&digits, scale, &fraction);
	BbWide least = units->least;
	BbWide most = units->most;

	if (digits.negative)
		floor = -floor - fraction;
	if (is_lower)
		least = Max(least, floor + (fraction || !inclusive));
	else
		most = Min(most, floor - (!fraction && !inclusive));
	*units = least <= most ? (BbUnits){(int64_t) least, (int64_t) most} : (BbUnits){1, 0};
}
