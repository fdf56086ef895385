#include <stdio.h>

#include "core/base/bytes.h"
#include "core/base/envelope.h"
#include "core/simd/checksum.h"

void
bb_malformed(const char *type_name, const char *reason)
{
	char message[64];

	(void) snprintf(message, sizeof(message), "malformed %s bytes", type_name);
	bb_fail(BB_BAD_BYTES, message, NULL, "%s", reason);
}

void
bb_envelope_check(const uint8_t *head, size_t size, char letter, uint8_t latest,
				  const char *type_name)
{
	if (size < 2 || head[0] != (uint8_t) letter)
		bb_fail(BB_BAD_BYTES, "bytes are not in the binary form of this type",
				strcmp(type_name, "bitmap") != 0
					? "Read other systems' bytes with bitmap_import or bloom_from_guava."
					: "Read other systems' bytes with bitmap_import. For pg_roaringbitmap's COPY "
					  "text, copy into a bytea column, and convert that with bitmap_import(column, "
					  "'roaring_int32'), or 'roaring64'.",
				"They do not start as a %s value does.", type_name);
	if (head[1] == 0 || head[1] > latest)
		bb_fail(BB_BAD_BYTES, "unknown format version",
				"If a later release of bitbloom wrote the value, upgrade to that release.",
				"The %s value has version %d, and this release reads up to version %d.", type_name,
				head[1], latest);
}

static uint64_t
checksum(const uint8_t *value, size_t size)
{
	return bb_checksum(value + BB_ENVELOPE_SIZE, size - BB_ENVELOPE_SIZE, bb_load64(value));
}

void
bb_envelope_seal(uint8_t *value, size_t size)
{
	BB_ASSERT(size >= BB_ENVELOPE_SIZE);
	bb_store64(value + BB_CHECKSUM_OFFSET, checksum(value, size));
}

void
bb_envelope_verify(const uint8_t *value, size_t size, const char *type_name)
{
	if (size < BB_ENVELOPE_SIZE || bb_load64(value + BB_CHECKSUM_OFFSET) != checksum(value, size))
		bb_malformed(type_name, "The checksum does not match: the value is cut short or altered.");
}
