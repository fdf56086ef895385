/*
 * The filters' kernels, written once and compiled for each level. The level's file first defines
 * KERNELS, the name of its table, and two steps on a block of 512 bits:
 *
 *	bool block_has(const uint8_t *block, uint64_t draw, uint32_t count)
 *	bool block_set(uint8_t *block, uint64_t draw, uint32_t count)
 *
 * The draw names count bits, from 1 to 7, by 9 bits each from its low end. block_has tells whether
 * all are set, and block_set whether any was not. Neither branches on the block, so that the CPU
 *can run ahead of a cache miss.
 */

/* Whether a key takes one draw in one line, as at the default rate. That case has its own loops. */
BB_INLINE bool
is_simple(const BbShape *shape)
{
	return shape->lines == 1 && shape->width <= BB_BITS_PER_DRAW;
}

static inline void
prefetch_simple(const BbLayer *layer, BbHash hash)
{
	__builtin_prefetch(layer->data + bb_block_offset(&layer->shape, hash.first, 0));
}

static inline bool
contains_simple(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	return block_has(layer->data + bb_block_offset(&layer->shape, hash.first, 0),
					 bb_block_draw(hash.first, 0, 0), layer->shape.width);
}

static inline BbInsertion
insert_simple(BbLayer *layer, BbHash hash)
{
	return (BbInsertion) block_set(layer->data + bb_block_offset(&layer->shape, hash.first, 0),
								   bb_block_draw(hash.first, 0, 0), layer->shape.width);
}

static inline bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	uint32_t width = layer->shape.width;
	bool present = true;

	for (uint32_t line = 0; present && line < layer->shape.lines; line++)
	{
		const uint8_t *block = bb_layer_read(
			layer, window, bb_block_offset(&layer->shape, hash.first, line), BB_BLOCK_SIZE);

		present =
			block_has(block, bb_block_draw(hash.first, line, 0), BB_MIN(width, BB_BITS_PER_DRAW));
		if (width > BB_BITS_PER_DRAW)
			present &=
				block_has(block, bb_block_draw(hash.first, line, 1), width - BB_BITS_PER_DRAW);
	}
	return present;
}

static inline BbInsertion
insert_one(BbLayer *layer, BbHash hash)
{
	uint32_t width = layer->shape.width;
	bool changed = false;

	for (uint32_t line = 0; line < layer->shape.lines; line++)
	{
		uint8_t *block = layer->data + bb_block_offset(&layer->shape, hash.first, line);

		changed |=
			block_set(block, bb_block_draw(hash.first, line, 0), BB_MIN(width, BB_BITS_PER_DRAW));
		if (width > BB_BITS_PER_DRAW)
			changed |=
				block_set(block, bb_block_draw(hash.first, line, 1), width - BB_BITS_PER_DRAW);
	}
	return (BbInsertion) changed;
}

/* Out of line, so that the simple case needs no stack frame. */
static __attribute__((noinline)) bool
any_table_contains(const BbShape *shape, const uint8_t *table, uint64_t hash)
{
	return contains(&(BbLayer){.shape = *shape, .data = (uint8_t *) table}, NULL,
					(BbHash){hash, 0});
}

static bool
table_contains(const BbShape *shape, const uint8_t *table, uint64_t hash)
{
	if (!is_simple(shape))
		return any_table_contains(shape, table, hash);
	return block_has(table + bb_block_offset(shape, hash, 0), bb_block_draw(hash, 0, 0),
					 shape->width);
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	if (is_simple(&layer->shape))
		bb_batch_probe(*layer, hashes, 1, count, found, prefetch_simple, contains_simple);
	else
		bb_batch_probe(*layer, hashes, 1, count, found, bb_blocks_prefetch, contains);
}

static size_t
insert(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys)
{
	if (is_simple(&layer->shape))
		return bb_batch_insert(layer, hashes, 1, count, most_keys, prefetch_simple, insert_simple);
	return bb_batch_insert(layer, hashes, 1, count, most_keys, bb_blocks_prefetch, insert_one);
}

static uint64_t
count_filled(const uint8_t *a, const uint8_t *b, size_t size, int place_bits)
{
	uint64_t filled = 0;

	for (size_t at = 0; at < size; at += 8)
	{
		uint64_t word = bb_load64(a + at) | bb_load64(b + at);

		if (place_bits == 4)
			word = (word | word >> 1 | word >> 2 | word >> 3) & UINT64_C(0x1111111111111111);
		filled += (uint64_t) __builtin_popcountll(word);
	}
	return filled;
}

const BbFilterKernels KERNELS = {.contains = contains,
								 .probe = probe,
								 .insert = insert,
								 .table_contains = table_contains,
								 .count_filled = count_filled};
