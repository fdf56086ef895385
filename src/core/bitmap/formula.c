/*
 *	formula	= all { OR all }
 *	all		= chain { AND chain }
 *	chain	= operand { symbol operand }
 *	operand	= { NOT } ( tag [ condition ] | "(" formula ")" )
 *	condition = ( ":" | "=" ) value [ ".." value ] | ( "<" | "<=" | ">" | ">=" ) value
 *
 * The symbols of one chain must be all |, all #, or & and - in any mix. Then a formula reads the
 * same as it would in SQL, whose precedence for these operators few people know. For that reason
 * too, symbols mix with words only where they bind as the words for them would.
 *
 * The evaluator can subtract but has no complement, so each NOT is moved outwards, by De Morgan's
 * laws, until it becomes a subtraction or applies to the whole formula.
 */
#include <stdlib.h>

#include "core/base/name.h"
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
		if (!bb_is_space(*parser->at))
			return *parser->at;
	return 0;
}

/* Within the quotes, two of them stand for one; and so do two backslashes, if those are doubled. */
static void
read_quoted_name(Parser *parser, bool doubles_backslashes)
{
	for (const char *at = parser->at + 1; at < parser->end; at++)
	{
		if (*at == *parser->at && (++at == parser->end || *at != *parser->at))
		{
			parser->at = at;
			return;
		}
		if (doubles_backslashes && *at == '\\' && (++at == parser->end || *at != '\\'))
			reject(parser, "the only escape is a doubled backslash", NULL);
		*parser->names++ = *at;
	}
	reject(parser, "the quoted tag has no closing quote", NULL);
}

static bool
accept(Parser *parser, const char *sign)
{
	size_t length = strlen(sign);
	bool found = peek(parser) == sign[0] && (size_t) (parser->end - parser->at) >= length &&
				 memcmp(parser->at, sign, length) == 0;

	parser->at += found ? length : 0;
	return found;
}

static bool
at_bare_value(const Parser *parser)
{
	const char *at = parser->at;

	return at < parser->end && !bb_is_space(*at) && strchr("()&|#\"'<>=!,;", *at) == NULL &&
		   !(at[0] == '.' && at + 1 < parser->end && at[1] == '.');
}

/* Pass this lower-case word, in any letter case, if it comes next. */
static bool
accept_word(Parser *parser, const char *word)
{
	size_t length = strlen(word);

	if ((peek(parser) | 32) != word[0] || (size_t) (parser->end - parser->at) < length ||
		!bb_name_matches(parser->at, length, word) ||
		(parser->at + length < parser->end && is_tag_character(parser->at[length])))
		return false;
	parser->at += length;
	return true;
}

/* The end of a condition. Nothing is passed. */
static bool
at_joint(Parser ahead)
{
	return strchr(")&|#-", peek(&ahead)) != NULL || accept(&ahead, "..") ||
		   accept_word(&ahead, "and") || accept_word(&ahead, "or");
}

/* quote_literal writes E'...' for text that has a backslash. */
static BbBound
read_value(Parser *parser, bool inclusive)
{
	Parser ahead = *parser;
	bool is_escaped = accept(&ahead, "E'");
	char first = peek(parser);
	const char *start = parser->at;
	BbBound value = {parser->names, inclusive, is_escaped || first == '"' || first == '\''};

	parser->at += is_escaped;
	if (value.quoted)
		read_quoted_name(parser, is_escaped);
	else if (!at_bare_value(parser))
		reject(parser, "expected a value",
			   "Write country:US, age:25..34 or spend > 100. Put a value that has spaces or signs "
			   "in quotes.");
	while (!value.quoted && at_bare_value(parser))
		*parser->names++ = *parser->at++;
	*parser->names++ = '\0';
	if (at_joint(*parser))
		return value;

	bool is_list = peek(parser) == ',';

	parser->at = start;
	reject(parser, "expected one value, and then an operator",
		   is_list ? "For any of several values, write plan:pro OR plan:team. Write numbers "
					 "without commas."
				   : "Put a value that has spaces or signs in quotes, as in city:\"New York\".");
}

static void
refuse_sql(Parser *parser)
{
	static const char *const hints[][2] = {
		{"in", "Write plan:pro OR plan:team."},
		{"between", "Write age:25..34."},
		{"is", "Write vip, or NOT vip. To find NULL, track a view with a column such as \"plan IS "
			   "NULL AS no_plan\"."},
		{"like", "Track a view with a column that has the result."},
		{"not", "Write NOT plan:free, or vip AND NOT churned."}};
	Parser ahead = *parser;

	if (accept(&ahead, "<>") || accept(&ahead, "!="))
		reject(parser, "there is no \"not equal\"",
			   "Write NOT country:US, which also holds the keys that have no country.");
	for (size_t i = 0; i < sizeof(hints) / sizeof(hints[0]); i++)
		if (accept_word(&ahead, hints[i][0]))
			reject(parser, "a formula has no such operator", hints[i][1]);
}

static BbCondition
read_condition(Parser *parser)
{
	BbCondition condition = {0};
	char sign = peek(parser);

	refuse_sql(parser);
	if (accept(parser, "<") || accept(parser, ">"))
		*(sign == '<' ? &condition.upper : &condition.lower) =
			read_value(parser, accept(parser, "="));
	else if (accept(parser, ":") || accept(parser, "==") || accept(parser, "="))
	{
		BbBound first = read_value(parser, true);

		if (accept(parser, ".."))
			return (BbCondition){NULL, first, read_value(parser, true), false};
		condition.value = first.text;
		condition.quoted = first.quoted;
	}
	return condition;
}

static void
read_tag(Parser *parser)
{
	BbFormula *formula = &parser->formula;
	const char *name = parser->names;
	char first = peek(parser);

	if (first == '"')
		read_quoted_name(parser, false);
	else if (!is_tag_character(first))
		reject(parser,
			   parser->at == parser->end ? "expected a tag, but the formula ends"
										 : "expected a tag or \"(\"",
			   "Join tags with AND, OR and NOT, or with &, |, # and -, and put unusual ones in "
			   "double quotes.");
	else
		while (parser->at < parser->end && is_tag_character(*parser->at) &&
			   (*parser->at != ':' || formula->conditions == NULL))
			*parser->names++ = *parser->at++;
	if (formula->operand_count == BB_MAX_FORMULA_TAGS)
		bb_fail(BB_PAST_LIMIT, "segment formula has too many tags",
				"Unite long lists of tags with bitmap_or_agg.", "The limit is %d.",
				BB_MAX_FORMULA_TAGS);
	formula->tags[formula->operand_count] =
		(BbTag){name, (uint32_t) (parser->names - name), formula->operand_count, first == '"'};
	if (formula->conditions != NULL)
		formula->conditions[formula->operand_count] = read_condition(parser);
	formula->operand_count++;
	formula->terms[formula->term_count++] = (BbTerm){0};
}

static bool
at_operand(Parser *parser)
{
	char next = peek(parser);

	return next == '(' || next == '"' || is_tag_character(next);
}

/* The word is a tag unless an operand follows it. In "NOT AND x" what follows is an operator. */
static bool
accept_not(Parser *parser)
{
	Parser ahead = *parser;

	if (!accept_word(&ahead, "not") || !at_operand(&ahead))
		return false;

	const char *operand = ahead.at;

	if ((accept_word(&ahead, "and") || accept_word(&ahead, "or")) && at_operand(&ahead))
	{
		/* But in "NOT AND OR x" it is a tag again. */
		if (!(accept_word(&ahead, "and") || accept_word(&ahead, "or")) || !at_operand(&ahead))
			return false;
	}
	parser->at = operand;
	parser->formula.has_words = true;
	return true;
}

/* False where the chain ends. It does not pass the symbol. */
static bool
at_symbol(Parser *parser, BbOp *op)
{
	char symbol = peek(parser);

	if (symbol != '&' && symbol != '|' && symbol != '#' && symbol != '-')
		return false;
	if (symbol == '-' && (!bb_is_space(parser->at[-1]) ||
						  (parser->at + 1 < parser->end && !bb_is_space(parser->at[1]))))
		reject(parser, "\"-\" needs a space on each side",
			   "If it is part of a tag, put the tag in double quotes, as in \"new-york\".");
	*op = symbol == '&' ? BB_AND : symbol == '|' ? BB_OR : symbol == '#' ? BB_XOR : BB_AND_NOT;
	return true;
}

/* The term at the top of what was read last. Until it is joined, negated marks a complement. */
static BbTerm *
last_term(const Parser *parser)
{
	return &parser->formula.terms[parser->formula.term_count - 1];
}

/* The top of the result before the one that this term is the top of. */
static BbTerm *
previous_result(BbTerm *term)
{
	for (uint32_t open = term->arity; open > 0; open += term->arity - 1)
		term--;
	return term - 1;
}

/* Join the last results under an operator. */
static void
join(Parser *parser, BbOp op, uint32_t arity)
{
	BbTerm joined = {.arity = arity, .op = op};
	BbTerm *term = last_term(parser);
	uint32_t complements = term->negated;

	if (arity == 1)
		return;
	for (uint32_t i = 1; i < arity; i++)
		complements += (term = previous_result(term))->negated;
	joined.negated = op == BB_XOR	? complements % 2
					 : op == BB_AND ? complements == arity
									: complements > 0;
	if (joined.negated && op != BB_XOR)
		joined.op = op == BB_AND ? BB_OR : BB_AND;
	term = last_term(parser);
	for (uint32_t i = 0; i < arity; i++)
	{
		term = i > 0 ? previous_result(term) : term;
		term->negated = op != BB_XOR && term->negated != joined.negated;
	}

	/* (a & b) & c is one operator over three. */
	if (term->arity > 0 && term->op == joined.op && !term->negated)
	{
		joined.arity += term->arity - 1;
		memmove(term, term + 1, (size_t) (last_term(parser) - term) * sizeof(BbTerm));
		parser->formula.term_count--;
	}
	parser->formula.terms[parser->formula.term_count++] = joined;
}

static _Noreturn void
reject_mix(Parser *parser, const char *at)
{
	parser->at = at;
	reject(parser, "mixing \"|\" or \"#\" with another operator needs parentheses",
		   "Write (a | b) & c, or a | (b & c).");
}

static bool
accept_operator(Parser *parser, const char *word, const char **start)
{
	peek(parser);
	*start = parser->at;
	if (!accept_word(parser, word))
		return false;
	parser->formula.has_words = true;
	return true;
}

static void read_formula(Parser *parser, uint32_t depth);

static void
read_operand(Parser *parser, uint32_t depth)
{
	uint32_t nots = 0;
	BbOp op;

	while (accept_not(parser))
		if (++nots % 65536 == 0)
			bb_check_cancel();
	if (peek(parser) != '(')
		read_tag(parser);
	else
	{
		if (depth == BB_MAX_FORMULA_DEPTH)
			bb_fail(BB_PAST_LIMIT, "segment formula is nested too deeply", NULL,
					"The limit is %d levels of parentheses.", BB_MAX_FORMULA_DEPTH);
		parser->at++;
		read_formula(parser, depth + 1);
		if (peek(parser) != ')')
			reject(parser, "expected \")\"", NULL);
		parser->at++;
	}
	last_term(parser)->negated ^= nots % 2;
	if (nots > 0 && at_symbol(parser, &op))
		reject(parser, "NOT before a symbol needs parentheses",
			   "Write (NOT a) & b, or NOT (a & b); or use AND and OR.");
}

#define SYMBOL(op) (1U << (op))
#define NARROWING (SYMBOL(BB_AND) | SYMBOL(BB_AND_NOT))

/* These give the symbols that they have read outside parentheses. */
static uint32_t
read_chain(Parser *parser, uint32_t depth)
{
	BbOp family = BB_AND;
	uint32_t symbols = 0;
	uint32_t arity = 1;

	read_operand(parser, depth);
	for (BbOp op; at_symbol(parser, &op); arity++)
	{
		if (arity > 1 && family != (op == BB_AND_NOT ? BB_AND : op))
			reject_mix(parser, parser->at);
		family = op == BB_AND_NOT ? BB_AND : op;
		symbols |= SYMBOL(op);
		parser->at++;
		read_operand(parser, depth);
		last_term(parser)->negated ^= op == BB_AND_NOT;
	}
	join(parser, family, arity);
	return symbols;
}

static uint32_t
read_all(Parser *parser, uint32_t depth)
{
	uint32_t symbols = read_chain(parser, depth);
	uint32_t arity = 1;

	for (const char *word; accept_operator(parser, "and", &word); arity++)
		if ((symbols |= read_chain(parser, depth)) & ~NARROWING)
			reject_mix(parser, word);
	join(parser, BB_AND, arity);
	return symbols;
}

static void
read_formula(Parser *parser, uint32_t depth)
{
	uint32_t symbols = read_all(parser, depth);
	uint32_t arity = 1;

	for (const char *word; accept_operator(parser, "or", &word); arity++)
		if ((symbols |= read_all(parser, depth)) & (SYMBOL(BB_XOR) | SYMBOL(BB_AND_NOT)))
		{
			parser->at = word;
			reject(parser, "mixing OR with \"-\" or \"#\" needs parentheses",
				   "Write (a OR b) - c, or a OR (b - c).");
		}
	join(parser, BB_OR, arity);
	if (peek(parser) != ')' && parser->at != parser->end)
		reject(parser, "expected an operator",
			   "The operators are AND, OR and AND NOT, or &, |, # (exclusive or) and - (but not). "
			   "Put a tag that has spaces or signs in double quotes, as in \"New York\".");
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

static BbFormula
parse(const char *text, size_t length, BbCharacterCount characters, bool with_conditions)
{
	Parser parser = {.text = text, .at = text, .end = text + length, .characters = characters};
	BbFormula *formula = &parser.formula;
	size_t most_tags = 1;

	/* A tag follows a symbol, or a word that ends in D or R and is not part of a longer one. */
	for (size_t i = 0; i + 1 < length && most_tags < BB_MAX_FORMULA_TAGS; i++)
		most_tags += (text[i] | 32) == 'd' || (text[i] | 32) == 'r'
						 ? !is_tag_character(text[i + 1])
						 : text[i] == '&' || text[i] == '|' || text[i] == '#' || text[i] == '-';

	/* One allocation, since an aggregate parses the formula for each group. */
	size_t most_conditions = with_conditions ? most_tags : 0;

	formula->tags = bb_alloc(most_tags * (sizeof(BbTag) + 2 * sizeof(BbTerm) + sizeof(uint32_t)) +
							 most_conditions * sizeof(BbCondition) + length);

	BbCondition *conditions = (BbCondition *) (formula->tags + most_tags);

	formula->conditions = with_conditions ? conditions : NULL;
	formula->terms = (BbTerm *) (conditions + most_conditions);
	formula->operand_tags = (uint32_t *) (formula->terms + 2 * most_tags);
	parser.names = (char *) (formula->operand_tags + most_tags);
	read_formula(&parser, 0);
	if (parser.at != parser.end)
		reject(&parser, "\")\" has no \"(\" before it", NULL);
	formula->complement = last_term(&parser)->negated;
	last_term(&parser)->negated = false;
	merge_equal_tags(formula);
	return *formula;
}

BbFormula
bb_formula_parse(const char *text, size_t length, BbCharacterCount characters)
{
	return parse(text, length, characters, false);
}

BbFormula
bb_formula_parse_conditions(const char *text, size_t length, BbCharacterCount characters)
{
	return parse(text, length, characters, true);
}

BbFormula
bb_formula_parse_bounded(const char *text, size_t length, BbCharacterCount characters)
{
	BbFormula formula = bb_formula_parse(text, length, characters);

	if (formula.complement)
		bb_fail(BB_BAD_PARAMETER, "segment formula is not bounded by its tags",
				"Say what to exclude from, as in \"everyone AND NOT churned\".",
				"It would hold every id that has none of its tags.");
	return formula;
}

bool
bb_is_stray_word(const BbFormula *formula, const BbTag *tag)
{
	return formula->has_words && !tag->quoted &&
		   (bb_name_matches(tag->name, tag->length, "and") ||
			bb_name_matches(tag->name, tag->length, "or") ||
			bb_name_matches(tag->name, tag->length, "not"));
}

int32_t
bb_formula_find(const BbFormula *formula, const char *name, size_t length)
{
	BbTag wanted = {.name = name, .length = (uint32_t) length};
	const BbTag *found =
		bsearch(&wanted, formula->tags, formula->tag_count, sizeof(BbTag), compare_tags);

	return found == NULL ? -1 : (int32_t) (found - formula->tags);
}
