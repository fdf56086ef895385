#include <stdlib.h>

#include "core/bsi/iterator.h"
#include "core/bsi/writer.h"
#include "support/bsi_model.h"
#include "support/host.h"

typedef struct Pair
{
	int64_t id;
	int64_t value;
} Pair;

MapModel
map_random(Model ids, uint64_t *seed)
{
	MapModel map = {ids, bb_alloc(ids.count * sizeof(int64_t))};
	uint64_t shape = test_random(seed) % 8;
	uint64_t drop = test_random(seed) % 64;

	for (size_t i = 0; i < ids.count; i++)
	{
		int64_t any = (int64_t) test_random(seed);
		int64_t choices[] = {any >> drop,
							 (int64_t) ((uint64_t) any >> 1 >> drop),
							 any >> test_random(seed) % 64,
							 any % 3,
							 any % 1000 == 0 ? any >> drop : 0,
							 (int64_t) i - 70000,
							 any % 2 == 0 ? INT64_MIN + (any & 2) : INT64_MAX - (any & 2),
							 (int64_t) drop / 2 - 2};

		map.values[i] = choices[shape];
	}
	return map;
}

MapModel
map_of(const BbSource *bsi)
{
	BbBsiIterator pairs;

	bb_bsi_iterator_open(&pairs, bsi, NULL);

	MapModel map = {{0}, bb_alloc(pairs.bsi.count * sizeof(int64_t))};

	for (int64_t id, value; bb_bsi_iterator_next(&pairs, &id, &value); model_add(&map.ids, id))
		map.values[map.ids.count] = value;
	bb_bsi_iterator_close(&pairs);
	return map;
}

BbBuffer
map_bsi(const MapModel *map, uint32_t scale)
{
	return bb_bsi_from_sorted(map->ids.ids, map->values, map->ids.count, scale);
}

bool
map_matches(const MapModel *map, uint32_t scale, BbBuffer bsi)
{
	BbBuffer wanted = map_bsi(map, scale);
	bool same = bsi.size == wanted.size && memcmp(bsi.data, wanted.data, bsi.size) == 0;

	bb_bsi_validate(bsi.data, bsi.size);
	bb_buffer_free(&wanted);
	bb_buffer_free(&bsi);
	return same;
}

/* The results of a foreign value keep its encodings, so they are compared by content. */
static bool
has_ids(const Model *wanted, BbBuffer bitmap)
{
	BbSource source = bb_buffer_source(&bitmap);
	Model got = model_of(&source);

	bb_bitmap_validate(bitmap.data, bitmap.size);
	return model_order(&got, wanted) == 0;
}

static bool
lists_pairs(const BbSource *bsi, const BbSource *within, const Pair *pairs, size_t count)
{
	BbBsiIterator iterator;
	size_t done = 0;

	bb_bsi_iterator_open(&iterator, bsi, within);
	for (Pair pair; bb_bsi_iterator_next(&iterator, &pair.id, &pair.value); done++)
		if (done == count || pair.id != pairs[done].id || pair.value != pairs[done].value)
			return false;
	bb_bsi_iterator_close(&iterator);
	return done == count;
}

static bool
finds_range(BbBsi *bsi, BbReader *within, const Pair *pairs, size_t count, uint64_t *seed)
{
	int64_t ends[2] = {INT64_MIN, INT64_MAX};
	Model wanted = {0};

	for (size_t i = 0; i < 2 && count > 0; i++)
		if (test_random(seed) % 4 != 0)
			ends[i] = pairs[test_random(seed) % count].value ^ (int64_t) (test_random(seed) % 2);
	for (size_t i = 0; i < count; i++)
		if (pairs[i].value >= ends[0] && pairs[i].value <= ends[1])
			model_add(&wanted, pairs[i].id);
	return bb_bsi_count_where(bsi, within, ends[0], ends[1]) == wanted.count &&
		   has_ids(&wanted, bb_bsi_where(bsi, within, ends[0], ends[1]));
}

static int
least_first(const void *left, const void *right)
{
	const Pair *a = left;
	const Pair *b = right;

	return a->value != b->value ? (a->value < b->value ? -1 : 1) : a->id < b->id ? -1 : 1;
}

/* It reorders the pairs. Complementing the values turns the order round, but not that of ties. */
static bool
ranks(BbBsi *bsi, BbReader *within, Pair *pairs, size_t count, uint64_t *seed)
{
	bool greatest = test_random(seed) % 2;
	uint64_t wanted[] = {1, 1 + test_random(seed) % 2100, 1 + test_random(seed) % (count + 1),
						 count + test_random(seed) % 2 + (count == 0)};

	for (size_t i = 0; greatest && i < count; i++)
		pairs[i].value = ~pairs[i].value;
	qsort(pairs, count, sizeof(Pair), least_first);
	for (const uint64_t *rank = wanted; rank < wanted + 4; rank++)
	{
		Model best = {0};
		int64_t value;

		for (size_t i = 0; i < BB_MIN(*rank, count); i++)
			model_add(&best, pairs[i].id);
		bb_sort_ids(best.ids, best.count);
		if (!has_ids(&best, bb_bsi_best(bsi, within, *rank, greatest)) ||
			bb_bsi_nth(bsi, within, *rank, greatest, &value) != (*rank <= count) ||
			(*rank <= count && (greatest ? ~value : value) != pairs[*rank - 1].value))
			return false;
	}
	return true;
}

const char *
map_disagreement(const MapModel *map, const BbSource *source, const Model *within, uint64_t *seed)
{
	BbBuffer within_bytes = model_bitmap(within != NULL ? within : &(Model){0});
	BbSource within_source = bb_buffer_source(&within_bytes);
	Pair *pairs = bb_alloc(map->ids.count * sizeof(Pair));
	BbReader reader;
	BbReader *part = within != NULL ? &reader : NULL;
	Model ids = {0};
	BbWide total = 0;
	uint64_t count;
	BbBsi bsi;

	bb_reader_open(&reader, &within_source);
	bb_bsi_open(&bsi, source);
	for (size_t i = 0, j = 0; i < map->ids.count; i++)
	{
		while (within != NULL && j < within->count && within->ids[j] < map->ids.ids[i])
			j++;
		if (within != NULL && (j == within->count || within->ids[j] != map->ids.ids[i]))
			continue;
		pairs[ids.count] = (Pair){map->ids.ids[i], map->values[i]};
		total += map->values[i];
		model_add(&ids, map->ids.ids[i]);
	}
	for (int i = 0; i < 8 && map->ids.count > 0; i++)
	{
		int64_t id = map->ids.ids[test_random(seed) % map->ids.count] ^ i % 2;
		int64_t value;

		if (bb_bsi_get(&bsi, id, &value) != model_has(&map->ids, id) ||
			(model_has(&map->ids, id) && value != map->values[model_below(&map->ids, id)]))
			return "get";
	}
	if (!lists_pairs(source, within != NULL ? &within_source : NULL, pairs, ids.count))
		return "pairs";
	if (!has_ids(&ids, bb_bsi_ids(&bsi, part)) || bb_bsi_count(&bsi, part) != ids.count)
		return "ids";
	if (bb_bsi_total(&bsi, part, &count) != total || count != ids.count)
		return "total";
	if (within != NULL)
	{
		BbBuffer kept = bb_bsi_restrict(&bsi, part);
		BbSource kept_source = bb_buffer_source(&kept);

		bb_bsi_validate(kept.data, kept.size);
		if (!lists_pairs(&kept_source, NULL, pairs, ids.count))
			return "restrict";
	}
	for (int i = 0; i < 3; i++)
		if (!finds_range(&bsi, part, pairs, ids.count, seed))
			return "range";
	return ranks(&bsi, part, pairs, ids.count, seed) ? NULL : "ranks";
}
