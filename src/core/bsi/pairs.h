/* Ids with values, in any order and with repeats. */
#ifndef BB_BSI_PAIRS_H
#define BB_BSI_PAIRS_H

#include "core/base/buffer.h"

/*
 * The map of each id's total, modulo 2^64. If any total wrapped, carries becomes a map of how many
 * times 2^64 is missing from each; otherwise it is left alone.
 */
extern BbBuffer bb_bsi_from_pairs(const int64_t *ids, const int64_t *values, size_t count,
								  uint32_t scale, BbBuffer *carries);

#endif
