/* Count-min sketches, against exact counts. */
#include "core/base/envelope.h"
#include "core/countmin/countmin.h"
#include "unit/filter_support.h"

#define KEYS 20000

static BbCountmin
sketch_of_numbers(double epsilon, double delta)
{
	BbCountmin sketch = bb_countmin_create(epsilon, delta);

	sketch.key_type = number_keys;
	return sketch;
}

TEST(countmin_is_never_low_and_seldom_far_too_high)
{
	BbCountmin whole = sketch_of_numbers(0.001, 0.05);
	BbCountmin halves[] = {whole, whole};
	int64_t *truth = bb_alloc_zero(KEYS * sizeof(*truth));
	uint64_t seed = 11;
	int far_off = 0;

	for (int i = 0; i < 200001; i++)
	{
		uint64_t key = (KEYS - 1) / (1 + test_random(&seed) % KEYS) + (i % 2) * (i % (KEYS / 2));
		int64_t weight = (int64_t) (test_random(&seed) % 100);

		key %= KEYS;
		truth[key] += weight;
		bb_countmin_add(&whole, bb_hash_word(key), weight);
		bb_countmin_add(&halves[i % 3 == 0], bb_hash_word(key), weight);
	}

	BbBuffer half = bb_countmin_write(&halves[1]);
	BbBuffer value = bb_countmin_write(&whole);
	BbSource source = test_stored_source(half.data, half.size);
	BbWindow window;

	bb_countmin_absorb(&halves[0], &source);
	CHECK(same_bytes(value, bb_countmin_write(&halves[0])));
	bb_countmin_validate(value.data, value.size);
	source = test_stored_source(value.data, value.size);
	bb_window_open(&window, &source);

	BbCountmin opened = bb_countmin_open(&window);

	for (uint64_t key = 0; key < KEYS; key++)
	{
		int64_t excess = bb_countmin_estimate(&opened, &window, bb_hash_word(key)) - truth[key];

		CHECK(excess >= 0);
		far_off += excess > opened.total / 1000;
	}
	CHECK(far_off <= KEYS / 20);
}

TEST(countmin_refuses_overflow_and_counters_that_do_not_add_up)
{
	BbCountmin sketch = sketch_of_numbers(0.5, 0.2);

	bb_countmin_add(&sketch, 1, INT64_MAX);
	CHECK_FAILS(BB_OUT_OF_RANGE, bb_countmin_add(&sketch, 2, 1));
	CHECK_FAILS(BB_BAD_PARAMETER, bb_countmin_add(&sketch, 2, -1));
	CHECK_FAILS(BB_PAST_LIMIT, bb_countmin_create(1e-300, 0.5));

	BbBuffer value = bb_countmin_write(&sketch);

	for (size_t at = 0; at < value.size; at++)
	{
		CHECK_FAILS(BB_BAD_BYTES, bb_countmin_validate(value.data, at));
		if (at >= BB_CHECKSUM_OFFSET && at < BB_ENVELOPE_SIZE)
			continue;
		value.data[at] ^= 0x80;
		bb_envelope_seal(value.data, value.size);
		CHECK_FAILS(BB_BAD_BYTES, bb_countmin_validate(value.data, value.size));
		value.data[at] ^= 0x80;
	}
}
