/*
 * A count-min sketch (Cormode and Muthukrishnan): rows of 64-bit counters. A key adds its weight to
 * one counter in each row, and its estimate is the least of these. Updates are not conservative, so
 * a sketch does not depend on the order of its keys, and a sum of sketches is exact.
 *
 * No counter exceeds the total, so checking the total rules out every overflow.
 */
#ifndef BB_COUNTMIN_H
#define BB_COUNTMIN_H

#include "core/base/buffer.h"
#include "core/base/saved.h"
#include "core/key/key_type.h"
#include "core/base/window.h"

#define BB_DEFAULT_EPSILON 0.001
#define BB_DEFAULT_DELTA 0.01

typedef struct BbWeighted
{
	uint64_t hash;
	uint64_t weight;
} BbWeighted;

/*
 * All zeros is the shapeless sketch. Until it has counters, what waits is a hash table of its keys,
 * in which a weight of 0 is a free slot. After that it is a batch of keys, to be counted together.
 */
typedef struct BbCountmin
{
	BbKeyType key_type;
	uint32_t width;
	uint32_t depth;
	int64_t total;
	uint64_t *counters;
	BbWeighted *waiting;
	uint32_t waiting_count;
	uint32_t waiting_room;
	uint32_t slots; /* of the hash table */
} BbCountmin;

/* Checks the parameters, and takes no memory yet. */
extern BbCountmin bb_countmin_create(double epsilon, double delta);
extern void bb_countmin_free(BbCountmin *sketch);

/* Read and check the header, and leave the counters in the value. */
extern BbCountmin bb_countmin_open(BbWindow *window);
extern int64_t bb_countmin_estimate(const BbCountmin *opened, BbWindow *window, uint64_t hash);

/* Add a value's counters to the sketch, which may be shapeless. */
extern void bb_countmin_absorb(BbCountmin *sketch, const BbSource *value);

/* Fail if the sketch is shapeless. */
extern void bb_countmin_check_add(const BbCountmin *sketch);

/* The sketch must have a shape. It takes memory only if bb_countmin_is_full. */
extern void bb_countmin_add(BbCountmin *sketch, uint64_t hash, int64_t weight);

extern BbBuffer bb_countmin_write(const BbCountmin *sketch);

/* The same for another process of this program, which need not be sent counters that are all 0. */
extern BbBuffer bb_countmin_pack(const BbCountmin *sketch);
extern void bb_countmin_absorb_packed(BbCountmin *sketch, BbSaved *packed);

BB_INLINE size_t
bb_countmin_size(const BbCountmin *sketch)
{
	return (size_t) sketch->width * sketch->depth * sizeof(uint64_t);
}

extern void bb_countmin_validate(const uint8_t *bytes, size_t size);

BB_INLINE bool
bb_countmin_is_full(const BbCountmin *sketch)
{
	return sketch->waiting_count == sketch->waiting_room;
}

#endif
