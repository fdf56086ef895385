/*
 * The best ids by value, and the value of a given rank.
 *
 * Within a stripe the best are found digit by digit. Across stripes, a few are kept as candidates
 * in one pass, whose worst is a bar that later stripes must clear. For many, histograms narrow down
 * the value of the last, in a pass for every 13 bits. Memory is constant either way.
 */
#include "core/bitmap/bitmap.h"
#include "core/bsi/bsi.h"

#define MOST_CANDIDATES 2048
#define BUCKET_BITS 13

/* Where a ranking is cut off: after all better values, and the first ids that have this one. */
typedef struct Cut
{
	int64_t value;
	uint64_t ties;
} Cut;

typedef struct Ranking
{
	BbBsi *bsi;
	BbReader *within;
	uint64_t wanted;
	bool greatest;

	/* In order of position, with room for twice the wanted. */
	int64_t *positions;
	int64_t *values;
	size_t count;
} Ranking;

/* Keep the best positions of the mask, which has at least as many; gives the value of the last. */
static int64_t
keep_best(BbBsi *bsi, BbMask *mask, uint64_t wanted, bool greatest)
{
	uint64_t last = 0;
	BbMask tied;
	BbMask taken;

	bb_mask_copy(&tied, mask);
	for (uint32_t digit = bsi->stripe.digits; digit-- > 0;)
	{
		const BbU64 *bits = bb_bsi_digit(bsi, digit);
		uint32_t ones = bb_mask_count_and(&tied, bits);
		uint32_t better = greatest ? ones : tied.count - ones;
		bool enough = better >= wanted;

		bb_slice_kernels()->untie(tied.words + tied.first, enough ? mask->words + tied.first : NULL,
								  bits + tied.first, enough == greatest, bb_mask_words(&tied));
		last |= (uint64_t) (enough == greatest) << digit;
		tied.count = enough ? better : tied.count - better;
		wanted -= enough ? 0 : better;
	}
	bb_mask_take(&tied, wanted, &taken);
	for (uint32_t i = tied.first; i < tied.end; i++)
		mask->words[i] &= ~tied.words[i];
	bb_mask_recount(mask);
	return (int64_t) (last + (uint64_t) bsi->stripe.base);
}

static void
keep_better_than(const Ranking *ranking, BbMask *mask, int64_t value)
{
	if (value == (ranking->greatest ? INT64_MAX : INT64_MIN))
		bb_bsi_keep_between(ranking->bsi, mask, 1, 0);
	else if (ranking->greatest)
		bb_bsi_keep_between(ranking->bsi, mask, value + 1, INT64_MAX);
	else
		bb_bsi_keep_between(ranking->bsi, mask, INT64_MIN, value - 1);
}

/* Keep the wanted number of candidates, of which there are enough; gives the value of the last. */
static int64_t
thin_candidates(Ranking *ranking)
{
	size_t count = ranking->count;
	int64_t *sorted = memcpy(bb_alloc(count * sizeof(int64_t)), ranking->values, count * 8);

	bb_sort_ids(sorted, count);

	const int64_t *best = ranking->greatest ? sorted + count - ranking->wanted : sorted;
	Cut cut = {best[ranking->greatest ? 0 : ranking->wanted - 1], 0};

	for (size_t i = 0; i < ranking->wanted; i++)
		cut.ties += best[i] == cut.value;
	ranking->count = 0;
	for (size_t i = 0; i < count; i++)
	{
		int64_t value = ranking->values[i];

		if (value == cut.value ? cut.ties == 0 : (value < cut.value) == ranking->greatest)
			continue;
		cut.ties -= value == cut.value;
		ranking->positions[ranking->count] = ranking->positions[i];
		ranking->values[ranking->count++] = value;
	}
	bb_free(sorted);
	return cut.value;
}

static void
add_candidates(Ranking *ranking, const BbMask *mask)
{
	for (uint32_t word = mask->first; word < mask->end; word++)
	{
		bb_bsi_values(ranking->bsi, word, mask->words[word], ranking->values + ranking->count);
		for (uint64_t left = mask->words[word]; left != 0; left &= left - 1)
			ranking->positions[ranking->count++] =
				(int64_t) (mask->stripe * BB_STRIPE_POSITIONS) + 64 * word + __builtin_ctzll(left);
	}
}

/* Leave the best as candidates, and give the value of the last if there are enough. */
static int64_t
gather_candidates(Ranking *ranking)
{
	BbLocator locator;
	int64_t bar = 0;

	ranking->positions = bb_alloc((4 * ranking->wanted + 64) * sizeof(int64_t));
	ranking->values = ranking->positions + 2 * ranking->wanted;
	ranking->bsi->reads_little = true;
	bb_locator_open(&locator, &ranking->bsi->ids, ranking->within);
	while (bb_bsi_next(ranking->bsi, &locator))
	{
		if (ranking->count == ranking->wanted)
			keep_better_than(ranking, &locator.mask, bar);
		if (locator.mask.count == 0)
			continue;
		if (locator.mask.count > ranking->wanted)
			keep_best(ranking->bsi, &locator.mask, ranking->wanted, ranking->greatest);
		add_candidates(ranking, &locator.mask);
		if (ranking->count >= ranking->wanted)
			bar = thin_candidates(ranking);
	}
	return bar;
}

/* Count the values from least to most, by their distance from the least, less its low bits. */
static void
fill_histogram(const Ranking *ranking, int64_t least, int64_t most, uint32_t shift,
			   uint64_t *buckets)
{
	BbLocator locator;
	const BbMask *mask = &locator.mask;

	bb_clear(buckets, sizeof(uint64_t) << BUCKET_BITS);
	bb_locator_open(&locator, &ranking->bsi->ids, ranking->within);
	while (bb_bsi_next(ranking->bsi, &locator))
	{
		bb_bsi_keep_between(ranking->bsi, &locator.mask, least, most);
		for (uint32_t word = mask->first; word < mask->end; word++)
		{
			int64_t values[64];
			uint32_t count = bb_bsi_values(ranking->bsi, word, mask->words[word], values);

			for (size_t i = 0; i < count; i++)
				buckets[((uint64_t) values[i] - (uint64_t) least) >> shift]++;
		}
	}
}

/* False if there are too few ids. */
static bool
find_cut(const Ranking *ranking, Cut *cut)
{
	uint64_t *buckets = bb_alloc(sizeof(uint64_t) << BUCKET_BITS);
	uint32_t bits = BB_MAX(ranking->bsi->width, 1);
	bool found = true;

	/* The cut's value is the least of the 2^bits that are still in question. */
	*cut = (Cut){(int64_t) (UINT64_MAX << (bits - 1)), ranking->wanted};
	while (found && bits > 0)
	{
		uint32_t shift = bits - BB_MIN(bits, BUCKET_BITS);
		uint64_t last = ((uint64_t) 1 << (bits - shift)) - 1;

		fill_histogram(ranking, cut->value, (int64_t) (cut->value + ((BbWide) 1 << bits) - 1),
					   shift, buckets);
		found = false;
		for (uint64_t i = 0; i <= last && !found; i++)
		{
			uint64_t bucket = ranking->greatest ? last - i : i;

			found = buckets[bucket] >= cut->ties;
			if (found)
				cut->value = (int64_t) ((uint64_t) cut->value + (bucket << shift));
			else
				cut->ties -= buckets[bucket];
		}
		bits = shift;
	}
	bb_free(buckets);
	return found;
}

/* Keep the mask's positions that come before the cut, and count off its ties. */
static void
keep_before(const Ranking *ranking, BbMask *mask, Cut *cut)
{
	BbMask tied;
	BbMask taken;

	bb_mask_copy(&tied, mask);
	bb_bsi_keep_between(ranking->bsi, &tied, cut->value, cut->value);
	bb_mask_take(&tied, cut->ties, &taken);
	cut->ties -= taken.count;
	bb_bsi_keep_between(ranking->bsi, mask, ranking->greatest ? cut->value : INT64_MIN,
						ranking->greatest ? INT64_MAX : cut->value);
	for (uint32_t i = tied.first; i < tied.end; i++)
		mask->words[i] &= ~tied.words[i];
	bb_mask_recount(mask);
}

static bool
has_one_stripe(const BbBsi *bsi)
{
	return bsi->count <= BB_STRIPE_POSITIONS;
}

static BbBuffer
best_of_candidates(Ranking *ranking)
{
	gather_candidates(ranking);

	int64_t *ids = ranking->positions;

	for (size_t i = 0; i < ranking->count; i++)
		ids[i] = bb_bitmap_nth(&ranking->bsi->ids, (uint64_t) ids[i]);

	BbBuffer best = bb_bitmap_from_ids(ids, ranking->count);

	bb_free(ids);
	return best;
}

BbBuffer
bb_bsi_best(BbBsi *bsi, BbReader *within, uint64_t count, bool greatest)
{
	Ranking ranking = {.bsi = bsi, .within = within, .wanted = count, .greatest = greatest};
	BbLocator locator;
	BbPicker picker;
	Cut cut = {0};

	if (count == 0)
		return bb_buffer_copy(&bb_empty_bitmap);
	if (!has_one_stripe(bsi) && count <= MOST_CANDIDATES)
		return best_of_candidates(&ranking);
	if (count >= bsi->count || (!has_one_stripe(bsi) && !find_cut(&ranking, &cut)))
		return bb_bsi_ids(bsi, within);
	bb_picker_open(&picker, &bsi->ids.source);
	for (bb_locator_open(&locator, &bsi->ids, within); bb_bsi_next(bsi, &locator);)
	{
		if (!has_one_stripe(bsi))
			keep_before(&ranking, &locator.mask, &cut);
		else if (locator.mask.count > count)
			keep_best(bsi, &locator.mask, count, greatest);
		bb_picker_add(&picker, &locator.mask);
	}
	return bb_picker_finish(&picker);
}

bool
bb_bsi_nth(BbBsi *bsi, BbReader *within, uint64_t rank, bool greatest, int64_t *value)
{
	Ranking ranking = {.bsi = bsi, .within = within, .wanted = rank, .greatest = greatest};
	BbLocator locator;
	Cut cut;
	bool found;

	BB_ASSERT(rank > 0);
	if (has_one_stripe(bsi))
	{
		bb_locator_open(&locator, &bsi->ids, within);
		found = bb_bsi_next(bsi, &locator) && locator.mask.count >= rank;
		*value = found ? keep_best(bsi, &locator.mask, rank, greatest) : 0;
	}
	else if (rank <= MOST_CANDIDATES)
	{
		*value = gather_candidates(&ranking);
		found = ranking.count == rank;
		bb_free(ranking.positions);
	}
	else
	{
		found = find_cut(&ranking, &cut);
		*value = cut.value;
	}
	return found;
}
