/* Building, navigation, sampling, shifting and look-up against the model. */
#include "core/bitmap/exchange.h"
#include "core/bitmap/iterator.h"
#include "core/bitmap/lookup.h"
#include "support/model.h"
#include "unit/check.h"

typedef void (*Property)(const Model *model, BbReader *reader, uint64_t *seed);

static void
for_random_sets(Property property, int rounds)
{
	for (int round = 0; round < rounds; round++)
	{
		uint64_t seed = (uint64_t) round * 1000003;
		Model model = model_random(&seed);
		BbBuffer bytes = model_bitmap(&model);
		BbSource source =
			round % 2 ? test_stored_source(bytes.data, bytes.size) : bb_buffer_source(&bytes);
		BbReader reader;

		bb_reader_open(&reader, &source);
		CHECK(reader.cardinality == model.count);
		property(&model, &reader, &seed);
		test_host_reset();
	}
}

/* A member, a neighbour of one, the edge of a member's chunk, or any id at all. */
static int64_t
interesting_id(const Model *model, uint64_t *seed)
{
	uint64_t choice = test_random(seed);
	uint64_t id = model->count == 0 || choice % 8 == 0
					  ? test_random(seed)
					  : (uint64_t) model->ids[test_random(seed) % model->count];

	return (int64_t) ((choice % 8 == 1 ? id | 65535 : id) + choice / 8 % 3 - 1);
}

static void
navigates(const Model *model, BbReader *reader, uint64_t *seed)
{
	for (int i = 0; i < 300; i++)
	{
		int64_t id = i < 2 ? i ? INT64_MAX : INT64_MIN : interesting_id(model, seed);
		size_t below = model_below(model, id);
		size_t up_to = below + model_has(model, id);
		int64_t found;

		CHECK(bb_bitmap_contains(reader, id) == model_has(model, id));
		CHECK(bb_bitmap_rank(reader, id) == up_to);
		CHECK(bb_bitmap_next(reader, id, &found)
				  ? below < model->count && found == model->ids[below]
				  : below == model->count);
		CHECK(bb_bitmap_previous(reader, id, &found) ? up_to > 0 && found == model->ids[up_to - 1]
													 : up_to == 0);
		CHECK(below == model->count || bb_bitmap_nth(reader, below) == model->ids[below]);
	}
	for (int i = 0; i < 8; i++)
	{
		size_t skip = test_random(seed) % (model->count + 2);
		size_t take = test_random(seed) % (i % 4 < 2 ? 60 : model->count + 2);
		size_t count = skip >= model->count ? 0 : BB_MIN(take, model->count - skip);
		Model page = {count == 0 ? NULL : model->ids + (i % 2 ? model->count - skip - count : skip),
					  count, 0};

		CHECK(model_matches(&page, bb_bitmap_slice(reader, skip, take, i % 2)));
	}
}

TEST(navigation)
{
	for_random_sets(navigates, 100);
}

static void
rebuilds(const Model *model, BbReader *reader, uint64_t *seed)
{
	Model shuffled = {0};
	Model firsts = {0};
	Model lasts = {0};
	BbIterator runs;
	size_t done = 0;

	for (size_t i = 0; i < model->count; i++)
		model_add(&shuffled, model->ids[test_random(seed) % model->count]);
	for (size_t i = model->count; i-- > 0;)
		model_add(&shuffled, model->ids[i]);
	CHECK(model_matches(model, bb_bitmap_from_ids(shuffled.ids, shuffled.count)));

	bb_iterator_open(&runs, &reader->source);
	for (int64_t first, last; bb_iterator_next_run(&runs, &first, &last);)
	{
		CHECK(done < model->count && model->ids[done] == first);
		CHECK(done == 0 || model->ids[done - 1] + 1 != first);
		done += (size_t) (last - first) + 1;
		CHECK(done <= model->count && model->ids[done - 1] == last);

		/* Two ranges that overlap stand for the run. */
		model_add(&firsts, first + (last - first) / 2);
		model_add(&lasts, last);
		model_add(&firsts, first);
		model_add(&lasts, first + (last - first) / 2);
	}
	CHECK(done == model->count);
	CHECK(model_matches(model, bb_bitmap_from_ranges(firsts.ids, lasts.ids, firsts.count)));
}

TEST(building_from_ids_and_from_runs)
{
	for_random_sets(rebuilds, 60);
}

static void
shifts(const Model *model, BbReader *reader, uint64_t *seed)
{
	static const int64_t deltas[] = {0, 1, -1, 64, -65536, 65535, 1234567, -987654321987};

	for (size_t i = 0; i < sizeof(deltas) / sizeof(deltas[0]); i++)
	{
		Model moved = {0};
		bool overflows = false;

		for (size_t j = 0; j < model->count; j++)
		{
			int64_t id;

			overflows |= __builtin_add_overflow(model->ids[j], deltas[i], &id);
			model_add(&moved, id);
		}
		if (overflows)
			CHECK_FAILS(BB_OUT_OF_RANGE, bb_bitmap_shift(reader, deltas[i]));
		else
			CHECK(model_matches(&moved, bb_bitmap_shift(reader, deltas[i])));
	}
}

TEST(shifting)
{
	for_random_sets(shifts, 60);
}

static void
samples(const Model *model, BbReader *reader, uint64_t *seed)
{
	for (int i = 0; i < 3; i++)
	{
		uint64_t count = test_random(seed) % (i == 0 ? 40 : model->count * 5 / 4 + 1);
		BbBuffer bytes = bb_bitmap_sample(reader, count, 9);
		BbSource source = bb_buffer_source(&bytes);
		Model sample = model_of(&source);

		CHECK(sample.count == BB_MIN(count, model->count));
		CHECK(model_combine(BB_AND_NOT, &sample, model).count == 0);
		CHECK(model_matches(&sample, bb_bitmap_sample(reader, count, 9)));
	}
}

TEST(samples_are_repeatable_subsets)
{
	for_random_sets(samples, 30);
}

TEST(samples_are_uniform)
{
	int64_t first = 65500;
	int64_t last = 65599;
	BbBuffer bytes = bb_bitmap_from_ranges(&first, &last, 1);
	BbSource source = bb_buffer_source(&bytes);
	BbReader reader;

	bb_reader_open(&reader, &source);
	for (uint64_t count = 10; count < 100; count += 80)
	{
		int drawn[100] = {0};
		double chi_squared = 0;

		for (uint64_t seed = 0; seed < 2000; seed++)
		{
			BbBuffer sample = bb_bitmap_sample(&reader, count, seed);
			BbSource sample_source = bb_buffer_source(&sample);
			Model members = model_of(&sample_source);

			for (size_t i = 0; i < members.count; i++)
				drawn[members.ids[i] - 65500]++;
		}
		for (int i = 0; i < 100; i++)
			chi_squared +=
				(drawn[i] - 20.0 * (double) count) * (drawn[i] - 20.0 * (double) count) / 180;
		CHECK(chi_squared > 55 && chi_squared < 160);
	}
}

#define LOOKUPS 1200

static void
looks_up(const Model *model, BbReader *reader, uint64_t *seed)
{
	int64_t ids[LOOKUPS];
	bool found[LOOKUPS];

	for (size_t i = 0; i < LOOKUPS; i++)
		ids[i] = interesting_id(model, seed);
	for (int64_t tests = 1; tests < 2000000; tests *= 1000)
	{
		BbLookup lookup;

		bb_lookup_open(&lookup, &reader->source, (double) tests, (size_t) 4 * 1024 * 1024);
		bb_lookup_test(&lookup, ids, LOOKUPS, found);
		for (size_t i = 0; i < LOOKUPS; i++)
			CHECK(found[i] == model_has(model, ids[i]));
	}
}

TEST(batched_lookup)
{
	for_random_sets(looks_up, 100);
}

static void
round_trips(const Model *model, BbReader *reader, uint64_t *seed)
{
	static const BbExchange *const formats[] = {&bb_roaring64, &bb_roaring_uint32,
												&bb_roaring_int32, &bb_redis, &bb_java_bitset};

	for (size_t i = 0; i < sizeof(formats) / sizeof(formats[0]); i++)
	{
		const BbExchange *format = formats[i];
		int64_t most = i < 3 ? format->most : 20000000;
		Model part = {0};
		BbReader part_reader;

		if (model->count > 0 &&
			(model->ids[0] < format->least || model->ids[model->count - 1] > format->most))
			CHECK_FAILS(BB_OUT_OF_RANGE, bb_bitmap_export(format, reader));
		for (size_t j = 0; j < model->count; j++)
			if (model->ids[j] >= format->least && model->ids[j] <= most)
				model_add(&part, model->ids[j]);

		BbBuffer bytes = model_bitmap(&part);
		BbSource source = bb_buffer_source(&bytes);

		bb_reader_open(&part_reader, &source);

		BbBuffer foreign = bb_bitmap_export(format, &part_reader);

		CHECK(model_matches(&part, format->import(format, foreign.data, foreign.size)));
		if (i < 3)
			CHECK_FAILS(BB_BAD_BYTES,
						format->import(format, foreign.data, test_random(seed) % foreign.size));
	}
}

TEST(exchange_formats_round_trip)
{
	for_random_sets(round_trips, 60);
}

TEST(sorting_at_every_spread)
{
	uint64_t seed = 8;

	for (int bits = 1; bits <= 64; bits++)
	{
		Model sorted = {0};
		Model expected = {0};

		/* Two clusters far apart, so that the top bits alone settle nothing. */
		for (uint64_t left = test_random(&seed) % (bits % 2 ? 100 : 20000); left > 0; left--)
		{
			uint64_t id = (test_random(&seed) >> (64 - bits)) + (bits % 3 ? 0 : left << 63);

			model_add(&sorted, (int64_t) id);
			model_add(&expected, (int64_t) id);
		}
		bb_sort_ids(sorted.ids, sorted.count);
		model_tidy(&expected);
		CHECK(model_matches(&expected, bb_bitmap_from_sorted(sorted.ids, sorted.count)));
	}
}
