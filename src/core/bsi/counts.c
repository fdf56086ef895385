/* What is computed on the way is left for the host's memory to free. */
#include "core/bsi/counts.h"
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/bsi/writer.h"

static BbSource
as_source(BbBuffer bytes)
{
	return bb_buffer_source(&bytes);
}

static BbSource
map_where(const BbSource *map, int64_t least, int64_t most)
{
	BbBsi bsi;

	bb_bsi_open(&bsi, map);

	BbSource ids = as_source(bb_bsi_where(&bsi, NULL, least, most));

	bb_bsi_close(&bsi);
	return ids;
}

static BbBuffer
part_of(const BbSource *map, const BbSource *ids)
{
	BbReader within;
	BbBsi bsi;

	bb_bsi_open_wide(&bsi, map);
	bb_reader_open(&within, ids);

	BbBuffer part = bb_bsi_restrict(&bsi, &within);

	bb_reader_close(&within);
	bb_bsi_close(&bsi);
	return part;
}

BbSource
bb_map_part(const BbSource *map, const BbSource *ids)
{
	return as_source(part_of(map, ids));
}

static BbSource
combine(BbOp op, const BbSource *a, const BbSource *b)
{
	BbOperand operands[2] = {{.source = *a}, {.source = *b}};

	return as_source(bb_evaluate_pair(op, operands));
}

BbBuffer
bb_counts_from_sum(BbSum *sum, uint32_t *shape)
{
	BbBuffer bytes = bb_sum_finish(sum);
	BbSource map = bb_buffer_source(&bytes);
	BbBsi bsi;

	bb_bsi_open(&bsi, &map);

	uint64_t zeros = bb_bsi_count_where(&bsi, NULL, 0, 0);

	*shape = (bb_bsi_count_where(&bsi, NULL, INT64_MIN, -1) > 0 ? BB_HAS_NEGATIVES : 0) |
			 (bb_bsi_count_where(&bsi, NULL, -1, 1) < bsi.count ? BB_HAS_REPEATS : 0);
	bb_bsi_close(&bsi);
	if (zeros == 0)
		return bytes;

	BbSource zero_ids = map_where(&map, 0, 0);
	BbSource others = combine(BB_AND_NOT, &bsi.ids.source, &zero_ids);
	BbBuffer layer = part_of(&map, &others);

	bb_buffer_free(&bytes);
	return layer;
}

static uint32_t
all_shapes(const BbCounts *layers, uint32_t count)
{
	uint32_t shapes = 0;

	for (uint32_t i = 0; i < count; i++)
		shapes |= layers[i].shape;
	return shapes;
}

/* For layers with no repeats: fold the ids that have an odd total, and give the sum of all totals.
 */
static BbWide
fold_odd_ids(const BbCounts *layers, uint32_t count, BbFold *odd)
{
	BbWide rows = 0;

	*odd = bb_fold_begin(BB_XOR);
	for (uint32_t i = 0; i < count; i++)
	{
		uint64_t ids;
		BbBsi bsi;

		bb_bsi_open(&bsi, &layers[i].map);
		rows += layers[i].shape == 0 ? (BbWide) bsi.count : bb_bsi_total(&bsi, NULL, &ids);
		bb_fold_borrow(odd, &bsi.ids.source);
		bb_bsi_close(&bsi);
	}
	return rows;
}

/* Totals that are not negative add up to the number of odd ones only if each is 0 or 1. */
bool
bb_counts_are_single(const BbCounts *layers, uint32_t count)
{
	BbFold odd;

	if (all_shapes(layers, count) & BB_HAS_REPEATS)
		return false;

	BbWide rows = count > 1 ? fold_odd_ids(layers, count, &odd) : 0;

	return count <= 1 || rows == bb_fold_count(&odd);
}

/* The map of 1 for each id, if there are this many. It frees the ids. */
static bool
map_of_ones(BbBuffer ids, BbWide count, BbBuffer *map)
{
	BbSource source = bb_buffer_source(&ids);
	BbBsiWriter writer;
	BbReader reader;

	bb_reader_open(&reader, &source);
	if (reader.cardinality != count)
	{
		bb_buffer_free(&ids);
		return false;
	}
	bb_bsi_writer_begin(&writer, reader.cardinality, 2, false, 0);
	for (; writer.left > 0; bb_bsi_writer_advance(&writer))
		memset(bb_bsi_writer_slice(&writer, 1), 0xFF, writer.words * sizeof(uint64_t));
	*map = bb_bsi_writer_finish(&writer, ids, 0);
	return true;
}

static BbSum
sum_of(const BbCounts *layers, uint32_t count, const BbCounts *left_out)
{
	BbSum sum = {0};

	for (uint32_t i = 0; i < count; i++)
		if (&layers[i] != left_out)
			bb_sum_borrow(&sum, &layers[i].map);
	return sum;
}

BbBuffer
bb_counts_join(const BbCounts *layers, uint32_t count, bool whole, uint32_t *shape)
{
	uint32_t shapes = all_shapes(layers, count);
	BbBuffer map;

	if (shapes == 0 || (shapes == BB_HAS_NEGATIVES && whole))
	{
		BbFold odd;
		BbWide rows = fold_odd_ids(layers, count, &odd);

		*shape = 0;
		if (map_of_ones(bb_fold_finish(&odd), rows, &map))
			return map;
	}

	BbSum sum = sum_of(layers, count, NULL);

	return bb_counts_from_sum(&sum, shape);
}

/* The largest layer with no negatives is the base. Only the others' ids need to be looked at. */
BbMembers
bb_counts_members(const BbCounts *layers, uint32_t count, bool single)
{
	const BbCounts *base = NULL;

	for (const BbCounts *layer = layers; layer < layers + count; layer++)
		if (!(layer->shape & BB_HAS_NEGATIVES) &&
			(base == NULL || layer->map.size > base->map.size))
			base = layer;

	BbMembers members = {.base = base != NULL ? bb_bsi_id_source(&base->map) : bb_empty_bitmap};

	if (count == (base != NULL))
		return members;

	BbSum sum = sum_of(layers, count, base);
	BbSource rest = as_source(bb_sum_finish(&sum));

	members.added = map_where(&rest, 1, INT64_MAX);
	if (!single)
		members.added = combine(BB_AND_NOT, &members.added, &members.base);
	if (!(all_shapes(layers, count) & BB_HAS_NEGATIVES))
		return members;
	members.gone = map_where(&rest, INT64_MIN, -1);
	if (base != NULL && base->shape & BB_HAS_REPEATS)
	{
		BbSource before = bb_map_part(&base->map, &members.gone);
		BbSource change = bb_map_part(&rest, &members.gone);
		BbSource after = as_source(bb_bsi_combine(&before, &change, false));

		members.gone = map_where(&after, INT64_MIN, 0);
	}
	return members;
}
