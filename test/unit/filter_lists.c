/* Filters with few keys, against the tables that they stand for; and what cardinality promises. */
#include <math.h>

#include "core/filter/guava.h"
#include "core/filter/list.h"
#include "unit/filter_support.h"

#define EACH_ADDING_KIND(kind)                                                                     \
	const BbKind *kind = bb_kind_of_code(1);                                                       \
	(kind)->insert != NULL && !is_spare_level();                                                   \
	(kind) = bb_kind_of_code((kind)->code + 1)

static BbFilter
table(BbRecipe recipe, uint64_t first, uint64_t end)
{
	BbFilter filter = bb_filter_create_table(&recipe);

	filter.key_type = number_keys;
	add(&filter, first, end);
	return stored(&filter);
}

static uint64_t
limit_of(BbRecipe recipe)
{
	BbFilter filter = empty(recipe);

	return bb_list_limit(recipe.kind, filter.layers);
}

TEST(a_list_is_exact_and_gives_way_to_the_planned_table)
{
	for (EACH_ADDING_KIND(kind))
	{
		BbRecipe recipe = {kind, 30000, 0.01};
		uint64_t limit = limit_of(recipe);
		const uint64_t counts[] = {1, 7, 8, 9, 65, 1000, limit, limit + 1};

		for (EACH_OF(keys, counts))
		{
			BbFilter made = built(recipe, 0, *keys);
			BbFilter added = empty(recipe);

			add(&added, *keys / 2, *keys);
			add(&added, 0, *keys / 2);
			CHECK(holds_all(&added, 0, *keys));
			added = stored(&added);
			bb_filter_index(&made);
			CHECK(holds_all(&made, 0, *keys) && holds_all(&added, 0, *keys));
			CHECK(bb_filter_size(&made) == bb_filter_size(&added));
			CHECK(bb_filter_size(&made) ==
				  (*keys > limit ? bb_plan_bytes(&recipe) : 80 + *keys * bb_hash_size(kind)));
			CHECK(bb_filter_size(&made) <= bb_plan_bytes(&recipe));
			CHECK(*keys > limit ||
				  (measured_rate(&made, 20000) == 0 && bb_filter_census(&made).keys == *keys &&
				   same_bytes(bb_filter_write(&made), bb_filter_write(&added))));
		}
	}
}

/* Hashes that crowd together defeat the guesses, as keys chosen for it could. */
TEST(a_list_finds_uneven_hashes_in_memory_and_in_slices)
{
	uint64_t seed = 1;

	for (EACH_ADDING_KIND(kind))
		for (int shift = 0; shift < 60; shift += 7)
		{
			BbFilter filter = empty((BbRecipe){kind, 1000000, 0.01});
			uint64_t hashes[2 * 3000];
			bool found[3000];
			BbFilter opened = {0};
			BbWindow window;

			for (size_t i = 0; i < sizeof(hashes) / sizeof(hashes[0]); i++)
				hashes[i] =
					(i % 3 ? test_random(&seed) >> shift : ~(test_random(&seed) >> shift)) | 1;
			bb_filter_add(&filter, hashes, 3000);

			BbBuffer value = bb_filter_write(&filter);
			BbSource source = test_stored_source(value.data, value.size);

			if (shift % 2 == 0)
				bb_filter_index(&filter);
			bb_window_open(&window, &source);
			bb_filter_open(&opened, &window);
			for (int is_present = 1; is_present >= 0; is_present--)
			{
				bb_filter_probe(&filter, hashes, 3000, found);
				for (size_t i = 0; i < 3000; i++)
				{
					BbHash hash = bb_hash_at(hashes, i, kind->hash_words);

					CHECK(found[i] == is_present &&
						  bb_filter_contains(&filter, NULL, hash) == is_present);
					CHECK(i % 50 > 0 || bb_filter_contains(&opened, &window, hash) == is_present);
					hashes[(i + 1) * kind->hash_words - 1] ^= 1;
				}
			}
		}
}

TEST(a_list_counts_adds_and_removals_as_its_table_does)
{
	static const BbKind *const kinds[] = {&bb_kind_counting, &bb_kind_cuckoo};

	for (EACH_OF(kind, kinds))
		for (int adds = 1; adds < 18; adds++)
			for (int by_table = 0; by_table <= 1; by_table++)
			{
				BbFilter filter = empty((BbRecipe){*kind, 2000, 1e-6});

				for (int i = 0; i < adds; i++)
					add(&filter, 0, 3);
				add(&filter, 10, by_table ? 1500 : 11);
				filter = stored(&filter);
				CHECK(filter.layers[0].listed == !by_table);
				for (int i = 0; i < adds; i++)
				{
					CHECK(holds_all(&filter, 0, 3));
					bb_filter_remove(&filter, hash_of(*kind, 1));
				}
				filter = stored(&filter);
				CHECK(by_table || holds_all(&filter, 1, 2) == (adds >= (*kind)->most_copies));
				CHECK(holds_all(&filter, 0, 1) && holds_all(&filter, 2, 3));
			}
}

TEST(a_union_of_lists_and_tables_does_not_depend_on_the_order)
{
	static const uint64_t ends[] = {0, 300, 900, 4000, 4001, 9000, 9500, 9600};

	for (EACH_ADDING_KIND(kind))
		for (size_t parts = 2; parts <= 7; parts++)
		{
			BbRecipe recipe = {kind, 10000, 0.01};
			BbFilter unions[2] = {0};

			for (size_t i = 0; i < 2 * parts; i++)
			{
				size_t at = i < parts ? i : 2 * parts - 1 - i;
				BbFilter part = built(recipe, ends[at], ends[at + 1]);

				bb_filter_unite_checked(&unions[i / parts], &part);
			}
			CHECK(kind == &bb_kind_cuckoo ||
				  same_bytes(bb_filter_write(unions), bb_filter_write(unions + 1)));
			unions[0] = stored(unions);
			CHECK(holds_all(unions, 0, ends[parts]) &&
				  bb_filter_size(unions) <= bb_plan_bytes(&recipe));
			CHECK(is_within(measured_rate(unions, 20000), 0.01, 20000));
		}
}

TEST(a_union_of_too_many_lists_keeps_its_rate)
{
	for (EACH_ADDING_KIND(kind))
	{
		BbFilter filter = {0};

		for (uint64_t first = 0; kind->keeps_rate && first < 30000; first += 100)
		{
			BbFilter part = built((BbRecipe){kind, 10000, 0.001}, first, first + 100);

			bb_filter_unite_checked(&filter, &part);
		}
		filter = stored(&filter);
		CHECK(!kind->keeps_rate || (holds_all(&filter, 0, 30000) && filter.layer_count <= 4 &&
									is_within(measured_rate(&filter, 100000), 0.007, 100000)));
	}
}

TEST(a_list_has_the_guava_bytes_of_its_table)
{
	BbRecipe recipe = {&bb_kind_classic, 10000, 0.01};
	BbFilter filters[] = {built(recipe, 0, 100), table(recipe, 0, 100)};
	BbBuffer values[] = {bb_filter_write(filters), bb_filter_write(filters + 1)};
	BbSource sources[] = {bb_buffer_source(values), bb_buffer_source(values + 1)};

	CHECK(values[0].size < values[1].size);
	CHECK(same_bytes(bb_guava_export(sources, "long"), bb_guava_export(sources + 1, "long")));
}

static bool
is_told_or_doubted(const BbFilter *filter, uint64_t keys, uint64_t scale)
{
	BbCensus census = bb_filter_census(filter);

	return census.doubt != NULL || fabs(census.keys - (double) keys) <= 0.05 * (double) scale;
}

TEST(an_intersection_of_two_is_counted_and_of_more_is_counted_or_doubted)
{
	static const BbRecipe recipes[] = {
		{&bb_kind_blocked, 0, 0.01},	 {&bb_kind_blocked, 0, 0.3},
		{&bb_kind_blocked, 0, 1e-6},	 {&bb_kind_blocked, 100000, 0.01},
		{&bb_kind_blocked, 100000, 0.2}, {&bb_kind_classic, 40000, 0.01}};
	static const uint64_t sizes[] = {500, 10000, 13000, 40000};

	for (EACH_OF(recipe, recipes))
		for (EACH_OF(a, sizes))
			for (uint64_t step = 0; step < 12 && !is_spare_level(); step++)
			{
				uint64_t b = sizes[1 + step % 3];
				uint64_t common = BB_MIN(*a, b) * (step / 3) / 3;
				BbFilter both = built(*recipe, 50000 - *a, 50000);
				BbFilter other = built(*recipe, 50000 - common, 50000 - common + b);

				for (int operands = 2; operands <= 3; operands++)
				{
					bb_filter_intersect(&both, &other);
					bb_filter_collapse(&both);
					both = stored(&both);
					CHECK(holds_all(&both, 50000 - common, 50000));
					CHECK(is_told_or_doubted(&both, common, BB_MAX(*a, b)));
					CHECK(operands > 2 || recipe->fpp > 0.01 ||
						  bb_filter_census(&both).doubt == NULL);
				}
			}
}

TEST(layers_that_may_share_keys_are_counted_or_doubted)
{
	for (EACH_KIND(kind))
		for (uint64_t shift = 0; shift <= 12000 && !is_spare_level(); shift += 6000)
		{
			BbFilter filter = built((BbRecipe){kind, 0, 0.01}, 0, 12000);
			BbFilter other = built((BbRecipe){kind, 0, 0.01}, shift, shift + 13000);
			BbFilter overfilled = built((BbRecipe){kind, 10 + shift / 3, 0.01}, 0, 30000);

			bb_filter_unite(&filter, &other);
			filter = stored(&filter);
			CHECK(is_told_or_doubted(&filter, shift + 13000, shift + 13000));
			CHECK(is_told_or_doubted(&overfilled, 30000, 30000));
			CHECK(!kind->keeps_rate || bb_filter_census(&overfilled).doubt == NULL);
		}
}
