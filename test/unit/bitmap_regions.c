/* Venn regions against their definition. */
#include "core/bitmap/regions.h"
#include "support/model.h"
#include "unit/check.h"

#define DISTINCT_SETS 4
#define MOST_SETS 150

/* Sets repeat, at places on both sides of the 64th, and most are empty. */
TEST(regions_divide_the_ids_by_their_sets)
{
	for (uint64_t round = 0; round < 6; round++)
	{
		uint64_t seed = round;
		uint32_t count = round % 2 ? MOST_SETS : DISTINCT_SETS;
		Model models[DISTINCT_SETS + 1] = {{0}};
		const Model *chosen[MOST_SETS];
		BbSource sets[MOST_SETS];
		Model left = {0};

		for (size_t i = 0; i < DISTINCT_SETS; i++)
			models[i] = model_random(&seed);
		for (uint32_t i = 0; i < count; i++)
		{
			uint64_t pick = count == DISTINCT_SETS ? i : test_random(&seed) % 60;
			BbBuffer bytes = model_bitmap(chosen[i] = &models[BB_MIN(pick, DISTINCT_SETS)]);

			sets[i] = bb_buffer_source(&bytes);
			left = chosen[i]->count > 0 ? model_combine(BB_OR, &left, chosen[i]) : left;
		}

		BbRegions *regions = bb_regions_find(sets, count);

		for (uint32_t number = 0; number < bb_regions_count(regions); number++)
		{
			int32_t sources[MOST_SETS + 1] = {0};
			const int32_t *source = sources;
			Model wanted = left;

			bb_regions_sources(regions, number, sources);
			for (uint32_t i = 0; i < count; i++)
				if (*source == (int32_t) i + 1 && source++)
					wanted = model_combine(BB_AND, &wanted, chosen[i]);
				else if (chosen[i]->count > 0)
					wanted = model_combine(BB_AND_NOT, &wanted, chosen[i]);
			CHECK(*source == 0 && wanted.count > 0 && wanted.ids[0] == left.ids[0]);
			CHECK(model_matches(&wanted, bb_regions_members(regions, number)));
			left = model_combine(BB_AND_NOT, &left, &wanted);
		}
		CHECK(left.count == 0);
		test_host_reset();
	}
}
