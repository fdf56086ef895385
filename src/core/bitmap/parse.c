/*
 * The text form: ids and ranges such as 10..20, in braces or not, between commas or one to a line.
 * As in an array's text, an item may be in double quotes, or be NULL.
 */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/base/scanner.h"

/* Ranges are turned into a bitmap this many at a time. */
#define MAX_WAITING_RANGES 65536

typedef struct Parser
{
	BbScanner scanner;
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

static const BbSyntax syntax = {"invalid input syntax for type bitmap",
								"id is out of range for type bitmap", hint_for};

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
	BbScanner *scanner = &parser->scanner;
	int64_t first = bb_scan_id(scanner);

	parser->has_id = true;
	if (bb_scan_peek(scanner) != '.' || scanner->end - scanner->at < 2 || scanner->at[1] != '.')
	{
		bb_fold_add_id(&parser->fold, first);
		return;
	}
	scanner->at += 2;

	int64_t last = bb_scan_id(scanner);

	if (last < first)
		bb_fail(BB_BAD_TEXT, syntax.malformed, "Write the smaller id first.",
				"The range %lld..%lld runs backwards.", (long long) first, (long long) last);
	bb_check_range_size(first, last);
	bb_buffer_append(&parser->firsts, &first, sizeof(first));
	bb_buffer_append(&parser->lasts, &last, sizeof(last));
	if (parser->firsts.size == MAX_WAITING_RANGES * sizeof(first))
		flush_ranges(parser);
}

BB_INLINE void
read_item(Parser *parser)
{
	bool quoted = bb_scan_accept(&parser->scanner, '"');

	if (bb_unlikely(!quoted && bb_scan_accept_word(&parser->scanner, "null")))
		return;
	read_ids(parser);
	if (quoted && !bb_scan_accept(&parser->scanner, '"'))
		bb_scan_reject(&parser->scanner, "a closing quote");
}

/* False where no item follows. */
BB_INLINE bool
read_separator(Parser *parser)
{
	BbScanner *scanner = &parser->scanner;
	bool comma = bb_scan_accept(scanner, ',');

	if (bb_scan_list_ends(scanner) || (!comma && !bb_scan_follows_break(scanner)))
		return false;
	parser->has_comma |= comma;
	parser->has_bare_break |= !comma;
	if (bb_unlikely(parser->has_comma && parser->has_bare_break))
		bb_fail(
			BB_BAD_TEXT, syntax.malformed,
			"Write one id to a line, with no thousands separators, or put a comma after every id.",
			"At position %zu: some ids are separated by commas and others by line breaks, so "
			"1,234 could be one id or two.",
			(size_t) (scanner->at - scanner->text) + 1);
	return true;
}

BbBuffer
bb_bitmap_parse(const char *text, size_t length)
{
	Parser parser = {.scanner = {text, text, text + length, &syntax}, .fold = bb_fold_begin(BB_OR)};
	bool braced = bb_scan_accept(&parser.scanner, '{');

	if (!braced || bb_scan_peek(&parser.scanner) != '}')
		for (uint32_t items = 1; items == 1 || read_separator(&parser); items++)
		{
			if (items % 65536 == 0)
				bb_check_cancel();
			read_item(&parser);
		}
	bb_scan_finish_list(&parser.scanner, braced);

	/* A client that sends the word for a missing value does not mean the empty set. */
	if (!braced && !parser.has_id)
		bb_fail(BB_BAD_TEXT, syntax.malformed,
				"For a missing value, write NULL without quotes. The empty set is {}.",
				"The text has NULL, but no id and no braces.");
	flush_ranges(&parser);
	bb_buffer_free(&parser.firsts);
	bb_buffer_free(&parser.lasts);
	return bb_fold_finish(&parser.fold);
}
