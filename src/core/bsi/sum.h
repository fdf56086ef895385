/*
 * Summing any number of pairs and maps into one map: the state of the bsi aggregates, and the way
 * that text is read and that operators add.
 *
 * Pairs wait in a buffer, and are sorted into a map when it fills. Maps are kept as parts that each
 * have under half the ids of the one before, so each input is rewritten only a few times.
 *
 * Whether it fails does not depend on the order of the inputs. Each id's total must fit bigint at
 * the greatest scale, but no sum on the way there. So must each input, as far as a large map's
 * width shows.
 */
#ifndef BB_BSI_SUM_H
#define BB_BSI_SUM_H

#include "core/base/saved.h"
#include "core/bsi/add.h"
#include "core/bsi/decimal.h"

typedef struct BbSumPart
{
	BbAddend addend;
	uint64_t count;
	bool owned; /* the bytes are a buffer's, which the sum frees */
} BbSumPart;

/* All zeros is an empty sum. */
typedef struct BbSum
{
	int64_t *ids; /* of the pairs that wait; their values follow, after the capacity */
	uint32_t count;
	uint32_t capacity;
	uint32_t scale;
	uint32_t part_count;
	BbSumPart *parts;

	/* Inputs have reached these values, or further. Pairs count only once they stop waiting. */
	int64_t least;
	int64_t most;

	/* Set by a caller that keeps partial sums: maps and the finished result may then be wide. */
	bool wide;
} BbSum;

/* Raise the scale, if the given one is greater. */
extern void bb_sum_scale_up(BbSum *sum, uint32_t scale);

/* Make room for a pair, and give the value's units at the sum's scale. */
extern int64_t bb_sum_prepare(BbSum *sum, BbDecimal value);

/* Whether adding the value takes no memory. */
BB_INLINE bool
bb_sum_is_ready(const BbSum *sum, BbDecimal value)
{
	return sum->count < sum->capacity && value.scale == sum->scale;
}

BB_INLINE void
bb_sum_add_pair(BbSum *sum, int64_t id, BbDecimal value)
{
	int64_t units =
		bb_likely(bb_sum_is_ready(sum, value)) ? value.units : bb_sum_prepare(sum, value);

	sum->ids[sum->count] = id;
	sum->ids[sum->capacity + sum->count++] = units;
}

/* Add a map, by copying it if need be. */
extern void bb_sum_add(BbSum *sum, const BbSource *map);

/* The same for a source that outlives the sum. */
extern void bb_sum_borrow(BbSum *sum, const BbSource *map);

/* Join all that waits, unless that is only a few pairs. */
extern void bb_sum_compact(BbSum *sum);

/* The result so far. The sum must be compact, and is not changed. */
extern BbBuffer bb_sum_result(const BbSum *sum);

/* Give the result and free the sum. */
extern BbBuffer bb_sum_finish(BbSum *sum);

/* Write a compact sum's contents, for another to absorb. */
extern size_t bb_sum_saved_size(const BbSum *sum);
extern void bb_sum_save(const BbSum *sum, uint8_t *out);
extern void bb_sum_absorb(BbSum *sum, BbSaved *bytes);

extern BbBuffer bb_bsi_combine(const BbSource *a, const BbSource *b, bool subtract);

#endif
