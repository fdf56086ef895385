#include "core/bsi/decimal.h"

char *
bb_decimal_print(BbWide units, uint32_t scale, char *text)
{
	BbUnsignedWide left = units < 0 ? -(BbUnsignedWide) units : (BbUnsignedWide) units;
	char digits[40];
	uint32_t count = 0;

	/* Wide division is a library call, so it is kept to the digits that need it. */
	for (; left > UINT64_MAX; left /= 10)
		digits[count++] = (char) ('0' + left % 10);
	for (uint64_t narrow = (uint64_t) left; narrow > 0; narrow /= 10)
		digits[count++] = (char) ('0' + narrow % 10);
	if (units < 0)
		*text++ = '-';
	for (uint32_t place = BB_MAX(count, scale + 1); place-- > 0;)
	{
		*text++ = place < count ? digits[place] : '0';
		if (place == scale && scale > 0)
			*text++ = '.';
	}
	*text = '\0';
	return text;
}

void
bb_does_not_fit(const char *what, uint32_t scale)
{
	bb_fail(BB_OUT_OF_RANGE, "value is out of range for type bsi",
			scale > 0 ? "Give the values fewer decimal places, with round(x, 2) or trim_scale(x)."
					  : "Use a larger unit for the values.",
			"%s does not fit bigint at a scale of %u.", what, scale);
}

void
bb_not_finite(void)
{
	bb_fail(BB_OUT_OF_RANGE, "value is out of range for type bsi",
			"Leave such values out, or make them NULL.", "A bsi cannot hold NaN or infinity.");
}
