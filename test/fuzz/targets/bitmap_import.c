/* Other systems' formats for sets; the variant picks one. */
#include "fuzz/bitmap_use.h"

typedef struct Import
{
	const FuzzInput *input;
	BbBuffer bitmap;
} Import;

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	const BbExchange *format = format_of(variant);
	Model model = small_model(format->least, is_bit_string(format) ? 140000 : format->most, seed);
	BbBuffer bitmap = model_bitmap(&model);
	BbSource source = bb_buffer_source(&bitmap);
	BbReader reader;

	bb_reader_open(&reader, &source);
	return bb_bitmap_export(format, &reader);
}

static void
import(void *argument)
{
	Import *job = argument;
	const BbExchange *format = format_of(job->input->variant);

	job->bitmap = format->import(format, job->input->bytes, job->input->size);
}

static Model
model_of_bits(const FuzzInput *input, bool high_bit_first)
{
	Model model = {0};

	for (size_t id = 0; id < 8 * input->size; id++)
		if (input->bytes[id / 8] >> (high_bit_first ? 7 - id % 8 : id % 8) & 1)
			model_add(&model, (int64_t) id);
	return model;
}

void
fuzz_test(const FuzzInput *input)
{
	const BbExchange *format = format_of(input->variant);
	Import job = {.input = input};

	if (!fuzz_attempt(import, &job))
	{
		REQUIRE(test_host.fault == BB_BAD_BYTES && !is_bit_string(format));
		return;
	}
	if (is_bit_string(format))
	{
		Model model = model_of_bits(input, format == &bb_redis);

		REQUIRE(model_matches(&model, job.bitmap));
		return;
	}

	BbSource source = bb_buffer_source(&job.bitmap);

	bb_bitmap_validate(source.data, source.size);
	use_bitmap(&source, true);
}
