/* The promised sizes and false-positive rates, measured. */
#include <math.h>

#include "unit/filter_support.h"

static double
times_textbook(const BbKind *kind, uint64_t keys, double fpp)
{
	return 8 * (double) bb_plan(&(BbRecipe){kind, keys, fpp}).bytes /
		   (-(double) keys * log(fpp) / (M_LN2 * M_LN2));
}

TEST(filter_sizes_are_as_promised)
{
	static const uint64_t capacities[] = {10000, 10007, 12345, 100000, 1000000, 30000000};

	for (EACH_OF(keys, capacities))
	{
		for (int step = 0; step <= 400; step++)
		{
			double fpp = pow(10, -1 - step / 50.0);

			CHECK(times_textbook(&bb_kind_blocked, *keys, fpp) <= 1.10);
			CHECK(times_textbook(&bb_kind_counting, *keys, fpp) <= 5);
		}
		CHECK(8.0 * bb_plan(&(BbRecipe){&bb_kind_cuckoo, *keys, 0.001}).bytes <= 14.5 * *keys);
		CHECK(times_textbook(&bb_kind_ribbon, *keys, 0.01) <= (*keys < 1000000 ? 0.75 : 0.72));
	}
}

TEST(filter_plans_split_and_fit_budgets)
{
	for (EACH_KIND(kind))
	{
		BbPlan whole = bb_plan(&(BbRecipe){kind, 10000000000, 0.001});
		BbRecipe shard = {kind, (whole.recipe.capacity + whole.shards - 1) / whole.shards, 0.001};

		CHECK(bb_plan(&shard).shards == 1 && bb_plan(&shard).bytes * whole.shards == whole.bytes);
		shard.capacity = whole.recipe.capacity / (whole.shards - 1) + 1;
		CHECK(bb_plan_bytes(&shard) > BB_MAX_VALUE_SIZE);
		CHECK(bb_plan(&(BbRecipe){kind, 1000000000000000, 1e-10}).bits < INT64_MAX);

		double budget = kind == &bb_kind_counting ? 700000 : 200000;
		BbPlan fitted = bb_plan_for_size(kind, 100000, budget);

		CHECK(fitted.bytes == bb_plan(&fitted.recipe).bytes);
		CHECK(fitted.bytes <= budget);
		fitted.recipe.fpp *= 0.99;
		CHECK(bb_plan(&fitted.recipe).bytes > fitted.bytes);
		CHECK_FAILS(BB_BAD_PARAMETER, bb_plan_for_size(kind, 100000, 1000));
	}
}

TEST(full_filters_keep_their_rate_and_size)
{
	static const double rates[] = {0.5, 0.2, 0.01, 0.001, 1e-4, 1e-10};

	for (EACH_KIND(kind))
		for (EACH_OF(fpp, rates))
		{
			if (kind != &bb_kind_blocked && is_spare_level())
				continue;

			BbRecipe recipe = {kind, 120000, *fpp};
			BbFilter filter = built(recipe, 0, 120000);
			BbFilterSummary summary = bb_filter_summary(&filter);
			double rate = measured_rate(&filter, 1000000);

			CHECK(holds_all(&filter, 0, 120000));
			CHECK(bb_filter_size(&filter) == bb_plan(&recipe).bytes);
			CHECK(!kind->keeps_rate || is_within(rate, *fpp, 1e6));
			CHECK(is_within(rate, summary.rate * 1.02, 1e6));
			CHECK(is_within(summary.rate * 0.98, rate + 1e-6, 1e6));
			CHECK(fabs(bb_filter_census(&filter).keys / 120000 - 1) < 0.01);
			bb_filter_free(&filter);
		}
}

/* The promise is for the mean over filters, since one tiny filter's rate varies widely. */
TEST(tiny_filters_keep_their_rate_and_size)
{
	static const uint64_t capacities[] = {1, 2, 7, 30, 48, 100, 300, 800};
	static const double rates[] = {0.1, 0.01, 3e-4};

	for (EACH_KIND(kind))
		for (EACH_OF(keys, capacities))
			for (EACH_OF(fpp, rates))
			{
				BbRecipe recipe = {kind, *keys, *fpp};
				uint64_t present = 0;

				if (!kind->keeps_rate || is_spare_level())
					continue;
				for (uint64_t first = 0; first < 200000; first += 1000)
				{
					BbFilter filter = built(recipe, first, first + *keys);

					CHECK(holds_all(&filter, first, first + *keys));
					CHECK(bb_filter_size(&filter) == bb_plan_bytes(&recipe));
					present += count_present(&filter, ABSENT + first, ABSENT + first + 1000);
					bb_filter_free(&filter);
				}
				CHECK(is_within((double) present / 200000, *fpp * 1.02, 200000));
			}
}

TEST(filters_grow_only_past_their_capacity)
{
	for (EACH_KIND(kind))
		for (uint64_t capacity = 1; kind->insert != NULL && capacity < 20000;
			 capacity = capacity * 3 + 1)
		{
			BbFilter filter = built((BbRecipe){kind, capacity, 0.001}, 0, (capacity + 1) / 2);

			add(&filter, (capacity + 1) / 2, capacity);
			filter = stored(&filter);
			if (kind != &bb_kind_cuckoo)
				add(&filter, 0, capacity);
			CHECK(filter.layer_count == 1);
			add(&filter, capacity, capacity + capacity / 4 + 5);
			CHECK(filter.layer_count == (kind->keeps_rate ? 2 : 1));
			bb_filter_free(&filter);
		}
}

TEST(overfilled_filters_stay_within_twice_their_rate)
{
	static const double rates[] = {0.5, 0.1, 0.01};

	for (EACH_KIND(kind))
		for (EACH_OF(fpp, rates))
			for (int by_adding = 0; by_adding <= (kind->insert != NULL); by_adding++)
			{
				if (!kind->keeps_rate || is_spare_level())
					continue;

				BbRecipe recipe = {kind, 300, *fpp};
				BbFilter filter = by_adding ? empty(recipe) : built(recipe, 0, 300000);

				if (by_adding)
					add(&filter, 0, 300000);
				filter = stored(&filter);
				CHECK(filter.layer_count > 1 && holds_all(&filter, 0, 300000));
				CHECK(measured_rate(&filter, 200000) <= 2 * *fpp);
				CHECK(fabs(bb_filter_census(&filter).keys / 300000 - 1) <
					  (*fpp > 0.1 ? 0.12 : 0.02));
				bb_filter_free(&filter);
			}
}

TEST(a_window_forgets_and_stays_within_twice_its_rate)
{
	for (EACH_KIND(kind))
	{
		if (kind->insert == NULL || is_spare_level())
			continue;

		BbFilter filter = empty((BbRecipe){kind, 5000, 0.01});

		for (uint64_t generation = 0; generation < 9; generation++)
		{
			uint64_t oldest = generation < 4 ? 0 : generation - 3;

			add(&filter, generation * 5000, (generation + 1) * 5000);
			CHECK(filter.layer_count == generation - oldest + 1);
			CHECK(holds_all(&filter, oldest * 5000, (generation + 1) * 5000));
			CHECK(count_present(&filter, 0, oldest * 5000) <= oldest * 100);
			CHECK(measured_rate(&filter, 100000) <= 0.02);
			bb_filter_rotate(&filter, 4);
			filter = stored(&filter);
		}

		/* A key that is seen again gets a new lease. */
		add(&filter, 30000, 35000);
		bb_filter_rotate(&filter, 2);
		CHECK(holds_all(&filter, 30000, 35000));
	}
}
