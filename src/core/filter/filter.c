/* A filter's list of layers, and the questions that are asked of all of them. */
#include "core/filter/filter.h"
#include "core/filter/list.h"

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
		(double) (bb_filter_size(filter) + BB_LAYER_ENTRY_SIZE + bb_layer_size(kind, layer)));
	if (layer->data != NULL)
		added = bb_layer_copy(kind, layer);
	else
		bb_layer_allocate(kind, &added, NULL, 0);
	bb_filter_reserve(filter, filter->layer_count + 1);
	filter->layers[filter->layer_count] = added;
	return &filter->layers[filter->layer_count++];
}

void
bb_filter_append_small(BbFilter *filter, double rate)
{
	const BbKind *kind = filter->recipe.kind;
	BbLayer layer = bb_plan_layer(kind, filter->recipe.capacity, rate);

	bb_check_value_size(BB_FILTER_HEADER_SIZE + BB_LAYER_ENTRY_SIZE +
						(double) kind->size(&layer.shape));
	layer.listed = bb_list_limit(kind, &layer) > 0;
	bb_filter_append(filter, &layer);
}

BbFilter
bb_filter_create(const BbRecipe *recipe)
{
	BbFilter filter = {.recipe = *recipe};

	bb_filter_append_small(&filter, recipe->fpp);
	return filter;
}

BbFilter
bb_filter_create_table(const BbRecipe *recipe)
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
	{
		bb_free(filter->layers[i].allocation);
		bb_free(filter->layers[i].starts);
	}
	bb_free(filter->layers);
	*filter = (BbFilter){0};
}

void
bb_filter_settle(BbFilter *filter)
{
	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		bb_list_tidy(filter->recipe.kind, &filter->layers[i]);
		bb_layer_measure(filter->recipe.kind, &filter->layers[i]);
	}
}

BbFilterSummary
bb_filter_summary(const BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	BbFilterSummary summary = {0};
	uint64_t places = 0;
	uint64_t filled = 0;

	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		const BbLayer *layer = &filter->layers[i];

		BB_ASSERT(!layer->stale);
		summary.rate += bb_layer_rate(kind, layer) * (1 - summary.rate);
		summary.bits += 8 * bb_layer_size(kind, layer);
		if (summary.hashes == 0 && layer->age == 0)
			summary.hashes = kind->hashes(&layer->shape);
		places += kind->places(&layer->shape);
		filled += layer->filled;
	}
	summary.fill = places == 0 ? 0 : (double) filled / (double) places;
	return summary;
}

void
bb_filter_index(BbFilter *filter)
{
	for (uint32_t i = 0; i < filter->layer_count; i++)
		bb_list_index(filter->recipe.kind, &filter->layers[i]);
}

bool
bb_filter_contains(const BbFilter *filter, BbWindow *window, BbHash hash)
{
	for (uint32_t i = filter->layer_count; i-- > 0;)
	{
		BB_ASSERT(window != NULL || filter->layers[i].data != NULL);
		if (bb_layer_contains(filter->recipe.kind, &filter->layers[i], window, hash))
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
		bb_layer_probe(filter->recipe.kind, &filter->layers[i], hashes, count, found);
	}
}
