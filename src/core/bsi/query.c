/* The questions that take one pass over the stripes: a value, a total, a range, a part. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"
#include "core/bsi/bsi.h"
#include "core/bsi/writer.h"

bool
bb_bsi_get(BbBsi *bsi, int64_t id, int64_t *value)
{
	if (!bb_bitmap_contains(&bsi->ids, id))
		return false;

	uint64_t position = bb_bitmap_rank(&bsi->ids, id) - 1;
	uint32_t word = position % BB_STRIPE_POSITIONS / 64;
	int64_t values[64];

	if (position >= bsi->count)
		bb_bad_slices();
	bb_bsi_seek(bsi, position / BB_STRIPE_POSITIONS, word, word + 1);
	bb_bsi_values(bsi, word, (uint64_t) 1 << position % 64, values);
	*value = values[0];
	return true;
}

BbBuffer
bb_bsi_ids(BbBsi *bsi, BbReader *within)
{
	BbOperand operands[2] = {{.reader = &bsi->ids}, {.reader = within}};

	return within == NULL ? bb_buffer_copy(&bsi->ids.source) : bb_evaluate_pair(BB_AND, operands);
}

uint64_t
bb_bsi_count(BbBsi *bsi, BbReader *within)
{
	BbOperand operands[2] = {{.reader = &bsi->ids}, {.reader = within}};

	return within == NULL ? bsi->count : bb_evaluate_pair_count(BB_AND, operands);
}

/* How many of the mask's values have the digit. The directory may know, with nothing read. */
static uint32_t
count_digit(BbBsi *bsi, const BbMask *mask, uint32_t digit)
{
	if (bsi->stripe.base == 0)
	{
		uint32_t count = bsi->stripe.chunks[digit + 1].count;

		if (count == 0 || mask->count == BB_STRIPE_POSITIONS)
			return count;
	}
	return bb_mask_count_and(mask, bb_bsi_digit(bsi, digit));
}

BbWide
bb_bsi_total(BbBsi *bsi, BbReader *within, uint64_t *count)
{
	BbLocator locator;
	BbWide total = 0;

	*count = 0;
	for (bb_locator_open(&locator, &bsi->ids, within); bb_bsi_next(bsi, &locator);)
	{
		*count += locator.mask.count;
		total += (BbWide) bsi->stripe.base * locator.mask.count;
		for (uint32_t digit = bsi->stripe.digits; digit-- > 0;)
			total += (BbWide) count_digit(bsi, &locator.mask, digit) << digit;
	}
	return total;
}

BbBuffer
bb_bsi_restrict(BbBsi *bsi, BbReader *within)
{
	BbBuffer ids = bb_bsi_ids(bsi, within);
	BbSource id_source = bb_buffer_source(&ids);
	BbReader kept;
	BbBsiWriter writer;
	BbLocator locator;
	BbMask piece;
	uint32_t filled = 0;

	bb_reader_open(&kept, &id_source);
	bb_bsi_writer_begin(&writer, kept.cardinality, bsi->width, false,
						BB_MIN(kept.cardinality / 8 * bsi->width, bsi->source.size));
	for (bb_locator_open(&locator, &bsi->ids, within); bb_bsi_next(bsi, &locator);)
		while (locator.mask.count > 0)
		{
			if (writer.left == 0)
				bb_bad_directory();
			bb_mask_take(&locator.mask, bb_bsi_writer_count(&writer) - filled, &piece);
			for (uint32_t slice = bsi->stripe.width; slice-- > 0;)
				if (bsi->stripe.chunks[slice].count != 0)
					bb_slice_kernels()->compress(bb_bsi_writer_slice(&writer, slice), filled,
												 bb_bsi_slice(bsi, slice) + piece.first,
												 piece.words + piece.first, bb_mask_words(&piece));
			filled += piece.count;
			if (filled == bb_bsi_writer_count(&writer))
			{
				bb_bsi_writer_advance(&writer);
				filled = 0;
			}
		}
	return bb_bsi_writer_finish(&writer, ids, bsi->scale);
}

/*
 * Take out the positions whose digits come to less than the bound, or to more. From the top digit
 * down, each is settled by the first in which it differs from the bound.
 */
static void
keep_one_side(BbBsi *bsi, BbMask *mask, uint64_t bound, bool is_least)
{
	uint64_t tied[BB_BITS_WORDS];
	uint32_t words = bb_mask_words(mask);

	/* Past the last digit in which a value could fall on the wrong side, ties all stay. */
	uint32_t lowest = (uint32_t) __builtin_ctzll(is_least ? bound : ~bound);

	memcpy(tied, mask->words + mask->first, words * sizeof(uint64_t));
	for (uint32_t digit = bsi->stripe.digits; digit-- > lowest;)
	{
		bool wanted = bound >> digit & 1;

		if (!bb_slice_kernels()->untie(tied, wanted == is_least ? mask->words + mask->first : NULL,
									   bb_bsi_digit(bsi, digit) + mask->first, wanted, words))
			break;
	}
	bb_mask_recount(mask);
}

void
bb_bsi_keep_between(BbBsi *bsi, BbMask *mask, int64_t least, int64_t most)
{
	int64_t base = bsi->stripe.base;
	int64_t top = (int64_t) (base + ((BbWide) 1 << bsi->stripe.digits) - 1);

	if (least > most || least > top || most < base)
	{
		mask->first = mask->end;
		mask->count = 0;
	}
	if (mask->count > 0 && least > base)
		keep_one_side(bsi, mask, (uint64_t) least - (uint64_t) base, true);
	if (mask->count > 0 && most < top)
		keep_one_side(bsi, mask, (uint64_t) most - (uint64_t) base, false);
}

/* Gives the number of ids in the range, and hands them to the picker if there is one. */
static uint64_t
find_between(BbBsi *bsi, BbReader *within, int64_t least, int64_t most, BbPicker *picker)
{
	BbLocator locator;
	uint64_t count = 0;

	bsi->reads_little = true;
	for (bb_locator_open(&locator, &bsi->ids, within); least <= most && bb_bsi_next(bsi, &locator);)
	{
		bb_bsi_keep_between(bsi, &locator.mask, least, most);
		count += locator.mask.count;
		if (picker != NULL)
			bb_picker_add(picker, &locator.mask);
	}
	return count;
}

BbBuffer
bb_bsi_where(BbBsi *bsi, BbReader *within, int64_t least, int64_t most)
{
	BbPicker picker;

	bb_picker_open(&picker, &bsi->ids.source);
	find_between(bsi, within, least, most, &picker);
	return bb_picker_finish(&picker);
}

uint64_t
bb_bsi_count_where(BbBsi *bsi, BbReader *within, int64_t least, int64_t most)
{
	return find_between(bsi, within, least, most, NULL);
}
