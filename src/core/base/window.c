#include "core/base/window.h"
#include "core/base/bytes.h"

/* Starting a fetch costs as much as reading this many bytes more in the one before. */
#define SMALL_GAP (4 * BB_FETCH_GRAIN)

static void
check_range(const BbSource *source, size_t offset, size_t length)
{
	if (offset > source->size || length > source->size - offset)
		bb_fail(BB_BAD_BYTES, "value is truncated or damaged", NULL,
				"It has %zu bytes, but refers to %zu at offset %zu.", source->size, length, offset);
}

BbSource
bb_source_part(const BbSource *source, size_t offset, size_t length)
{
	check_range(source, offset, length);
	if (source->data != NULL)
		return (BbSource){.data = source->data + offset, .size = length};
	return (BbSource){.size = length,
					  .handle = source->handle,
					  .before = (uint32_t) (source->before + offset),
					  .after = (uint32_t) (source->after + source->size - offset - length)};
}

void
bb_source_read(const BbSource *source, size_t offset, size_t length, uint8_t *into)
{
	BbSource whole = {.size = source->before + source->size + source->after,
					  .handle = source->handle};

	check_range(source, offset, length);
	for (size_t done = 0; done < length; done += BB_READ_STEP)
	{
		size_t step = BB_MIN(length - done, BB_READ_STEP);

		bb_check_cancel();
		if (source->data != NULL)
			memcpy(into + done, source->data + offset + done, step);
		else
			bb_fetch(&whole, source->before + offset + done, step, into + done);
	}
}

const uint8_t *
bb_window_move(BbWindow *window, size_t offset, size_t length)
{
	const BbSource *source = window->source;

	check_range(source, offset, length);
	if (source->data != NULL)
		return source->data + offset;

	bool steady = window->end > 0 && offset >= window->start && offset <= window->end + SMALL_GAP;
	size_t ahead = steady ? BB_MIN(2 * (window->end - window->start), window->most_ahead) : 0;
	size_t start = offset - BB_MIN((source->before + offset) % BB_FETCH_GRAIN, offset);
	size_t end = offset + BB_MAX(length, ahead) + BB_FETCH_GRAIN - 1;

	end = BB_MIN(end - (source->before + end) % BB_FETCH_GRAIN, source->size);

	size_t kept = steady && start < window->end ? BB_MIN(window->end, end) - start : 0;
	uint8_t *old = (uint8_t *) window->bytes;
	uint8_t *bytes = old;

	if (old == NULL || end - start > window->capacity)
	{
		window->capacity = (uint32_t) (end - start + 2 * BB_FETCH_GRAIN);
		bytes = bb_alloc(window->capacity);
	}
	if (old != NULL && kept > 0)
		memmove(bytes, old + (start - window->start), kept);
	if (bytes != old)
		bb_free(old);

	/* Empty until the fetch has succeeded, in case the window outlives an error. */
	window->bytes = bytes;
	window->start = window->end = 0;
	bb_source_read(source, start + kept, end - start - kept, bytes + kept);
	window->start = start;
	window->end = end;
	return bytes + (offset - start);
}
