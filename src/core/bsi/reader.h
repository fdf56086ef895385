/*
 * Reading a bsi where it lies, a stripe at a time. A stripe's slices are known from the directory,
 * and are fetched only when asked for.
 *
 * As with a bitmap's reader, a damaged value gives BB_BAD_BYTES or a wrong answer, and it must not
 * be copied or moved once it is open.
 */
#ifndef BB_BSI_READER_H
#define BB_BSI_READER_H

#include "core/bitmap/positions.h"
#include "core/bsi/format.h"

typedef struct BbStripe
{
	uint64_t number;
	uint32_t count; /* of positions */
	uint32_t width; /* no slice from this one on has members */
	uint32_t first; /* the words of each slice that are wanted */
	uint32_t end;

	/* Each value is the base plus a number of this many digits. Not set for a partial sum. */
	int64_t base;
	uint32_t digits;

	BbChunk chunks[BB_MAX_SLICES]; /* with no bytes until they are fetched */
	uint32_t offsets[BB_MAX_SLICES];
	const BbU64 *words[BB_MAX_SLICES]; /* NULL until they are asked for */
} BbStripe;

typedef struct BbBsi
{
	BbSource source;
	uint64_t count;
	uint32_t scale;
	uint32_t width;
	uint32_t tail;	   /* its byte of the header */
	bool reads_little; /* set by a caller that may well need only the high slices */
	BbReader ids;
	BbReader stripes; /* open only if there is a whole stripe */
	BbStripe stripe;

	/* The stripe's stored bytes, as far as they have been fetched, and their place in the value. */
	uint8_t *copy;
	uint32_t copy_start;
	uint32_t copy_end;
	uint32_t copy_capacity;

	/* For slices that are not stored as bitsets, and one more for a digit. */
	uint8_t *rooms[BB_MAX_SLICES + 1];
	uint32_t room_count;
} BbBsi;

/* A value; and a partial sum, which can be wider. */
extern void bb_bsi_open(BbBsi *bsi, const BbSource *source);
extern void bb_bsi_open_wide(BbBsi *bsi, const BbSource *source);
extern void bb_bsi_close(BbBsi *bsi);

/* These read the header alone. The ids are a bitmap that lies within the source. */
extern bool bb_bsi_is_wide(const BbSource *source);
extern BbSource bb_bsi_id_source(const BbSource *source);

/* Stand on a stripe, of which the words from first up to end are wanted. */
extern void bb_bsi_seek(BbBsi *bsi, uint64_t number, uint32_t first, uint32_t end);

/* Move a locator on the bsi's ids to its next mask, and stand on that; false at the end. */
extern bool bb_bsi_next(BbBsi *bsi, BbLocator *locator);

/*
 * A slice of the stripe, which lasts until the next seek. Only the wanted words may be read, and
 * their bits past the stripe's count mean nothing.
 */
extern const BbU64 *bb_bsi_slice(BbBsi *bsi, uint32_t slice);

/* Likewise a digit of the values less the stripe's base. It lasts until the next call. */
extern const BbU64 *bb_bsi_digit(BbBsi *bsi, uint32_t digit);

/* The values at the chosen positions of one wanted word; gives their number. */
extern uint32_t bb_bsi_values(BbBsi *bsi, uint32_t word, uint64_t chosen, int64_t values[64]);

extern _Noreturn void bb_bad_slices(void) __attribute__((cold));

#endif
