#include "pg/bitmap/words.h"

#include <locale.h>
#include <wctype.h>

#include "mb/pg_wchar.h"

/*
 * The server has Unicode's classes only from version 17, and the database's locale may be C, so
 * this asks the C library. On a system with no UTF-8 locale, nothing counts as a letter.
 */
static bool
is_of_word(wint_t code)
{
	static locale_t unicode;

	if (unicode == (locale_t) 0)
		unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
	if (unicode == (locale_t) 0)
		unicode = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", (locale_t) 0);
	if (unicode == (locale_t) 0)
		return false;

	wctype_t mark = wctype_l("combining", unicode);

	return iswalnum_l(code, unicode) || (mark != 0 && iswctype_l(code, mark, unicode));
}

unsigned
bb_first_sign(const char *text, size_t length)
{
	char *copy = pnstrdup(text, length);
	int encoding = GetDatabaseEncoding();

	/* These bytes cannot be read as Unicode. */
	if (encoding == PG_MULE_INTERNAL ||
		(encoding == PG_SQL_ASCII && !pg_verify_mbstr(PG_UTF8, copy, (int) length, true)))
		return 0;
	for (const unsigned char *at = (unsigned char *) pg_server_to_any(copy, (int) length, PG_UTF8);
		 *at != 0; at += pg_utf_mblen(at))
		if (IS_HIGHBIT_SET(*at) && !is_of_word(utf8_to_unicode(at)))
			return utf8_to_unicode(at);
	return 0;
}
