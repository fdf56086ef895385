/* Reading the text form of a type: white space, signs, ids, and errors that say where. */
#ifndef BB_SCANNER_H
#define BB_SCANNER_H

#include "core/base/bytes.h"
#include "core/base/name.h"

/* How much of the text an error quotes. */
#define BB_SCANNER_QUOTED 24

typedef struct BbSyntax
{
	const char *malformed; /* the messages of 22P02 and of 22003 */
	const char *large_id;
	const char *(*hint_for)(char unexpected); /* which is 0 at the end */
} BbSyntax;

typedef struct BbScanner
{
	const char *text;
	const char *at;
	const char *end;
	const BbSyntax *syntax;
} BbScanner;

extern _Noreturn void bb_scan_reject(const BbScanner *scanner, const char *expected)
	__attribute__((cold));

/* The next character that is not white space; 0 at the end. */
BB_INLINE char
bb_scan_peek(BbScanner *scanner)
{
	for (; scanner->at < scanner->end; scanner->at++)
		if (bb_likely(*scanner->at > ' ') || !bb_is_space(*scanner->at))
			return *scanner->at;
	return 0;
}

BB_INLINE bool
bb_scan_accept(BbScanner *scanner, char wanted)
{
	bool found = bb_scan_peek(scanner) == wanted;

	scanner->at += found;
	return found;
}

/* Pass this lower-case word, in any letter case, if it comes next. */
BB_INLINE bool
bb_scan_accept_word(BbScanner *scanner, const char *word)
{
	size_t length = strlen(word);
	bool found = (bb_scan_peek(scanner) | 32) == word[0] &&
				 (size_t) (scanner->end - scanner->at) >= length &&
				 bb_name_matches(scanner->at, length, word);

	scanner->at += found ? length : 0;
	return found;
}

/* The number that up to eight digits at the start of these bytes make; gives how many they are. */
BB_INLINE uint32_t
bb_scan_digits(uint64_t bytes, uint64_t *value)
{
	uint64_t digits = bytes ^ 0x3030303030303030U;
	uint64_t others = (digits | (digits + 0x7676767676767676U)) & 0x8080808080808080U;
	uint32_t count = others == 0 ? 8 : (uint32_t) __builtin_ctzll(others) / 8;

	digits = count == 0 ? 0 : digits << (64 - 8 * count);
	digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFU;
	digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFU;
	*value = (digits * 10000 + (digits >> 32)) & 0xFFFFFFFFU;
	return count;
}

BB_INLINE int64_t
bb_scan_id(BbScanner *scanner)
{
	char sign = bb_scan_peek(scanner);
	const char *digits = scanner->at + (sign == '-' || sign == '+');
	const char *at = digits;
	uint64_t value = 0;
	bool too_large = false;

	if (scanner->end - at >= 8)
		at += bb_scan_digits(bb_load64(at), &value);
	for (; at < scanner->end && (uint8_t) (*at - '0') <= 9; at++)
	{
		too_large |= value > UINT64_MAX / 16;
		value = value * 10 + (uint8_t) (*at - '0');
	}
	if (at == digits)
		bb_scan_reject(scanner, "an id");
	if (too_large || value > (uint64_t) INT64_MAX + (sign == '-'))
		bb_fail(BB_OUT_OF_RANGE, scanner->syntax->large_id, NULL, "\"%.*s\" is not a bigint.",
				(int) BB_MIN(at - scanner->at, BB_SCANNER_QUOTED), scanner->at);
	scanner->at = at;
	return (int64_t) (sign == '-' ? -value : value);
}

/* Whether the text or a list in braces ends here. */
BB_INLINE bool
bb_scan_list_ends(BbScanner *scanner)
{
	return bb_scan_peek(scanner) == '}' || scanner->at == scanner->end;
}

/* Whether the white space that has just been passed has a line break in it. */
extern bool bb_scan_follows_break(const BbScanner *scanner);

/* After a list's last item: its brace, if it began with one, and nothing else. */
extern void bb_scan_finish_list(BbScanner *scanner, bool braced);

#endif
