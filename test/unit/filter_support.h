/* What the filters' tests share. A key is a number, hashed as SQL would hash it for the kind. */
#ifndef TEST_FILTER_SUPPORT_H
#define TEST_FILTER_SUPPORT_H

#include "core/filter/builder.h"
#include "unit/check.h"

/* No test adds a key from here on. */
#define ABSENT (UINT64_C(1) << 40)

#define EACH_KIND(kind)                                                                            \
	const BbKind *kind = bb_kind_of_code(1);                                                       \
	(kind) != NULL;                                                                                \
	(kind) = bb_kind_of_code((kind)->code + 1)

#define EACH_OF(item, array)                                                                       \
	__typeof__ (&(array)[0])(item) = (array);                                                      \
	(item) < (array) + sizeof(array) / sizeof((array)[0]);                                         \
	(item)++

extern const BbKeyType number_keys;

extern BbHash hash_of(const BbKind *kind, uint64_t key);

/* Ranges of keys leave out their end. */
extern void start_builder(BbBuilder *builder, BbRecipe recipe);
extern void feed(BbBuilder *builder, uint64_t first, uint64_t end);
extern BbBuffer finish(BbBuilder *builder);

/* These validate the value and read it back, as storing it would. */
extern BbFilter loaded(BbBuffer value);
extern BbFilter stored(BbFilter *filter);
extern BbFilter built(BbRecipe recipe, uint64_t first, uint64_t end);

extern BbFilter empty(BbRecipe recipe);
extern void add(BbFilter *filter, uint64_t first, uint64_t end);
extern uint64_t count_present(const BbFilter *filter, uint64_t first, uint64_t end);
extern bool holds_all(const BbFilter *filter, uint64_t first, uint64_t end);

/* The share of so many absent keys that test present. */
extern double measured_rate(const BbFilter *filter, uint64_t probes);

/* Whether a rate measured on so many probes is at most the promise, within four standard errors. */
extern bool is_within(double measured, double promised, double probes);

extern bool same_bytes(BbBuffer a, BbBuffer b);

/* For tests of what no kernel affects: true at all but one SIMD level. */
extern bool is_spare_level(void);

#endif
