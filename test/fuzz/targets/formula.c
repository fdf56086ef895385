/* Segment formulas, against a plain left-to-right reading of the text over the model. */
#include <ctype.h>

#include "core/bitmap/formula.h"
#include "fuzz/bitmap_use.h"

/* A tag stands for one of these sets, by the sum of its bytes. */
#define SETS 5
#define MOST_TEXT 600

typedef struct Parse
{
	const FuzzInput *input;
	BbFormula formula;
} Parse;

static void
write_level(BbBuffer *text, int depth, uint64_t *seed)
{
	static const char *const tags[] = {"a", "b", "vip:1", "\"New York\"", "\"a\"\"b\"", "\xC3\xA9"};
	static const char *const operators[][2] = {{" & ", " - "}, {"|", " | "}, {"#", "\n# "}};
	uint64_t family = test_random(seed) % 3;

	for (uint64_t left = 1 + test_random(seed) % 4; left > 0; left--)
	{
		const char *tag = tags[test_random(seed) % 6];
		const char *symbol = left > 1 ? operators[family][test_random(seed) % 2] : "";

		if (depth > 0 && test_random(seed) % 2)
		{
			bb_buffer_append(text, "(", 1);
			write_level(text, depth - 1, seed);
			tag = ")";
		}
		bb_buffer_append(text, tag, strlen(tag));
		bb_buffer_append(text, symbol, strlen(symbol));
	}
}

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	BbBuffer text = {0};

	write_level(&text, variant % 6, seed);
	return text;
}

static int
count_bytes(const char *text, int length)
{
	return length;
}

static void
parse(void *argument)
{
	Parse *job = argument;

	job->formula =
		bb_formula_parse((const char *) job->input->bytes, job->input->size, count_bytes);
}

/* Quotes do not count, so the name gives the same set as written and as parsed. */
static size_t
set_named(const char *name, size_t length)
{
	size_t sum = 0;

	for (size_t i = 0; i < length; i++)
		sum += name[i] == '"' ? 0 : (uint8_t) name[i];
	return sum % SETS;
}

static Model
read_level(const char **at, const char *end, const Model *sets)
{
	Model value = {0};
	BbOp op = BB_OR;

	while (*at < end)
	{
		const char *start = (*at)++;
		Model operand;

		if (*start == ')')
			break;
		if (isspace((uint8_t) *start))
			continue;
		if (strchr("&|#-", *start) != NULL)
		{
			op = *start == '&'	 ? BB_AND
				 : *start == '|' ? BB_OR
				 : *start == '#' ? BB_XOR
								 : BB_AND_NOT;
			continue;
		}
		if (*start == '(')
			operand = read_level(at, end, sets);
		else
		{
			for (bool quoted = *start == '"';
				 *at < end && (quoted || strchr("&|#-) \t\n\v\f\r", **at) == NULL); (*at)++)
				quoted ^= **at == '"';
			operand = sets[set_named(start, (size_t) (*at - start))];
		}
		value = model_combine(op, &value, &operand);
	}
	return value;
}

void
fuzz_test(const FuzzInput *input)
{
	Parse job = {.input = input};

	if (!fuzz_attempt(parse, &job))
	{
		REQUIRE(test_host.fault == BB_BAD_TEXT || test_host.fault == BB_PAST_LIMIT);
		return;
	}
	if (input->size > MOST_TEXT)
		return;

	BbOperand *operands = bb_alloc(job.formula.operand_count * sizeof(BbOperand));
	uint64_t seed = input->variant;
	Model sets[SETS];
	BbBuffer bitmaps[SETS];

	for (size_t i = 0; i < SETS; i++)
	{
		sets[i] = small_model(-BB_CHUNK_IDS, (int64_t) 2 * BB_CHUNK_IDS - 1, &seed);
		bitmaps[i] = model_bitmap(&sets[i]);
	}
	for (uint32_t i = 0; i < job.formula.operand_count; i++)
	{
		const BbTag *tag = &job.formula.tags[job.formula.operand_tags[i]];
		const BbBuffer *bitmap = &bitmaps[set_named(tag->name, tag->length)];

		REQUIRE(bb_formula_find(&job.formula, tag->name, tag->length) == tag - job.formula.tags);
		operands[i] =
			(BbOperand){.source = input->stored ? test_stored_source(bitmap->data, bitmap->size)
												: bb_buffer_source(bitmap)};
	}

	const char *at = (const char *) input->bytes;
	Model wanted = read_level(&at, at + input->size, sets);
	BbExpression expression = bb_formula_expression(&job.formula, operands);

	REQUIRE(bb_evaluate_count(expression) == wanted.count);
	REQUIRE(model_matches(&wanted, bb_evaluate(expression)));
}
