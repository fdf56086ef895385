/* A bsi's text: what is accepted is valid, and reads back the same from its own text. */
#include <stdio.h>

#include "core/bsi/decimal.h"
#include "fuzz/harness.h"
#include "support/bsi_model.h"

typedef struct Parse
{
	const FuzzInput *input;
	BbBuffer map;
} Parse;

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	static const char *const values[] = {
		"0",	"-1.50", "9223372036854775807", "-9223372036854775808",
		"12e3", "NULL",	 "\"4.2E-7\"",			"+.5"};
	BbBuffer text = {0};

	bb_buffer_append(&text, "{", variant % 2);
	for (uint64_t left = 1 + variant % 5; left > 0; left--)
	{
		char item[64];
		int length = snprintf(item, sizeof(item), "%d: %s%s", (int) (test_random(seed) % 7) - 2,
							  values[test_random(seed) % 8], variant % 3 ? "," : "\r\n");

		bb_buffer_append(&text, item, (size_t) length);
	}
	bb_buffer_append(&text, "}", variant % 2);
	return text;
}

static void
parse(void *argument)
{
	Parse *job = argument;

	job->map = bb_bsi_parse((const char *) job->input->bytes, job->input->size);
}

void
fuzz_test(const FuzzInput *input)
{
	Parse job = {.input = input};

	if (!fuzz_attempt(parse, &job))
	{
		REQUIRE(test_host.fault == BB_BAD_TEXT || test_host.fault == BB_OUT_OF_RANGE);
		return;
	}

	BbSource source = bb_buffer_source(&job.map);
	MapModel map = map_of(&source);
	uint32_t scale = bb_load16(source.data + BB_BSI_SCALE);
	char *text = bb_alloc(map.ids.count * (24 + bb_decimal_text_size(scale)) + 3);
	char *at = text;

	*at++ = '{';
	for (size_t i = 0; i < map.ids.count; i++)
	{
		at += snprintf(at, 24, "%lld:", (long long) map.ids.ids[i]);
		at = bb_decimal_print(map.values[i], scale, at);
		*at++ = ',';
	}
	*at++ = '}';
	REQUIRE(map_matches(&map, scale, job.map));
	REQUIRE(map_matches(&map, scale, bb_bsi_parse(text, (size_t) (at - text))));
}
