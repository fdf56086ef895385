/* Unions and intersections. */
#include "unit/filter_support.h"

TEST(a_union_keeps_its_size_while_the_keys_fit)
{
	for (EACH_KIND(kind))
	{
		BbRecipe recipe = {kind, 20000, 0.01};
		BbFilter filter = built(recipe, 0, 2000);

		for (uint64_t first = 2000; kind != &bb_kind_ribbon && first < 20000; first += 2000)
		{
			BbFilter part = built(recipe, first, first + 2000);

			bb_filter_unite_checked(&filter, &part);
			filter = stored(&filter);
			CHECK(holds_all(&filter, 0, first + 2000));
		}
		CHECK(bb_filter_size(&filter) == bb_plan_bytes(&recipe));
		CHECK(measured_rate(&filter, 100000) < 0.012);
	}
}

TEST(a_union_of_full_filters_has_layers_and_a_limit)
{
	for (EACH_KIND(kind))
	{
		BbFilter filter = {0};

		if (!kind->keeps_rate)
			continue;
		for (uint64_t parts = 1; parts <= 9; parts++)
		{
			BbFilter part = built((BbRecipe){kind, 0, 0.001}, (parts - 1) * 10000, parts * 10000);

			bb_filter_unite_checked(&filter, &part);
			CHECK(filter.layer_count == parts && holds_all(&filter, 0, parts * 10000));
		}
		CHECK(is_within(measured_rate(&filter, 100000), 0.009, 100000));
		CHECK_FAILS(
			BB_BAD_PARAMETER, for (uint64_t first = 90000; first < 130000; first += 10000) {
				BbFilter part = built((BbRecipe){kind, 0, 0.001}, first, first + 10000);

				bb_filter_unite_checked(&filter, &part);
			});
	}
}

TEST(a_union_merges_up_to_twice_the_rate_and_no_further)
{
	BbRecipe recipe = {&bb_kind_blocked, 50000, 0.01};

	for (uint64_t keys = 50000; keys <= 66000; keys += 2000)
	{
		BbFilter filter = built(recipe, 0, keys / 2);
		BbFilter other = built(recipe, keys / 2, keys);

		bb_filter_unite_checked(&filter, &other);
		CHECK(is_within(measured_rate(&filter, 200000), 0.02, 200000));
		CHECK(filter.layer_count == (keys <= 58000 ? 1 : 2));
	}
}

TEST(an_intersection_of_any_sizes_keeps_the_common_keys)
{
	static const uint64_t sizes[] = {60, 100, 777, 5000, 5001, 40000};
	static const double rates[] = {0.01, 1e-4, 1e-9};

	for (EACH_OF(fpp, rates))
		for (EACH_OF(a, sizes))
			for (EACH_OF(b, sizes))
			{
				BbRecipe recipe = {&bb_kind_blocked, 0, *fpp};
				BbFilter both = built(recipe, 50000 - *a, 50000);
				BbFilter other = built(recipe, 49950, 49950 + *b);
				uint64_t larger = count_present(*a > *b ? &both : &other, ABSENT, ABSENT + 20000);

				bb_filter_intersect(&both, &other);
				bb_filter_collapse(&both);
				both = stored(&both);
				CHECK(holds_all(&both, 49950, 50000));
				CHECK(count_present(&both, ABSENT, ABSENT + 20000) <= larger);
				CHECK(*a != *b || count_present(&both, 50000 - *a, 49950) <= *a / 20);
			}
}

TEST(an_intersection_does_not_depend_on_the_order)
{
	static const int orders[][3] = {{0, 1, 2}, {2, 1, 0}, {1, 0, 2}, {0, 2, 1}};
	BbBuffer first = {0};

	for (EACH_OF(order, orders))
	{
		BbFilter both = {0};

		for (int i = 0; i < 3; i++)
		{
			uint64_t step = (uint64_t) (*order)[i];
			BbFilter part =
				built((BbRecipe){&bb_kind_blocked, 0, 0.01}, step * 99, 999 + step * 777);

			if (i == 0)
				both = part;
			else
				bb_filter_intersect(&both, &part);
		}
		bb_filter_collapse(&both);
		if (order == orders)
			first = bb_filter_write(&both);
		CHECK(same_bytes(first, bb_filter_write(&both)));
	}
}
