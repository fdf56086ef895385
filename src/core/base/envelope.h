/*
 * What the binary forms of all types share:
 *
 *	0	a letter for the type
 *	1	the format version
 *	8	in a sealed value, 8 bytes of checksum
 *
 * Every value longer than BB_FETCH_GRAIN is sealed. The cache relies on it: it takes two stored
 * values to be the same if their first BB_FETCH_GRAIN bytes are.
 */
#ifndef BB_ENVELOPE_H
#define BB_ENVELOPE_H

#include "core/base/host.h"

#define BB_FORMAT_VERSION 1
#define BB_CHECKSUM_OFFSET 8
#define BB_ENVELOPE_SIZE 16

/* Fail with BB_BAD_BYTES, for the reason given as a sentence. */
extern _Noreturn void bb_malformed(const char *type_name, const char *reason) __attribute__((cold));

/* Check the first two bytes of a value of the given size, whose type has versions up to latest. */
extern void bb_envelope_check(const uint8_t *head, size_t size, char letter, uint8_t latest,
							  const char *type_name);

/* Write or verify the checksum of a whole value of at least BB_ENVELOPE_SIZE bytes. */
extern void bb_envelope_seal(uint8_t *value, size_t size);
extern void bb_envelope_verify(const uint8_t *value, size_t size, const char *type_name);

#endif
