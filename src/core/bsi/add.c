#include "core/bsi/add.h"
#include "core/bitmap/adder.h"
#include "core/bitmap/expression.h"
#include "core/bsi/writer.h"

typedef struct Input
{
	BbBsi bsi;
	BbReader all_ids;
	BbLocator locator; /* of its ids among all */
	bool located;	   /* the locator has a mask that is not used up */
	uint64_t position; /* its next one */
} Input;

/* Numbers in two's complement for a stripe: a bitset for each digit, or else an empty chunk. */
typedef struct Digits
{
	BbChunk chunks[BB_MAX_SLICES];
	uint32_t count; /* the last is the sign, and stands for all digits after it too */
} Digits;

static const BbChunk no_digit = {.kind = BB_ARRAY, .bytes = (const uint8_t *) ""};

static uint8_t *
cleared(uint8_t *rooms, BbChunk *chunk, uint32_t number)
{
	uint8_t *room = rooms + (size_t) number * BB_BITS_SIZE;

	if (chunk->count == 0)
		bb_clear(room, BB_BITS_SIZE);
	*chunk = bb_bitset_chunk(room);
	return room;
}

/* Where slice 0 and the others stand among the digits. */
static uint32_t
digit_of(uint32_t slice, uint32_t count)
{
	return (slice == 0 ? count : slice) - 1;
}

/* Put the input's next values in the places of its mask. They lie in one stripe or two. */
static void
spread_slices(Input *input, Digits *digits, uint8_t *rooms)
{
	BbBsi *bsi = &input->bsi;
	BbMask piece;

	while (input->locator.mask.count > 0)
	{
		uint32_t at = input->position % BB_STRIPE_POSITIONS;

		if (at == 0)
			bb_bsi_seek(bsi, input->position / BB_STRIPE_POSITIONS, 0, BB_BITS_WORDS);
		if (at == bsi->stripe.count)
			bb_bad_slices();
		bb_mask_take(&input->locator.mask, bsi->stripe.count - at, &piece);
		for (uint32_t slice = bsi->stripe.width; slice-- > 0;)
		{
			uint32_t digit = digit_of(slice, digits->count);

			if (bsi->stripe.chunks[slice].count != 0)
				bb_slice_kernels()->expand((BbU64 *) cleared(rooms, &digits->chunks[digit], digit) +
											   piece.first,
										   piece.words + piece.first, bb_mask_words(&piece),
										   bb_bsi_slice(bsi, slice), at, bsi->stripe.end - 1);
		}
		input->position += piece.count;
	}
	input->located = bb_locator_next(&input->locator);
}

/* The input's values in a stripe of the result, or their complements; 0 where it has no id. */
static void
read_digits(Input *input, uint64_t stripe, bool complement, Digits *digits, uint8_t *rooms)
{
	uint32_t sign = BB_MAX(input->bsi.width, 1) - 1;

	digits->count = sign + 1;
	for (uint32_t digit = 0; digit <= sign; digit++)
		digits->chunks[digit] = no_digit;
	if (input->located && input->locator.mask.stripe == stripe)
		spread_slices(input, digits, rooms);

	/* A number and its complement differ only in slice 0. */
	if (complement)
	{
		BbU64 *words = (BbU64 *) cleared(rooms, &digits->chunks[sign], sign);

		for (size_t i = 0; i < BB_BITS_WORDS; i++)
			words[i] = ~words[i];
	}
	for (uint32_t digit = 0; digit < sign && digits->chunks[sign].count != 0; digit++)
		bb_chunk_into_bits(BB_XOR, &digits->chunks[sign],
						   cleared(rooms, &digits->chunks[digit], digit));
}

/* The total's digits lie in the writer's slices. Add the others, shifted, and 1 if asked to. */
static void
add_shifted(BbBsiWriter *writer, Digits *total, const Digits *digits, uint32_t shift, bool one_more)
{
	static const BbRun all = {0, BB_CHUNK_IDS - 1};
	BbChunk carry = one_more ? bb_runs_chunk(&all, 1, BB_CHUNK_IDS) : no_digit;
	BbAdder adders[2];

	for (uint32_t digit = shift; digit < total->count; digit++)
	{
		BbAdder *adder = &adders[digit % 2];
		uint8_t *slice = (uint8_t *) bb_bsi_writer_slice(writer, (digit + 1) % total->count);
		BbChunk chunks[] = {total->chunks[digit],
							digits->chunks[BB_MIN(digit - shift, digits->count - 1)], carry};
		uint32_t present = 0;

		for (uint32_t i = 0; i < BB_MAX_ADDENDS; i++)
			if (chunks[i].count != 0)
				chunks[present++] = chunks[i];
		if (present == 0)
			continue;
		bb_add_chunks(adder, chunks, present);
		if (adder->sum.value.bytes != slice)
			bb_chunk_to_bits(&adder->sum.value, slice);
		total->chunks[digit] = bb_bitset_chunk(slice);
		carry = bb_chunk_count(&adder->carry.value) == 0 ? no_digit : adder->carry.value;
	}
}

static uint32_t
wide_bit_width(BbUnsignedWide number)
{
	return number > UINT64_MAX ? 64 + bb_bit_width((uint64_t) (number >> 64))
							   : bb_bit_width((uint64_t) number);
}

static void
write_stripe(BbBsiWriter *writer, const BbAddend *addends, Input *inputs, uint32_t count,
			 uint8_t *rooms)
{
	Digits total = {.count = writer->slice_count};
	Digits digits;

	for (uint32_t i = 0; i < count; i++)
	{
		read_digits(&inputs[i], writer->stripe, addends[i].negated, &digits, rooms);
		for (uint32_t shift = 0; shift < wide_bit_width(addends[i].factor); shift++)
			if (addends[i].factor >> shift & 1)
				add_shifted(writer, &total, &digits, shift, addends[i].negated);
	}

	const BbChunk *sign = &total.chunks[total.count - 1];

	for (uint32_t slice = 1; sign->count != 0 && slice < total.count; slice++)
		bb_chunk_into_bits(BB_XOR, sign, (uint8_t *) bb_bsi_writer_slice(writer, slice));
	bb_bsi_writer_advance(writer);
}

BbBuffer
bb_bsi_add(const BbAddend *addends, uint32_t count, uint32_t scale)
{
	Input inputs[2];
	BbBsiWriter writer;
	uint32_t widest = 1;
	uint32_t width = 0;
	size_t size = 0;

	BB_ASSERT(count == 1 || count == 2);
	for (uint32_t i = 0; i == 0 || i < count; i++)
	{
		BbSource source = addends[i].source;

		bb_bsi_open_wide(&inputs[i].bsi, &source);
		widest = BB_MAX(widest, inputs[i].bsi.width);
		width = BB_MAX(width, inputs[i].bsi.width + wide_bit_width(addends[i].factor) + 1);
		size += source.size;
	}

	BbOperand operands[2] = {{.reader = &inputs[0].bsi.ids}, {.reader = &inputs[1].bsi.ids}};
	BbBuffer ids =
		count == 2 ? bb_evaluate_pair(BB_OR, operands) : bb_buffer_copy(&inputs[0].bsi.ids.source);
	BbSource id_source = bb_buffer_source(&ids);
	uint8_t *rooms = bb_alloc((size_t) widest * BB_BITS_SIZE);

	for (Input *input = inputs; input < inputs + count; input++)
	{
		bb_reader_open(&input->all_ids, &id_source);

		bool has_all = input->bsi.count == input->all_ids.cardinality;

		bb_locator_open(&input->locator, &input->all_ids, has_all ? NULL : &input->bsi.ids);
		input->located = bb_locator_next(&input->locator);
		input->position = 0;
	}
	bb_bsi_writer_begin(&writer, inputs[0].all_ids.cardinality, BB_MIN(width, BB_MAX_SLICES), true,
						size);
	while (writer.left > 0)
		write_stripe(&writer, addends, inputs, count, rooms);
	for (uint32_t i = 0; i < count; i++)
		bb_bsi_close(&inputs[i].bsi);
	bb_free(rooms);
	return bb_bsi_writer_finish(&writer, ids, scale);
}
