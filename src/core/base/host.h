/*
 * All that core asks of the program around it. The server's side is src/pg/host.c; tests, fuzzers
 * and benchmarks have their own.
 *
 * bb_alloc, bb_fetch, bb_fail and bb_check_cancel may leave by a long jump, after which the host
 * reclaims the memory. So core holds no other resource.
 */
#ifndef BB_HOST_H
#define BB_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "bitbloom works in place on little-endian values and does not support big-endian machines"
#endif

#if UINTPTR_MAX != UINT64_MAX
#error "bitbloom passes 64-bit ids by value and does not support 32-bit machines"
#endif

#define BB_INLINE static inline __attribute__((always_inline))
#define bb_likely(condition) __builtin_expect(!!(condition), 1)
#define bb_unlikely(condition) __builtin_expect(!!(condition), 0)
#define BB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BB_MAX(a, b) ((a) > (b) ? (a) : (b))

/*
 * For what the caller must see to, never for what input or a damaged value could hold. Tests and
 * fuzzers define BB_ASSERTIONS; otherwise the condition is compiled but not evaluated.
 */
#ifdef BB_ASSERTIONS
#define BB_ASSERT(condition)                                                                       \
	(bb_likely(condition) ? (void) 0 : bb_assertion_failed(#condition, __FILE__, __LINE__))
#else
#define BB_ASSERT(condition) ((void) (false && (condition)))
#endif

#pragma GCC visibility push(hidden)

typedef enum BbFault
{
	BB_BAD_TEXT,	  /* 22P02 */
	BB_BAD_BYTES,	  /* 22P03 */
	BB_OUT_OF_RANGE,  /* 22003 */
	BB_BAD_PARAMETER, /* 22023 */
	BB_WRONG_TYPE,	  /* 42804 */
	BB_UNSUPPORTED,	  /* 0A000 */
	BB_PAST_LIMIT	  /* 54000 */
} BbFault;

/* The bytes of one value: in memory, or else to be fetched. It can be copied freely. */
typedef struct BbSource
{
	const uint8_t *data; /* NULL when the value is not in memory */
	size_t size;
	uint64_t handle; /* tells bb_fetch which value this is */

	/* If it is only a part of that value: the bytes that lie before it and after it. */
	uint32_t before;
	uint32_t after;
} BbSource;

/* Fetches are cheapest when they start and end on multiples of this: a TOAST chunk. */
#define BB_FETCH_GRAIN ((size_t) 1996)

/* Memory is aligned to 8 bytes. It never comes back NULL, and bb_free accepts NULL. */
extern void *bb_alloc(size_t size) __attribute__((returns_nonnull));
extern void *bb_alloc_zero(size_t size) __attribute__((returns_nonnull));
extern void *bb_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
extern void bb_free(void *memory);

/* Copy a range, which lies within the value, from a whole source that is not in memory. */
extern void bb_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into);

/* The message is lower case; the hint, which may be NULL, and the detail are sentences. */
extern _Noreturn void bb_fail(BbFault fault, const char *message, const char *hint,
							  const char *detail, ...) __attribute__((format(printf, 4, 5), cold));

/*
 * Some of a user's text, in quotes, for an error. Pasted text often has characters that cannot be
 * seen, or that look like ASCII, so any but printable ASCII are also shown escaped.
 */
extern const char *bb_quote(const char *text, size_t length);

extern void bb_check_cancel(void);

/* Report it, and abort. */
extern _Noreturn void bb_assertion_failed(const char *condition, const char *file, int line)
	__attribute__((cold));

#pragma GCC visibility pop

#endif
