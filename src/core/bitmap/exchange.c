#include "core/bitmap/bitmap.h"
#include "core/bitmap/exchange.h"
#include "core/base/name.h"

const BbExchange *
bb_exchange_named(const char *name, size_t length)
{
	static const BbExchange *const formats[] = {&bb_roaring_uint32, &bb_roaring_int32,
												&bb_roaring64, &bb_redis, &bb_java_bitset};

	for (size_t i = 0; i < sizeof(formats) / sizeof(formats[0]); i++)
		if (bb_name_matches(name, length, formats[i]->name))
			return formats[i];
	bb_fail(BB_BAD_PARAMETER, "unknown bitmap format",
			"The formats are roaring_uint32, roaring_int32, roaring64, redis and bitset.",
			"There is no format \"%.*s\".", (int) BB_MIN(length, 64), name);
}

void
bb_bitmap_check_bounds(BbReader *reader, int64_t least, int64_t most, const char *target)
{
	int64_t id;

	if ((least > INT64_MIN && bb_bitmap_previous(reader, least - 1, &id)) ||
		(most < INT64_MAX && bb_bitmap_next(reader, most + 1, &id)))
		bb_fail(BB_OUT_OF_RANGE, "bitmap holds an id that is out of range for the target",
				"Choose a wider target, or first cut the bitmap with & and a range.",
				"It holds %lld, and %s takes ids from %lld to %lld.", (long long) id, target,
				(long long) least, (long long) most);
}

BbBuffer
bb_bitmap_export(const BbExchange *format, BbReader *reader)
{
	bb_bitmap_check_bounds(reader, format->least, format->most, format->name);
	return format->export(format, reader);
}
