/* Writing a bsi, a stripe at a time. */
#ifndef BB_BSI_WRITER_H
#define BB_BSI_WRITER_H

#include "core/bitmap/positions.h"
#include "core/bsi/format.h"

typedef struct BbBsiWriter
{
	uint64_t left;	 /* the positions of the stripe in hand, and of those after it */
	uint64_t stripe; /* in hand */
	uint32_t words;	 /* of each slice, which has one more to spare */
	uint32_t slice_count;
	uint64_t *slices; /* which the caller fills; they start as 0 */
	uint32_t width;
	BbBuffer value; /* so far, the header and the tail */
	BbWriter stripes;
} BbBsiWriter;

/*
 * For this many ids, whose values need no more than this many slices. With whole, a slice is as
 * long as a bitset however few the ids are.
 */
extern void bb_bsi_writer_begin(BbBsiWriter *writer, uint64_t count, uint32_t slice_count,
								bool whole, uint64_t likely_size);

/* How many positions the stripe in hand has; 0 after the last. */
BB_INLINE uint32_t
bb_bsi_writer_count(const BbBsiWriter *writer)
{
	return (uint32_t) BB_MIN(writer->left, BB_STRIPE_POSITIONS);
}

BB_INLINE uint64_t *
bb_bsi_writer_slice(const BbBsiWriter *writer, uint32_t slice)
{
	return writer->slices + (size_t) slice * (writer->words + 1);
}

/* Write the stripe in hand, and start the next. Bits past its count are ignored. */
extern void bb_bsi_writer_advance(BbBsiWriter *writer);

/* It frees the ids. */
extern BbBuffer bb_bsi_writer_finish(BbBsiWriter *writer, BbBuffer ids, uint32_t scale);

/* The ids ascend, and none repeats. */
extern BbBuffer bb_bsi_from_sorted(const int64_t *ids, const int64_t *values, size_t count,
								   uint32_t scale);

#endif
