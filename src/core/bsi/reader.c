#include "core/bsi/reader.h"

/* A caller that may stop early gets this many slices in one fetch. */
#define FEW_SLICES 8

/* If no more words than this are wanted, a fetch for each slice costs less than one for all. */
#define FEW_WORDS 128

/* Up to this many values of a word are read bit by bit, rather than by transposing all. */
#define FEW_VALUES 2

/* A slice of the tail is read in whole words, so a few bytes past its end. */
#define WORD_SLACK 8

static const uint64_t no_bits[BB_BITS_WORDS];

void
bb_bad_slices(void)
{
	bb_malformed("bsi", "The slices disagree with the header or with the ids.");
}

static uint32_t
tail_slice_size(const BbBsi *bsi)
{
	return (bsi->count % BB_STRIPE_POSITIONS + 7) / 8;
}

static const uint8_t *
read_header(const BbSource *source, uint8_t room[BB_BSI_HEADER_SIZE])
{
	const uint8_t *header = source->data != NULL ? source->data : room;

	if (source->data == NULL)
		bb_source_read(source, 0, BB_MIN(source->size, BB_BSI_HEADER_SIZE), room);
	bb_envelope_check(header, source->size, BB_BSI_LETTER, BB_FORMAT_VERSION, "bsi");
	if (source->size < BB_BSI_HEADER_SIZE)
		bb_malformed("bsi", "The header is cut short.");
	return header;
}

static BbSource
ids_of(const BbSource *source, const uint8_t *header)
{
	size_t start = bb_load32(header + BB_BSI_IDS);

	return bb_source_part(source, start, bb_load32(header + BB_BSI_STRIPES) - start);
}

bool
bb_bsi_is_wide(const BbSource *source)
{
	uint8_t room[BB_BSI_HEADER_SIZE];

	return read_header(source, room)[BB_BSI_WIDTH] > BB_VALUE_SLICES;
}

BbSource
bb_bsi_id_source(const BbSource *source)
{
	uint8_t room[BB_BSI_HEADER_SIZE];

	return ids_of(source, read_header(source, room));
}

void
bb_bsi_open_wide(BbBsi *bsi, const BbSource *source)
{
	uint8_t room[BB_BSI_HEADER_SIZE];
	const uint8_t *header = read_header(source, room);
	BbSource ids = ids_of(source, header);
	size_t ids_start = bb_load32(header + BB_BSI_IDS);
	BbSource stripes =
		bb_source_part(source, ids_start + ids.size, source->size - ids_start - ids.size);

	bb_reader_open(&bsi->ids, &ids);
	bsi->source = *source;
	bsi->count = bsi->ids.cardinality;
	bsi->scale = bb_load16(header + BB_BSI_SCALE);
	bsi->width = header[BB_BSI_WIDTH];
	bsi->tail = header[BB_BSI_TAIL];
	bsi->reads_little = false;
	bsi->copy = NULL;
	bsi->copy_capacity = bsi->room_count = 0;

	uint32_t tail_slices = bsi->tail % BB_TAIL_SIGNED + bsi->tail / BB_TAIL_SIGNED;

	if (bsi->scale > BB_MAX_SCALE || bsi->width > BB_MAX_SLICES ||
		(tail_slices > 0 && (bsi->tail % BB_TAIL_SIGNED >= bsi->width || ids.size < WORD_SLACK)) ||
		ids_start != BB_BSI_HEADER_SIZE + (size_t) tail_slices * tail_slice_size(bsi) ||
		(bsi->count < BB_STRIPE_POSITIONS && stripes.size > 0))
		bb_bad_slices();
	if (bsi->count >= BB_STRIPE_POSITIONS)
		bb_reader_open(&bsi->stripes, &stripes);
}

void
bb_bsi_open(BbBsi *bsi, const BbSource *source)
{
	bb_bsi_open_wide(bsi, source);
	if (bsi->width > BB_VALUE_SLICES)
		bb_bad_slices();
}

void
bb_bsi_close(BbBsi *bsi)
{
	bb_reader_close(&bsi->ids);
	if (bsi->count >= BB_STRIPE_POSITIONS)
		bb_reader_close(&bsi->stripes);
	for (uint32_t i = 0; i < bsi->room_count; i++)
		bb_free(bsi->rooms[i]);
	bb_free(bsi->copy);
}

/* Enter the stripe's next slice that has members. Its bytes follow those of the one before. */
BB_INLINE void
enter_slice(BbBsi *bsi, uint32_t slice, BbChunk chunk, size_t offset)
{
	BbStripe *stripe = &bsi->stripe;

	if (stripe->width == 0)
		bsi->copy_start = bsi->copy_end = (uint32_t) offset;
	if (offset != bsi->copy_end || offset + chunk.size > bsi->source.size)
		bb_bad_slices();
	for (; stripe->width < slice; stripe->width++)
	{
		stripe->chunks[stripe->width] = bb_array_chunk(NULL, 0);
		stripe->offsets[stripe->width] = (uint32_t) offset;
		stripe->words[stripe->width] = no_bits;
	}
	stripe->chunks[slice] = (BbChunk){NULL, chunk.size, chunk.count, chunk.kind, false};
	stripe->offsets[slice] = (uint32_t) offset;
	stripe->words[slice] = NULL;
	stripe->width++;
	bsi->copy_end += chunk.size;
}

static void
enter_tail(BbBsi *bsi)
{
	BbChunk chunk = bb_bitset_chunk(NULL);
	size_t offset = BB_BSI_HEADER_SIZE;

	chunk.size = tail_slice_size(bsi);
	for (uint32_t slice = bsi->tail < BB_TAIL_SIGNED; slice <= bsi->tail % BB_TAIL_SIGNED; slice++)
	{
		enter_slice(bsi, slice, chunk, offset);
		offset += chunk.size;
	}
}

static void
enter_whole(BbBsi *bsi)
{
	BbReader *reader = &bsi->stripes;
	int64_t first_key = (int64_t) bsi->stripe.number * BB_MAX_SLICES;

	for (bb_reader_find(reader, first_key); reader->key < first_key + BB_MAX_SLICES;
		 bb_reader_next(reader))
	{
		BbChunk chunk;
		size_t offset = bb_reader_describe(reader, &chunk);

		if (reader->key - first_key >= bsi->width)
			bb_bad_slices();
		enter_slice(bsi, (uint32_t) (reader->key - first_key), chunk,
					bsi->source.size - reader->source.size + offset);
	}
}

void
bb_bsi_seek(BbBsi *bsi, uint64_t number, uint32_t first, uint32_t end)
{
	BbStripe *stripe = &bsi->stripe;

	if (number * BB_STRIPE_POSITIONS >= bsi->count)
		bb_bad_slices();
	stripe->number = number;
	stripe->count =
		(uint32_t) BB_MIN(bsi->count - number * BB_STRIPE_POSITIONS, BB_STRIPE_POSITIONS);
	stripe->first = first;
	stripe->end = BB_MIN(end, bb_words_for(stripe->count));
	stripe->width = 0;
	if (stripe->count < BB_STRIPE_POSITIONS)
		enter_tail(bsi);
	else
		enter_whole(bsi);

	bool has_sign = stripe->width > 0 && stripe->chunks[0].count != 0;

	stripe->digits = stripe->width - (stripe->width > 0 && !has_sign);
	stripe->base = has_sign ? (int64_t) (UINT64_MAX << (stripe->width - 1) % 64) : 0;
}

bool
bb_bsi_next(BbBsi *bsi, BbLocator *locator)
{
	if (!bb_locator_next(locator))
		return false;
	bb_bsi_seek(bsi, locator->mask.stripe, locator->mask.first, locator->mask.end);
	return true;
}

static uint8_t *
room_for(BbBsi *bsi, uint32_t number)
{
	while (bsi->room_count <= number)
		bsi->rooms[bsi->room_count++] = NULL;
	if (bsi->rooms[number] == NULL)
		bsi->rooms[number] = bb_alloc(BB_BITS_SIZE);
	return bsi->rooms[number];
}

/* Fetch the slice. Callers go from the top down, so those below it come with it. */
static void
fetch_slice(BbBsi *bsi, uint32_t slice)
{
	BbStripe *stripe = &bsi->stripe;
	uint32_t size = bsi->copy_end - bsi->copy_start + WORD_SLACK;
	uint32_t lowest = slice;
	size_t start = stripe->offsets[slice];
	size_t end = start + stripe->chunks[slice].size;

	if (size > bsi->copy_capacity)
	{
		bb_free(bsi->copy);
		bsi->copy = NULL;
		bsi->copy = bb_alloc(size + size / 8);
		bsi->copy_capacity = size + size / 8;
	}
	if (stripe->end - stripe->first > FEW_WORDS || size <= BB_BITS_SIZE)
	{
		while (lowest > 0 && stripe->chunks[lowest - 1].bytes == NULL &&
			   !(bsi->reads_little && slice - lowest + 1 == FEW_SLICES))
			lowest--;
		start = stripe->offsets[lowest];
	}
	else if (stripe->chunks[slice].kind == BB_BITSET)
	{
		end = start + 8 * stripe->end;
		start += 8 * stripe->first;
	}
	bb_source_read(&bsi->source, start, end - start, bsi->copy + (start - bsi->copy_start));
	for (; lowest <= slice; lowest++)
		stripe->chunks[lowest].bytes = bsi->copy + (stripe->offsets[lowest] - bsi->copy_start);
}

const BbU64 *
bb_bsi_slice(BbBsi *bsi, uint32_t slice)
{
	BbStripe *stripe = &bsi->stripe;
	BbChunk *chunk = &stripe->chunks[slice];

	BB_ASSERT(slice < stripe->width);
	if (stripe->words[slice] != NULL)
		return stripe->words[slice];
	if (chunk->count == BB_STRIPE_POSITIONS)
		return stripe->words[slice] = memset(room_for(bsi, slice + 1), 0xFF, BB_BITS_SIZE);
	if (bsi->source.data != NULL)
		chunk->bytes = bsi->source.data + stripe->offsets[slice];
	else if (chunk->bytes == NULL)
		fetch_slice(bsi, slice);
	if (chunk->kind == BB_BITSET)
		return stripe->words[slice] = (const BbU64 *) chunk->bytes;

	uint8_t *room = room_for(bsi, slice + 1);

	bb_chunk_check_shape(chunk);
	bb_chunk_to_bits(chunk, room);
	return stripe->words[slice] = (const BbU64 *) room;
}

const BbU64 *
bb_bsi_digit(BbBsi *bsi, uint32_t digit)
{
	const BbStripe *stripe = &bsi->stripe;

	if (stripe->base == 0)
		return bb_bsi_slice(bsi, digit + 1);

	/* This is two's complement, with the sign inverted. */
	bool is_sign = digit + 1 == stripe->digits;
	const BbU64 *slice = is_sign ? no_bits : bb_bsi_slice(bsi, digit + 1);
	const BbU64 *sign = bb_bsi_slice(bsi, 0);
	BbU64 *words = (BbU64 *) room_for(bsi, 0);

	for (size_t i = stripe->first, end = stripe->end; i < end; i++)
		words[i] = slice[i] ^ sign[i] ^ -(uint64_t) is_sign;
	return words;
}

uint32_t
bb_bsi_values(BbBsi *bsi, uint32_t word, uint64_t chosen, int64_t values[64])
{
	const BbStripe *stripe = &bsi->stripe;
	uint64_t words[64];
	uint32_t count = 0;

	if (chosen == 0)
		return 0;
	for (uint32_t slice = stripe->width; slice-- > 0;)
		words[slice] =
			(stripe->words[slice] != NULL ? stripe->words[slice] : bb_bsi_slice(bsi, slice))[word];

	bool few = __builtin_popcountll(chosen) <= FEW_VALUES;

	if (!few)
		bb_slice_kernels()->unslice(words, stripe->width);
	for (; chosen != 0; chosen &= chosen - 1)
	{
		int place = __builtin_ctzll(chosen);
		uint64_t bits = few ? 0 : words[place];

		for (uint32_t slice = 0; few && slice < stripe->width; slice++)
			bits |= (words[slice] >> place & 1) << slice;
		values[count++] = (int64_t) (bits >> 1 ^ -(bits & 1));
	}
	return count;
}
