/* The order and the hash of maps. */
#include "core/bsi/decimal.h"
#include "core/bsi/iterator.h"
#include "core/key/hash.h"

int
bb_bsi_compare(const BbSource *a, const BbSource *b)
{
	BbBsiIterator left;
	BbBsiIterator right;
	int order = 0;

	bb_bsi_iterator_open(&left, a, NULL);
	bb_bsi_iterator_open(&right, b, NULL);

	uint32_t scale = BB_MAX(left.bsi.scale, right.bsi.scale);
	BbWide left_unit = bb_power_of_ten(scale - left.bsi.scale);
	BbWide right_unit = bb_power_of_ten(scale - right.bsi.scale);

	while (order == 0)
	{
		int64_t ids[2];
		int64_t values[2];
		bool left_goes_on = bb_bsi_iterator_next(&left, &ids[0], &values[0]);
		bool right_goes_on = bb_bsi_iterator_next(&right, &ids[1], &values[1]);

		if (!left_goes_on || !right_goes_on)
		{
			order = left_goes_on - right_goes_on;
			break;
		}
		if (ids[0] != ids[1])
			order = ids[0] < ids[1] ? -1 : 1;
		else if (values[0] * left_unit != values[1] * right_unit)
			order = values[0] * left_unit < values[1] * right_unit ? -1 : 1;
	}
	bb_bsi_iterator_close(&left);
	bb_bsi_iterator_close(&right);
	return order;
}

/* Hash indexes and partitions store this, so it never changes. */
uint64_t
bb_bsi_hash(const BbSource *source, uint64_t seed)
{
	BbBsiIterator pairs;
	int64_t item[3];

	bb_bsi_iterator_open(&pairs, source, NULL);
	while (bb_bsi_iterator_next(&pairs, &item[0], &item[1]))
	{
		for (item[2] = item[1] == 0 ? 0 : pairs.bsi.scale; item[2] > 0 && item[1] % 10 == 0;
			 item[2]--)
			item[1] /= 10;
		seed = XXH3_64bits_withSeed(item, sizeof(item), seed);
	}
	bb_bsi_iterator_close(&pairs);
	return seed;
}
