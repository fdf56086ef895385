#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/host.h"

/* As in the server. */
#define MAX_ALLOCATION ((size_t) 0x3fffffff)

/* Allocations form a ring, so that those which a failure abandons can be freed. */
typedef struct Block
{
	struct Block *previous;
	struct Block *next;
	size_t size;
} Block;

TestHost test_host;
static Block ring = {&ring, &ring, 0};

static Block *
unlink_block(void *memory)
{
	Block *block = (Block *) memory - 1;

	block->previous->next = block->next;
	block->next->previous = block->previous;
	test_host.live_bytes -= block->size;
	return block;
}

void *
bb_realloc(void *memory, size_t size)
{
	if (size > MAX_ALLOCATION)
		bb_fail(BB_PAST_LIMIT, "working memory would be too large", NULL, "%zu bytes.", size);

	Block *block = realloc(memory == NULL ? NULL : unlink_block(memory), sizeof(Block) + size);

	if (block == NULL)
		abort();
	*block = (Block){&ring, ring.next, size};
	ring.next->previous = block;
	ring.next = block;
	test_host.live_bytes += size;
	test_host.peak_bytes = BB_MAX(test_host.peak_bytes, test_host.live_bytes);
	return block + 1;
}

void *
bb_alloc(size_t size)
{
	return bb_realloc(NULL, size);
}

void *
bb_alloc_zero(size_t size)
{
	return memset(bb_alloc(size), 0, size);
}

void
bb_free(void *memory)
{
	if (memory != NULL)
		free(unlink_block(memory));
}

void
bb_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into)
{
	if (offset > source->size || length > source->size - offset)
		abort();
	memcpy(into, (const uint8_t *) (uintptr_t) source->handle + offset, length);
	test_host.fetches++;
	test_host.fetched_bytes += length;
}

void
bb_fail(BbFault fault, const char *message, const char *hint, const char *detail, ...)
{
	char text[512];
	va_list arguments;

	va_start(arguments, detail);
	(void) vsnprintf(text, sizeof(text), detail, arguments);
	va_end(arguments);
	test_host.fault = fault;
	(void) snprintf(test_host.failure, sizeof(test_host.failure), "%s: %s %s", message, text,
					hint != NULL ? hint : "");
	if (test_host.on_failure != NULL)
		longjmp(*test_host.on_failure, 1);
	(void) fprintf(stderr, "%s\n", test_host.failure);
	abort();
}

const char *
bb_quote(const char *text, size_t length)
{
	static char quoted[80];

	(void) snprintf(quoted, sizeof(quoted), "\"%.*s\"", (int) BB_MIN(length, 64), text);
	return quoted;
}

void
bb_check_cancel(void)
{
	test_host.cancel_checks++;
}

void
bb_assertion_failed(const char *condition, const char *file, int line)
{
	(void) fprintf(stderr, "%s:%d: assertion \"%s\" failed\n", file, line, condition);
	abort();
}

void
test_host_reset(void)
{
	for (Block *block = ring.next, *next; block != &ring; block = next)
	{
		next = block->next;
		free(block);
	}
	ring = (Block){&ring, &ring, 0};
	test_host = (TestHost){.on_failure = test_host.on_failure};
}

BbSource
test_stored_source(const uint8_t *bytes, size_t size)
{
	return (BbSource){.size = size, .handle = (uintptr_t) bytes};
}

uint64_t
test_random(uint64_t *state)
{
	uint64_t value = *state += 0x9E3779B97F4A7C15U;

	value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9U;
	value = (value ^ value >> 27) * 0x94D049BB133111EBU;
	return value ^ value >> 31;
}
