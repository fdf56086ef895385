/* Other systems' formats for sets. */
#ifndef BB_EXCHANGE_H
#define BB_EXCHANGE_H

#include "core/bitmap/reader.h"
#include "core/base/buffer.h"

typedef struct BbExchange
{
	const char *name;
	int64_t least; /* the ids that it can hold */
	int64_t most;
	BbBuffer (*import)(const struct BbExchange *format, const uint8_t *bytes, size_t size);
	BbBuffer (*export)(const struct BbExchange *format, BbReader *reader);
} BbExchange;

/* roaring.c */
extern const BbExchange bb_roaring_uint32;
extern const BbExchange bb_roaring_int32;
extern const BbExchange bb_roaring64;

/* bitstring.c */
extern const BbExchange bb_redis;
extern const BbExchange bb_java_bitset;

/* The format of this name, in any letter case; else BB_BAD_PARAMETER. */
extern const BbExchange *bb_exchange_named(const char *name, size_t length);

/* BB_OUT_OF_RANGE if a member lies outside these bounds of the named target. */
extern void bb_bitmap_check_bounds(BbReader *reader, int64_t least, int64_t most,
								   const char *target);

extern BbBuffer bb_bitmap_export(const BbExchange *format, BbReader *reader);

#endif
