/* The aggregate's state: its result, its memory, and the parts that it is made of. */
#include <stdlib.h>

#include "core/filter/sort.h"
#include "unit/filter_support.h"

static void
absorb(BbBuilder *builder, uint64_t first, uint64_t end)
{
	BbBuilder worker;

	start_builder(&worker, builder->recipe);
	feed(&worker, first, end);
	bb_builder_settle(&worker);

	BbBuffer packed = bb_builder_pack(&worker);
	BbPackedBuilder read = bb_builder_unpack(&(BbSaved){packed.data, packed.size, first < end});

	bb_builder_absorb(builder, &read);
	bb_builder_free(&worker);
	bb_buffer_free(&packed);
}

TEST(a_build_depends_only_on_its_keys)
{
	static const uint64_t sizes[] = {1, 5, 256, 300, 1024, 1025, 1500, 3000, 50000};

	for (EACH_KIND(kind))
		for (EACH_OF(keys, sizes))
			for (uint64_t capacity = 0; capacity <= 2 * *keys; capacity += *keys)
			{
				BbRecipe recipe = {kind, capacity, capacity == *keys ? 1e-9 : 0.01};
				BbBuilder plain;
				BbBuilder divided;

				start_builder(&plain, recipe);
				feed(&plain, 0, *keys);
				if (kind->remove != NULL)
				{
					feed(&plain, 0, *keys / 4);
					feed(&plain, *keys / 3, *keys / 2);
					feed(&plain, *keys - 1, *keys);
				}
				start_builder(&divided, recipe);
				absorb(&divided, *keys - 1, *keys);

				/* A window function takes a result and goes on. */
				BbBuffer early = finish(&divided);

				absorb(&divided, *keys / 3, *keys);
				absorb(&divided, 0, *keys / 2);
				feed(&divided, 0, *keys / 4);

				BbBuffer expected = finish(&plain);
				BbBuffer actual = finish(&divided);

				recipe.capacity = BB_MAX(capacity, *keys);
				CHECK(same_bytes(expected, actual));
				CHECK(actual.size == bb_plan_bytes(&recipe) ||
					  (capacity > *keys && actual.size < bb_plan_bytes(&recipe)) ||
					  (kind == &bb_kind_cuckoo && capacity < 2 * *keys));
				bb_buffer_free(&early);
				bb_buffer_free(&expected);
				bb_buffer_free(&actual);
				bb_builder_free(&plain);
				bb_builder_free(&divided);
				CHECK(test_host.live_bytes == 0);
			}
}

/* Repeats make the builder try its table before it is due. */
TEST(a_build_near_the_end_of_its_list_depends_only_on_its_keys)
{
	BbRecipe recipe = {&bb_kind_blocked, 200000, 0.01};
	uint64_t most = (bb_plan_bytes(&recipe) - 81) / 8;

	for (uint64_t keys = most - 1; keys < most + 4000 && !is_spare_level();
		 keys += keys <= most ? 1 : 999)
	{
		BbBuilder repeated;
		BbBuilder divided;
		BbFilter plain = built(recipe, 0, keys);

		start_builder(&repeated, recipe);
		start_builder(&divided, recipe);
		for (uint64_t part = 1; part <= 8; part++)
		{
			feed(&repeated, 0, keys * part / 8);
			absorb(&divided, keys * (part - 1) / 9, keys * part / 8);
		}
		CHECK(plain.layers[0].listed == (keys <= most));
		CHECK(same_bytes(bb_filter_write(&plain), finish(&repeated)));
		CHECK(same_bytes(bb_filter_write(&plain), finish(&divided)));
	}
}

TEST(an_overfilled_build_in_parts_keeps_its_keys)
{
	BbBuilder builder;

	start_builder(&builder, (BbRecipe){&bb_kind_blocked, 2000, 0.001});
	for (uint64_t worker = 0; worker < 12; worker++)
		absorb(&builder, worker * 20000, (worker + 1) * 20000);

	BbFilter filter = loaded(finish(&builder));

	CHECK(holds_all(&filter, 0, 240000) && measured_rate(&filter, 100000) <= 12 * 2 * 0.001);
}

TEST(a_builder_takes_memory_for_distinct_keys_only)
{
	BbBuilder builder;

	start_builder(&builder, (BbRecipe){&bb_kind_blocked, 0, 0.01});
	for (int round = 0; round < 20; round++)
		feed(&builder, 0, 100000);
	for (int i = 0; i < 2000000; i++)
		feed(&builder, 5, 6);
	CHECK(test_host.peak_bytes < 4 * sizeof(uint64_t) * 100000);
	CHECK(loaded(finish(&builder)).recipe.capacity == 100000);

	test_host_reset();
	start_builder(&builder, (BbRecipe){&bb_kind_blocked, 1000000, 0.01});
	feed(&builder, 0, 1000000);
	CHECK(test_host.peak_bytes < 2.5 * bb_plan_bytes(&builder.recipe));
	CHECK(test_host.cancel_checks > 1000);

	test_host_reset();
	CHECK_FAILS(BB_PAST_LIMIT, start_builder(&builder, (BbRecipe){&bb_kind_ribbon, 1e9, 0.01}));
	CHECK_FAILS(BB_PAST_LIMIT, empty((BbRecipe){&bb_kind_blocked, 1e9, 0.01}));
	CHECK(test_host.peak_bytes == 0);
}

TEST(repeats_past_what_a_kind_counts_take_no_memory)
{
	for (EACH_KIND(kind))
	{
		BbBuilder builder;

		test_host_reset();
		start_builder(&builder, (BbRecipe){kind, 0, 0.01});
		for (int round = 0; round < 200; round++)
			feed(&builder, 0, 2000);
		CHECK(test_host.peak_bytes <
			  12 * sizeof(uint64_t) * kind->hash_words * kind->most_copies * 2000);
		CHECK(loaded(finish(&builder)).recipe.capacity == 2000);
	}
}

TEST(ribbons_of_every_size_and_fill_are_solved)
{
	for (uint64_t keys = 1; !is_spare_level() && keys < 400000; keys += 1 + keys / 7)
	{
		BbFilter full = built((BbRecipe){&bb_kind_ribbon, 0, 0.01}, keys, 2 * keys);
		BbFilter sparse = built((BbRecipe){&bb_kind_ribbon, 150000 + keys, 0.01}, 0, keys);

		CHECK(holds_all(&full, keys, 2 * keys) && holds_all(&sparse, 0, keys));
		CHECK(is_within(measured_rate(&sparse, 20000), 0.01, 20000));
		bb_filter_free(&full);
		bb_filter_free(&sparse);
	}
}

static int
compare_hashes(const void *a, const void *b)
{
	return (bb_load64(a) > bb_load64(b)) - (bb_load64(a) < bb_load64(b));
}

TEST(sorting_copes_with_hashes_that_are_not_spread)
{
	uint64_t seed = 3;

	for (size_t count = 1; count < 100000; count = count * 5 + 1)
		for (int skew = 1; skew <= 64; skew *= 8)
		{
			size_t size = count * sizeof(uint64_t);
			uint64_t *hashes = bb_alloc(size);

			for (size_t i = 0; i < count; i++)
			{
				hashes[i] = test_random(&seed);
				hashes[i] >>= test_random(&seed) % skew;
			}

			uint64_t *expected = memcpy(bb_alloc(size), hashes, size);

			qsort(expected, count, sizeof(uint64_t), compare_hashes);
			bb_shuffle_hashes(hashes, count);
			bb_sort_hashes(hashes, count);
			CHECK(memcmp(hashes, expected, size) == 0);
		}
}
