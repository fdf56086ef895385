#include "core/bsi/sum.h"
#include "core/bsi/iterator.h"
#include "core/bsi/pairs.h"

/* The buffer doubles freely up to the second size, and to the third only while ids keep differing.
 */
#define FIRST_PAIRS 8
#define FREE_PAIRS 4096
#define MOST_PAIRS 1000000

/* A map of this many ids is cheaper to take as pairs than digit by digit. */
#define FEW_PAIRS 1024

/* What a saved sum starts with. Its pairs follow, or else its one part. */
typedef struct Saved
{
	int64_t least;
	int64_t most;
	uint32_t scale;
	uint32_t count;
	uint64_t part_size;
} Saved;

static int64_t *
values_of(const BbSum *sum)
{
	return sum->ids + sum->capacity;
}

static int64_t
scaled(int64_t units, uint32_t from, uint32_t to)
{
	BbWide result = units * bb_power_of_ten(to - from);

	if (result != (int64_t) result)
		bb_does_not_fit("A value", to);
	return (int64_t) result;
}

static void
note_extremes(BbSum *sum, int64_t least, int64_t most, uint32_t scale)
{
	least = scaled(least, scale, sum->scale);
	most = scaled(most, scale, sum->scale);
	sum->least = BB_MIN(sum->least, least);
	sum->most = BB_MAX(sum->most, most);
}

/* A factor can wrap only if all of its part's values are 0. */
void
bb_sum_scale_up(BbSum *sum, uint32_t scale)
{
	if (scale <= sum->scale)
		return;
	for (uint32_t i = 0; i < sum->count; i++)
		values_of(sum)[i] = scaled(values_of(sum)[i], sum->scale, scale);
	sum->least = scaled(sum->least, sum->scale, scale);
	sum->most = scaled(sum->most, sum->scale, scale);
	for (uint32_t i = 0; i < sum->part_count; i++)
		sum->parts[i].addend.factor *= (BbUnsignedWide) bb_power_of_ten(scale - sum->scale);
	sum->scale = scale;
}

static uint64_t
count_of(const BbSource *map)
{
	BbBsi bsi;

	bb_bsi_open_wide(&bsi, map);
	bb_bsi_close(&bsi);
	return bsi.count;
}

static BbSumPart
owned_part(BbBuffer map, BbUnsignedWide factor)
{
	bb_buffer_trim(&map);

	BbSource source = bb_buffer_source(&map);

	return (BbSumPart){{source, factor, false}, count_of(&source), true};
}

static void
free_part(const BbSumPart *part)
{
	BbBuffer bytes = {.data = (uint8_t *) part->addend.source.data};

	if (part->owned)
		bb_buffer_free(&bytes);
}

/* Replace the last one or two parts by their sum. */
static void
join_last(BbSum *sum, uint32_t count)
{
	BbSumPart *parts = sum->parts + sum->part_count - count;
	BbAddend addends[2] = {parts[0].addend, parts[count - 1].addend};
	BbSumPart joined = owned_part(bb_bsi_add(addends, count, sum->scale), 1);

	for (uint32_t i = 0; i < count; i++)
		free_part(&parts[i]);
	parts[0] = joined;
	sum->part_count -= count - 1;
}

static void
add_part(BbSum *sum, BbSumPart part)
{
	sum->parts = bb_realloc(sum->parts, (sum->part_count + 1) * sizeof(BbSumPart));
	sum->parts[sum->part_count++] = part;
	while (sum->part_count > 1 &&
		   sum->parts[sum->part_count - 2].count < 2 * sum->parts[sum->part_count - 1].count)
		join_last(sum, 2);
}

/* Copy the last part, if it is still the caller's. */
static void
own_last_part(BbSum *sum)
{
	BbSumPart *last = sum->part_count > 0 ? &sum->parts[sum->part_count - 1] : NULL;

	if (last == NULL || last->owned)
		return;

	BbSource source = last->addend.source;

	*last = owned_part(bb_buffer_copy(&source), last->addend.factor);
}

/* Gives the number of distinct ids that waited. */
static uint64_t
flush_pairs(BbSum *sum)
{
	const int64_t *values = values_of(sum);
	int64_t least = 0;
	int64_t most = 0;
	BbBuffer carries = {0};
	BbSumPart part =
		owned_part(bb_bsi_from_pairs(sum->ids, values, sum->count, sum->scale, &carries), 1);

	for (size_t i = 0; i < sum->count; i++)
	{
		least = BB_MIN(least, values[i]);
		most = BB_MAX(most, values[i]);
	}
	note_extremes(sum, least, most, sum->scale);
	sum->count = 0;
	add_part(sum, part);
	if (carries.data != NULL)
		add_part(sum, owned_part(carries, (BbUnsignedWide) 1 << 64));
	return part.count;
}

static void
resize_pairs(BbSum *sum, uint32_t capacity)
{
	int64_t *ids = bb_alloc(2 * (size_t) capacity * sizeof(int64_t));

	for (size_t i = 0; i < sum->count; i++)
	{
		ids[i] = sum->ids[i];
		ids[capacity + i] = values_of(sum)[i];
	}
	bb_free(sum->ids);
	sum->ids = ids;
	sum->capacity = capacity;
}

int64_t
bb_sum_prepare(BbSum *sum, BbDecimal value)
{
	bb_sum_scale_up(sum, value.scale);
	if (sum->count == sum->capacity)
	{
		if (sum->capacity < FREE_PAIRS)
			resize_pairs(sum, BB_MAX(2 * sum->capacity, FIRST_PAIRS));
		else if (flush_pairs(sum) >= sum->capacity / 4 && sum->capacity < MOST_PAIRS)
			resize_pairs(sum, BB_MIN(4 * sum->capacity, MOST_PAIRS));
	}
	return scaled(value.units, value.scale, sum->scale);
}

static void
add_as_pairs(BbSum *sum, BbBsiIterator *pairs, bool negated)
{
	for (int64_t id, units; bb_bsi_iterator_next(pairs, &id, &units);)
	{
		units = scaled(units, pairs->bsi.scale, sum->scale);

		/* The least bigint has no negative, so it is subtracted in two steps. */
		if (negated && units == INT64_MIN)
		{
			bb_sum_add_pair(sum, id, (BbDecimal){1, sum->scale});
			units++;
		}
		bb_sum_add_pair(sum, id, (BbDecimal){negated ? -units : units, sum->scale});
	}
}

/* A large map may be left as a part that refers to the source. */
static void
add_map(BbSum *sum, const BbSource *map, bool negated)
{
	BbBsiIterator pairs;
	const BbBsi *bsi = &pairs.bsi;

	if (sum->wide && bb_bsi_is_wide(map))
	{
		add_part(sum, (BbSumPart){{*map, 1, negated}, count_of(map), false});
		return;
	}
	bb_bsi_iterator_open(&pairs, map, NULL);
	bb_sum_scale_up(sum, bsi->scale);
	if (bsi->count <= FEW_PAIRS)
		add_as_pairs(sum, &pairs, negated);
	else
	{
		/* The width shows a magnitude that some value reaches, which is enough to bound the sums.
		 */
		note_extremes(sum, 0, bsi->width < 2 ? bsi->width : (int64_t) 1 << (bsi->width - 2),
					  bsi->scale);
		add_part(sum, (BbSumPart){{*map, (BbUnsignedWide) bb_power_of_ten(sum->scale - bsi->scale),
								   negated},
								  bsi->count,
								  false});
	}
	bb_bsi_iterator_close(&pairs);
}

void
bb_sum_add(BbSum *sum, const BbSource *map)
{
	add_map(sum, map, false);
	own_last_part(sum);
}

void
bb_sum_borrow(BbSum *sum, const BbSource *map)
{
	add_map(sum, map, false);
}

static void
join_all(BbSum *sum)
{
	if (sum->count > 0)
		flush_pairs(sum);
	while (sum->part_count > 1)
		join_last(sum, 2);
	if (sum->parts[0].addend.factor != 1 || sum->parts[0].addend.negated)
		join_last(sum, 1);
}

void
bb_sum_compact(BbSum *sum)
{
	if (sum->part_count > 0)
		join_all(sum);
}

/* The one part of a sum that is joined, if it is a value. */
static BbSource
checked_part(const BbSum *sum)
{
	BbSource map = sum->parts[0].addend.source;

	BB_ASSERT(sum->part_count == 1 && sum->count == 0);
	if (!sum->wide && bb_bsi_is_wide(&map))
		bb_total_does_not_fit(sum->scale);
	return map;
}

BbBuffer
bb_sum_result(const BbSum *sum)
{
	BbBuffer carries = {0};

	if (sum->part_count > 0)
	{
		BbSource map = checked_part(sum);

		return bb_buffer_copy(&map);
	}

	BbBuffer map = bb_bsi_from_pairs(sum->ids, sum->count > 0 ? values_of(sum) : NULL, sum->count,
									 sum->scale, &carries);

	if (carries.data != NULL)
		bb_total_does_not_fit(sum->scale);
	return map;
}

BbBuffer
bb_sum_finish(BbSum *sum)
{
	BbBuffer result;

	if (sum->wide && sum->count > 0)
		flush_pairs(sum);
	bb_sum_compact(sum);
	if (sum->part_count > 0 && sum->parts[0].owned)
	{
		BbSource map = checked_part(sum);

		result = (BbBuffer){(uint8_t *) map.data, map.size, map.size};
	}
	else
		result = bb_sum_result(sum);
	bb_free(sum->parts);
	bb_free(sum->ids);
	return result;
}

size_t
bb_sum_saved_size(const BbSum *sum)
{
	return sizeof(Saved) + 2 * sizeof(int64_t) * sum->count +
		   (sum->part_count > 0 ? sum->parts[0].addend.source.size : 0);
}

void
bb_sum_save(const BbSum *sum, uint8_t *out)
{
	Saved saved = {sum->least, sum->most, sum->scale, sum->count,
				   sum->part_count > 0 ? sum->parts[0].addend.source.size : 0};

	BB_ASSERT(sum->part_count == 0 || (sum->part_count == 1 && sum->count == 0));
	memcpy(out, &saved, sizeof(saved));
	out += sizeof(saved);
	for (size_t i = 0; i < sum->count; i++, out += 2 * sizeof(int64_t))
	{
		bb_store64(out, (uint64_t) sum->ids[i]);
		bb_store64(out + sizeof(int64_t), (uint64_t) values_of(sum)[i]);
	}
	if (saved.part_size > 0)
		memcpy(out, sum->parts[0].addend.source.data, saved.part_size);
}

void
bb_sum_absorb(BbSum *sum, BbSaved *bytes)
{
	Saved saved;

	memcpy(&saved, bb_saved_take(bytes, sizeof(saved)), sizeof(saved));
	bb_saved_require(saved.scale <= BB_MAX_SCALE);
	bb_sum_scale_up(sum, saved.scale);
	note_extremes(sum, saved.least, saved.most, saved.scale);
	for (size_t i = 0; i < saved.count; i++)
	{
		const uint8_t *pair = bb_saved_take(bytes, 2 * sizeof(int64_t));

		bb_sum_add_pair(sum, (int64_t) bb_load64(pair),
						(BbDecimal){(int64_t) bb_load64(pair + sizeof(int64_t)), saved.scale});
	}
	if (saved.part_size == 0)
		return;

	BbSource map = bb_saved_value(bytes, saved.part_size, bb_bsi_validate_wide);
	BbUnsignedWide factor = (BbUnsignedWide) bb_power_of_ten(sum->scale - saved.scale);

	add_part(sum, (BbSumPart){{map, factor, false}, count_of(&map), false});
	own_last_part(sum);
}

BbBuffer
bb_bsi_combine(const BbSource *a, const BbSource *b, bool subtract)
{
	BbSum sum = {0};

	add_map(&sum, a, false);
	add_map(&sum, b, subtract);
	return bb_sum_finish(&sum);
}
