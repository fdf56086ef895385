/* Segment formulas, against a plain reading of the text for each id. */
#include <ctype.h>
#include <strings.h>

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
	static const char *const tags[] = {"a",			 "b",		 "vip:1", "\"New York\"",
									   "\"a\"\"b\"", "\xC3\xA9", "not",	  "OR"};
	static const char *const operators[][2] = {
		{" & ", " - "}, {"|", " | "}, {"#", "\n# "}, {" AND ", " or "}};
	uint64_t family = test_random(seed) % 4;

	for (uint64_t left = 1 + test_random(seed) % 4; left > 0; left--)
	{
		const char *tag = tags[test_random(seed) % 8];
		const char *symbol = left > 1 ? operators[family][test_random(seed) % 2] : "";

		if ((family == 3 || left == 1) && test_random(seed) % 3 == 0)
			bb_buffer_append(text, "NOT ", 4);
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

	static const char *const conditions[] = {":1..2", ">=-1", " = 'a''b'", ":E'\\\\'", "<\"\""};
	const char *condition = variant % 5 == 4 ? conditions[test_random(seed) % 5] : "";

	write_level(&text, variant % 6, seed);
	bb_buffer_append(&text, condition, strlen(condition));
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

/* The same text, with a column and a condition for each tag. */
static void
parse_conditions(void *argument)
{
	const FuzzInput *input = argument;
	BbFormula formula =
		bb_formula_parse_conditions((const char *) input->bytes, input->size, count_bytes);
	size_t length = 0;

	for (uint32_t i = 0; i < formula.operand_count; i++)
	{
		const BbCondition *condition = &formula.conditions[i];
		const char *texts[] = {condition->value, condition->lower.text, condition->upper.text};

		REQUIRE(texts[0] == NULL || (texts[1] == NULL && texts[2] == NULL));
		for (size_t j = 0; j < 3; j++)
			length += texts[j] != NULL ? strlen(texts[j]) + 1 : 0;
	}
	REQUIRE(length <= input->size);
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

/* Bit n says whether the formula holds an id that is in the sets that the bits of n name. */
typedef uint32_t Truth;

static const Truth of_set[SETS] = {0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000};

typedef struct Token
{
	const char *text;
	size_t length; /* 0 at the end */
} Token;

static bool
is_sign(char character)
{
	return strchr("&|#-()", character) != NULL;
}

static void
split_text(const char *at, const char *end, Token *tokens)
{
	while (at < end)
	{
		const char *start = at++;

		if (isspace((uint8_t) *start))
			continue;
		if (*start == '"')
			for (bool quoted = true; at < end && (quoted || *at == '"'); at++)
				quoted ^= *at == '"';
		else
			while (!is_sign(*start) && at < end && !is_sign(*at) && *at != '"' &&
				   !isspace((uint8_t) *at))
				at++;
		*tokens++ = (Token){start, (size_t) (at - start)};
	}
}

static bool
is(const Token *token, const char *word)
{
	return token->length == strlen(word) && strncasecmp(token->text, word, token->length) == 0;
}

static bool
starts_operand(const Token *token)
{
	return token->length > 0 && (is(token, "(") || !is_sign(token->text[0]));
}

static bool
joins(const Token *token)
{
	return (is(token, "and") || is(token, "or")) && starts_operand(token + 1);
}

static Truth read_any(const Token **at);

static Truth
read_operand(const Token **at)
{
	const Token *token = (*at)++;

	if (is(token, "not") && starts_operand(*at) && (!joins(*at) || joins(*at + 1)))
		return ~read_operand(at);
	if (!is(token, "("))
		return of_set[set_named(token->text, token->length)];

	Truth truth = read_any(at);

	(*at)++;
	return truth;
}

/* Each symbol is read as its word would be. The parser must refuse what SQL reads otherwise. */
static Truth
read_any(const Token **at)
{
	Truth any = 0;
	Truth all = read_operand(at);

	while ((*at)->length > 0 && !is(*at, ")"))
	{
		const Token *joint = (*at)++;
		Truth operand = read_operand(at);

		if (is(joint, "or") || is(joint, "|"))
		{
			any |= all;
			all = operand;
		}
		else
			all = is(joint, "#") ? all ^ operand : all & (is(joint, "-") ? ~operand : operand);
	}
	return any | all;
}

static Model
ids_where(Truth truth, const Model *sets)
{
	Model all = {0};
	Model chosen = {0};

	for (size_t i = 0; i < SETS; i++)
		all = model_combine(BB_OR, &all, &sets[i]);

	size_t passed[SETS] = {0};

	for (size_t at = 0; at < all.count; at++)
	{
		uint32_t in = 0;

		for (size_t i = 0; i < SETS; i++)
			if (passed[i] < sets[i].count && sets[i].ids[passed[i]] == all.ids[at] && ++passed[i])
				in |= 1U << i;
		if (truth >> in & 1)
			model_add(&chosen, all.ids[at]);
	}
	return chosen;
}

void
fuzz_test(const FuzzInput *input)
{
	Parse job = {.input = input};

	if (!fuzz_attempt(parse_conditions, (void *) input))
		REQUIRE(test_host.fault == BB_BAD_TEXT || test_host.fault == BB_PAST_LIMIT);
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

	Token tokens[MOST_TEXT + 3] = {{0}};
	const Token *at = tokens;

	split_text((const char *) input->bytes, (const char *) input->bytes + input->size, tokens);

	Truth truth = read_any(&at);
	Model wanted = ids_where(job.formula.complement ? ~truth : truth, sets);
	BbExpression expression = bb_formula_expression(&job.formula, operands);

	REQUIRE(job.formula.complement == (truth & 1));
	REQUIRE(bb_evaluate_count(expression) == wanted.count);
	REQUIRE(model_matches(&wanted, bb_evaluate(expression)));
}
