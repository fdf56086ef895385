/* Maps against the model, in memory and stored, across the borders of words and stripes. */
#include "core/bsi/sum.h"
#include "support/bsi_model.h"
#include "unit/check.h"

/* Ids of any shape; or just about a whole number of stripes, in a run or spread out. */
static Model
random_ids(uint64_t *seed)
{
	static const uint64_t counts[] = {0, 1, 63, 64, 65, 1025, 65535, 65536, 65537, 131072, 140000};
	static const uint64_t gaps[] = {1, 1, 3, 40, 200000};
	uint64_t count = counts[test_random(seed) % 11];
	uint64_t gap = gaps[test_random(seed) % 5];
	int64_t id = -(int64_t) (test_random(seed) % 100000);
	Model ids = {0};

	if (test_random(seed) % 4 == 0)
		return model_random(seed);
	while (ids.count < count)
		model_add(&ids, id += (int64_t) (1 + test_random(seed) % gap));
	return ids;
}

/* Some of the ids, in one stretch or all over, and some that lie beside them. */
static Model
random_part(const Model *ids, uint64_t *seed)
{
	uint64_t odds = (uint64_t) 1 << test_random(seed) % 4 * 4;
	size_t first = test_random(seed) % 2 * (test_random(seed) % (ids->count + 1));
	size_t end = test_random(seed) % 3 == 0 ? BB_MIN(first + 3000, ids->count) : ids->count;
	Model part = {0};

	for (size_t i = first; i < end; i++)
		if (test_random(seed) % odds == 0)
			model_add(&part, ids->ids[i] ^ (odds > 1 && test_random(seed) % 4 == 0));
	model_tidy(&part);
	return part;
}

static BbSource
as_source(BbBuffer bytes, bool stored)
{
	return stored ? test_stored_source(bytes.data, bytes.size) : bb_buffer_source(&bytes);
}

TEST(bsi_answers_as_the_model)
{
	for (uint64_t round = 0; round < 60; round++)
	{
		uint64_t seed = round + 1000 * (uint64_t) bb_simd_level;
		MapModel map = map_random(random_ids(&seed), &seed);
		Model part = random_part(&map.ids, &seed);
		BbBuffer bytes = map_bsi(&map, 0);
		BbSource source = as_source(bytes, round % 2);

		bb_bsi_validate(bytes.data, bytes.size);

		const char *wrong = map_disagreement(&map, &source, round % 3 ? &part : NULL, &seed);

		if (wrong != NULL)
			test_fail(__FILE__, __LINE__, wrong);
		test_host_reset();
	}
}

/* False if a total does not fit. */
static bool
model_sum(const MapModel *a, BbWide a_factor, const MapModel *b, BbWide b_factor, MapModel *sum)
{
	bool fits = true;

	sum->ids = model_combine(BB_OR, &a->ids, &b->ids);
	sum->values = bb_alloc(sum->ids.count * sizeof(int64_t));
	for (size_t at = 0, i = 0, j = 0; at < sum->ids.count; at++)
	{
		int64_t id = sum->ids.ids[at];
		BbWide left = i < a->ids.count && a->ids.ids[i] == id ? a->values[i++] * a_factor : 0;
		BbWide right = j < b->ids.count && b->ids.ids[j] == id ? b->values[j++] * b_factor : 0;

		sum->values[at] = (int64_t) (left + right);
		fits &= sum->values[at] == left + right;
	}
	return fits;
}

static void
narrow_values(MapModel *map, int bits)
{
	for (size_t i = 0; i < map->ids.count; i++)
		map->values[i] %= (int64_t) 1 << bits;
}

TEST(bsi_adds_and_subtracts_as_the_model)
{
	for (uint64_t round = 0; round < 48; round++)
	{
		uint64_t seed = round + 1000 * (uint64_t) bb_simd_level;
		MapModel a = map_random(random_ids(&seed), &seed);
		MapModel b = map_random(round % 5 == 0 ? a.ids : random_ids(&seed), &seed);
		uint32_t a_scale = round % 3 == 1 && a.ids.count > 0 ? 3 : 0;
		uint32_t b_scale = round % 3 == 2 && b.ids.count > 0 ? 2 : 0;
		bool subtract = round / 2 % 2;
		MapModel wanted;

		if (round % 3 != 0)
		{
			narrow_values(&a, 52);
			narrow_values(&b, 52);
		}

		BbSource left = as_source(map_bsi(&a, a_scale), round % 2);
		BbSource right = as_source(map_bsi(&b, b_scale), round % 2);

		if (model_sum(&a, bb_power_of_ten(b_scale), &b,
					  bb_power_of_ten(a_scale) * (subtract ? -1 : 1), &wanted))
			CHECK(map_matches(&wanted, a_scale + b_scale, bb_bsi_combine(&left, &right, subtract)));
		else
			CHECK_FAILS(BB_OUT_OF_RANGE, bb_bsi_combine(&left, &right, subtract));
		test_host_reset();
	}
}

/* Each id gets four huge values that cancel, and its own; so sums overflow on the way. */
TEST(bsi_sums_pairs_in_any_order_and_between_workers)
{
	for (uint64_t round = 0; round < 8; round++)
	{
		uint64_t seed = round + 1000 * (uint64_t) bb_simd_level;
		MapModel map = map_random(random_ids(&seed), &seed);
		size_t count = 5 * map.ids.count;
		BbSum sums[2] = {{0}, {0}};

		for (size_t step = 0; step < count; step++)
		{
			size_t at = step * (round % 2 ? 1000003 : 1) % count;
			int64_t units = at % 5 == 4 ? map.values[at / 5] : at % 5 < 2 ? INT64_MAX : -INT64_MAX;

			bb_sum_add_pair(&sums[test_random(&seed) % 2], map.ids.ids[at / 5],
							(BbDecimal){units, 0});
		}
		bb_sum_compact(&sums[1]);

		uint8_t *saved = bb_alloc(bb_sum_saved_size(&sums[1]));

		bb_sum_save(&sums[1], saved);
		bb_sum_absorb(&sums[0], &(BbSaved){saved, bb_sum_saved_size(&sums[1]), true});
		CHECK(map_matches(&map, 0, bb_sum_finish(&sums[0])));
		test_host_reset();
	}
}

TEST(bsi_reads_only_what_a_question_needs)
{
	uint64_t seed = 1;
	MapModel map = {{0}, bb_alloc(10 * BB_CHUNK_IDS * sizeof(int64_t))};
	int64_t value;
	uint64_t count;
	BbBsi bsi;

	for (int64_t id = 0; id < 10 * BB_CHUNK_IDS; id++)
	{
		model_add(&map.ids, id);
		map.values[id] = (int64_t) (test_random(&seed) >> 4);
	}

	BbSource source = as_source(map_bsi(&map, 0), true);

	CHECK(source.size < map.ids.count * 61 / 8);
	bb_bsi_open(&bsi, &source);
	bb_bsi_total(&bsi, NULL, &count);
	CHECK(bb_bsi_get(&bsi, 300000, &value) && value == map.values[300000]);
	CHECK(test_host.fetched_bytes < source.size / 100);
	bb_bsi_count_where(&bsi, NULL, value, INT64_MAX);
	CHECK(test_host.fetched_bytes < source.size / 2);
}
