/* How many distinct keys a filter has, by its header, and whether that can be trusted. */
#include <math.h>

#include "core/filter/filter.h"
#include "core/filter/list.h"

/* From 10,000 keys up an estimate must be within 5%. It is the estimate that has to tell that. */
#define MANY_KEYS 9000
#define TOLERANCE 0.05

/* Of that, what keys that may be counted twice can take. The rest is for chance. */
#define OVERLAP_TOLERANCE 0.03

/* Past this rate, too many keys hide behind earlier layers to tell how many. */
#define MOST_HIDING_RATE 0.2

static const BbDoubt overfilled = {"It is too far past its capacity.",
								   "Build it with enough capacity."};
static const BbDoubt traced = {
	"It comes from an intersection, whose operands' other keys leave traces in it.",
	"Intersect only two, or give the operands so much capacity that they stay lists. For exact "
	"counts, use bitmaps."};
static const BbDoubt layered = {
	"Its layers may hold the same keys. They come from a union, a rotation, or a parallel build "
	"past its capacity.",
	"Give each part, generation or build one capacity that is enough for all of the keys."};

double
bb_layer_keys(const BbKind *kind, const BbLayer *layer)
{
	return layer->listed || layer->origin == BB_OF_TWO ? (double) layer->keys
													   : kind->keys(kind, layer);
}

/* The standard error of linear counting, as a share (Whang, Vander-Zanden and Taylor, 1990). */
static double
counting_error(const BbKind *kind, const BbLayer *layer)
{
	double places = (double) kind->places(&layer->shape);
	double load = -log1p(-(double) layer->filled / places);

	if (layer->listed || kind->place_bits == 0 || layer->filled == 0)
		return 0;
	return isfinite(load) ? sqrt((expm1(load) - load) / places) / load : INFINITY;
}

static const BbDoubt *
doubt_of_layer(const BbKind *kind, const BbLayer *layer)
{
	double keys = bb_layer_keys(kind, layer);
	double error = 4 * counting_error(kind, layer);

	if (error > TOLERANCE && !(keys * (1 + error) < MANY_KEYS))
		return &overfilled;
	if (layer->origin == BB_OF_MANY && fmax(keys, layer->largest_operand) >= MANY_KEYS &&
		keys > OVERLAP_TOLERANCE * layer->largest_operand)
		return &traced;
	return NULL;
}

/* Its two layers have different keys. The second's rate tells it from a union of two. */
static bool
is_overfilled_ribbon(const BbFilter *filter)
{
	const BbLayer *layers = filter->layers;

	return filter->recipe.kind == &bb_kind_ribbon && filter->layer_count == 2 &&
		   layers[0].keys == layers[0].capacity &&
		   fabs(layers[1].rate / bb_growth_rate(layers[0].rate, 1) - 1) < 1e-6;
}

/*
 * A layer and those that grew from it share no keys, but any other two may share all. A grown layer
 * lacks the keys that were false positives in the layers that it grew from. Where keys do not share
 * places, each of those took a spare slot, which limits how many they can be.
 */
BbCensus
bb_filter_census(const BbFilter *filter)
{
	const BbKind *kind = filter->recipe.kind;
	BbCensus census = {0};
	double chain = 0;
	double largest_chain = 0;
	double earlier_rate = 0;
	double most_hidden = 0;
	bool hides_many = false;

	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		const BbLayer *layer = &filter->layers[i];
		double keys = bb_layer_keys(kind, layer);

		if (!layer->grown)
			earlier_rate = most_hidden = 0;
		if (!layer->grown && !is_overfilled_ribbon(filter))
			chain = 0;
		most_hidden += kind->place_bits != 0 ? INFINITY : fmax((double) layer->filled - keys, 0);

		double hidden = fmin(keys * earlier_rate / fmax(1 - earlier_rate, 0.01), most_hidden);

		census.keys += keys + hidden;
		chain += keys + hidden;
		largest_chain = fmax(largest_chain, chain);
		hides_many |= earlier_rate > MOST_HIDING_RATE;
		most_hidden -= hidden;
		if (i + 1 < filter->layer_count)
			earlier_rate += bb_layer_rate(kind, layer) * (1 - earlier_rate);
		if (census.doubt == NULL)
			census.doubt = doubt_of_layer(kind, layer);
	}
	if (census.doubt != NULL)
		return census;
	if (hides_many && census.keys >= 0.9 * MANY_KEYS)
		census.doubt = &overfilled;
	if (census.keys >= MANY_KEYS && census.keys > (1 + OVERLAP_TOLERANCE) * largest_chain)
		census.doubt = &layered;
	return census;
}

BbCensus
bb_filter_count(const BbFilter *opened, const BbSource *source)
{
	BbLayer all = {.listed = true};

	for (uint32_t i = 0; i < opened->layer_count; i++)
	{
		all.listed &= opened->layers[i].listed && opened->layers[i].origin == BB_OF_KEYS;
		all.filled += opened->layers[i].filled;
	}
	if (opened->layer_count < 2 || !all.listed)
		return bb_filter_census(opened);
	bb_layer_allocate(opened->recipe.kind, &all, source, opened->layers[0].offset);
	bb_list_put_in_order(opened->recipe.kind, &all);
	bb_free(all.allocation);
	return (BbCensus){(double) all.keys, NULL};
}
