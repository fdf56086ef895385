/*
 * Reading an aggregate's saved state. It is never stored, so its layout can change with the
 * library. One from a parallel worker is sound. One from another server has passed through SQL,
 * where anyone could have written it, so it is checked as any input is.
 */
#ifndef BB_SAVED_H
#define BB_SAVED_H

#include "core/base/envelope.h"

typedef struct BbSaved
{
	const uint8_t *at;
	size_t left;
	bool is_from_outside;
} BbSaved;

BB_INLINE void
bb_saved_require(bool condition)
{
	if (bb_unlikely(!condition))
		bb_malformed("partial result", "They are not those of a state of this aggregate.");
}

BB_INLINE const uint8_t *
bb_saved_take(BbSaved *saved, size_t size)
{
	bb_saved_require(size <= saved->left);
	saved->left -= size;
	saved->at += size;
	return saved->at - size;
}

BB_INLINE BbSource
bb_saved_value(BbSaved *saved, size_t size, void (*validate)(const uint8_t *, size_t))
{
	BbSource value = {.data = bb_saved_take(saved, size), .size = size};

	if (saved->is_from_outside)
		validate(value.data, value.size);
	return value;
}

#endif
