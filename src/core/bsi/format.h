/*
 * The layout of a bsi value; docs/format.md has it in full.
 *
 *	header | tail | ids | stripes
 *
 * A bit-sliced index (O'Neil and Quass, SIGMOD 1997) keeps one set for each binary digit of its
 * values. Here the sets hold positions among the ids, not the ids themselves, so that a digit takes
 * a bit for each id however scattered the ids are.
 *
 * Slice 0 is the sign, and slice n is bit n - 1 of the value, or of its complement if it is
 * negative; so small values of either sign leave the high slices empty. The slices of whole stripes
 * are the chunks of one bitmap, and those of a stripe lie together. The positions after the last
 * whole stripe are the tail, whose slices are bare bits.
 */
#ifndef BB_BSI_FORMAT_H
#define BB_BSI_FORMAT_H

#include "core/base/envelope.h"

#define BB_BSI_LETTER 'N'

#define BB_BSI_SCALE 2	  /* 2 bytes */
#define BB_BSI_IDS 4	  /* 4 bytes: where the ids start */
#define BB_BSI_STRIPES 16 /* 4 bytes: where they end */
#define BB_BSI_WIDTH 20	  /* 1 byte: one more than the highest slice that is not empty */
#define BB_BSI_TAIL 21	  /* 1 byte: the highest slice of the tail, plus BB_TAIL_SIGNED */
#define BB_BSI_HEADER_SIZE 22

/* Without it the tail leaves out slice 0. */
#define BB_TAIL_SIGNED 128

/* The chunk of a slice has the key stripe * BB_MAX_SLICES + slice. Only partial sums use all. */
#define BB_MAX_SLICES 128
#define BB_VALUE_SLICES 64

/* As for numeric. */
#define BB_MAX_SCALE 16383

#endif
