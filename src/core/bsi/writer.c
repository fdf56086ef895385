#include "core/bsi/writer.h"
#include "core/bitmap/bitmap.h"

static size_t
slices_size(const BbBsiWriter *writer)
{
	return (size_t) writer->slice_count * (writer->words + 1) * sizeof(uint64_t);
}

void
bb_bsi_writer_begin(BbBsiWriter *writer, uint64_t count, uint32_t slice_count, bool whole,
					uint64_t likely_size)
{
	writer->left = count;
	writer->stripe = 0;
	writer->words = whole ? BB_BITS_WORDS : bb_words_for(bb_bsi_writer_count(writer));
	writer->slice_count = BB_MAX(slice_count, 1);
	writer->slices = bb_alloc_zero(slices_size(writer));
	writer->width = 0;
	writer->value = (BbBuffer){0};
	memset(bb_buffer_extend(&writer->value, BB_BSI_HEADER_SIZE), 0, BB_BSI_HEADER_SIZE);
	if (count >= BB_STRIPE_POSITIONS)
		bb_writer_begin(&writer->stripes, likely_size);
}

static bool
is_empty(const uint64_t *slice, uint32_t words)
{
	for (size_t i = 0; i < words; i++)
		if (slice[i] != 0)
			return false;
	return true;
}

static void
write_tail(BbBsiWriter *writer, uint32_t count, uint32_t width)
{
	bool has_sign = !is_empty(writer->slices, bb_words_for(count));

	if (width == 0)
		return;
	writer->value.data[BB_BSI_TAIL] = (uint8_t) (width - 1 + (has_sign ? BB_TAIL_SIGNED : 0));
	bb_buffer_reserve(&writer->value, (size_t) width * ((count + 7) / 8));
	for (uint32_t slice = !has_sign; slice < width; slice++)
		bb_buffer_append(&writer->value, bb_bsi_writer_slice(writer, slice), (count + 7) / 8);
}

void
bb_bsi_writer_advance(BbBsiWriter *writer)
{
	uint32_t count = bb_bsi_writer_count(writer);
	uint32_t width = writer->slice_count;

	for (uint32_t slice = 0; count % 64 != 0 && slice < width; slice++)
		bb_bsi_writer_slice(writer, slice)[count / 64] &= ((uint64_t) 1 << count % 64) - 1;
	while (width > 0 && is_empty(bb_bsi_writer_slice(writer, width - 1), bb_words_for(count)))
		width--;
	writer->width = BB_MAX(writer->width, width);
	writer->left -= count;
	if (count < BB_STRIPE_POSITIONS)
	{
		write_tail(writer, count, width);
		return;
	}
	for (uint32_t slice = 0; slice < width; slice++)
	{
		BbChunk chunk = bb_bitset_chunk((const uint8_t *) bb_bsi_writer_slice(writer, slice));

		bb_writer_add(&writer->stripes, (int64_t) writer->stripe * BB_MAX_SLICES + slice, &chunk);
	}
	writer->stripe++;
	bb_clear(writer->slices, slices_size(writer));
	bb_check_cancel();
}

BbBuffer
bb_bsi_writer_finish(BbBsiWriter *writer, BbBuffer ids, uint32_t scale)
{
	BbBuffer *value = &writer->value;
	BbBuffer stripes = writer->stripe > 0 ? bb_writer_finish(&writer->stripes) : (BbBuffer){0};
	BbSource stripe_bytes = bb_buffer_source(&stripes);

	if (writer->left != 0)
		bb_bad_directory();
	bb_buffer_reserve(value, ids.size + stripes.size);
	value->data[0] = BB_BSI_LETTER;
	value->data[1] = BB_FORMAT_VERSION;
	value->data[BB_BSI_WIDTH] = (uint8_t) writer->width;

	/* The text of an empty map cannot show a scale. */
	bb_store16(value->data + BB_BSI_SCALE, ids.size == BB_EMPTY_SIZE ? 0 : (uint16_t) scale);
	bb_store32(value->data + BB_BSI_IDS, (uint32_t) value->size);
	bb_buffer_append(value, ids.data, ids.size);
	bb_store32(value->data + BB_BSI_STRIPES, (uint32_t) value->size);
	bb_source_read(&stripe_bytes, 0, stripes.size, bb_buffer_extend(value, stripes.size));
	bb_envelope_seal(value->data, value->size);
	bb_buffer_free(&ids);
	bb_buffer_free(&stripes);
	bb_free(writer->slices);
	return *value;
}

/* Bit n of the result belongs in slice n. */
BB_INLINE uint64_t
zigzag(int64_t value)
{
	return (uint64_t) value << 1 ^ -((uint64_t) value >> 63);
}

BbBuffer
bb_bsi_from_sorted(const int64_t *ids, const int64_t *values, size_t count, uint32_t scale)
{
	BbBsiWriter writer;
	uint64_t all = 0;

	for (size_t i = 0; i < count; i++)
		all |= zigzag(values[i]);

	uint32_t width = bb_bit_width(all);

	bb_bsi_writer_begin(&writer, count, width, false, count / 8 * width);
	for (uint32_t in_stripe; (in_stripe = bb_bsi_writer_count(&writer)) > 0; values += in_stripe)
	{
		for (uint32_t start = 0; start < in_stripe; start += 64)
		{
			uint32_t in_word = BB_MIN(in_stripe - start, 64);
			uint64_t words[64];

			if (in_word < 64)
				bb_clear(words, sizeof(words));
			for (size_t i = 0; i < in_word; i++)
				words[i] = zigzag(values[start + i]);
			bb_slice_kernels()->slice(words, width);
			for (uint32_t slice = 0; slice < width; slice++)
				bb_bsi_writer_slice(&writer, slice)[start / 64] = words[slice];
		}
		bb_bsi_writer_advance(&writer);
	}
	return bb_bsi_writer_finish(&writer, bb_bitmap_from_sorted(ids, count), scale);
}
