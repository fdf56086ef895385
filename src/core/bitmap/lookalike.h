/*
 * Characters that editors and web pages put into pasted text, and that are hard to see or to tell
 * from ASCII. An error that only quoted them would show text that looks right.
 */
#ifndef BB_LOOKALIKE_H
#define BB_LOOKALIKE_H

#include <string.h>

#include "core/base/host.h"

/* The name of such a character if the text starts with one, in UTF-8; else NULL. */
static inline const char *
bb_lookalike_name(const char *at, const char *end)
{
	static const struct
	{
		const char *bytes;
		const char *name;
	} lookalikes[] = {
		{"\xC2\xA0", "a no-break space (U+00A0)"},
		{"\xE2\x80\x89", "a thin space (U+2009)"},
		{"\xE2\x80\x8B", "a zero-width space (U+200B)"},
		{"\xE2\x80\x93", "an en dash (U+2013)"},
		{"\xE2\x80\x94", "an em dash (U+2014)"},
		{"\xE2\x80\x98", "a curly quote (U+2018)"},
		{"\xE2\x80\x99", "a curly quote (U+2019)"},
		{"\xE2\x80\x9C", "a curly quote (U+201C)"},
		{"\xE2\x80\x9D", "a curly quote (U+201D)"},
		{"\xE2\x80\xAF", "a narrow no-break space (U+202F)"},
		{"\xE2\x88\x92", "a minus sign (U+2212)"},
		{"\xE3\x80\x80", "an ideographic space (U+3000)"},
		{"\xEF\xBB\xBF", "a byte order mark (U+FEFF)"},
	};

	if (at == end || (uint8_t) *at < 128)
		return NULL;
	for (size_t i = 0; i < sizeof(lookalikes) / sizeof(lookalikes[0]); i++)
	{
		size_t length = strlen(lookalikes[i].bytes);

		if (length <= (size_t) (end - at) && memcmp(at, lookalikes[i].bytes, length) == 0)
			return lookalikes[i].name;
	}
	return NULL;
}

#endif
