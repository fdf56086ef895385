/* Removal, against a plain count of each key's adds. */
#include "unit/filter_support.h"

#define KEYS 3000

static const BbKind *const removing_kinds[] = {&bb_kind_counting, &bb_kind_cuckoo};

/* The rate is high, so that keys often share places and are claimed by the wrong layer. */
TEST(removal_never_loses_another_key)
{
	for (EACH_OF(kind, removing_kinds))
	{
		BbRecipe recipe = {*kind, 200, 0.1};
		BbFilter filter = empty(recipe);
		uint32_t *adds = bb_alloc_zero(KEYS * sizeof(*adds));
		uint64_t seed = 7;

		for (int step = 1; step <= 60000; step++)
		{
			uint64_t key = test_random(&seed) % (step % 5 == 0 ? 4 : KEYS);

			if (adds[key] > 0 && test_random(&seed) % 100 < (step < 30000 ? 40 : 80))
			{
				bb_filter_remove(&filter, hash_of(*kind, key));
				adds[key]--;
			}
			else
			{
				add(&filter, key, key + 1);
				adds[key]++;
			}
			if (step % 9000 == 0)
			{
				BbFilter other = built(recipe, step / 100, step / 100 + 60);

				bb_filter_unite(&filter, &other);
				for (int i = 0; i < 60; i++)
					adds[step / 100 + i]++;
			}
			if (step % 500 != 0)
				continue;
			filter = stored(&filter);
			for (key = 0; key < KEYS; key++)
				CHECK(adds[key] == 0 || holds_all(&filter, key, key + 1));
		}
		CHECK(filter.layer_count > 1);
	}
}

/* Key k has this many rows. With "most" at 0, they vary from 1 to 20. */
static uint64_t
rows_of(uint64_t key, uint64_t most)
{
	return most != 0 ? most : 1 + key % 20;
}

static BbFilter
built_from_rows(BbRecipe recipe, uint64_t keys, uint64_t most)
{
	BbBuilder builder;

	start_builder(&builder, recipe);
	for (uint64_t row = 0; row < 20; row++)
		for (uint64_t key = 0; key < keys; key++)
			feed(&builder, key, key + (row < rows_of(key, most)));

	BbFilter filter = loaded(finish(&builder));

	bb_builder_free(&builder);
	return filter;
}

TEST(a_build_counts_every_row)
{
	for (EACH_OF(kind, removing_kinds))
		for (uint64_t keys = 1; !is_spare_level() && keys < 20000; keys += 1 + keys * 2)
			for (uint64_t trial = 0; trial < 10; trial++)
			{
				uint64_t most = trial / 2;
				bool fitted = trial % 2 == 0;
				BbRecipe recipe = {*kind, fitted ? 0 : 1 + keys / 9, fitted ? 1e-6 : 0.1};
				BbFilter filter = built_from_rows(recipe, keys, most);

				CHECK(!fitted || (filter.layer_count == 1 && filter.recipe.capacity == keys));
				for (uint64_t key = 0; key < keys; key++)
					for (uint64_t row = 1; row < rows_of(key, most); row++)
						bb_filter_remove(&filter, hash_of(*kind, key));
				CHECK(holds_all(&filter, 0, keys));
				for (uint64_t key = 0; key < keys / 2; key++)
					bb_filter_remove(&filter, hash_of(*kind, key));
				CHECK(holds_all(&filter, keys / 2, keys));
				if (fitted && most >= 1 && most <= 3)
					CHECK(count_present(&filter, 0, keys / 2) <= keys / 1000);
				bb_filter_free(&filter);
			}
}

TEST(removed_keys_leave_room_for_new_ones)
{
	for (EACH_OF(kind, removing_kinds))
	{
		BbFilter filter = built((BbRecipe){*kind, 5000, 0.001}, 0, 4900);

		for (uint64_t first = 0; first < 100000; first += 1000)
		{
			for (uint64_t key = first; key < first + 1000; key++)
				bb_filter_remove(&filter, hash_of(*kind, key));
			add(&filter, first + 4900, first + 5900);
			filter = stored(&filter);
		}
		CHECK(filter.layer_count == 1 && holds_all(&filter, 100000, 104900));
		CHECK(count_present(&filter, 0, 100000) < 150);
	}
}

TEST(a_key_added_thousands_of_times_sticks_and_takes_no_more_room)
{
	for (EACH_OF(kind, removing_kinds))
	{
		BbFilter filter = built((BbRecipe){*kind, 1000, 0.001}, 0, 500);

		for (int i = 0; i < 5000; i++)
			add(&filter, 0, 40);
		for (int i = 0; i < 5000; i++)
			for (uint64_t key = 0; key < 40; key++)
				bb_filter_remove(&filter, hash_of(*kind, key));
		filter = stored(&filter);
		CHECK(filter.layer_count == 1 && holds_all(&filter, 0, 500));
	}
}

TEST(a_jammed_cuckoo_table_grows_within_bounds)
{
	BbFilter filter = empty((BbRecipe){&bb_kind_cuckoo, 2000, 0.001});
	uint64_t size = 0;

	for (int round = 1; round <= 40; round++)
	{
		add(&filter, 0, 2000);
		filter = stored(&filter);
		CHECK(holds_all(&filter, 0, 2000));
		size = round == 20 ? bb_filter_size(&filter) : size;
	}
	CHECK(filter.layer_count > 1 && bb_filter_size(&filter) == size);
}
