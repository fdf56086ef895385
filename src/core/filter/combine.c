/* Unions and intersections of filters that have their tables. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "core/filter/filter.h"
#include "core/filter/list.h"

/* Two layers become one while that stays within this many times their rate. */
#define MERGE_RATE_FACTOR 2
#define UNION_RATE_FACTOR 10

/* Past these, what an operand lets through hides how many keys it has in common with the other. */
#define MOST_TELLING_FILL 0.9
#define MOST_TELLING_RATE 0.2

/* Up to this, what it lets through is too little to matter. */
#define SLIGHT_RATE 0.015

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
	layer->grown = false;
	layer->origin =
		layer->origin != BB_OF_KEYS || other->origin != BB_OF_KEYS ? BB_OF_MANY : BB_OF_KEYS;
	layer->largest_operand = BB_MAX(layer->largest_operand, other->largest_operand);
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
merge_tables(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	if (!bb_shape_equal(&layer->shape, &other->shape))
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

/* What its rate will be once it is measured, and has taken so many more new keys. */
static double
coming_rate(const BbKind *kind, const BbLayer *layer, uint64_t count)
{
	BbLayer coming = *layer;
	double places = (double) kind->places(&layer->shape);
	double marks = (double) (layer->united + count) * kind->hashes(&layer->shape);

	if (!layer->listed && kind->place_bits != 0)
		coming.filled += (uint64_t) (-expm1(-marks / places) * (places - (double) layer->filled));
	return bb_layer_rate(kind, &coming);
}

static bool
has_room_for(const BbKind *kind, const BbLayer *layer, uint64_t count)
{
	if (!kind->keeps_rate || count == 0)
		return true;
	if (layer->listed || kind->place_bits == 0)
		return !layer->jammed && layer->filled + count <= layer->capacity;
	return coming_rate(kind, layer, count) <= MERGE_RATE_FACTOR * layer->rate;
}

/* Of the list's hashes, those that may take more places in the layer. */
static uint64_t
count_new(const BbKind *kind, const BbLayer *layer, const BbLayer *list)
{
	uint64_t count = list->filled;

	if (layer->listed || kind->place_bits == 0 || !kind->keeps_rate)
		return count;
	for (size_t at = 0; at < list->filled; at += BB_HASH_BATCH)
	{
		bool found[BB_HASH_BATCH] = {false};

		bb_check_cancel();
		kind->probe(layer, (const uint64_t *) list->data + at * kind->hash_words,
					BB_MIN(list->filled - at, BB_HASH_BATCH), found);
		for (size_t i = 0; i < BB_HASH_BATCH; i++)
			count -= found[i];
	}
	return count;
}

/*
 * False if it has no room, or jams; the list is then what is left. A table is left stale, since
 * measuring it would cost more than the list.
 */
static bool
take_list(const BbKind *kind, BbLayer *layer, BbLayer *list)
{
	uint64_t count = count_new(kind, layer, list);

	if (layer->united == 0 || !has_room_for(kind, layer, count))
	{
		bb_list_tidy(kind, layer);
		bb_layer_measure(kind, layer);
		if (!has_room_for(kind, layer, count))
			return false;
	}

	uint64_t keys = layer->listed ? 0 : layer->keys;

	while (list->filled > 0 && !layer->jammed)
	{
		size_t taken = bb_layer_insert(kind, layer, (const uint64_t *) list->data,
									   BB_MIN(list->filled, BB_HASH_BATCH), UINT64_MAX);

		bb_check_cancel();
		list->data += taken * bb_hash_size(kind);
		list->filled -= taken;
		list->ordered = 0;
	}
	if (!layer->listed && kind->place_bits != 0)
		layer->keys = keys;
	layer->united = BB_MAX(layer->united + count, 1); /* or the next list would have it measured */
	join_entries(layer, list);
	return list->filled == 0;
}

static bool
merge_layers(const BbKind *kind, BbLayer *layer, BbLayer *other)
{
	if (layer->age != other->age || !bb_shape_equal(&layer->shape, &other->shape))
		return false;
	if (other->listed)
		return take_list(kind, layer, other);
	bb_list_tidy(kind, layer);
	bb_layer_measure(kind, layer);
	if (!layer->listed)
		return merge_tables(kind, layer, other);

	BbLayer table = bb_layer_copy(kind, other);
	BbLayer list = *layer;

	/* The list stays as it is unless the table takes all of it. */
	if (!take_list(kind, &table, &list))
	{
		bb_free(table.allocation);
		return false;
	}
	bb_free(layer->allocation);
	*layer = table;
	return true;
}

/* As from an aggregate over no rows. It would be one more layer, and of no use. */
static bool
adds_nothing(const BbFilter *filter, const BbFilter *other)
{
	return filter->layer_count == 1 && filter->layers[0].listed && filter->layers[0].filled == 0 &&
		   filter->recipe.capacity <= other->recipe.capacity && other->layer_count > 0;
}

void
bb_filter_unite(BbFilter *filter, const BbFilter *other)
{
	if (other->recipe.kind == NULL)
		return;
	if (filter->recipe.kind == NULL)
		filter->recipe = other->recipe;
	check_alike(filter, other);

	uint32_t other_layers = adds_nothing(other, filter) ? 0 : other->layer_count;

	if (other_layers > 0 && adds_nothing(filter, other))
		bb_free(filter->layers[--filter->layer_count].allocation);
	join_headers(filter, other);

	uint32_t own_layers = filter->layer_count;

	for (uint32_t i = 0; i < other_layers; i++)
	{
		BbLayer layer = other->layers[i];
		uint32_t into = 0;

		bb_check_cancel();
		while (into < own_layers &&
			   !merge_layers(filter->recipe.kind, &filter->layers[into], &layer))
			into++;
		if (into == own_layers)
			bb_filter_append(filter, &layer);
	}

	/* A layer that grew from another may now share keys with it. */
	for (uint32_t i = 0; own_layers > 0 && other_layers > 0 && i < filter->layer_count; i++)
		filter->layers[i].grown = false;
}

void
bb_filter_unite_checked(BbFilter *filter, const BbFilter *other)
{
	bool both_have_shapes = filter->recipe.kind != NULL && other->recipe.kind != NULL;

	bb_filter_unite(filter, other);
	if (!both_have_shapes || !filter->recipe.kind->keeps_rate)
		return;

	double rate = 0;

	for (uint32_t i = 0; i < filter->layer_count; i++)
		rate += coming_rate(filter->recipe.kind, &filter->layers[i], 0) * (1 - rate);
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

void
bb_filter_check_gathered(const BbFilter *gathered)
{
	for (uint32_t i = 0; gathered->recipe.kind != NULL && i < gathered->layer_count; i++)
	{
		BbFilter one = *gathered;

		one.layers += i;
		one.layer_count = 1;
		bb_filter_check_intersect(&one, &one);
		check_shapes_meet(gathered, &one);
	}
}

static uint32_t
operand_keys(const BbKind *kind, const BbLayer *layer)
{
	return layer->origin != BB_OF_KEYS ? layer->largest_operand
									   : (uint32_t) fmin(bb_layer_keys(kind, layer), UINT32_MAX);
}

/* The places that a table would have in use at the other's size, where some blocks take in two. */
static double
stretched_fill(const BbKind *kind, const BbLayer *layer, const BbLayer *larger)
{
	double fill = (double) layer->filled / (double) kind->places(&layer->shape);
	uint64_t common = layer->shape.cells;

	for (uint64_t rest = larger->shape.cells; rest != 0;)
	{
		uint64_t next = common % rest;

		common = rest;
		rest = next;
	}
	return fill + fill * (1 - fill) * (double) (layer->shape.cells - common) /
					  (double) larger->shape.cells;
}

/* The keys of both are those of each, less those of either; and the places of either are known. */
static void
intersect_tables(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	bool are_plain = layer->origin == BB_OF_KEYS && other->origin == BB_OF_KEYS;
	uint32_t largest = BB_MAX(operand_keys(kind, layer), operand_keys(kind, other));
	double places = (double) kind->places(&layer->shape);
	BbLayer first = *layer;
	BbLayer second = *layer;
	BbLayer either = *layer;

	second.filled = (uint64_t) llround(stretched_fill(kind, other, layer) * places);
	kind->intersect(layer, other);
	join_entries(layer, other);
	layer->keys = 0;
	bb_layer_measure(kind, layer);
	layer->origin = BB_OF_MANY;
	layer->largest_operand = largest;
	either.filled = first.filled + second.filled - BB_MIN(layer->filled, second.filled);
	if (!are_plain || (double) either.filled > MOST_TELLING_FILL * places)
		return;

	double common =
		kind->keys(kind, &first) + kind->keys(kind, &second) - kind->keys(kind, &either);

	layer->origin = BB_OF_TWO;
	layer->keys = (uint64_t) llround(fmax(fmin(common, kind->keys(kind, layer)), 0));
}

/* The list keeps the table's false positives too. It takes the larger shape, as a table would. */
static void
intersect_list(const BbKind *kind, BbLayer *list, const BbLayer *other)
{
	uint32_t largest = BB_MAX(operand_keys(kind, list), operand_keys(kind, other));
	bool are_plain = list->origin == BB_OF_KEYS && other->origin == BB_OF_KEYS;
	double rate = bb_layer_rate(kind, other);
	double others = (double) list->filled;
	bool tells = are_plain ? rate <= MOST_TELLING_RATE
						   : list->origin != BB_OF_MANY && other->origin != BB_OF_MANY &&
								 fmax(rate, fmaxf(list->rate, other->rate)) <= SLIGHT_RATE;

	bb_list_keep_common(kind, list, other);
	join_entries(list, other);
	if (other->shape.cells > list->shape.cells)
		list->shape = other->shape;
	list->stale = false;
	if (are_plain && other->listed)
		return;
	list->origin = tells ? BB_OF_TWO : BB_OF_MANY;
	list->largest_operand = largest;
	others -= (double) list->filled;
	if (are_plain && tells)
		list->keys -= BB_MIN((uint64_t) llround(others * rate / (1 - rate)), list->keys);
}

static void
intersect_layers(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	(layer->listed ? intersect_list : intersect_tables)(kind, layer, other);
}

static bool
go_together(const BbLayer *a, const BbLayer *b)
{
	return a->listed == b->listed && (a->listed || a->shape.cells == b->shape.cells);
}

/* A list goes before any table, and a larger table before a smaller. */
static void
bring_to_front(BbLayer *layers, uint32_t count)
{
	for (uint32_t i = 1; i < count; i++)
		if (!layers[0].listed &&
			(layers[i].listed || layers[i].shape.cells > layers[0].shape.cells))
		{
			BbLayer first = layers[i];

			layers[i] = layers[0];
			layers[0] = first;
		}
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

		while (same < gathered->layer_count && !go_together(&gathered->layers[same], layer))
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
	bring_to_front(gathered->layers, gathered->layer_count);

	/* The tables become one before a list meets them, so that their order does not show. */
	uint32_t largest = gathered->layer_count > 1 && gathered->layers[0].listed;

	bring_to_front(gathered->layers + largest, gathered->layer_count - largest);
	while (gathered->layer_count > 1)
	{
		BbLayer *last = &gathered->layers[--gathered->layer_count];

		bb_check_cancel();
		intersect_layers(gathered->recipe.kind,
						 &gathered->layers[gathered->layer_count > largest ? largest : 0], last);
		bb_free(last->allocation);
	}
}
