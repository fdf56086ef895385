/* A sketch's binary form, validated or damaged. Estimates must follow adds and sums exactly. */
#include "core/countmin/countmin.h"
#include "core/key/hash.h"
#include "fuzz/harness.h"

static const BbKeyType numbers = {{BB_FAMILY_NUMBER}};

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	BbCountmin sketch = bb_countmin_create(1.0 / (2 + variant % 32), 1.0 / (2 + variant));

	sketch.key_type = numbers;
	for (uint64_t key = test_random(seed) % 100; key > 0; key--)
		bb_countmin_add(&sketch, bb_hash_word(key),
						(int64_t) (test_random(seed) >> (8 + test_random(seed) % 56)));
	return bb_countmin_write(&sketch);
}

static int64_t
estimate(const BbSource *source, uint64_t hash)
{
	BbWindow window;

	bb_window_open(&window, source);

	BbCountmin opened = bb_countmin_open(&window);
	int64_t count = bb_countmin_estimate(&opened, &window, hash);

	REQUIRE(count >= 0 && count <= opened.total);
	return count;
}

static void
validate(void *argument)
{
	const FuzzInput *input = argument;

	bb_countmin_validate(input->bytes, input->size);
}

static void
double_and_add(void *argument)
{
	const FuzzInput *input = argument;
	BbSource source = fuzz_sealed_source(input, 'C');
	uint64_t hash = bb_hash_word(input->variant);
	int64_t before = estimate(&source, hash);
	BbCountmin sketch = {0};

	bb_countmin_absorb(&sketch, &source);
	bb_countmin_absorb(&sketch, &source);
	bb_countmin_check_add(&sketch);
	bb_key_type_unify(&sketch.key_type, &numbers);
	bb_countmin_add(&sketch, hash, input->variant);

	BbBuffer sum = bb_countmin_write(&sketch);

	source = bb_buffer_source(&sum);

	int64_t after = estimate(&source, hash);

	if (input->damaged)
		return;
	bb_countmin_validate(sum.data, sum.size);
	REQUIRE(after == 2 * before + input->variant);
}

void
fuzz_test(const FuzzInput *input)
{
	fuzz_sealed_source(input, 'C');
	if (!input->damaged && !fuzz_attempt(validate, (void *) input))
		REQUIRE(test_host.fault == BB_BAD_BYTES);
	else if (!fuzz_attempt(double_and_add, (void *) input))
		REQUIRE(input->damaged || test_host.fault != BB_BAD_BYTES);
}
