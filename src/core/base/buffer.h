/*
 * A value being written. It refuses to grow past the size limit, and leaves room in front for the
 * host's own header, so that a finished value is handed over without a copy.
 */
#ifndef BB_BUFFER_H
#define BB_BUFFER_H

#include "core/base/bytes.h"

/* Twice this, in hex, is still under the server's 1 GB, so whatever is stored can be dumped. */
#define BB_MAX_VALUE_SIZE ((size_t) 500 * 1024 * 1024)

/* The allocation starts this far before the data. */
#define BB_BUFFER_HEADROOM 4

/* All zeros is an empty buffer. */
typedef struct BbBuffer
{
	uint8_t *data;
	size_t size;
	size_t capacity;
} BbBuffer;

/* Fail with BB_PAST_LIMIT unless a value of this many bytes is allowed. */
extern void bb_check_value_size(double size);

extern void bb_buffer_grow(BbBuffer *buffer, size_t more);
extern void bb_buffer_free(BbBuffer *buffer);

/* Give back spare capacity, if there is much. */
extern void bb_buffer_trim(BbBuffer *buffer);

/* A new buffer that holds all of the source. */
extern BbBuffer bb_buffer_copy(const BbSource *source);

/* Make room for more bytes and give where they go. The size does not change. */
BB_INLINE uint8_t *
bb_buffer_reserve(BbBuffer *buffer, size_t more)
{
	if (bb_unlikely(buffer->data == NULL || more > buffer->capacity - buffer->size))
		bb_buffer_grow(buffer, more);
	return buffer->data + buffer->size;
}

/* Add bytes for the caller to fill. */
BB_INLINE uint8_t *
bb_buffer_extend(BbBuffer *buffer, size_t more)
{
	uint8_t *at = bb_buffer_reserve(buffer, more);

	buffer->size += more;
	return at;
}

BB_INLINE void
bb_buffer_append(BbBuffer *buffer, const void *bytes, size_t length)
{
	memcpy(bb_buffer_extend(buffer, length), bytes, length);
}

BB_INLINE BbSource
bb_buffer_source(const BbBuffer *buffer)
{
	return (BbSource){.data = buffer->data, .size = buffer->size};
}

#endif
