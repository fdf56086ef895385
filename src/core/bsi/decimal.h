/* Exact decimal numbers: an integer, in units of 10 to the minus scale. */
#ifndef BB_DECIMAL_H
#define BB_DECIMAL_H

#include "core/bsi/bsi.h"

typedef struct BbDecimal
{
	int64_t units;
	uint32_t scale;
} BbDecimal;

/* Any number but 0, times ten to this power, lies outside bigint. */
#define BB_OVERFLOWING_POWER 19

/* A greater power gives the same as that one, so a product with a bigint never wraps. */
BB_INLINE BbWide
bb_power_of_ten(uint32_t power)
{
	uint64_t result = 1;

	for (power = BB_MIN(power, BB_OVERFLOWING_POWER); power > 0; power--)
		result *= 10;
	return result;
}

/* The most that printing writes, with its terminator. */
BB_INLINE size_t
bb_decimal_text_size(uint32_t scale)
{
	return scale + sizeof("-170141183460469231731687303715884105728.");
}

/* As numeric prints, with all digits of the scale. Gives the end of the text. */
extern char *bb_decimal_print(BbWide units, uint32_t scale, char *text);

/* Fail with BB_OUT_OF_RANGE, for something that is named as the start of a sentence. */
extern _Noreturn void bb_does_not_fit(const char *what, uint32_t scale) __attribute__((cold));
#define bb_total_does_not_fit(scale) bb_does_not_fit("The total of an id", scale)
extern _Noreturn void bb_not_finite(void) __attribute__((cold));

#endif
