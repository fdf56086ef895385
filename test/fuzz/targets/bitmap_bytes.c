/* A bitmap's binary form: as input, which is validated, and as a damaged stored value. */
#include "fuzz/bitmap_use.h"

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	Model model = small_model(INT64_MIN, INT64_MAX, seed);

	return model_bitmap(&model);
}

static void
validate(void *argument)
{
	const FuzzInput *input = argument;

	bb_bitmap_validate(input->bytes, input->size);
}

void
fuzz_test(const FuzzInput *input)
{
	BbSource source = fuzz_sealed_source(input, BB_LONG_LETTER);

	if (input->damaged || fuzz_attempt(validate, (void *) input))
		use_bitmap(&source, !input->damaged);
	else
		REQUIRE(test_host.fault == BB_BAD_BYTES);
}
