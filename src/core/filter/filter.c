/* A filter's list of layers, and the questions that are asked of all of them. */
#include <math.h>

#include "core/filter/filter.h"

void
bb_filter_reserve(BbFilter *filter, uint32_t layers)
{
	if (layers <= filter->layer_room)
		return;

	uint32_t room = BB_MAX(layers, 2 * filter->layer_room);

	filter->layers = bb_realloc(filter->layers, room * sizeof(BbLayer));
	filter->layer_room = room;
}

BbLayer *
bb_filter_append(BbFilter *filter, const BbLayer *layer)
{
	const BbKind *kind = filter->recipe.kind;
	BbLayer added = *layer;

	if (filter->layer_count == BB_MOST_LAYERS)
		bb_fail(BB_PAST_LIMIT, "filter would have too many layers",
				"Give the parts a common capacity, or keep fewer generations.", "The limit is %d.",
				BB_MOST_LAYERS);
	bb_check_value_size(
		(double) (bb_filter_size(filter) + BB_LAYER_ENTRY_SIZE + kind->size(&layer->shape)));
	if (layer->data != NULL)
		added = bb_layer_copy(kind, layer);
	else
		bb_layer_allocate(kind, &added, NULL, 0);
	bb_filter_reserve(filter, filter->layer_count + 1);
	filter->layers[filter->layer_count] = added;
	return &filter->layers[filter->layer_count++];
}

BbFilter
bb_filter_create(const BbRecipe *recipe)
{
	BbFilter filter = {.recipe = *recipe};
	BbLayer layer = bb_plan_layer(recipe->kind, recipe->capacity, recipe->fpp);

	bb_filter_append(&filter, &layer);
	return filter;
}

BbFilter
bb_filter_copy(const BbFilter *filter)
{
	BbFilter copy = {.recipe = filter->recipe, .key_type = filter->key_type};

	bb_filter_reserve(&copy, filter->layer_count);
	for (; copy.layer_count < filter->layer_count; copy.layer_count++)
		copy.layers[copy.layer_count] =
			bb_layer_copy(filter->recipe.kind, &filter->layers[copy.layer_count]);
	return copy;
}

void
bb_filter_free(BbFilter *filter)
{
	for (uint32_t i = 0; i < filter->layer_count; i++)
		bb_free(filter->layers[i].allocation);
	bb_free(filter->layers);
	*filter = (BbFilter){0};
}

void
bb_filter_measure(BbFilter *filter)
{
	for (uint32_t i = 0; i < filter->layer_count; i++)
		bb_layer_measure(filter->recipe.kind, &filter->layers[i]);
}

/*
 * A grown layer lacks the keys that were false positives in the layers that it grew from. Where
 * keys do not share places, each of those took a slot there, which limits how many they can be.
 */
static double
estimate_keys(const BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	double total = 0;
	double earlier_rate = 0;
	double most_hidden = 0;

	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		const BbLayer *layer = &filter->layers[i];
		double keys = kind->keys(kind, layer);

		if (!layer->grown)
			earlier_rate = most_hidden = 0;

		double hidden = fmin(keys * earlier_rate / fmax(1 - earlier_rate, 0.01), most_hidden);

		total += keys + hidden;
		most_hidden +=
			(kind->place_bits != 0 ? INFINITY : fmax((double) layer->filled - keys, 0)) - hidden;
		if (i + 1 < filter->layer_count)
			earlier_rate += kind->rate(kind, layer) * (1 - earlier_rate);
	}
	return total;
}

BbFilterSummary
bb_filter_summary(const BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	BbFilterSummary summary = {.keys = estimate_keys(filter)};
	uint64_t places = 0;
	uint64_t filled = 0;

	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		const BbLayer *layer = &filter->layers[i];

		BB_ASSERT(!layer->stale);
		summary.rate += kind->rate(kind, layer) * (1 - summary.rate);
		summary.bits += 8 * kind->size(&layer->shape);
		if (summary.hashes == 0 && layer->age == 0)
			summary.hashes = kind->hashes(&layer->shape);
		places += kind->places(&layer->shape);
		filled += layer->filled;
	}
	summary.fill = places == 0 ? 0 : (double) filled / (double) places;
	return summary;
}

bool
bb_filter_contains(const BbFilter *filter, BbWindow *window, BbHash hash)
{
	for (uint32_t i = filter->layer_count; i-- > 0;)
	{
		BB_ASSERT(window != NULL || filter->layers[i].data != NULL);
		if (filter->recipe.kind->contains(&filter->layers[i], window, hash))
			return true;
	}
	return false;
}

void
bb_filter_probe(const BbFilter *filter, const uint64_t *hashes, size_t count, bool *found)
{
	memset(found, false, count);
	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		BB_ASSERT(filter->layers[i].data != NULL);
		bb_check_cancel();
		filter->recipe.kind->probe(&filter->layers[i], hashes, count, found);
	}
}
