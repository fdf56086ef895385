/* Names of formats, kinds and the like, as users type them. */
#ifndef BB_NAME_H
#define BB_NAME_H

#include <string.h>

#include "core/base/host.h"

BB_INLINE bool
bb_is_space(char character)
{
	return character == ' ' || (character >= '\t' && character <= '\r');
}

/* Whether the text is this lower-case name, in any letter case and with any white space around. */
static inline bool
bb_name_matches(const char *text, size_t length, const char *name)
{
	const char *end = text + length;

	while (text < end && strchr(" \t\r\n", *text) != NULL)
		text++;
	while (text < end && strchr(" \t\r\n", end[-1]) != NULL)
		end--;

	/* Not strncasecmp, which in a Turkish locale keeps I and i apart. */
	for (; text < end && *name != '\0'; text++, name++)
		if ((*text >= 'A' && *text <= 'Z' ? *text | 32 : *text) != *name)
			return false;
	return text == end && *name == '\0';
}

#endif
