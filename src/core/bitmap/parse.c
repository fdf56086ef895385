/* The text form: ids and ranges such as 10..20, between commas, in braces or not. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/bitmap/lookalike.h"

/* How much of the text an error quotes. */
#define QUOTED 24

/* Ranges are turned into a bitmap this many at a time. */
#define MAX_WAITING_RANGES 65536

typedef struct Parser
{
	const char *text;
	const char *at;
	const char *end;
	BbFold fold;
	BbBuffer firsts; /* of the ranges that wait */
	BbBuffer lasts;
} Parser;

/* Brackets are not read as a list, because [1,10] is also how a range is written. */
static const char *
hint_for(char unexpected)
{
	if (unexpected == '[' || unexpected == '(')
		return "Write a list in braces: {1,5,10..20}. Cast a range to int8range.";
	return "Write whole numbers and ranges between commas: {1,5,10..20}.";
}

static _Noreturn void
reject(const Parser *parser, const char *expected)
{
	static const char *const message = "invalid input syntax for type bitmap";
	const char *lookalike = bb_lookalike_name(parser->at, parser->end);
	size_t position = (size_t) (parser->at - parser->text) + 1;
	int quoted = 0;

	if (parser->at == parser->end)
		bb_fail(BB_BAD_TEXT, message, hint_for(0), "Expected %s, but the text ends.", expected);
	if (lookalike != NULL)
		bb_fail(BB_BAD_TEXT, message, "Remove it, or type its ASCII form.",
				"At position %zu: expected %s, but found %s.", position, expected, lookalike);
	while (quoted < BB_MIN(parser->end - parser->at, QUOTED) && parser->at[quoted] != '\n' &&
		   parser->at[quoted] != '\r')
		quoted++;
	bb_fail(BB_BAD_TEXT, message, hint_for(*parser->at),
			"At position %zu: expected %s, but found \"%.*s\".", position, expected, quoted,
			parser->at);
}

/* The next character that is not white space; 0 at the end. */
BB_INLINE char
peek(Parser *parser)
{
	for (; parser->at < parser->end; parser->at++)
		if (bb_likely(*parser->at > ' ') ||
			(*parser->at != ' ' && (*parser->at < '\t' || *parser->at > '\r')))
			return *parser->at;
	return 0;
}

BB_INLINE bool
accept(Parser *parser, char wanted)
{
	bool found = peek(parser) == wanted;

	parser->at += found;
	return found;
}

BB_INLINE int64_t
read_id(Parser *parser)
{
	char sign = peek(parser);
	const char *digits = parser->at + (sign == '-' || sign == '+');
	const char *at = digits;
	uint64_t value = 0;
	bool too_large = false;

	for (; at < parser->end && (uint8_t) (*at - '0') <= 9; at++)
	{
		too_large |= value > UINT64_MAX / 16;
		value = value * 10 + (uint8_t) (*at - '0');
	}
	if (at == digits)
		reject(parser, "an id");
	if (too_large || value > (uint64_t) INT64_MAX + (sign == '-'))
		bb_fail(BB_OUT_OF_RANGE, "id is out of range for type bitmap", NULL,
				"\"%.*s\" is not a bigint.", (int) BB_MIN(at - parser->at, QUOTED), parser->at);
	parser->at = at;
	return (int64_t) (sign == '-' ? -value : value);
}

static void
flush_ranges(Parser *parser)
{
	size_t size = parser->firsts.size;

	if (size == 0)
		return;

	/* A buffer's data is not aligned for ids. */
	int64_t *ends = bb_alloc(2 * size);
	size_t count = size / sizeof(int64_t);

	memcpy(ends, parser->firsts.data, size);
	memcpy(ends + count, parser->lasts.data, size);
	bb_fold_take(&parser->fold, bb_bitmap_from_ranges(ends, ends + count, count));
	bb_free(ends);
	parser->firsts.size = parser->lasts.size = 0;
}

static void
read_item(Parser *parser)
{
	int64_t first = read_id(parser);

	if (peek(parser) != '.' || parser->end - parser->at < 2 || parser->at[1] != '.')
	{
		bb_fold_add_id(&parser->fold, first);
		return;
	}
	parser->at += 2;

	int64_t last = read_id(parser);

	if (last < first)
		bb_fail(BB_BAD_TEXT, "invalid input syntax for type bitmap", "Write the smaller id first.",
				"The range %lld..%lld runs backwards.", (long long) first, (long long) last);
	bb_check_range_size(first, last);
	bb_buffer_append(&parser->firsts, &first, sizeof(first));
	bb_buffer_append(&parser->lasts, &last, sizeof(last));
	if (parser->firsts.size == MAX_WAITING_RANGES * sizeof(first))
		flush_ranges(parser);
}

BbBuffer
bb_bitmap_parse(const char *text, size_t length)
{
	Parser parser = {.text = text, .at = text, .end = text + length, .fold = bb_fold_begin(BB_OR)};
	bool braced = accept(&parser, '{');

	if (!braced || peek(&parser) != '}')
		do
			read_item(&parser);
		while (accept(&parser, ','));
	if (braced && !accept(&parser, '}'))
		reject(&parser, "\",\" or \"}\"");
	peek(&parser);
	if (parser.at != parser.end)
		reject(&parser, braced ? "nothing more" : "\",\"");
	flush_ranges(&parser);
	bb_buffer_free(&parser.firsts);
	bb_buffer_free(&parser.lasts);
	return bb_fold_finish(&parser.fold);
}
