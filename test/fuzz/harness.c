#include <stdio.h>
#include <stdlib.h>

#include "core/base/envelope.h"
#include "core/simd/level.h"
#include "fuzz/harness.h"

#define PREFIX 2

/* One mutation in this many starts afresh from a valid value, so no corpus has to be kept. */
#define FRESH_ODDS 24

extern int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
extern size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity,
									  unsigned int seed);

void
fuzz_fail(const char *file, int line, const char *condition)
{
	(void) fprintf(stderr, "%s:%d: not true: %s\nlatest fault: %s\n", file, line, condition,
				   test_host.failure);
	abort();
}

bool
fuzz_attempt(void (*step)(void *), void *argument)
{
	jmp_buf on_failure;
	volatile bool finished = false;

	test_host.on_failure = &on_failure;
	if (setjmp(on_failure) == 0)
	{
		step(argument);
		finished = true;
	}
	test_host.on_failure = NULL;
	return finished;
}

BbSource
fuzz_sealed_source(const FuzzInput *input, char sealed_letter)
{
	if (input->size >= BB_ENVELOPE_SIZE && input->bytes[0] == (uint8_t) sealed_letter)
		bb_envelope_seal(input->bytes, input->size);
	return input->stored && input->size > 0 ? test_stored_source(input->bytes, input->size)
											: (BbSource){.data = input->bytes, .size = input->size};
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size < PREFIX)
		return 0;

	FuzzInput input = {.bytes = memcpy(bb_alloc(size - PREFIX), data + PREFIX, size - PREFIX),
					   .size = size - PREFIX,
					   .variant = data[1],
					   .damaged = data[0] & 1,
					   .stored = data[0] & 2};

	bb_simd_level = (data[0] >> 2) % (bb_simd_best_level() + 1);
	fuzz_test(&input);
	test_host_reset();
	return 0;
}

size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned int seed)
{
	uint64_t state = seed;

	if (capacity < PREFIX || (size > PREFIX && test_random(&state) % FRESH_ODDS != 0))
		return LLVMFuzzerMutate(data, size, capacity);
	bb_store16(data, (uint16_t) test_random(&state));

	BbBuffer fresh = fuzz_generate(data[1], &state);

	size = BB_MIN(fresh.size, capacity - PREFIX);
	if (size > 0)
		memcpy(data + PREFIX, fresh.data, size);
	test_host_reset();
	return PREFIX + size;
}
