#include "core/bitmap/reader.h"

/* bb_column reads up to this far before a directory. */
#define COLUMN_LEAD 8

/* A member this near is reached by stepping through chunks, and one that is further by a search. */
#define NEAR_POSITIONS 64

/* No value within the size limit holds more, and sums of such counts cannot overflow. */
#define MAX_CARDINALITY ((uint64_t) 1 << 48)

void
bb_bad_directory(void)
{
	bb_malformed("bitmap", "The directory of chunks is inconsistent.");
}

/* Seven bits to a byte, the lowest first. Neither of the header's numbers needs over seven bytes.
 */
BB_INLINE uint64_t
read_varint(const uint8_t **at, const uint8_t *end)
{
	uint64_t value = 0;

	for (uint32_t shift = 0; shift < 49 && *at < end; shift += 7)
	{
		uint8_t byte = *(*at)++;

		value |= (uint64_t) (byte & 127) << shift;
		if (bb_likely(byte < 128))
			return value;
	}
	bb_malformed("bitmap", "The header is cut short.");
}

/* Gives the size of the group's directory. */
BB_INLINE uint32_t
set_shape(BbGroup *group, uint16_t shape)
{
	group->chunks = (shape & 255) + 1;
	group->key_width = shape >> 8 & 15;
	group->descriptor_width = shape >> 12;
	if (group->chunks > BB_GROUP_CHUNKS || group->key_width > BB_MAX_KEY_WIDTH ||
		(group->descriptor_width > 2 && group->descriptor_width != BB_FULL_DESCRIPTOR))
		bb_bad_directory();
	return group->chunks * (group->key_width + group->descriptor_width);
}

BB_INLINE void
load_directory(BbReader *reader, BbWindow *window, uint32_t size)
{
	const BbGroup *group = &reader->group;

	if (group->directory < COLUMN_LEAD)
		bb_bad_directory();
	reader->keys = bb_reader_bytes(reader, window, (size_t) group->directory - COLUMN_LEAD,
								   size + COLUMN_LEAD) +
				   COLUMN_LEAD;
	reader->descriptors = reader->keys + (size_t) group->chunks * group->key_width;
	reader->last_key = bb_reader_key_at(reader, group->chunks - 1);
	if (bb_reader_key_at(reader, 0) != group->first_key || group->first_key < BB_MIN_KEY ||
		reader->last_key > BB_MAX_KEY)
		bb_bad_directory();
}

BB_INLINE void
open_short(BbReader *reader, const uint8_t *head, size_t head_size)
{
	const uint8_t *at = head + 4;
	BbGroup *group = &reader->group;

	if (head_size < 4 || reader->source.size > BB_MAX_SHORT_SIZE)
		bb_bad_directory();

	uint32_t directory_size = set_shape(group, bb_load16(head + 2));
	uint64_t zigzag = read_varint(&at, head + head_size);

	reader->cardinality = read_varint(&at, head + head_size);
	reader->group_count = 1;
	group->first_key = (int64_t) (zigzag >> 1 ^ -(zigzag & 1));
	group->before = 0;
	group->payloads = (uint32_t) (at - head);
	group->directory = (uint32_t) reader->source.size - directory_size;
	load_directory(reader, &reader->directories, directory_size);
}

static void
open_long(BbReader *reader, const uint8_t *head, size_t head_size)
{
	bb_envelope_check(head, head_size,
					  head_size > 0 && head[0] == BB_SHORT_LETTER ? BB_SHORT_LETTER
																  : BB_LONG_LETTER,
					  BB_FORMAT_VERSION, "bitmap");
	if (head_size < BB_HEADER_SIZE || bb_load16(head + 2) != 0)
		bb_malformed("bitmap", "The header is cut short, or has unknown flags.");
	reader->group_count = bb_load32(head + BB_HEADER_GROUPS);
	reader->cardinality = bb_load64(head + BB_HEADER_CARDINALITY);
	if (reader->group_count - 1 >= (reader->source.size - BB_HEADER_SIZE) / BB_INDEX_ENTRY_SIZE)
		bb_bad_directory();
	reader->index_offset =
		(uint32_t) reader->source.size - reader->group_count * BB_INDEX_ENTRY_SIZE;
}

void
bb_reader_open(BbReader *reader, const BbSource *source)
{
	size_t head_size = BB_MIN(source->size, BB_HEADER_SIZE);

	reader->source.data = source->data;
	reader->source.size = source->size;
	reader->source.handle = source->handle;
	reader->source.before = source->before;
	reader->source.after = source->after;
	reader->key = reader->last_key = BB_BEFORE_KEYS;
	reader->keys = NULL;
	reader->cardinality = 0;
	reader->entry = reader->group_number = reader->group_count = reader->index_offset = 0;
	if (source->data == NULL)
	{
		bb_window_open(&reader->index, &reader->source);
		bb_window_open(&reader->directories, &reader->source);
		bb_window_open(&reader->payloads, &reader->source);
	}

	const uint8_t *head = bb_reader_bytes(reader, &reader->payloads, 0, head_size);

	if (head_size < BB_EMPTY_SIZE || head[0] != BB_SHORT_LETTER || head[1] != BB_FORMAT_VERSION)
		open_long(reader, head, head_size);
	else if (head_size > BB_EMPTY_SIZE)
		open_short(reader, head, head_size);
	if (reader->group_count > 0 && reader->cardinality - 1 >= MAX_CARDINALITY)
		bb_bad_directory();
}

BB_INLINE const uint8_t *
index_entry(BbReader *reader, uint32_t number)
{
	return bb_reader_bytes(reader, &reader->index,
						   reader->index_offset + (size_t) number * BB_INDEX_ENTRY_SIZE,
						   BB_INDEX_ENTRY_SIZE);
}

static void
load_group(BbReader *reader, uint32_t number)
{
	if (reader->keys != NULL && reader->group_number == number)
		return;

	const uint8_t *entry = index_entry(reader, number);
	BbGroup *group = &reader->group;

	/* Every loop over chunks comes through here, so none of them needs a check of its own. */
	if (reader->keys != NULL)
		bb_check_cancel();
	reader->keys = NULL;
	reader->group_number = number;
	group->first_key = (int64_t) bb_load64(entry) >> 16;
	group->payloads = bb_load32(entry + BB_INDEX_PAYLOADS);
	group->directory = bb_load32(entry + BB_INDEX_DIRECTORY);
	group->before = bb_load64(entry + BB_INDEX_BEFORE);

	/* A window that holds the whole index never moves, and often has the directory already. */
	bool in_hand =
		reader->source.data == NULL && reader->index.end == reader->source.size &&
		reader->index.start + COLUMN_LEAD <= BB_MIN(group->directory, reader->index_offset);

	load_directory(reader, in_hand ? &reader->index : &reader->directories,
				   set_shape(group, bb_load16(entry)));
}

/* Load the last group whose index entry has at most this value in a field, or else the first. */
BB_INLINE void
load_group_by(BbReader *reader, size_t field, int shift, int64_t value)
{
	uint32_t number = 0;

	for (uint32_t left = reader->group_count; left > 1; left -= left / 2)
	{
		int64_t found =
			(int64_t) bb_load64(index_entry(reader, number + left / 2) + field) >> shift;

		number += -(uint32_t) (found <= value) & left / 2;
	}
	load_group(reader, number);
}

static int64_t
stand_on(BbReader *reader, uint32_t entry)
{
	reader->entry = entry;
	reader->key = bb_reader_key_at(reader, entry);
	if (reader->key > reader->last_key)
		bb_bad_directory();
	return reader->key;
}

int64_t
bb_reader_next_group(BbReader *reader)
{
	int64_t key = reader->key;
	uint32_t number = key == BB_BEFORE_KEYS ? 0 : reader->group_number + 1;

	if (key == BB_AFTER_KEYS || number >= reader->group_count)
		return reader->key = BB_AFTER_KEYS;
	load_group(reader, number);
	if (stand_on(reader, 0) <= key)
		bb_bad_directory();
	return reader->key;
}

int64_t
bb_reader_previous(BbReader *reader)
{
	int64_t key = reader->key;

	if (key == BB_BEFORE_KEYS || reader->group_count == 0)
		return reader->key = BB_BEFORE_KEYS;
	if (key != BB_AFTER_KEYS && reader->entry > 0)
		stand_on(reader, reader->entry - 1);
	else if (key != BB_AFTER_KEYS && reader->group_number == 0)
		return reader->key = BB_BEFORE_KEYS;
	else
	{
		load_group(reader, (key == BB_AFTER_KEYS ? reader->group_count : reader->group_number) - 1);
		stand_on(reader, reader->group.chunks - 1);
	}
	if (reader->key >= key)
		bb_bad_directory();
	return reader->key;
}

/* The first entry whose key is at least this one, which must lie within the group's keys. */
static uint32_t
find_entry(const BbReader *reader, int64_t key)
{
	uint64_t distance = (uint64_t) (key - reader->group.first_key);
	uint32_t width = reader->group.key_width;
	uint32_t below = 0;

	/* In a dense set every key is there, so its distance is its place. */
	if (reader->last_key - reader->group.first_key == reader->group.chunks - 1)
		return (uint32_t) distance;
	for (uint32_t left = reader->group.chunks; left > 1; left -= left / 2)
		below +=
			-(uint32_t) (bb_column(reader->keys, width, below + left / 2) < distance) & left / 2;
	return below + (distance != 0);
}

int64_t
bb_reader_find(BbReader *reader, int64_t key)
{
	if (reader->group_count == 0)
		return reader->key = BB_AFTER_KEYS;

	/* A forward pass usually wants the very next group, and a search would move the window. */
	if (reader->keys != NULL && key > reader->last_key &&
		reader->group_number + 1 < reader->group_count)
	{
		int64_t passed = reader->last_key;

		load_group(reader, reader->group_number + 1);
		if (reader->group.first_key <= passed)
			bb_bad_directory();
		if (key <= reader->group.first_key)
			return stand_on(reader, 0);
	}
	if (reader->keys == NULL || key < reader->group.first_key || key > reader->last_key)
		load_group_by(reader, 0, 16, key);
	if (key <= reader->last_key)
		stand_on(reader, key <= reader->group.first_key ? 0 : find_entry(reader, key));
	else
	{
		reader->key = reader->last_key;
		bb_reader_next_group(reader);
	}
	if (reader->key < key)
		bb_bad_directory();
	return reader->key;
}

/* How many ids the group's first entries hold. */
static uint64_t
count_before_entry(const BbReader *reader, uint32_t entry)
{
	uint32_t width = reader->group.descriptor_width;
	uint64_t count = entry;

	if (entry > 0 && (width == 1 || width == 2))
		return bb_column(reader->descriptors, width, entry - 1) + 1;
	for (size_t i = 0; width == BB_FULL_DESCRIPTOR && i < entry; i++)
		count += bb_load16(reader->descriptors + i * BB_FULL_DESCRIPTOR);
	return count;
}

uint64_t
bb_reader_before(const BbReader *reader)
{
	if (reader->key == BB_AFTER_KEYS)
		return reader->cardinality;
	return reader->group.before + count_before_entry(reader, reader->entry);
}

uint32_t
bb_reader_find_nth(BbReader *reader, uint64_t below)
{
	if (reader->group_count == 0)
		bb_bad_directory();
	load_group_by(reader, BB_INDEX_BEFORE, 0, (int64_t) below);
	below -= reader->group.before;
	for (reader->entry = 0; reader->entry < reader->group.chunks; reader->entry++)
	{
		uint32_t count = bb_reader_count(reader);

		if (below < count)
		{
			stand_on(reader, reader->entry);
			return (uint32_t) below;
		}
		below -= count;
	}
	bb_bad_directory();
}

void
bb_reader_seek_nth(BbReader *reader, uint64_t position, uint64_t *end)
{
	int64_t passed = reader->key;

	if (position - *end > NEAR_POSITIONS)
	{
		*end = position - bb_reader_find_nth(reader, position);
		*end += bb_reader_count(reader);
	}
	while (*end <= position && bb_reader_next(reader) != BB_AFTER_KEYS)
		*end += bb_reader_count(reader);
	if (*end <= position || reader->key <= passed)
		bb_bad_directory();
}

bool
bb_reader_has(BbReader *reader, uint32_t low)
{
	BbChunk chunk;
	size_t offset = bb_reader_describe(reader, &chunk);

	if (chunk.kind == BB_BITSET)
		return *bb_reader_bytes(reader, &reader->payloads, offset + low / 8, 1) >> low % 8 & 1;
	chunk.bytes = bb_reader_bytes(reader, &reader->payloads, offset, chunk.size);
	return bb_chunk_has(&chunk, low);
}
