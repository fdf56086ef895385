#include <stdlib.h>

#include "core/base/buffer.h"
#include "core/filter/batch.h"
#include "core/filter/list.h"
#include "core/filter/plan.h"
#include "core/filter/sort.h"

/* A search ends by comparing this many neighbours at once. */
#define NEIGHBOURS 8

/* With an index, this many nearly always cover a range. */
#define NEAREST 4

/* How many searches take their steps side by side, so that their loads overlap. */
#define LANES 64

/* With no more than half its capacity listed, a layer stays within it even when two are joined. */
uint64_t
bb_list_limit(const BbKind *kind, const BbLayer *layer)
{
	if (kind->insert == NULL)
		return 0;
	return BB_MIN((kind->size(&layer->shape) - 1) / bb_hash_size(kind), layer->capacity / 2);
}

static uint64_t *
hashes_of(const BbLayer *layer)
{
	return (uint64_t *) layer->data;
}

BB_INLINE bool
is_hash(const uint8_t *at, size_t words, BbHash hash)
{
	return ((bb_load64(at) ^ hash.first) | (words == 1 ? 0 : bb_load64(at + 8) ^ hash.second)) == 0;
}

BB_INLINE uint64_t
first_word(const BbLayer *layer, BbWindow *window, size_t words, size_t index)
{
	return bb_load64(bb_layer_read(layer, window, 8 * words * index, 8));
}

/* Where the ordered hashes stop having a smaller first word. */
static size_t
count_below(const BbLayer *layer, BbWindow *window, size_t words, uint64_t first, size_t guess)
{
	size_t low = guess;
	size_t high = guess;

	for (size_t step = NEIGHBOURS; low > 0 && first_word(layer, window, words, low - 1) >= first;
		 step *= 2)
		low -= BB_MIN(low, step);
	for (size_t step = NEIGHBOURS;
		 high < layer->ordered && first_word(layer, window, words, high) < first; step *= 2)
		high = BB_MIN(high + step, layer->ordered);
	while (low < high)
		if (first_word(layer, window, words, (low + high) / 2) < first)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

static __attribute__((noinline)) bool
search_widely(const BbLayer *layer, BbWindow *window, size_t words, BbHash hash, size_t guess)
{
	for (size_t at = count_below(layer, window, words, hash.first, guess);
		 at < layer->ordered && first_word(layer, window, words, at) == hash.first; at++)
		if (is_hash(bb_layer_read(layer, window, 8 * words * at, 8 * words), words, hash))
			return true;
	return false;
}

/*
 * Hashes are spread evenly, so the distance from the one at a guess tells how far off it is. Each
 * such step takes the square root of the error, which at first is that of the count.
 */
BB_INLINE int
steps_for(size_t count)
{
	return count <= NEIGHBOURS ? 0 : count <= 64 ? 1 : count <= 2048 ? 2 : count <= 262144 ? 3 : 4;
}

BB_INLINE size_t
better_guess(const BbLayer *layer, BbWindow *window, size_t words, uint64_t first, size_t guess)
{
	int64_t count = (int64_t) layer->ordered;
	int64_t apart =
		(int64_t) (first >> 32) - (int64_t) (first_word(layer, window, words, guess) >> 32);
	int64_t next = (int64_t) guess + ((apart * count + INT32_MAX) >> 32);

	return (size_t) BB_MIN(BB_MAX(next, 0), count - 1);
}

BB_INLINE bool
search_near(const BbLayer *layer, BbWindow *window, size_t words, BbHash hash, size_t guess)
{
	size_t count = layer->ordered;

	if (bb_unlikely(count < NEIGHBOURS))
		return search_widely(layer, window, words, hash, guess);

	size_t start = BB_MIN(guess - BB_MIN(guess, NEIGHBOURS / 2), count - NEIGHBOURS);
	const uint8_t *near = bb_layer_read(layer, window, 8 * words * start, 8 * words * NEIGHBOURS);
	bool found = false;

	for (size_t i = 0; i < NEIGHBOURS; i++)
		found |= is_hash(near + 8 * words * i, words, hash);

	bool starts_before = start == 0 || bb_load64(near) < hash.first;
	bool ends_after =
		start + NEIGHBOURS == count || bb_load64(near + 8 * words * (NEIGHBOURS - 1)) > hash.first;

	return bb_likely(found | (starts_before & ends_after))
			   ? found
			   : search_widely(layer, window, words, hash, guess);
}

static bool
is_appended(const BbLayer *layer, size_t words, BbHash hash)
{
	for (size_t i = layer->ordered; i < layer->filled; i++)
		if (is_hash(layer->data + 8 * words * i, words, hash))
			return true;
	return false;
}

BB_INLINE bool
search(const BbLayer *layer, BbWindow *window, size_t words, BbHash hash)
{
	size_t guess = bb_hash_scale(hash.first, layer->ordered);

	for (int step = steps_for(layer->ordered); step > 0; step--)
		guess = better_guess(layer, window, words, hash.first, guess);
	return search_near(layer, window, words, hash, guess) ||
		   (layer->filled > layer->ordered && is_appended(layer, words, hash));
}

bool
bb_list_contains(const BbKind *kind, const BbLayer *layer, BbWindow *window, BbHash hash)
{
	BbLayer placed = *layer;

	if (window != NULL && window->source->data == NULL)
		return search(layer, window, kind->hash_words, hash);
	if (window != NULL)
		placed.data = (uint8_t *) window->source->data + layer->offset;
	return kind->hash_words == 1 ? search(&placed, NULL, 1, hash) : search(&placed, NULL, 2, hash);
}

BB_INLINE void
search_all(BbLayer layer, size_t words, const uint64_t *hashes, size_t count, bool *found)
{
	for (size_t done = 0; done < count; done += LANES, hashes += words * LANES)
	{
		size_t lanes = BB_MIN(count - done, LANES);
		uint32_t guesses[LANES];

		for (size_t i = 0; i < lanes; i++)
			guesses[i] = (uint32_t) bb_hash_scale(hashes[words * i], layer.ordered);
		for (int step = steps_for(layer.ordered); step > 0; step--)
			for (size_t i = 0; i < lanes; i++)
				guesses[i] =
					(uint32_t) better_guess(&layer, NULL, words, hashes[words * i], guesses[i]);
		for (size_t i = 0; i < lanes; i++)
			found[done + i] |=
				search_near(&layer, NULL, words, bb_hash_at(hashes, i, words), guesses[i]);
	}
}

void
bb_list_index(const BbKind *kind, BbLayer *layer)
{
	size_t count = layer->ordered;

	if (!layer->listed || count < NEAREST)
		return;
	layer->starts = bb_alloc_zero(count * sizeof(uint32_t));
	for (size_t i = 0; i < count; i++)
	{
		bb_pace(i);
		layer->starts[bb_hash_scale(hashes_of(layer)[i * kind->hash_words], count)]++;
	}
	for (size_t i = 0, before = 0; i < count; i++)
	{
		size_t start = BB_MIN(before, count - NEAREST);

		before += layer->starts[i];
		layer->starts[i] = (uint32_t) start;
	}
}

BB_INLINE void
look_up_all(const BbLayer *layer, size_t words, const uint64_t *hashes, size_t count, bool *found)
{
	const uint32_t *starts = layer->starts;
	const uint8_t *list = layer->data;
	size_t listed = layer->ordered;

	for (size_t done = 0; done < count; done += LANES, hashes += words * LANES)
	{
		size_t lanes = BB_MIN(count - done, LANES);
		uint32_t places[LANES];

		for (size_t i = 0; i < lanes; i++)
		{
			places[i] = starts[bb_hash_scale(hashes[words * i], listed)];
			__builtin_prefetch(list + 8 * words * places[i]);
		}
		for (size_t i = 0; i < lanes; i++)
		{
			BbHash hash = bb_hash_at(hashes, i, words);
			const uint8_t *near = list + 8 * words * places[i];
			bool is_found = false;

#pragma GCC unroll 4
			for (size_t j = 0; j < NEAREST; j++)
				is_found |= is_hash(near + 8 * words * j, words, hash);
			if (bb_unlikely(bb_load64(near + 8 * words * (NEAREST - 1)) <= hash.first))
				is_found = search_widely(layer, NULL, words, hash, places[i]);
			found[done + i] |= is_found;
		}
	}
}

void
bb_list_probe(const BbKind *kind, const BbLayer *layer, const uint64_t *hashes, size_t count,
			  bool *found)
{
	if (layer->starts != NULL && kind->hash_words == 1)
		look_up_all(layer, 1, hashes, count, found);
	else if (layer->starts != NULL)
		look_up_all(layer, 2, hashes, count, found);
	else if (kind->hash_words == 1)
		search_all(*layer, 1, hashes, count, found);
	else
		search_all(*layer, 2, hashes, count, found);
	for (size_t i = 0; layer->filled > layer->ordered && i < count; i++)
		found[i] |= is_appended(layer, kind->hash_words, bb_hash_at(hashes, i, kind->hash_words));
}

static int
compare(BbHash a, BbHash b)
{
	return a.first != b.first ? (a.first < b.first ? -1 : 1)
							  : (a.second > b.second) - (a.second < b.second);
}

static int
compare_wide(const void *a, const void *b)
{
	return compare(bb_hash_at(a, 0, 2), bb_hash_at(b, 0, 2));
}

bool
bb_list_is_consistent(const BbKind *kind, const BbLayer *layer)
{
	uint64_t keys = 0;
	uint32_t copies = 0;
	BbHash last = {0};

	for (size_t i = 0; i < layer->filled; i++)
	{
		const uint8_t *at = layer->data + i * bb_hash_size(kind);
		BbHash hash = {bb_load64(at), kind->hash_words == 2 ? bb_load64(at + 8) : 0};
		int order = i == 0 ? 1 : compare(hash, last);

		copies = order == 0 ? copies + 1 : 1;
		if (order < 0 || copies > kind->most_copies)
			return false;
		keys += order;
		last = hash;
		bb_pace(i);
	}
	return layer->origin == BB_OF_KEYS ? keys == layer->keys : keys >= layer->keys;
}

void
bb_list_put_in_order(const BbKind *kind, BbLayer *layer)
{
	size_t words = kind->hash_words;
	uint64_t *hashes = hashes_of(layer);
	size_t old = layer->ordered;
	size_t added = layer->filled - old;

	if (added == 0)
		return;

	uint64_t *news = memcpy(bb_alloc(8 * words * added), hashes + words * old, 8 * words * added);

	if (words == 1)
		bb_sort_hashes(news, added);
	else
		qsort(news, added, 16, compare_wide);
	while (added > 0)
	{
		BbHash hash = bb_hash_at(news, added - 1, words);
		bool takes_old = old > 0 && compare(bb_hash_at(hashes, old - 1, words), hash) > 0;

		bb_hash_put(hashes, old + added - 1, words,
					takes_old ? bb_hash_at(hashes, old - 1, words) : hash);
		old -= takes_old;
		added -= !takes_old;
		bb_pace(old + added);
	}
	bb_free(news);
	layer->ordered = layer->keys = 0;
	for (size_t i = 0, copies = 0; i < layer->filled; i++)
	{
		BbHash hash = bb_hash_at(hashes, i, words);
		bool repeats = i > 0 && compare(hash, bb_hash_at(hashes, layer->ordered - 1, words)) == 0;

		copies = repeats ? copies + 1 : 1;
		layer->keys += !repeats;
		bb_hash_put(hashes, layer->ordered, words, hash);
		layer->ordered += copies <= kind->most_copies;
	}
	layer->filled = layer->ordered;
}

bool
bb_table_takes_all(const BbKind *kind, BbLayer *layer, const uint64_t *hashes, size_t count)
{
	for (size_t at = 0; at < count && !layer->jammed; at += BB_HASH_BATCH)
	{
		bb_check_cancel();
		kind->insert(layer, hashes + at * kind->hash_words, BB_MIN(count - at, BB_HASH_BATCH),
					 UINT64_MAX);
	}
	return !layer->jammed;
}

/* Repeated keys can jam a table that has room, and then a larger one must do. */
void
bb_list_to_table(const BbKind *kind, BbLayer *layer)
{
	BbLayer table = *layer;

	if (!layer->listed)
		return;
	bb_list_put_in_order(kind, layer);
	for (;; table.shape = kind->plan(kind, (double) table.capacity, table.rate))
	{
		table.listed = table.jammed = false;
		table.keys = table.filled = table.ordered = 0;
		bb_check_value_size((double) kind->size(&table.shape));
		bb_layer_allocate(kind, &table, NULL, 0);
		if (bb_table_takes_all(kind, &table, hashes_of(layer), layer->filled))
			break;
		bb_free(table.allocation);
		table.capacity += table.capacity / 8 + 1;
	}

	/* In a union, when a list gives way depends on the order, so there only the fill counts. */
	if (kind->place_bits != 0)
		table.keys = layer->united > 0 ? 0 : layer->keys;
	table.stale = true;
	bb_layer_measure(kind, &table);
	bb_free(layer->allocation);
	*layer = table;
}

void
bb_list_tidy(const BbKind *kind, BbLayer *layer)
{
	if (!layer->listed)
		return;
	bb_list_put_in_order(kind, layer);
	if (layer->filled > bb_list_limit(kind, layer))
		bb_list_to_table(kind, layer);
}

size_t
bb_list_add(const BbKind *kind, BbLayer *layer, const uint64_t *hashes, size_t count)
{
	size_t size = bb_hash_size(kind);
	size_t taken = 0;

	while (taken < count)
	{
		if (layer->filled == layer->room)
		{
			bb_list_tidy(kind, layer);
			if (!layer->listed)
				break;

			/* At least as many new hashes as old ones pay for the next ordering. */
			uint64_t room = BB_MIN(layer->filled + BB_MAX(layer->filled, count - taken),
								   2 * bb_list_limit(kind, layer) + 1);
			uint8_t *grown = memcpy(bb_alloc(room * size), layer->data, layer->filled * size);

			bb_free(layer->allocation);
			layer->allocation = layer->data = grown;
			layer->room = room;
		}

		size_t step = BB_MIN(count - taken, layer->room - layer->filled);

		memcpy(layer->data + layer->filled * size, hashes + taken * kind->hash_words, step * size);
		layer->filled += step;
		taken += step;
	}
	return taken;
}

/* A count that has reached the most stays there, as it would in the table. */
void
bb_list_remove(const BbKind *kind, BbLayer *layer, BbHash hash)
{
	BB_ASSERT(kind->hash_words == 1 && layer->ordered == layer->filled);

	uint64_t *hashes = hashes_of(layer);
	size_t at = count_below(layer, NULL, 1, hash.first, bb_hash_scale(hash.first, layer->ordered));
	size_t copies = 0;

	while (at + copies < layer->filled && hashes[at + copies] == hash.first)
		copies++;
	if (copies == 0 || copies >= kind->most_copies)
		return;
	layer->ordered = --layer->filled;
	layer->keys -= copies == 1 && layer->keys > 0;
	memmove(hashes + at, hashes + at + 1, (layer->filled - at) * sizeof(uint64_t));
}

void
bb_list_keep_common(const BbKind *kind, BbLayer *layer, const BbLayer *other)
{
	size_t words = kind->hash_words;
	uint64_t *hashes = hashes_of(layer);
	size_t kept = 0;

	BB_ASSERT(kind->most_copies == 1);
	bb_list_put_in_order(kind, layer);
	for (size_t at = 0; at < layer->filled; at += BB_HASH_BATCH)
	{
		size_t step = BB_MIN(layer->filled - at, BB_HASH_BATCH);
		bool found[BB_HASH_BATCH] = {false};

		bb_check_cancel();
		bb_layer_probe(kind, other, hashes + at * words, step, found);
		for (size_t i = 0; i < step; i++)
		{
			bb_hash_put(hashes, kept, words, bb_hash_at(hashes, at + i, words));
			kept += found[i];
		}
	}
	layer->keys = layer->filled = layer->ordered = kept;
}
