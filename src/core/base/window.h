/*
 * "Give me these bytes" of a value, wherever it lives.
 *
 * A window on a value in memory covers all of it. Otherwise it fetches into one reused buffer, and
 * reads further ahead for as long as requests move steadily forwards. Every request is checked
 * against the value's size, so a damaged offset gives an error.
 */
#ifndef BB_WINDOW_H
#define BB_WINDOW_H

#include "core/base/host.h"

/* Windows this small stay in L2; reading the value whole spends most of its time on page faults. */
#define BB_WINDOW_SIZE ((size_t) 256 * 1024)

/* A long read is cut into steps of this size, with a chance to cancel between them. */
#define BB_READ_STEP (2048 * BB_FETCH_GRAIN)

typedef struct BbWindow
{
	const uint8_t *bytes; /* the value from start to end */
	size_t start;
	size_t end;
	const BbSource *source; /* must outlive the window */
	uint32_t capacity;		/* of bytes, if the window owns them; else 0 */
	uint32_t most_ahead;	/* the limit on reading ahead */
} BbWindow;

/* Copy a range of the value; BB_BAD_BYTES if it does not lie within it. */
extern void bb_source_read(const BbSource *source, size_t offset, size_t length, uint8_t *into);

/* A range of the value, as a value of its own; likewise checked. */
extern BbSource bb_source_part(const BbSource *source, size_t offset, size_t length);

extern const uint8_t *bb_window_move(BbWindow *window, size_t offset, size_t length);

BB_INLINE void
bb_window_open(BbWindow *window, const BbSource *source)
{
	*window = (BbWindow){.bytes = source->data,
						 .end = source->data != NULL ? source->size : 0,
						 .source = source,
						 .most_ahead = BB_WINDOW_SIZE};
}

/* The bytes stay valid until the window's next read. */
BB_INLINE const uint8_t *
bb_window_read(BbWindow *window, size_t offset, size_t length)
{
	if (bb_likely(offset >= window->start && offset < window->end &&
				  length <= window->end - offset))
		return window->bytes + (offset - window->start);
	return bb_window_move(window, offset, length);
}

BB_INLINE void
bb_window_close(BbWindow *window)
{
	if (window->capacity != 0)
		bb_free((void *) window->bytes);
}

#endif
