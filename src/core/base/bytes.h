/*
 * Little-endian numbers at any alignment. Stored values are used where they lie, and the server
 * promises no alignment for them.
 */
#ifndef BB_BYTES_H
#define BB_BYTES_H

#include <string.h>

#include "core/base/host.h"

typedef uint16_t BbU16 __attribute__((aligned(1), may_alias));
typedef uint32_t BbU32 __attribute__((aligned(1), may_alias));
typedef uint64_t BbU64 __attribute__((aligned(1), may_alias));

BB_INLINE uint16_t
bb_load16(const void *at)
{
	/* The analyser loses what was stored through a union, such as a BbSpace. */
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn) */
	return *(const BbU16 *) at;
}

BB_INLINE uint32_t
bb_load32(const void *at)
{
	return *(const BbU32 *) at;
}

BB_INLINE uint64_t
bb_load64(const void *at)
{
	return *(const BbU64 *) at;
}

BB_INLINE void
bb_store16(void *at, uint16_t value)
{
	*(BbU16 *) at = value;
}

BB_INLINE void
bb_store32(void *at, uint32_t value)
{
	*(BbU32 *) at = value;
}

BB_INLINE void
bb_store64(void *at, uint64_t value)
{
	*(BbU64 *) at = value;
}

/* How many bits the value takes; 0 for 0. */
BB_INLINE uint32_t
bb_bit_width(uint64_t value)
{
	return value == 0 ? 0 : 64 - (uint32_t) __builtin_clzll(value);
}

#endif
