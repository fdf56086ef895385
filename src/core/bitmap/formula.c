/*
 *	formula = operand { operator operand }
 *	operand = tag | "(" formula ")"
 *
 * The operators of one level must be all |, all #, or & and - in any mix. Then a formula reads the
 * same as it would in SQL, whose precedence for these operators few people know.
 */
#include <stdlib.h>

#include "core/bitmap/formula.h"

/* How much of the text an error quotes. */
#define QUOTED 16

typedef struct Parser
{
	const char *text;
	const char *at;
	const char *end;
	BbCharacterCount characters;
	BbFormula formula;
	char *names; /* where the next tag's name goes */
} Parser;

static _Noreturn void
reject(const Parser *parser, const char *problem, const char *hint)
{
	size_t rest = (size_t) (parser->end - parser->at);

	bb_fail(BB_BAD_TEXT, "syntax error in segment formula", hint, "At position %d%s%s: %s.",
			parser->characters(parser->text, (int) (parser->at - parser->text)) + 1,
			rest > 0 ? ", at " : "", rest > 0 ? bb_quote(parser->at, BB_MIN(rest, QUOTED)) : "",
			problem);
}

static bool
is_space(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
}

static bool
is_tag_character(char character)
{
	uint8_t byte = (uint8_t) character;

	return byte >= 128 || (uint8_t) ((byte | 32) - 'a') < 26 || (uint8_t) (byte - '0') < 10 ||
		   byte == '_' || byte == ':' || byte == '.';
}

/* The next character that is not white space; 0 at the end. */
static char
peek(Parser *parser)
{
	for (; parser->at < parser->end; parser->at++)
		if (!is_space(*parser->at))
			return *parser->at;
	return 0;
}

/* Within the quotes, "" stands for one. */
static void
read_quoted_name(Parser *parser)
{
	for (const char *at = parser->at + 1; at < parser->end; at++)
	{
		if (*at == '"' && (++at == parser->end || *at != '"'))
		{
			parser->at = at;
			return;
		}
		*parser->names++ = *at;
	}
	reject(parser, "the quoted tag has no closing quote", NULL);
}

static void
read_tag(Parser *parser)
{
	BbFormula *formula = &parser->formula;
	const char *name = parser->names;
	char first = peek(parser);

	if (first == '"')
		read_quoted_name(parser);
	else if (!is_tag_character(first))
		reject(parser,
			   parser->at == parser->end ? "expected a tag, but the formula ends"
										 : "expected a tag or \"(\"",
			   "Join tags with &, |, # or -, and put unusual ones in double quotes.");
	else
		while (parser->at < parser->end && is_tag_character(*parser->at))
			*parser->names++ = *parser->at++;
	if (formula->operand_count == BB_MAX_FORMULA_TAGS)
		bb_fail(BB_PAST_LIMIT, "segment formula has too many tags",
				"Unite long lists of tags with bitmap_or_agg.", "The limit is %d.",
				BB_MAX_FORMULA_TAGS);
	formula->tags[formula->operand_count] =
		(BbTag){name, (uint32_t) (parser->names - name), formula->operand_count, first == '"'};
	formula->operand_count++;
	formula->terms[formula->term_count++] = (BbTerm){0};
}

/* False where the level ends. */
static bool
read_operator(Parser *parser, BbOp *op)
{
	char symbol = peek(parser);

	if (parser->at == parser->end || symbol == ')')
		return false;
	if (symbol != '&' && symbol != '|' && symbol != '#' && symbol != '-')
		reject(
			parser, "expected an operator",
			"The operators are & (and), | (or), # (exclusive or) and - (but not). Put a tag that "
			"has spaces or signs in double quotes, as in \"New York\".");
	if (symbol == '-' &&
		(!is_space(parser->at[-1]) || (parser->at + 1 < parser->end && !is_space(parser->at[1]))))
		reject(parser, "\"-\" needs a space on each side",
			   "If it is part of a tag, put the tag in double quotes, as in \"new-york\".");
	*op = symbol == '&' ? BB_AND : symbol == '|' ? BB_OR : symbol == '#' ? BB_XOR : BB_AND_NOT;
	return true;
}

static void read_level(Parser *parser, uint32_t depth);

static void
read_operand(Parser *parser, uint32_t depth)
{
	if (peek(parser) != '(')
	{
		read_tag(parser);
		return;
	}
	if (depth == BB_MAX_FORMULA_DEPTH)
		bb_fail(BB_PAST_LIMIT, "segment formula is nested too deeply", NULL,
				"The limit is %d levels of parentheses.", BB_MAX_FORMULA_DEPTH);
	parser->at++;
	read_level(parser, depth + 1);
	if (peek(parser) != ')')
		reject(parser, "expected \")\"", NULL);
	parser->at++;
}

static void
read_level(Parser *parser, uint32_t depth)
{
	BbFormula *formula = &parser->formula;
	BbTerm level = {.arity = 1};
	BbOp op;

	read_operand(parser, depth);
	while (read_operator(parser, &op))
	{
		BbOp family = op == BB_AND_NOT ? BB_AND : op;
		const BbTerm *previous = &formula->terms[formula->term_count - 1];

		if (level.arity > 1 && level.op != family)
			reject(parser, "mixing \"|\" or \"#\" with another operator needs parentheses",
				   "Write (a | b) & c, or a | (b & c).");

		/* (a & b) & c is one operator over three. */
		if (level.arity == 1 && previous->arity > 0 && previous->op == family)
			level = formula->terms[--formula->term_count];
		level.op = family;
		level.arity++;
		parser->at++;
		read_operand(parser, depth);
		formula->terms[formula->term_count - 1].negated = op == BB_AND_NOT;
	}
	if (level.arity > 1)
		formula->terms[formula->term_count++] = level;
}

static int
compare_tags(const void *left, const void *right)
{
	const BbTag *a = left;
	const BbTag *b = right;

	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->name, b->name, a->length);
}

static void
merge_equal_tags(BbFormula *formula)
{
	qsort(formula->tags, formula->operand_count, sizeof(BbTag), compare_tags);
	for (uint32_t i = 0; i < formula->operand_count; i++)
	{
		BbTag tag = formula->tags[i];

		if (i == 0 || compare_tags(&tag, &formula->tags[formula->tag_count - 1]) != 0)
			formula->tags[formula->tag_count++] = tag;
		formula->tags[formula->tag_count - 1].quoted &= tag.quoted;
		formula->operand_tags[tag.operand] = formula->tag_count - 1;
	}
}

BbFormula
bb_formula_parse(const char *text, size_t length, BbCharacterCount characters)
{
	Parser parser = {.text = text, .at = text, .end = text + length, .characters = characters};
	BbFormula *formula = &parser.formula;
	size_t most_tags = 1;

	for (size_t i = 0; i < length && most_tags < BB_MAX_FORMULA_TAGS; i++)
		most_tags += text[i] == '&' || text[i] == '|' || text[i] == '#' || text[i] == '-';

	/* One allocation, since an aggregate parses the formula for each group. */
	formula->tags =
		bb_alloc(most_tags * (sizeof(BbTag) + 2 * sizeof(BbTerm) + sizeof(uint32_t)) + length);
	formula->terms = (BbTerm *) (formula->tags + most_tags);
	formula->operand_tags = (uint32_t *) (formula->terms + 2 * most_tags);
	parser.names = (char *) (formula->operand_tags + most_tags);
	read_level(&parser, 0);
	if (parser.at != parser.end)
		reject(&parser, "\")\" has no \"(\" before it", NULL);
	merge_equal_tags(formula);
	return *formula;
}

int32_t
bb_formula_find(const BbFormula *formula, const char *name, size_t length)
{
	BbTag wanted = {.name = name, .length = (uint32_t) length};
	const BbTag *found =
		bsearch(&wanted, formula->tags, formula->tag_count, sizeof(BbTag), compare_tags);

	return found == NULL ? -1 : (int32_t) (found - formula->tags);
}
