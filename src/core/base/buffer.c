#include "core/base/buffer.h"
#include "core/base/window.h"

void
bb_check_value_size(double size)
{
	if (!(size <= (double) BB_MAX_VALUE_SIZE))
		bb_fail(BB_PAST_LIMIT, "value would be too large", "Split the data over several rows.",
				"It needs at least %.0f bytes, and the limit is %zu.", size, BB_MAX_VALUE_SIZE);
}

static void
resize(BbBuffer *buffer, size_t capacity)
{
	uint8_t *block = buffer->data == NULL ? NULL : buffer->data - BB_BUFFER_HEADROOM;

	block = bb_realloc(block, capacity + BB_BUFFER_HEADROOM);
	buffer->data = block + BB_BUFFER_HEADROOM;
	buffer->capacity = capacity;
}

void
bb_buffer_grow(BbBuffer *buffer, size_t more)
{
	bb_check_value_size((double) buffer->size + (double) more);
	resize(buffer, BB_MIN(BB_MAX(buffer->size + more, buffer->capacity * 2), BB_MAX_VALUE_SIZE));
}

void
bb_buffer_free(BbBuffer *buffer)
{
	if (buffer->data != NULL)
		bb_free(buffer->data - BB_BUFFER_HEADROOM);
	*buffer = (BbBuffer){0};
}

void
bb_buffer_trim(BbBuffer *buffer)
{
	if (buffer->capacity - buffer->size > buffer->size / 8 + 256)
		resize(buffer, buffer->size);
}

BbBuffer
bb_buffer_copy(const BbSource *source)
{
	BbBuffer copy = {0};

	bb_source_read(source, 0, source->size, bb_buffer_extend(&copy, source->size));
	return copy;
}
