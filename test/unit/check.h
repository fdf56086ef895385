/* The unit tests' harness. Each TEST runs once at every SIMD level that the CPU has. */
#ifndef TEST_CHECK_H
#define TEST_CHECK_H

#include "support/host.h"

/* gcc cannot see that no variable changes between the setjmp of CHECK_FAILS and its jump. */
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wclobbered"
#endif

extern void test_register(const char *name, void (*run)(void));
extern _Noreturn void test_fail(const char *file, int line, const char *what);

#define TEST(name)                                                                                 \
	static void name(void);                                                                        \
	__attribute__((constructor)) static void register_##name(void)                                 \
	{                                                                                              \
		test_register(#name, name);                                                                \
	}                                                                                              \
	static void name(void)

#define CHECK(condition) ((condition) ? (void) 0 : test_fail(__FILE__, __LINE__, #condition))

/* The statement must end in bb_fail with this fault. */
#define CHECK_FAILS(expected, statement)                                                           \
	do                                                                                             \
	{                                                                                              \
		jmp_buf *volatile outer = test_host.on_failure;                                            \
		jmp_buf here;                                                                              \
                                                                                                   \
		test_host.on_failure = &here;                                                              \
		if (setjmp(here) == 0)                                                                     \
		{                                                                                          \
			statement;                                                                             \
			test_fail(__FILE__, __LINE__, "no failure from " #statement);                          \
		}                                                                                          \
		test_host.on_failure = outer;                                                              \
		CHECK(test_host.fault == (expected));                                                      \
	} while (0)

#endif
