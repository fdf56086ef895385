/* The stand-in host for programs that run core without a server. */
#ifndef TEST_HOST_H
#define TEST_HOST_H

#include <setjmp.h>

#include "core/base/host.h"

typedef struct TestHost
{
	jmp_buf *on_failure; /* where bb_fail jumps; with NULL it prints and aborts */
	BbFault fault;		 /* of the latest failure */
	char failure[768];	 /* its message, detail and hint */
	size_t live_bytes;	 /* allocated and not freed */
	size_t peak_bytes;
	size_t fetches; /* calls of bb_fetch, and their bytes */
	size_t fetched_bytes;
	size_t cancel_checks;
} TestHost;

extern TestHost test_host;

/* Free all that bb_alloc gave, and zero the counters. */
extern void test_host_reset(void);

/* A source that core can read only through bb_fetch, as it does a stored value. */
extern BbSource test_stored_source(const uint8_t *bytes, size_t size);

/* The next of a seeded sequence of random numbers (SplitMix64). */
extern uint64_t test_random(uint64_t *state);

#endif
