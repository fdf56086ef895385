#include "core/bitmap/writer.h"

/* Columns are written 8 bytes at a time. */
#define COLUMN_SLACK 8

/* A guess can be far too high, so it reserves no more than this. */
#define MOST_GUESSED (BB_MAX_VALUE_SIZE / 16)

void
bb_writer_begin(BbWriter *writer, uint64_t likely_size)
{
	writer->value = writer->directories = writer->index = (BbBuffer){0};
	writer->cardinality = writer->before = 0;
	writer->chunks = writer->kinds = 0;
	writer->payloads = BB_HEADER_SIZE;
	bb_buffer_grow(&writer->value,
				   BB_MIN(likely_size, MOST_GUESSED) + BB_HEADER_SIZE + 2 * BB_KERNEL_SLACK);
	writer->value.size = BB_HEADER_SIZE;
}

void
bb_writer_encode(BbWriter *writer, int64_t key, const BbChunk *chunk)
{
	if (chunk->stored || bb_chunk_is_encoded(chunk))
	{
		memcpy(bb_buffer_reserve(&writer->value, chunk->size), chunk->bytes, chunk->size);
		bb_writer_enter(writer, key, chunk);
		return;
	}

	BbSpace space;
	bool in_place = bb_chunk_encode_room(chunk) <= writer->value.capacity - writer->value.size;
	BbChunk encoded =
		bb_chunk_encode(chunk, in_place ? writer->value.data + writer->value.size : space.bytes);

	if (encoded.count == 0)
		return;
	if (!in_place)
		memcpy(bb_buffer_reserve(&writer->value, encoded.size), space.bytes, encoded.size);
	bb_writer_enter(writer, key, &encoded);
}

/* Append the open group's directory, and give its shape. */
static uint16_t
write_directory(const BbWriter *writer, BbBuffer *into)
{
	uint32_t chunks = writer->chunks;
	uint64_t ids = writer->cardinality - writer->before;
	uint32_t key_width =
		(bb_bit_width((uint64_t) (writer->keys[chunks - 1] - writer->keys[0])) + 7) / 8;
	uint32_t width = writer->kinds != BB_ARRAY || ids > 65536 ? BB_FULL_DESCRIPTOR
					 : ids == chunks						  ? 0
					 : ids <= 256							  ? 1
															  : 2;
	size_t size = (size_t) chunks * (key_width + width);
	uint8_t *at = bb_buffer_reserve(into, size + COLUMN_SLACK);

	for (size_t i = 0; i < chunks; i++, at += key_width)
		bb_store64(at, (uint64_t) (writer->keys[i] - writer->keys[0]));
	for (size_t i = 0; width != 0 && i < chunks; i++, at += width)
		bb_store64(at, width == BB_FULL_DESCRIPTOR
						   ? writer->descriptors[i]
						   : (writer->descriptors[i] >> BB_DESCRIPTOR_END_SHIFT) / 2 - 1);
	into->size += size;
	return (uint16_t) BB_SHAPE(chunks, key_width, width);
}

void
bb_writer_close_group(BbWriter *writer)
{
	uint8_t *entry = bb_buffer_extend(&writer->index, BB_INDEX_ENTRY_SIZE);

	/* This offset is made absolute at the end, when the payloads' size is known. */
	bb_store32(entry + BB_INDEX_DIRECTORY, (uint32_t) writer->directories.size);
	bb_store64(entry,
			   (uint64_t) writer->keys[0] << 16 | write_directory(writer, &writer->directories));
	bb_store32(entry + BB_INDEX_PAYLOADS, (uint32_t) writer->payloads);
	bb_store64(entry + BB_INDEX_BEFORE, writer->before);
	writer->before = writer->cardinality;
	writer->payloads = writer->value.size;
	writer->chunks = writer->kinds = 0;
	bb_check_value_size(
		(double) (writer->value.size + writer->directories.size + writer->index.size));
	bb_check_cancel();
}

static uint8_t *
write_varint(uint8_t *at, uint64_t value)
{
	for (; value >= 128; value >>= 7)
		*at++ = (uint8_t) (value | 128);
	*at++ = (uint8_t) value;
	return at;
}

/* False, with nothing changed, if the value is too long for the short form. */
static bool
finish_short(BbWriter *writer)
{
	BbBuffer *value = &writer->value;
	size_t payloads_end = value->size;

	if (writer->index.size > 0 || payloads_end > BB_MAX_SHORT_SIZE + BB_HEADER_SIZE)
		return false;

	uint16_t shape = write_directory(writer, value);
	uint8_t *at = value->data + 4;
	size_t body_size = value->size - BB_HEADER_SIZE;

	bb_store16(value->data + 2, shape);
	at = write_varint(at, (uint64_t) writer->keys[0] << 1 ^ (uint64_t) (writer->keys[0] >> 63));
	at = write_varint(at, writer->cardinality);
	value->size = (size_t) (at - value->data) + body_size;
	if (value->size > BB_MAX_SHORT_SIZE)
	{
		value->size = payloads_end;
		return false;
	}
	memmove(at, value->data + BB_HEADER_SIZE, body_size);
	return true;
}

static void
finish_long(BbWriter *writer)
{
	BbBuffer *value = &writer->value;
	BbBuffer *index = &writer->index;

	bb_writer_close_group(writer);
	for (size_t at = BB_INDEX_DIRECTORY; at < index->size; at += BB_INDEX_ENTRY_SIZE)
		bb_store32(index->data + at, bb_load32(index->data + at) + (uint32_t) value->size);
	bb_buffer_reserve(value, writer->directories.size + index->size);
	bb_buffer_append(value, writer->directories.data, writer->directories.size);
	bb_buffer_append(value, index->data, index->size);
	value->data[0] = BB_LONG_LETTER;
	bb_store16(value->data + 2, 0);
	bb_store32(value->data + BB_HEADER_GROUPS, (uint32_t) (index->size / BB_INDEX_ENTRY_SIZE));
	bb_store64(value->data + BB_HEADER_CARDINALITY, writer->cardinality);
	bb_envelope_seal(value->data, value->size);
	bb_buffer_free(&writer->directories);
	bb_buffer_free(index);
}

BbBuffer
bb_writer_finish(BbWriter *writer)
{
	writer->value.data[0] = BB_SHORT_LETTER;
	writer->value.data[1] = BB_FORMAT_VERSION;
	if (writer->chunks == 0)
		writer->value.size = BB_EMPTY_SIZE;
	else if (!finish_short(writer))
		finish_long(writer);
	return (BbBuffer){writer->value.data, writer->value.size, writer->value.capacity};
}
