/* Checking every byte of a bsi that comes from outside. */
#include "core/bitmap/bitmap.h"
#include "core/bsi/bsi.h"

/* Gives one more than the highest slice of any whole stripe. */
static uint32_t
check_stripes(BbBsi *bsi)
{
	int64_t end_key = (int64_t) (bsi->count / BB_STRIPE_POSITIONS) * BB_MAX_SLICES;
	BbReader *reader = &bsi->stripes;
	uint32_t width = 0;

	bb_bitmap_validate(reader->source.data, reader->source.size);
	while (bb_reader_next(reader) != BB_AFTER_KEYS)
	{
		if (reader->key < 0 || reader->key >= end_key)
			bb_bad_slices();
		width = BB_MAX(width, reader->key % BB_MAX_SLICES + 1);
	}
	return width;
}

/* Likewise. No bit is set past the last position, and the sign and the top slice have one. */
static uint32_t
check_tail(BbBsi *bsi)
{
	const BbStripe *tail = &bsi->stripe;
	uint32_t count = bsi->count % BB_STRIPE_POSITIONS;

	if (count == 0 && bsi->tail != 0)
		bb_bad_slices();
	if (count == 0)
		return 0;
	bb_bsi_seek(bsi, bsi->count / BB_STRIPE_POSITIONS, 0, BB_BITS_WORDS);
	for (uint32_t slice = tail->base == 0; slice < tail->width; slice++)
	{
		const uint8_t *bytes = (const uint8_t *) bb_bsi_slice(bsi, slice);
		uint8_t any = 0;

		for (size_t i = 0; i < (count + 7) / 8; i++)
			any |= bytes[i];
		if ((count % 8 != 0 && bytes[count / 8] >> count % 8 != 0) ||
			(any == 0 && (slice == 0 || slice + 1 == tail->width)))
			bb_bad_slices();
	}
	return tail->width;
}

void
bb_bsi_validate_wide(const uint8_t *bytes, size_t size)
{
	BbSource source = {.data = bytes, .size = size};
	BbBsi bsi;

	bb_envelope_check(bytes, size, BB_BSI_LETTER, BB_FORMAT_VERSION, "bsi");
	bb_envelope_verify(bytes, size, "bsi");
	bb_bsi_open_wide(&bsi, &source);
	bb_bitmap_validate(bsi.ids.source.data, bsi.ids.source.size);

	uint32_t stripes_width = bsi.count >= BB_STRIPE_POSITIONS ? check_stripes(&bsi) : 0;
	uint32_t tail_width = check_tail(&bsi);

	if (bsi.width != BB_MAX(stripes_width, tail_width) || (bsi.count == 0 && bsi.scale != 0))
		bb_bad_slices();
	bb_bsi_close(&bsi);
}

void
bb_bsi_validate(const uint8_t *bytes, size_t size)
{
	bb_bsi_validate_wide(bytes, size);
	if (bb_bsi_is_wide(&(BbSource){.data = bytes, .size = size}))
		bb_bad_slices();
}
