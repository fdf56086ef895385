/*
 * What the fuzz targets share. An input's first byte picks the SIMD level and the mode, and its
 * second is the target's to interpret; the rest goes to the code under test.
 */
#ifndef TEST_FUZZ_HARNESS_H
#define TEST_FUZZ_HARNESS_H

#include "core/base/buffer.h"
#include "support/host.h"

typedef struct FuzzInput
{
	uint8_t *bytes; /* a copy of exactly this size, which the target may change */
	size_t size;
	uint8_t variant;
	bool damaged; /* skip validation, as reading a stored value does */
	bool stored;  /* read through bb_fetch */
} FuzzInput;

/* Each target defines these two: a test of one input, and a valid input for the variant. */
extern void fuzz_test(const FuzzInput *input);
extern BbBuffer fuzz_generate(uint8_t variant, uint64_t *seed);

/* Whether the step ran to its end. If it did not, test_host has the fault. */
extern bool fuzz_attempt(void (*step)(void *), void *argument);

/* The input as a value, with a true checksum if its type letter says that it has one. */
extern BbSource fuzz_sealed_source(const FuzzInput *input, char sealed_letter);

extern _Noreturn void fuzz_fail(const char *file, int line, const char *condition);

#define REQUIRE(condition) ((condition) ? (void) 0 : fuzz_fail(__FILE__, __LINE__, #condition))

#endif
