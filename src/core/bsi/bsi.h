/*
 * Whole maps: checking, comparing and asking questions of them. A value is an integer, in units of
 * 10 to the minus scale.
 *
 * Where a function takes a bitmap's reader named within, only the ids in it count, or all if it is
 * NULL.
 */
#ifndef BB_BSI_H
#define BB_BSI_H

#include "core/bsi/reader.h"

/* The host aligns memory to 8 bytes only. */
typedef __int128_t BbWide __attribute__((aligned(8)));
typedef __uint128_t BbUnsignedWide __attribute__((aligned(8)));

/* validate.c */

extern void bb_bsi_validate(const uint8_t *bytes, size_t size);
extern void bb_bsi_validate_wide(const uint8_t *bytes, size_t size); /* takes partial sums too */

/* parse.c */

extern BbBuffer bb_bsi_parse(const char *text, size_t length);

/* compare.c. They go by the ids and numbers, whatever the scale. */

/* As the lists of pairs compare, in order of id. */
extern int bb_bsi_compare(const BbSource *a, const BbSource *b);
extern uint64_t bb_bsi_hash(const BbSource *source, uint64_t seed);

/* query.c */

extern bool bb_bsi_get(BbBsi *bsi, int64_t id, int64_t *value);
extern BbBuffer bb_bsi_ids(BbBsi *bsi, BbReader *within);
extern uint64_t bb_bsi_count(BbBsi *bsi, BbReader *within);
extern BbWide bb_bsi_total(BbBsi *bsi, BbReader *within, uint64_t *count);
extern BbBuffer bb_bsi_restrict(BbBsi *bsi, BbReader *within);

/* The ids whose value lies between the two, which both count; and the number of those. */
extern BbBuffer bb_bsi_where(BbBsi *bsi, BbReader *within, int64_t least, int64_t most);
extern uint64_t bb_bsi_count_where(BbBsi *bsi, BbReader *within, int64_t least, int64_t most);

/* The same for a mask of the stripe that the bsi stands on. */
extern void bb_bsi_keep_between(BbBsi *bsi, BbMask *mask, int64_t least, int64_t most);

/* rank.c. Ids are ranked by value, the greatest or the least first, and then by id. */

extern BbBuffer bb_bsi_best(BbBsi *bsi, BbReader *within, uint64_t count, bool greatest);

/* The value of the given rank, from 1; false if there are fewer ids. */
extern bool bb_bsi_nth(BbBsi *bsi, BbReader *within, uint64_t rank, bool greatest, int64_t *value);

#endif
