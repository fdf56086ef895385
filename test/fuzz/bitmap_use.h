/* Putting a bitmap through every operation, and making bitmaps to start from. */
#ifndef TEST_FUZZ_BITMAP_USE_H
#define TEST_FUZZ_BITMAP_USE_H

#include "core/bitmap/exchange.h"
#include "fuzz/harness.h"
#include "support/model.h"

/* Larger sets are used as well, but take too long to model. */
#define MOST_MODELLED 70000

/* A valid bitmap must agree with the model. A damaged one may fail, but must not crash or hang. */
extern void use_bitmap(const BbSource *bitmap, bool valid);

/* Whether the bitmap is valid and has these members, in whatever encoding. */
extern bool has_members(BbBuffer bitmap, const Model *model);

/* A few chunks of any shape and some scattered ids, within these bounds. */
extern Model small_model(int64_t least, int64_t most, uint64_t *seed);

/* Any number picks one of the exchange formats. */
extern const BbExchange *format_of(uint64_t number);
extern bool is_bit_string(const BbExchange *format);

#endif
