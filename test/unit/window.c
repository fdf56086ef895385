#include <string.h>

#include "core/base/window.h"
#include "unit/check.h"

TEST(windows_give_the_bytes_asked_for)
{
	size_t size = 1000003;
	uint8_t *bytes = bb_alloc(size);
	uint64_t seed = 1;
	BbSource source = test_stored_source(bytes, size);
	BbWindow window;

	for (size_t i = 0; i < size; i++)
		bytes[i] = (uint8_t) test_random(&seed);
	bb_window_open(&window, &source);
	for (size_t i = 0, offset = 0; i < 3000; i++)
	{
		offset = (i % 50 == 0 ? test_random(&seed) : offset + test_random(&seed) % 9000) % size;

		size_t length = test_random(&seed) % BB_MIN(size - offset + 1, 20000);

		CHECK(memcmp(bb_window_read(&window, offset, length), bytes + offset, length) == 0);
	}
	CHECK_FAILS(BB_BAD_BYTES, bb_window_read(&window, size - 1, 2));
	CHECK_FAILS(BB_BAD_BYTES, bb_window_read(&window, SIZE_MAX, 2));
	bb_window_close(&window);
	CHECK(test_host.live_bytes == size);
}

TEST(a_steady_pass_fetches_each_byte_once)
{
	size_t size = (size_t) 8192 * 500;
	BbSource source = test_stored_source(bb_alloc_zero(size), size);
	BbWindow window;

	bb_window_open(&window, &source);
	for (size_t offset = 0; offset < size; offset += 8192)
		bb_window_read(&window, offset, 8192);
	CHECK(test_host.fetched_bytes == size);
	CHECK(test_host.fetches < size / BB_WINDOW_SIZE + 10);
}
