/* Telling the letters of any script from the punctuation that comes with pasted text. */
#ifndef BB_BITMAP_WORDS_H
#define BB_BITMAP_WORDS_H

#include "pg/compat.h"

/* The code point of the first character that is not ASCII, a letter, a digit or a mark; or 0. */
extern unsigned bb_first_sign(const char *text, size_t length);

#endif
