/*
 * Adding keys, removing them, and starting generations.
 *
 * A full filter grows by layers of doubling capacity and falling rate (Almeida, Baquero, Preguica
 * and Hutchison, "Scalable Bloom Filters"). Keys go to the newest generation, and there to a layer
 * that they test present in already, if there is one, so that repeats cause no growth.
 */
#include <inttypes.h>

#include "core/filter/filter.h"
#include "core/filter/list.h"

/*
 * After n layers, the next has this share of the generation's rate over n (n + 1). These add up to
 * the share, which leaves the rest of "twice the rate" for layers that end up a little too full.
 */
#define GROWTH_RATE_SHARE 0.6

/* Spares a tiny filter its first few doublings, each of which would slow every probe. */
#define LEAST_GROWTH 256

static _Noreturn void
refuse_for_kind(const BbKind *kind, const char *message, const char *hint)
{
	bb_fail(BB_UNSUPPORTED, message, hint, "The filter's kind is %s.", kind->name);
}

void
bb_filter_check_add(const BbRecipe *recipe)
{
	if (recipe->kind == NULL)
		bb_fail(BB_BAD_PARAMETER, "cannot add to a filter that has no shape",
				"Start from bloom_empty(capacity).",
				"The filter comes from an aggregate over no rows, whose call has no constant "
				"capacity.");
	if (recipe->kind->insert == NULL)
		refuse_for_kind(recipe->kind, "cannot add keys to this kind of filter",
						"Build it from all of its keys with bloom_agg, or use another kind.");
}

void
bb_filter_check_remove(const BbRecipe *recipe)
{
	if (recipe->kind != NULL && recipe->kind->remove == NULL)
		refuse_for_kind(recipe->kind, "cannot remove keys from this kind of filter",
						"Use the counting or cuckoo kind.");
}

double
bb_growth_rate(double rate, double layers)
{
	return rate * (GROWTH_RATE_SHARE / (layers * (layers + 1)));
}

BbLayer *
bb_filter_grow(BbFilter *filter, uint64_t capacity)
{
	const BbKind *kind = filter->recipe.kind;
	double rate = 0;
	double count = 0;

	for (uint32_t i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].age == 0)
		{
			rate = BB_MAX(rate, filter->layers[i].rate);
			count++;
		}
	rate = bb_growth_rate(rate, count);

	BbLayer layer = bb_plan_layer(kind, capacity, rate);
	uint64_t used = bb_filter_size(filter) + BB_LAYER_ENTRY_SIZE;

	/* Near the size limit a smaller layer is better than an error, unless it must take all keys. */
	while (kind->insert != NULL && layer.capacity > LEAST_GROWTH &&
		   used + kind->size(&layer.shape) > BB_MAX_VALUE_SIZE)
		layer = bb_plan_layer(kind, layer.capacity / 2, rate);
	layer.grown = kind->insert != NULL;
	return bb_filter_append(filter, &layer);
}

static uint64_t
most_keys(const BbKind *kind, const BbLayer *layer)
{
	return kind->keeps_rate ? layer->capacity : UINT64_MAX;
}

static BbLayer *
layer_with_room(BbFilter *filter)
{
	for (BbLayer *layer = filter->layers; layer < filter->layers + filter->layer_count; layer++)
		if (layer->age == 0 && !layer->jammed &&
			layer->keys < most_keys(filter->recipe.kind, layer))
			return layer;
	return NULL;
}

static uint64_t
next_capacity(const BbFilter *filter)
{
	uint64_t capacity = LEAST_GROWTH;

	for (uint32_t i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].age == 0)
			capacity = BB_MAX(capacity, 2 * filter->layers[i].capacity);
	return capacity;
}

typedef struct Batch
{
	size_t count;
	uint64_t hashes[2 * BB_HASH_BATCH];
} Batch;

/*
 * Let a layer take the keys that test present in it, or add them to the refused if it jams. The
 * others become the rest, whose hashes these may be.
 */
static void
absorb_repeats(const BbKind *kind, BbLayer *layer, const uint64_t *hashes, size_t count,
			   Batch *rest, Batch *refused)
{
	bool found[BB_HASH_BATCH] = {false};
	size_t words = kind->hash_words;
	size_t left = 0;
	BbLayer known = *layer;

	BB_ASSERT(count <= BB_HASH_BATCH);

	/* What has been appended to such a list is repeats, which would make each probe longer. */
	known.filled = known.listed ? known.ordered : known.filled;
	bb_layer_probe(kind, &known, hashes, count, found);
	for (size_t i = 0; i < count; i++)
	{
		if (kind->remove != NULL && found[i] &&
			bb_layer_insert(kind, layer, hashes + i, 1, UINT64_MAX) == 0)
			refused->hashes[refused->count++] = hashes[i];
		bb_hash_put(rest->hashes, left, words, bb_hash_at(hashes, i, words));
		left += !found[i];
	}
	rest->count = left;
}

/* Another layer counts them among its keys already. */
static void
add_refused(BbFilter *filter, const Batch *refused)
{
	for (size_t done = 0; done < refused->count;)
	{
		BbLayer *target = layer_with_room(filter);

		if (target == NULL)
			target = bb_filter_grow(filter, next_capacity(filter));

		uint64_t keys = target->keys;

		done += bb_layer_insert(filter->recipe.kind, target, refused->hashes + done,
								refused->count - done, UINT64_MAX);
		target->keys = target->listed ? target->keys : keys;
	}
}

static void
add_batch(BbFilter *filter, const uint64_t *hashes, size_t count)
{
	const BbKind *kind = filter->recipe.kind;
	Batch rest;
	Batch refused;

	refused.count = 0;
	while (count > 0)
	{
		BbLayer *target = layer_with_room(filter);

		/* A filter that does not grow must get every bit that Guava would set. */
		for (uint32_t i = filter->layer_count; kind->keeps_rate && count > 0 && i-- > 0;)
		{
			if (filter->layers[i].age != 0 || &filter->layers[i] == target)
				continue;
			bb_check_cancel();
			absorb_repeats(kind, &filter->layers[i], hashes, count, &rest, &refused);
			hashes = rest.hashes;
			count = rest.count;
		}
		if (count == 0)
			break;
		if (target == NULL)
			target = bb_filter_grow(filter, next_capacity(filter));

		size_t taken = bb_layer_insert(kind, target, hashes, count, most_keys(kind, target));

		hashes += taken * kind->hash_words;
		count -= taken;
	}
	add_refused(filter, &refused);
}

void
bb_filter_add(BbFilter *filter, const uint64_t *hashes, size_t count)
{
	bb_filter_check_add(&filter->recipe);
	for (uint32_t i = 0; count > 0 && i < filter->layer_count; i++)
		bb_layer_before_adding(filter->recipe.kind, &filter->layers[i]);
	for (size_t at = 0; at < count; at += BB_HASH_BATCH)
	{
		bb_check_cancel();
		add_batch(filter, hashes + at * filter->recipe.kind->hash_words,
				  BB_MIN(count - at, BB_HASH_BATCH));
	}
}

/* If two layers claim the key, one may be wrong, and removing it there would lose another key. */
void
bb_filter_remove(BbFilter *filter, BbHash hash)
{
	const BbKind *kind = filter->recipe.kind;
	BbLayer *owner = NULL;

	bb_filter_check_remove(&filter->recipe);
	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		bb_list_tidy(kind, &filter->layers[i]);
		if (!bb_layer_contains(kind, &filter->layers[i], NULL, hash))
			continue;
		if (owner != NULL)
			return;
		owner = &filter->layers[i];
	}
	if (owner == NULL)
		return;
	if (owner->listed)
		bb_list_remove(kind, owner, hash);
	else
		kind->remove(owner, hash);
	owner->stale = true;
}

void
bb_filter_rotate(BbFilter *filter, int64_t keep)
{
	const BbRecipe *recipe = &filter->recipe;
	uint32_t kept = 0;

	if (keep < 1)
		bb_fail(BB_BAD_PARAMETER, "a rotation must keep at least one generation",
				"Count the new generation too.", "The number to keep is %" PRId64 ".", keep);
	if (keep > BB_MOST_LAYERS)
		bb_fail(BB_PAST_LIMIT, "filter would have too many generations", "Rotate less often.",
				"The number to keep is %" PRId64 ", and the limit is %d.", keep, BB_MOST_LAYERS);
	if (recipe->kind == NULL)
		return;
	if (recipe->kind->insert == NULL)
		refuse_for_kind(recipe->kind, "cannot rotate this kind of filter",
						"Use a kind that keys can be added to, such as blocked.");
	for (uint32_t i = 0; i < filter->layer_count; i++)
	{
		if (++filter->layers[i].age < keep)
			filter->layers[kept++] = filter->layers[i];
		else
			bb_free(filter->layers[i].allocation);
	}
	filter->layer_count = kept;
	bb_filter_append_small(filter, recipe->fpp / (double) keep);
}
