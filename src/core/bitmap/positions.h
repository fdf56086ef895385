/*
 * A set's members by position: the least is at 0, the next at 1. Positions are dense however
 * scattered the ids are. They are handled in stripes of 65,536, as masks with a bit for each.
 *
 * A locator turns ids into positions, and a picker turns positions into ids. Neither may be copied
 * or moved once it is open.
 */
#ifndef BB_POSITIONS_H
#define BB_POSITIONS_H

#include "core/bitmap/meeting.h"
#include "core/bitmap/reader.h"
#include "core/bitmap/writer.h"
#include "core/simd/slices.h"

#define BB_STRIPE_POSITIONS BB_CHUNK_IDS

/* Some positions of one stripe. Only the words from first up to end mean anything. */
typedef struct BbMask
{
	uint64_t stripe;
	uint32_t first;
	uint32_t end;
	uint32_t count;

	/* A locator keeps in the second half what its last chunk put in the next stripe. */
	uint64_t words[2 * BB_BITS_WORDS + 1];
} BbMask;

typedef struct BbLocator
{
	BbReader *set;
	BbReader *part;
	BbMeeting meeting;
	bool met;		   /* both stand on a chunk that has not been located yet */
	uint64_t position; /* of that chunk's first member */
	uint32_t filled;   /* words of the mask, which may reach into its second half */
	BbMask mask;
} BbLocator;

typedef struct BbPicker
{
	BbReader set;
	uint64_t start; /* the positions of the chunk that it stands on */
	uint64_t end;
	uint64_t marks[BB_BITS_WORDS + 1]; /* those picked, from the start */
	BbWriter writer;
} BbPicker;

BB_INLINE uint32_t
bb_words_for(uint32_t bits)
{
	return (bits + 63) / 64;
}

BB_INLINE uint32_t
bb_mask_words(const BbMask *mask)
{
	return mask->end - mask->first;
}

/* After its words have changed: count them, and leave out those of 0 at either end. */
extern void bb_mask_recount(BbMask *mask);
extern void bb_mask_copy(BbMask *into, const BbMask *mask);

/* How many of its positions are set in the bits, which are as long as the stripe. */
extern uint32_t bb_mask_count_and(const BbMask *mask, const BbU64 *bits);

/* Move its first positions, at most this many, to another mask. */
extern void bb_mask_take(BbMask *mask, uint64_t most, BbMask *taken);

/* To go through the positions in the set of the part's members; of all, if the part is NULL. */
extern void bb_locator_open(BbLocator *locator, BbReader *set, BbReader *part);

/* Set the mask, which the caller may change, to the next that is not empty; false at the end. */
extern bool bb_locator_next(BbLocator *locator);

/* Masks are added in ascending order of stripe. */
extern void bb_picker_open(BbPicker *picker, const BbSource *set);
extern void bb_picker_add(BbPicker *picker, const BbMask *mask);
extern BbBuffer bb_picker_finish(BbPicker *picker);

#endif
