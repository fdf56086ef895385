/*
 * The text form: ids and ranges such as 10..20, in braces or not, between commas or one to a line.
 * As in an array's text, an item may be in double quotes, or be NULL.
 */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/base/name.h"

/* How much of the text an error quotes. */
#define QUOTED 24

/* Ranges are turned into a bitmap this many at a time. */
#define MAX_WAITING_RANGES 65536

typedef struct Parser
{
	const char *text;
	const char *at;
	const char *end;
	bool has_comma; /* between two items */
	bool has_bare_break;
	bool has_id;
	BbFold fold;
	BbBuffer firsts; /* of the ranges that wait */
	BbBuffer lasts;
} Parser;

/* Brackets are not read as a list, because [1,10] is also how a range is written. */
static const char *
hint_for(char unexpected)
{
	if (unexpected == '[' || unexpected == '(')
		return "Write a list in braces: {1,5,10..20}. For a JSON array, cast through jsonb: "
			   "'[1,5]'::jsonb::bitmap. For a range, through int8range: "
			   "'[1,5]'::int8range::bitmap.";
	return "Write whole numbers and ranges between commas: {1,5,10..20}.";
}

static _Noreturn void
reject(const Parser *parser, const char *expected)
{
	static const char *const message = "invalid input syntax for type bitmap";
	size_t position = (size_t) (parser->at - parser->text) + 1;
	int quoted = 0;

	if (parser->at == parser->end)
		bb_fail(BB_BAD_TEXT, message, hint_for(0), "Expected %s, but the text ends.", expected);
	while (quoted < BB_MIN(parser->end - parser->at, QUOTED) && parser->at[quoted] != '\n' &&
		   parser->at[quoted] != '\r')
		quoted++;
	bb_fail(BB_BAD_TEXT, message, hint_for(*parser->at),
			"At position %zu: expected %s, but found %s.", position, expected,
			bb_quote(parser->at, quoted));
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

BB_INLINE void
read_ids(Parser *parser)
{
	int64_t first = read_id(parser);

	parser->has_id = true;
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

static void
read_item(Parser *parser)
{
	bool quoted = accept(parser, '"');

	if (bb_unlikely(!quoted && parser->end - parser->at >= 4 && (*parser->at | 32) == 'n' &&
					bb_name_matches(parser->at, 4, "null")))
	{
		parser->at += 4;
		return;
	}
	read_ids(parser);
	if (quoted && !accept(parser, '"'))
		reject(parser, "a closing quote");
}

static bool
list_ends(Parser *parser)
{
	return peek(parser) == '}' || parser->at == parser->end;
}

/* Whether the white space that has just been passed has a line break in it. */
static bool
follows_break(const Parser *parser)
{
	for (const char *at = parser->at; at > parser->text && (uint8_t) at[-1] <= ' '; at--)
		if (at[-1] == '\n' || at[-1] == '\r')
			return true;
	return false;
}

/* False where no item follows. */
BB_INLINE bool
read_separator(Parser *parser)
{
	bool comma = accept(parser, ',');

	if (list_ends(parser) || (!comma && !follows_break(parser)))
		return false;
	parser->has_comma |= comma;
	parser->has_bare_break |= !comma;
	if (bb_unlikely(parser->has_comma && parser->has_bare_break))
		bb_fail(
			BB_BAD_TEXT, "invalid input syntax for type bitmap",
			"Write one id to a line, with no thousands separators, or put a comma after every id.",
			"At position %zu: some ids are separated by commas and others by line breaks, so "
			"1,234 could be one id or two.",
			(size_t) (parser->at - parser->text) + 1);
	return true;
}

BbBuffer
bb_bitmap_parse(const char *text, size_t length)
{
	Parser parser = {.text = text, .at = text, .end = text + length, .fold = bb_fold_begin(BB_OR)};
	bool braced = accept(&parser, '{');

	if (!braced || peek(&parser) != '}')
		for (uint32_t items = 1; items == 1 || read_separator(&parser); items++)
		{
			if (items % 65536 == 0)
				bb_check_cancel();
			read_item(&parser);
		}
	if (braced && !accept(&parser, '}'))
		reject(&parser, "\",\" or \"}\"");
	peek(&parser);
	if (parser.at != parser.end)
		reject(&parser, braced ? "nothing more" : "\",\"");

	/* A client that sends the word for a missing value does not mean the empty set. */
	if (!braced && !parser.has_id)
		bb_fail(BB_BAD_TEXT, "invalid input syntax for type bitmap",
				"For a missing value, write NULL without quotes. The empty set is {}.",
				"The text has NULL, but no id and no braces.");
	flush_ranges(&parser);
	bb_buffer_free(&parser.firsts);
	bb_buffer_free(&parser.lasts);
	return bb_fold_finish(&parser.fold);
}
