#include <inttypes.h>
#include <math.h>

#include "core/filter/filter.h"

/* Below this, a double holds every count exactly, and a bigint every size in bits. */
#define MOST_CAPACITY 1e15

/* Late layers of long rotations could ask for less, but 64-bit hashes cannot give it. */
#define LEAST_RATE 1e-18

/* A plan's size is not quite monotone in its rate, so the search first goes by steps this large. */
#define SEARCH_STEP 1.02

uint64_t
bb_checked_capacity(double capacity)
{
	if (capacity > 0 && capacity < 1)
		bb_fail(BB_BAD_PARAMETER, "capacity is a number of keys, not a fraction",
				"The rate comes after the capacity, as in bloom_agg(key, NULL, 0.001).",
				"The capacity is %g.", capacity);
	if (!isfinite(capacity) || capacity < 0)
		bb_fail(BB_BAD_PARAMETER, "capacity must be finite and not negative",
				"Give the number of distinct keys that the filter is to hold.",
				"The capacity is %g.", capacity);
	if (capacity > MOST_CAPACITY)
		bb_fail(BB_PAST_LIMIT, "capacity is too large", "Split the keys over several rows.",
				"The capacity is %g, and the limit is %g.", capacity, MOST_CAPACITY);
	return (uint64_t) fmax(ceil(capacity), 1);
}

double
bb_checked_fpp(double fpp)
{
	if (!(fpp >= BB_LEAST_FPP && fpp <= BB_MOST_FPP))
		bb_fail(BB_BAD_PARAMETER, "fpp must be from 1e-10 to 0.5",
				"Give the false-positive rate as a fraction: 0.01 is 1%.", "The rate is %g.", fpp);
	return fpp;
}

BbLayer
bb_plan_layer(const BbKind *kind, uint64_t capacity, double rate)
{
	rate = fmax(rate, LEAST_RATE);
	return (BbLayer){.shape = kind->plan(kind, (double) capacity, rate),
					 .capacity = capacity,
					 .rate = (float) rate};
}

static uint64_t
bytes_with(const BbKind *kind, const BbLayer *layer)
{
	return BB_FILTER_HEADER_SIZE + BB_LAYER_ENTRY_SIZE + kind->size(&layer->shape);
}

uint64_t
bb_plan_bytes(const BbRecipe *recipe)
{
	BbLayer layer = bb_plan_layer(recipe->kind, recipe->capacity, recipe->fpp);

	return bytes_with(recipe->kind, &layer);
}

BbPlan
bb_plan(const BbRecipe *recipe)
{
	const BbKind *kind = recipe->kind;

	for (uint64_t shards = 1;;)
	{
		BbLayer layer = bb_plan_layer(kind, (recipe->capacity + shards - 1) / shards, recipe->fpp);
		uint64_t bytes = bytes_with(kind, &layer);

		if (bytes <= BB_MAX_VALUE_SIZE)
			return (BbPlan){.recipe = *recipe,
							.bits = 8 * kind->size(&layer.shape) * shards,
							.bytes = bytes * shards,
							.shards = shards,
							.hashes = kind->hashes(&layer.shape)};
		shards = BB_MAX(shards + 1, bytes * shards / BB_MAX_VALUE_SIZE);
	}
}

BbPlan
bb_plan_for_size(const BbKind *kind, uint64_t capacity, double bytes)
{
	BbPlan plan = bb_plan(&(BbRecipe){kind, capacity, BB_LEAST_FPP});
	double too_low = BB_LEAST_FPP;

	if (!isfinite(bytes))
		bb_fail(BB_BAD_PARAMETER, "size must be finite", "Give the budget in bytes.",
				"The size is %g.", bytes);
	bytes = ceil(bytes);
	while ((double) plan.bytes > bytes)
	{
		too_low = plan.recipe.fpp;
		if (too_low == BB_MOST_FPP)
			bb_fail(BB_BAD_PARAMETER, "no filter for so many keys fits that size",
					"Allow more bytes, or lower the capacity.",
					"Even at a rate of 0.5, a %s filter for %" PRIu64 " keys takes %" PRIu64
					" bytes.",
					kind->name, capacity, plan.bytes);
		plan = bb_plan(&(BbRecipe){kind, capacity, fmin(too_low * SEARCH_STEP, BB_MOST_FPP)});
	}
	while (plan.recipe.fpp > too_low * (1 + 1e-6))
	{
		BbPlan middle = bb_plan(&(BbRecipe){kind, capacity, (too_low + plan.recipe.fpp) / 2});

		if ((double) middle.bytes > bytes)
			too_low = middle.recipe.fpp;
		else
			plan = middle;
	}
	return plan;
}
