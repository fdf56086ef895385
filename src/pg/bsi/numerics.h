/* Between the server's numbers and a bsi's units. */
#ifndef BB_BSI_NUMERICS_H
#define BB_BSI_NUMERICS_H

#include "pg/compat.h"

#include "core/bsi/decimal.h"

/* At the numeric's own scale; 22003 if it does not fit. */
extern BbDecimal bb_numeric_decimal(Datum number);

/* The same, but false in place of the error. */
extern bool bb_numeric_fits(Datum number, BbDecimal *decimal);

extern Datum bb_decimal_numeric(BbWide units, uint32_t scale);

/* The units from least to most, which both count. There are none if the least is the greater. */
typedef struct BbUnits
{
	int64_t least;
	int64_t most;
} BbUnits;

#define BB_ALL_UNITS ((BbUnits){INT64_MIN, INT64_MAX})

/* Keep those on the right side of a bound, which may be any numeric. */
extern void bb_units_bound(BbUnits *units, uint32_t scale, Datum bound, bool is_lower,
						   bool inclusive);

#endif
