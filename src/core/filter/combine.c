/* Unions and intersections of filters that have their tables. */
#include <inttypes.h>
#include <stdio.h>

#include "core/filter/filter.h"

/* Two layers become one while that stays within this many times their rate. */
#define MERGE_RATE_FACTOR 2
#define UNION_RATE_FACTOR 10

typedef struct Description
{
	char text[400];
} Description;

static Description
describe(const BbFilter *filter)
{
	Description description;

	(void) snprintf(description.text, sizeof(description.text),
					"%s, with %s keys, capacity %" PRIu64 ", fpp %g and %" PRIu32 " layer%s",
					filter->recipe.kind->name, bb_key_type_name(&filter->key_type).text,
					filter->recipe.capacity, filter->recipe.fpp, filter->layer_count,
					filter->layer_count == 1 ? "" : "s");
	return description;
}

static _Noreturn void
refuse(BbFault fault, const char *message, const char *hint, const BbFilter *a, const BbFilter *b)
{
	bb_fail(fault, message, hint, "One is %s. The other is %s.", describe(a).text,
			describe(b).text);
}

static void
check_alike(const BbFilter *a, const BbFilter *b)
{
	BbKeyType key_type = a->key_type;

	if (a->recipe.kind != b->recipe.kind)
		refuse(BB_BAD_PARAMETER, "cannot combine filters of different kinds",
			   "Build both as the same kind.", a, b);
	if (!bb_key_type_unify(&key_type, &b->key_type))
		refuse(BB_BAD_PARAMETER, "cannot combine filters of different key types",
			   "Cast the keys to one type when building them.", a, b);
}

static void
join_headers(BbFilter *filter, const BbFilter *other)
{
	(void) bb_key_type_unify(&filter->key_type, &other->key_type);
	filter->recipe.capacity = BB_MAX(filter->recipe.capacity, other->recipe.capacity);
	filter->recipe.fpp = BB_MAX(filter->recipe.fpp, other->recipe.fpp);
}

static void
join_entries(BbLayer *layer, const BbLayer *other)
{
	layer->capacity = BB_MAX(layer->capacity, other->capacity);
	layer->rate = BB_MAX(layer->rate, other->rate);
	layer->grown &= other->grown;
	layer->stale = true;
}

static bool
would_keep_rate(const BbKind *kind, const BbLayer *layer, const BbLayer *other)
{
	BbLayer merged = *layer;

	merged.filled = bb_layer_count_filled(kind, layer, other);
	return merged.filled == BB_MAX(layer->filled, other->filled) ||
		   kind->rate(kind, &merged) <= MERGE_RATE_FACTOR * BB_MAX(layer->rate, other->rate);
}

static bool
merge_layers(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	if (layer->age != other->age || !bb_shape_equal(&layer->shape, &other->shape))
		return false;
	if (kind->keeps_rate && kind->place_bits != 0 && !would_keep_rate(kind, layer, other))
		return false;
	if (!kind->merge(layer, other))
		return false;
	if (kind->place_bits != 0)
		layer->keys = BB_MAX(layer->keys, other->keys);
	join_entries(layer, other);
	bb_layer_measure(kind, layer);
	return true;
}

void
bb_filter_unite(BbFilter *filter, const BbFilter *other)
{
	uint32_t own_layers = filter->layer_count;

	if (other->recipe.kind == NULL)
		return;
	if (filter->recipe.kind == NULL)
		filter->recipe = other->recipe;
	check_alike(filter, other);
	join_headers(filter, other);
	bb_filter_measure(filter);
	for (uint32_t i = 0; i < other->layer_count; i++)
	{
		uint32_t into = 0;

		bb_check_cancel();
		while (into < own_layers &&
			   !merge_layers(filter->recipe.kind, &filter->layers[into], &other->layers[i]))
			into++;
		if (into == own_layers)
			bb_filter_append(filter, &other->layers[i]);
	}
}

void
bb_filter_unite_checked(BbFilter *filter, const BbFilter *other)
{
	bool both_have_shapes = filter->recipe.kind != NULL && other->recipe.kind != NULL;

	bb_filter_unite(filter, other);
	if (!both_have_shapes || !filter->recipe.kind->keeps_rate)
		return;

	double rate = bb_filter_summary(filter).rate;

	if (rate > UNION_RATE_FACTOR * filter->recipe.fpp)
		bb_fail(BB_BAD_PARAMETER, "union of filters would have too many false positives",
				"Give the parts a common capacity, that of the whole, or add the keys to one "
				"filter with bloom_add_all.",
				"Its rate would be %.3g, which is over %d times its fpp of %g.", rate,
				UNION_RATE_FACTOR, filter->recipe.fpp);
}

/* Whether the filters' layers put keys in places that correspond. */
static void
check_shapes_meet(const BbFilter *a, const BbFilter *b)
{
	const BbShape *first = &a->layers[0].shape;
	const BbShape *second = &b->layers[0].shape;

	check_alike(a, b);
	if (!a->recipe.kind->intersects_any_size && !bb_shape_equal(first, second))
		refuse(BB_BAD_PARAMETER, "cannot intersect filters of different shapes",
			   "Build both with the same capacity and fpp.", a, b);
	if (a->recipe.kind->intersects_any_size &&
		(a->recipe.fpp != b->recipe.fpp || first->width != second->width ||
		 first->lines != second->lines))
		refuse(BB_BAD_PARAMETER, "cannot intersect filters of different rates",
			   "Build both with the same fpp.", a, b);
}

void
bb_filter_check_intersect(const BbFilter *a, const BbFilter *b)
{
	if (a->recipe.kind == NULL || b->recipe.kind == NULL)
		return;
	if (a->recipe.kind->intersect == NULL || b->recipe.kind->intersect == NULL)
		refuse(BB_UNSUPPORTED, "cannot intersect this kind of filter",
			   "Use the blocked or classic kind, or test the key against both filters.", a, b);
	if (a->layer_count > 1 || b->layer_count > 1)
		refuse(BB_BAD_PARAMETER, "cannot intersect filters that have several layers",
			   "Build them with enough capacity, or test the key against both filters.", a, b);
}

static void
intersect_layers(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	kind->intersect(layer, other);
	join_entries(layer, other);
	layer->keys = 0;
}

void
bb_filter_intersect(BbFilter *gathered, const BbFilter *other)
{
	const BbKind *kind = gathered->recipe.kind;

	if (kind == NULL || other->recipe.kind == NULL)
	{
		bb_filter_free(gathered);
		return;
	}
	check_shapes_meet(gathered, other);
	join_headers(gathered, other);
	for (const BbLayer *layer = other->layers; layer < other->layers + other->layer_count; layer++)
	{
		uint32_t same = 0;

		while (same < gathered->layer_count &&
			   gathered->layers[same].shape.cells != layer->shape.cells)
			same++;
		if (same < gathered->layer_count)
		{
			intersect_layers(kind, &gathered->layers[same], layer);
			continue;
		}
		bb_filter_reserve(gathered, gathered->layer_count + 1);
		gathered->layers[gathered->layer_count] = bb_layer_copy(kind, layer);
		if (++gathered->layer_count > BB_MOST_LAYERS ||
			bb_filter_size(gathered) > BB_MAX_VALUE_SIZE)
			bb_filter_collapse(gathered);
	}
}

void
bb_filter_collapse(BbFilter *gathered)
{
	for (uint32_t i = 1; i < gathered->layer_count; i++)
		if (gathered->layers[i].shape.cells > gathered->layers[0].shape.cells)
		{
			BbLayer largest = gathered->layers[i];

			gathered->layers[i] = gathered->layers[0];
			gathered->layers[0] = largest;
		}
	while (gathered->layer_count > 1)
	{
		BbLayer *last = &gathered->layers[--gathered->layer_count];

		bb_check_cancel();
		intersect_layers(gathered->recipe.kind, &gathered->layers[0], last);
		bb_free(last->allocation);
	}
}
