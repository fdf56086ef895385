/*
 * The text form: items such as 7:-1.25, in braces or not, between commas or one to a line. As in a
 * JSON object, an id or a value may be in double quotes, and a value may be null.
 */
#include "core/base/scanner.h"
#include "core/bsi/sum.h"

/* Any larger exponent is out of range in the same way. */
#define MOST_EXPONENT 1000000

static const char *
hint_for(char unexpected)
{
	return "Write an id, a colon and a number for each item, between commas: {1:10,2:-3.5}. Use a "
		   "point for decimals, and no thousands separators.";
}

static const BbSyntax syntax = {"invalid input syntax for type bsi",
								"id is out of range for type bsi", hint_for};

static bool
at_digit(const BbScanner *scanner)
{
	return scanner->at < scanner->end && (uint8_t) (*scanner->at - '0') <= 9;
}

/* With no white space before it. */
static bool
accept_next(BbScanner *scanner, char wanted)
{
	bool found = scanner->at < scanner->end && *scanner->at == wanted;

	scanner->at += found;
	return found;
}

static bool
read_minus(BbScanner *scanner)
{
	return !accept_next(scanner, '+') && accept_next(scanner, '-');
}

/* Append digits to a number, which stops growing once it is past the most; gives how many. */
static int64_t
read_digits(BbScanner *scanner, BbWide *number, BbWide most)
{
	const char *start = scanner->at;

	for (; at_digit(scanner); scanner->at++)
		if (*number <= most)
			*number = *number * 10 + (*scanner->at - '0');
	return scanner->at - start;
}

/* As numeric reads it, so trailing zeros count towards the scale. */
static BbDecimal
read_number(BbScanner *scanner)
{
	bb_scan_peek(scanner);

	const char *start = scanner->at;
	bool negative = read_minus(scanner);
	BbWide units = 0;
	int64_t whole = read_digits(scanner, &units, UINT64_MAX);
	int64_t scale = accept_next(scanner, '.') ? read_digits(scanner, &units, UINT64_MAX) : 0;

	if (whole + scale == 0)
	{
		if (bb_scan_accept_word(scanner, "nan") || bb_scan_accept_word(scanner, "inf"))
			bb_not_finite();
		scanner->at = start;
		bb_scan_reject(scanner, "a number");
	}
	if (accept_next(scanner, 'e') || accept_next(scanner, 'E'))
	{
		bool shrinks = read_minus(scanner);
		BbWide exponent = 0;

		if (read_digits(scanner, &exponent, MOST_EXPONENT) == 0)
			bb_scan_reject(scanner, "an exponent");
		scale += (int64_t) (shrinks ? exponent : -exponent);
	}
	if (scale < 0 && units <= INT64_MAX)
		units *= bb_power_of_ten((uint32_t) -scale);
	if (units > (BbWide) INT64_MAX + (negative && scale >= 0) || scale > BB_MAX_SCALE)
		bb_does_not_fit(bb_quote(start, BB_MIN(scanner->at - start, 2 * BB_SCANNER_QUOTED)),
						(uint32_t) BB_MAX(scale, 0));
	return (BbDecimal){(int64_t) (negative ? -units : units), (uint32_t) BB_MAX(scale, 0)};
}

static void
close_quote(BbScanner *scanner, bool quoted)
{
	if (quoted && !bb_scan_accept(scanner, '"'))
		bb_scan_reject(scanner, "a closing quote");
}

static void
read_item(BbScanner *scanner, BbSum *sum)
{
	bool quoted = bb_scan_accept(scanner, '"');
	int64_t id = bb_scan_id(scanner);

	close_quote(scanner, quoted);
	if (!bb_scan_accept(scanner, ':'))
		bb_scan_reject(scanner, "\":\"");
	if (bb_scan_accept_word(scanner, "null"))
		return;
	quoted = bb_scan_accept(scanner, '"');
	bb_sum_add_pair(sum, id, read_number(scanner));
	close_quote(scanner, quoted);
}

/* False where no item follows. */
static bool
read_separator(BbScanner *scanner)
{
	bool comma = bb_scan_accept(scanner, ',');

	return !bb_scan_list_ends(scanner) && (comma || bb_scan_follows_break(scanner));
}

BbBuffer
bb_bsi_parse(const char *text, size_t length)
{
	BbScanner scanner = {text, text, text + length, &syntax};
	BbSum sum = {0};
	bool braced = bb_scan_accept(&scanner, '{');

	if (!braced || bb_scan_peek(&scanner) != '}')
		for (uint32_t items = 1; items == 1 || read_separator(&scanner); items++)
		{
			if (items % 65536 == 0)
				bb_check_cancel();
			read_item(&scanner, &sum);
		}
	bb_scan_finish_list(&scanner, braced);
	return bb_sum_finish(&sum);
}
