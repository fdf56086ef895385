#include "core/bitmap/positions.h"

/* Up to this many members are searched for one by one, rather than through a bitset. */
#define FEW_SEARCHES 16

void
bb_mask_recount(BbMask *mask)
{
	while (mask->first < mask->end && mask->words[mask->first] == 0)
		mask->first++;
	while (mask->first < mask->end && mask->words[mask->end - 1] == 0)
		mask->end--;
	mask->count = bb_kernels()->bits_count((const uint8_t *) (mask->words + mask->first),
										   bb_mask_words(mask));
}

void
bb_mask_copy(BbMask *into, const BbMask *mask)
{
	into->stripe = mask->stripe;
	into->first = mask->first;
	into->end = mask->end;
	into->count = mask->count;
	memcpy(into->words + mask->first, mask->words + mask->first,
		   bb_mask_words(mask) * sizeof(uint64_t));
}

uint32_t
bb_mask_count_and(const BbMask *mask, const BbU64 *bits)
{
	if (bb_mask_words(mask) == BB_BITS_WORDS)
		return bb_kernels()->bits_count_and((const uint8_t *) mask->words, (const uint8_t *) bits);
	return bb_slice_kernels()->count_and(mask->words + mask->first, bits + mask->first,
										 bb_mask_words(mask));
}

void
bb_mask_take(BbMask *mask, uint64_t most, BbMask *taken)
{
	bb_mask_copy(taken, mask);
	if (mask->count <= most)
	{
		mask->first = mask->end;
		mask->count = 0;
		return;
	}

	/* The search reads in steps of 64 words. */
	bb_clear(taken->words + taken->end, 64 * sizeof(uint64_t));

	BbChunk bits = bb_bitset_chunk((const uint8_t *) (taken->words + taken->first));
	uint32_t cut = 64 * taken->first + bb_chunk_nth(&bits, (uint32_t) most);

	mask->first = cut / 64;
	mask->words[cut / 64] &= UINT64_MAX << cut % 64;
	mask->count -= (uint32_t) most;
	taken->end = cut / 64 + 1;
	taken->words[cut / 64] ^= mask->words[cut / 64];
	taken->count = (uint32_t) most;
}

static const BbU64 *
as_words(const BbChunk *chunk, BbSpace *space)
{
	return (const BbU64 *) bb_chunk_as_bits(chunk, space);
}

/* For each member of the chunk, set a bit from the given one on if the part has it too. */
static void
mark_members(const BbChunk *chunk, const BbChunk *part, uint64_t *words, uint32_t at)
{
	BbSpace space;
	BbSpace part_space;

	if (chunk->count > BB_MAX_SPARSE)
	{
		if (bb_slice_kernels()->compress(words, at, as_words(part, &part_space),
										 as_words(chunk, &space), BB_BITS_WORDS) != chunk->count)
			bb_bad_directory();
		return;
	}

	BbArray members = bb_chunk_to_array(chunk, space.lows);
	const BbU64 *bits = members.count > FEW_SEARCHES ? as_words(part, &part_space) : NULL;
	uint64_t word = words[at / 64];

	for (size_t i = 0; i < members.count; i++, at++)
	{
		uint32_t low = members.lows[i];
		uint64_t found = bits != NULL ? bits[low / 64] >> low % 64 & 1 : bb_chunk_has(part, low);

		words[at / 64] = word = (at % 64 == 0 ? 0 : word) | found << at % 64;
	}
}

/* Move on to the next chunk that both have. The set's last one had this many members. */
static void
meet(BbLocator *locator, uint32_t passed)
{
	BbReader *set = locator->set;
	uint64_t end = locator->position + passed;
	uint32_t group = set->group_number;
	uint32_t entry = set->entry;

	locator->met = bb_meeting_next(&locator->meeting);
	if (!locator->met)
		return;
	locator->position = passed > 0 && set->group_number == group && set->entry == entry + 1
							? end
							: bb_reader_before(set);
	if (locator->position < end || locator->position > set->cardinality)
		bb_bad_directory();
}

void
bb_locator_open(BbLocator *locator, BbReader *set, BbReader *part)
{
	locator->set = set;
	locator->part = part;
	bb_meeting_begin(&locator->meeting, set, part);
	locator->position = 0;
	locator->filled = 0;
	if (part == NULL)
		return;
	bb_reader_rewind(set);
	bb_reader_rewind(part);
	meet(locator, 0);
}

static bool
next_of_all(BbLocator *locator)
{
	BbMask *mask = &locator->mask;

	mask->stripe = locator->position / BB_STRIPE_POSITIONS;
	mask->count =
		(uint32_t) BB_MIN(locator->set->cardinality - locator->position, BB_STRIPE_POSITIONS);
	mask->first = 0;
	mask->end = bb_words_for(mask->count);
	memset(mask->words, 0xFF, mask->count / 64 * sizeof(uint64_t));
	mask->words[mask->count / 64] = ((uint64_t) 1 << mask->count % 64) - 1;
	locator->position += mask->count;
	return mask->count > 0;
}

/* Mark the chunks that start in the mask's stripe. */
static void
fill_stripe(BbLocator *locator)
{
	uint64_t *words = locator->mask.words;

	while (locator->met && locator->position / BB_STRIPE_POSITIONS == locator->mask.stripe)
	{
		uint32_t at = locator->position % BB_STRIPE_POSITIONS;
		BbChunk chunk;
		BbChunk part;

		bb_reader_chunk(locator->set, &chunk);
		bb_reader_chunk(locator->part, &part);
		if (locator->position + chunk.count > locator->set->cardinality)
			bb_bad_directory();
		while (locator->filled <= at / 64)
			words[locator->filled++] = 0;
		mark_members(&chunk, &part, words, at);
		locator->filled = bb_words_for(at + chunk.count);
		meet(locator, chunk.count);
	}
}

bool
bb_locator_next(BbLocator *locator)
{
	BbMask *mask = &locator->mask;

	bb_check_cancel();
	if (locator->part == NULL)
		return next_of_all(locator);
	do
	{
		if (locator->filled > BB_BITS_WORDS)
		{
			locator->filled -= BB_BITS_WORDS;
			memcpy(mask->words, mask->words + BB_BITS_WORDS, locator->filled * sizeof(uint64_t));
			mask->stripe++;
			mask->first = 0;
		}
		else if (!locator->met)
			return false;
		else
		{
			mask->stripe = locator->position / BB_STRIPE_POSITIONS;
			mask->first = locator->filled = locator->position % BB_STRIPE_POSITIONS / 64;
		}
		fill_stripe(locator);
		mask->end = BB_MIN(locator->filled, BB_BITS_WORDS);
		bb_mask_recount(mask);
	} while (mask->count == 0);
	return true;
}

void
bb_picker_open(BbPicker *picker, const BbSource *set)
{
	bb_reader_open(&picker->set, set);
	picker->start = picker->end = 0;
	bb_writer_begin(&picker->writer, BB_MAX(set->size, picker->set.cardinality / 7));
}

static void
write_marked(BbPicker *picker)
{
	BbSpace space;
	BbSpace out;
	BbChunk chunk;

	if (picker->end == 0)
		return;
	bb_reader_chunk(&picker->set, &chunk);
	if (chunk.count > BB_MAX_SPARSE)
	{
		bb_clear(out.bytes, BB_BITS_SIZE);
		bb_slice_kernels()->expand((BbU64 *) out.bytes, as_words(&chunk, &space), BB_BITS_WORDS,
								   picker->marks, 0, (chunk.count - 1) / 64);
		chunk = bb_bitset_chunk(out.bytes);
	}
	else
	{
		BbArray members = bb_chunk_to_array(&chunk, space.lows);
		uint32_t count = 0;

		for (size_t i = 0; i < members.count; i++)
		{
			out.lows[count] = members.lows[i];
			count += picker->marks[i / 64] >> i % 64 & 1;
		}
		chunk = bb_array_chunk(out.lows, count);
	}
	bb_writer_add(&picker->writer, picker->set.key, &chunk);
}

static void
move_to(BbPicker *picker, uint64_t position)
{
	write_marked(picker);
	bb_reader_seek_nth(&picker->set, position, &picker->end);
	picker->start = picker->end - bb_reader_count(&picker->set);
	picker->marks[0] = 0;
	if (picker->end - picker->start > 64)
		bb_clear(picker->marks, bb_words_for((uint32_t) (picker->end - picker->start)) * 8);
}

/* OR some of the mask's bits into the marks. Each step fills up one word of those. */
static void
copy_bits(uint64_t *marks, uint32_t to, const BbMask *mask, uint32_t from, uint32_t count)
{
	for (uint32_t step; count > 0; to += step, from += step, count -= step)
	{
		uint64_t high = mask->words[BB_MIN(from / 64 + 1, mask->end - 1)];
		uint64_t bits = mask->words[from / 64] >> from % 64 | high << 1 << (63 - from % 64);

		step = BB_MIN(count, 64 - to % 64);
		marks[to / 64] |= (bits & UINT64_MAX >> (64 - step)) << to % 64;
	}
}

void
bb_picker_add(BbPicker *picker, const BbMask *mask)
{
	for (uint32_t at = 64 * mask->first; at < 64 * mask->end;)
	{
		uint64_t rest = mask->words[at / 64] >> at % 64;

		if (rest == 0)
		{
			at += 64 - at % 64;
			continue;
		}
		at += (uint32_t) __builtin_ctzll(rest);

		uint64_t position = mask->stripe * BB_STRIPE_POSITIONS + at;

		if (position >= picker->end)
			move_to(picker, position);

		uint32_t count = (uint32_t) BB_MIN(picker->end - position, 64 * mask->end - at);

		copy_bits(picker->marks, (uint32_t) (position - picker->start), mask, at, count);
		at += count;
	}
}

BbBuffer
bb_picker_finish(BbPicker *picker)
{
	write_marked(picker);
	bb_reader_close(&picker->set);
	return bb_writer_finish(&picker->writer);
}
