/* Whole bitmaps: building, checking, comparing and finding one's way in them. */
#ifndef BB_BITMAP_H
#define BB_BITMAP_H

#include "core/bitmap/reader.h"
#include "core/base/buffer.h"

/* build.c. The arrays are the caller's, and are left in no useful order. */

extern const BbSource bb_empty_bitmap;

extern BbBuffer bb_bitmap_from_ids(int64_t *ids, size_t count);

/* The ids must ascend, but may repeat. */
extern BbBuffer bb_bitmap_from_sorted(const int64_t *ids, size_t count);

/* The union of the ranges from firsts[i] to lasts[i], none of which is empty. */
extern BbBuffer bb_bitmap_from_ranges(int64_t *firsts, int64_t *lasts, size_t count);

/* Fail with BB_PAST_LIMIT if the range is too long to store. */
extern void bb_check_range_size(int64_t first, int64_t last);

/* sort.c */

extern void bb_sort_ids(int64_t *ids, size_t count);

/* parse.c */

extern BbBuffer bb_bitmap_parse(const char *text, size_t length);

/* validate.c */

extern void bb_bitmap_validate(const uint8_t *bytes, size_t size);

/* compare.c. All three go by the members, whatever their encoding. */

extern bool bb_bitmap_equal(const BbSource *a, const BbSource *b);

/* As the ascending arrays of members compare. */
extern int bb_bitmap_compare(const BbSource *a, const BbSource *b);
extern uint64_t bb_bitmap_hash(const BbSource *source, uint64_t seed);

/* navigate.c. The reader may stand anywhere. Those that give a bool give false for "none". */

extern bool bb_bitmap_contains(BbReader *reader, int64_t id);

/* How many members are at most the id. */
extern uint64_t bb_bitmap_rank(BbReader *reader, int64_t id);
extern uint64_t bb_bitmap_count_between(BbReader *reader, int64_t first, int64_t last);

/* The member that has this many below it, which must be fewer than there are. */
extern int64_t bb_bitmap_nth(BbReader *reader, uint64_t below);

/* The nearest member at or after the id, and at or before it. */
extern bool bb_bitmap_next(BbReader *reader, int64_t id, int64_t *found);
extern bool bb_bitmap_previous(BbReader *reader, int64_t id, int64_t *found);

/* Up to take members, after skipping some from the low end or the high end. */
extern BbBuffer bb_bitmap_slice(BbReader *reader, uint64_t skip, uint64_t take, bool descending);

/* sample.c */

extern BbBuffer bb_bitmap_sample(BbReader *reader, uint64_t count, uint64_t seed);

/* Fail with BB_PAST_LIMIT if taking out this share of the members, at random, leaves too much. */
extern void bb_check_thinned_size(BbReader *reader, double share);

/* bucket.c */

/* The members whose hash with the salt, as a fraction, is at least low and below high. */
extern BbBuffer bb_bitmap_bucket(BbReader *reader, double low, double high, const char *salt,
								 size_t salt_length);

/* shift.c */

extern BbBuffer bb_bitmap_shift(BbReader *reader, int64_t delta);

#endif
