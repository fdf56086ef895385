/* A bitmap's text, against a second reading of it by a regular expression and strtoll. */
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/bitmap_use.h"

#define SPACE "[[:space:]]*"
#define ID SPACE "[-+]?[0-9]+" SPACE
#define IDS ID "(\\.\\." ID ")?"
#define ITEM "(" IDS "|" SPACE "(\"" IDS "\"|[Nn][Uu][Ll][Ll])" SPACE ")"
#define LIST ITEM "((," ITEM ")*|([\r\n]" ITEM ")*)(," SPACE ")?"

/* Longer text finds nothing new, and the regular expression is slow. */
#define MOST_TEXT 2000

/* Between the model's limit and this, a range is valid and takes up to 500 MB. */
#define SURELY_TOO_LONG ((uint64_t) 1 << 42)

typedef enum Verdict
{
	VALID,
	INVALID,
	TOO_SLOW
} Verdict;

typedef struct Parse
{
	const FuzzInput *input;
	BbBuffer bitmap;
} Parse;

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	static const char *const commas[] = {",", ", NULL, ", " ,\r\n\t", "\r\n", ",\"7\","};
	BbBuffer text = {0};

	bb_buffer_append(&text, "{", variant % 2);
	for (uint64_t left = 1 + test_random(seed) % 30; left > 0; left--)
	{
		long long first = (int64_t) test_random(seed) >> (1 + test_random(seed) % 63);
		long long more = (long long) (test_random(seed) % 9000 >> test_random(seed) % 20);
		char *at = (char *) bb_buffer_reserve(&text, 64);

		text.size +=
			more == 0 ? sprintf(at, "%lld", first) : sprintf(at, "%lld..%lld", first, first + more);
		if (left > 1)
			bb_buffer_append(&text, commas[variant % 5], strlen(commas[variant % 5]));
	}
	bb_buffer_append(&text, "}", variant % 2);
	return text;
}

static bool
is_well_formed(const char *text)
{
	static regex_t syntax;
	static bool compiled;

	if (!compiled)
		compiled = regcomp(&syntax, "^(" LIST "|" SPACE "\\{(" LIST "|" SPACE ")\\}" SPACE ")$",
						   REG_EXTENDED | REG_NOSUB) == 0;
	REQUIRE(compiled);
	return regexec(&syntax, text, 0, NULL, 0) == 0 && strpbrk(text, "{0123456789") != NULL;
}

/* It reads what looks like items even in malformed text, whose ranges may be built before the
 * error. */
static Verdict
read_items(char *at, Model *model)
{
	while (*(at += strcspn(at, "+-0123456789")) != '\0')
	{
		char *start = at;

		errno = 0;

		int64_t first = strtoll(at, &at, 10);
		int64_t last = first;

		at += strspn(at, " \t\n\v\f\r");
		if (strncmp(at, "..", 2) == 0)
			last = strtoll(at + 2, &at, 10);

		uint64_t more = (uint64_t) last - (uint64_t) first;

		if (at == start || errno != 0 || last < first || more > SURELY_TOO_LONG)
			return INVALID;
		if (model->count + more > (size_t) 2 * MOST_MODELLED)
			return TOO_SLOW;
		for (int64_t i = 0; i <= (int64_t) more; i++)
			model_add(model, first + i);
	}
	model_tidy(model);
	return VALID;
}

static void
parse(void *argument)
{
	Parse *job = argument;

	job->bitmap = bb_bitmap_parse((const char *) job->input->bytes, job->input->size);
}

void
fuzz_test(const FuzzInput *input)
{
	char *text = memcpy(bb_alloc_zero(input->size + 1), input->bytes, input->size);
	Parse job = {.input = input};
	Model model = {0};
	Verdict verdict = input->size > MOST_TEXT ? TOO_SLOW : read_items(text, &model);

	if (verdict == TOO_SLOW)
		return;

	bool valid = verdict == VALID && strlen(text) == input->size && is_well_formed(text);

	REQUIRE(fuzz_attempt(parse, &job) == valid);
	if (valid)
		REQUIRE(model_matches(&model, job.bitmap));
}
