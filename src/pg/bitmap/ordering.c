/* The btree and hash operator classes. */
#include "pg/bitmap/arguments.h"
#include "pg/ordering.h"

static int
not_equal(const BbSource *a, const BbSource *b)
{
	return !bb_bitmap_equal(a, b);
}

BB_SQL_ORDERING(bitmap, not_equal, bb_bitmap_compare, bb_bitmap_hash);
