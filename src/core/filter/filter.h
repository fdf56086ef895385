/*
 * A filter is a list of layers of one kind, and holds a key if any of them does. Growth, unions and
 * the generations of a rotation all add layers. docs/format-filters.md has the binary form.
 *
 * A filter is either opened, with its tables left in the value, or has tables of its own.
 */
#ifndef BB_FILTER_H
#define BB_FILTER_H

#include "core/base/buffer.h"
#include "core/key/key_type.h"
#include "core/filter/plan.h"

#define BB_FILTER_HEADER_SIZE 48
#define BB_LAYER_ENTRY_SIZE 32

/* Every probe visits every layer. */
#define BB_MOST_LAYERS 4096

/* All zeros is the shapeless filter. */
typedef struct BbFilter
{
	BbRecipe recipe;
	BbKeyType key_type;
	BbLayer *layers;
	uint32_t layer_count;
	uint32_t layer_room;
} BbFilter;

typedef struct BbDoubt
{
	const char *reason;
	const char *remedy;
} BbDoubt;

typedef struct BbCensus
{
	double keys;
	const BbDoubt *doubt; /* NULL unless they may be over 5% off */
} BbCensus;

typedef struct BbFilterSummary
{
	uint64_t bits;
	uint32_t hashes; /* of the first layer of the newest generation */
	double fill;
	double rate;
} BbFilterSummary;

/* format.c */

/* Read and check the header. The filter is shapeless or was opened before; its list is reused. */
extern void bb_filter_open(BbFilter *filter, BbWindow *window);

/* Open a filter for what its header tells. */
extern BbFilter bb_filter_header(const BbSource *source);

/* A filter with tables of its own. */
extern BbFilter bb_filter_load(const BbSource *source);

extern void bb_filter_validate(const uint8_t *bytes, size_t size);
extern uint64_t bb_filter_size(const BbFilter *filter);
extern BbBuffer bb_filter_write(BbFilter *filter);

/* filter.c */

/* One empty layer: a list, unless that could hold nothing; or in any case a table. */
extern BbFilter bb_filter_create(const BbRecipe *recipe);
extern BbFilter bb_filter_create_table(const BbRecipe *recipe);
extern BbFilter bb_filter_copy(const BbFilter *filter);
extern void bb_filter_free(BbFilter *filter);

/* Add a layer with a copy of the given one's table, or an empty table if it has none. */
extern BbLayer *bb_filter_append(BbFilter *filter, const BbLayer *layer);

/* Likewise an empty one for the filter's capacity, which starts as a list. */
extern void bb_filter_append_small(BbFilter *filter, double rate);
extern void bb_filter_reserve(BbFilter *filter, uint32_t layers);

/* Tidy and measure each layer, which can give it new memory. Writing does this first. */
extern void bb_filter_settle(BbFilter *filter);

/* Does not read the tables, but no layer may be stale. */
extern BbFilterSummary bb_filter_summary(const BbFilter *filter);

/* The window is the one that the filter was opened through, or NULL if it has its tables. */
extern bool bb_filter_contains(const BbFilter *filter, BbWindow *window, BbHash hash);

/* For a filter that has been loaded only to be probed many times. */
extern void bb_filter_index(BbFilter *filter);

/* The filter must have its tables. */
extern void bb_filter_probe(const BbFilter *filter, const uint64_t *hashes, size_t count,
							bool *found);

/* census.c. These two do not read the tables. */

extern double bb_layer_keys(const BbKind *kind, const BbLayer *layer);
extern BbCensus bb_filter_census(const BbFilter *filter);

/* Of a filter that was opened from the source. Where its layers are all lists, it reads them. */
extern BbCensus bb_filter_count(const BbFilter *opened, const BbSource *source);

/* update.c */

/* Fail unless the filter can take more keys, or give one up. */
extern void bb_filter_check_add(const BbRecipe *recipe);
extern void bb_filter_check_remove(const BbRecipe *recipe);

extern void bb_filter_add(BbFilter *filter, const uint64_t *hashes, size_t count);
extern void bb_filter_remove(BbFilter *filter, BbHash hash);
extern void bb_filter_rotate(BbFilter *filter, int64_t keep);

/* That of the next layer, in a generation of this rate that has so many. */
extern double bb_growth_rate(double rate, double layers);

/* Add an empty layer to the newest generation, at a rate that keeps its sum bounded. */
extern BbLayer *bb_filter_grow(BbFilter *filter, uint64_t capacity);

/* combine.c */

extern void bb_filter_unite(BbFilter *filter, const BbFilter *other);

/* As bb_filter_unite, but refuses to go past ten times the fpp. Only a union may have left it
 * stale. */
extern void bb_filter_unite_checked(BbFilter *filter, const BbFilter *other);

/*
 * An intersection is gathered in a filter with one list and a table for each size, and then
 * collapsed, so that the order of its operands does not matter. It starts as the first operand, and
 * collapses early only to stay within the limits on a value.
 */
extern void bb_filter_intersect(BbFilter *gathered, const BbFilter *other);
extern void bb_filter_collapse(BbFilter *gathered);

/* Fail unless both can be operands of an intersection. */
extern void bb_filter_check_intersect(const BbFilter *a, const BbFilter *b);

/* Fail unless bb_filter_intersect could have gathered its layers. */
extern void bb_filter_check_gathered(const BbFilter *gathered);

#endif
