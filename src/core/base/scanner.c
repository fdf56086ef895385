#include "core/base/scanner.h"

void
bb_scan_reject(const BbScanner *scanner, const char *expected)
{
	const BbSyntax *syntax = scanner->syntax;
	size_t position = (size_t) (scanner->at - scanner->text) + 1;
	int quoted = 0;

	if (scanner->at == scanner->end)
		bb_fail(BB_BAD_TEXT, syntax->malformed, syntax->hint_for(0),
				"Expected %s, but the text ends.", expected);
	while (quoted < BB_MIN(scanner->end - scanner->at, BB_SCANNER_QUOTED) &&
		   scanner->at[quoted] != '\n' && scanner->at[quoted] != '\r')
		quoted++;
	bb_fail(BB_BAD_TEXT, syntax->malformed, syntax->hint_for(*scanner->at),
			"At position %zu: expected %s, but found %s.", position, expected,
			bb_quote(scanner->at, quoted));
}

bool
bb_scan_follows_break(const BbScanner *scanner)
{
	for (const char *at = scanner->at; at > scanner->text && (uint8_t) at[-1] <= ' '; at--)
		if (at[-1] == '\n' || at[-1] == '\r')
			return true;
	return false;
}

void
bb_scan_finish_list(BbScanner *scanner, bool braced)
{
	if (braced && !bb_scan_accept(scanner, '}'))
		bb_scan_reject(scanner, "\",\" or \"}\"");
	bb_scan_peek(scanner);
	if (scanner->at != scanner->end)
		bb_scan_reject(scanner, braced ? "nothing more" : "\",\"");
}
