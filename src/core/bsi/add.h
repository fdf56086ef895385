/*
 * Adding two maps digit by digit. Each is first spread over the positions of all their ids.
 *
 * Sums may be wider than a value can be, up to 128 bits, so that no order of adding can overflow
 * on the way to a total that fits.
 */
#ifndef BB_BSI_ADD_H
#define BB_BSI_ADD_H

#include "core/bsi/bsi.h"

/* A map's values, times a factor. Its own scale is not looked at. */
typedef struct BbAddend
{
	BbSource source;
	BbUnsignedWide factor;
	bool negated;
} BbAddend;

/* There are one or two addends. */
extern BbBuffer bb_bsi_add(const BbAddend *addends, uint32_t count, uint32_t scale);

#endif
