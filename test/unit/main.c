/* usage: unit [PART-OF-A-NAME]. Prints "ok" or "not ok" and the name, a line for each test. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/simd/level.h"
#include "unit/check.h"

#define MAX_TESTS 512

typedef struct Test
{
	const char *name;
	void (*run)(void);
} Test;

static Test tests[MAX_TESTS];
static int test_count;
static jmp_buf test_over;

void
test_register(const char *name, void (*run)(void))
{
	if (test_count == MAX_TESTS)
		abort();
	tests[test_count++] = (Test){name, run};
}

void
test_fail(const char *file, int line, const char *what)
{
	(void) snprintf(test_host.failure, sizeof(test_host.failure), "%s:%d: %s", file, line, what);
	longjmp(test_over, 1);
}

static bool
passes(const Test *test, BbSimdLevel level)
{
	test_host_reset();
	test_host.on_failure = &test_over;
	bb_simd_level = level;
	if (setjmp(test_over) != 0)
	{
		printf("not ok %s, at SIMD level %d: %s\n", test->name, (int) level, test_host.failure);
		return false;
	}
	test->run();
	return true;
}

int
main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	for (const Test *test = tests; test < tests + test_count; test++)
	{
		bool passed = true;

		if (argc > 1 && strstr(test->name, argv[1]) == NULL)
			continue;
		for (int level = 0; passed && level <= (int) bb_simd_best_level(); level++)
			passed = passes(test, (BbSimdLevel) level);
		if (passed)
			printf("ok %s\n", test->name);
		else
			status = EXIT_FAILURE;
		(void) fflush(stdout);
	}
	test_host_reset();
	return status;
}
