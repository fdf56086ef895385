/*
 * Reading a bitmap where it lies. A reader stands on one chunk, and knows its key and count from
 * the directory alone; the payload is read only when asked for.
 *
 * It checks what it reads, as far as memory safety and progress need, so a damaged value gives
 * BB_BAD_BYTES. A reader must not be copied or moved once it is open.
 */
#ifndef BB_READER_H
#define BB_READER_H

#include "core/bitmap/chunk.h"
#include "core/bitmap/format.h"
#include "core/base/window.h"

/* The key of a reader that stands before the first chunk, and after the last. */
#define BB_BEFORE_KEYS INT64_MIN
#define BB_AFTER_KEYS INT64_MAX

typedef struct BbGroup
{
	int64_t first_key;
	uint64_t before;	/* ids in earlier groups */
	uint32_t payloads;	/* offsets in the value */
	uint32_t directory; /* the keys, as distances from the first; then the descriptors */
	uint32_t chunks;
	uint32_t key_width;
	uint32_t descriptor_width;
} BbGroup;

typedef struct BbReader
{
	int64_t key;
	uint64_t cardinality;
	uint32_t entry; /* within the group */
	uint32_t group_number;
	uint32_t group_count;
	uint32_t index_offset; /* 0 in the short form */
	BbGroup group;
	const uint8_t *keys; /* NULL until a group is loaded */
	const uint8_t *descriptors;
	int64_t last_key; /* of the group */
	BbSource source;
	BbWindow index;
	BbWindow directories;
	BbWindow payloads;
} BbReader;

/* Reads the header only. */
extern void bb_reader_open(BbReader *reader, const BbSource *source);

/* These give the key that the reader then stands on. */

/* Go to the first chunk whose key is at least this one, from anywhere. */
extern int64_t bb_reader_find(BbReader *reader, int64_t key);
extern int64_t bb_reader_previous(BbReader *reader);
extern int64_t bb_reader_next_group(BbReader *reader);

/* Go to the chunk of the member that has this many below it; gives how many of those it holds. */
extern uint32_t bb_reader_find_nth(BbReader *reader, uint64_t below);

/*
 * The same for a reader that only moves forwards. The end is the number of members up to and in its
 * chunk, 0 at first, and at most the position.
 */
extern void bb_reader_seek_nth(BbReader *reader, uint64_t position, uint64_t *end);

/* How many ids lie before the reader's chunk. */
extern uint64_t bb_reader_before(const BbReader *reader);

/* Whether the reader's chunk holds the low. Of a bitset it reads one byte. */
extern bool bb_reader_has(BbReader *reader, uint32_t low);

extern _Noreturn void bb_bad_directory(void) __attribute__((cold));

BB_INLINE void
bb_reader_close(BbReader *reader)
{
	if (reader->source.data != NULL)
		return;
	bb_window_close(&reader->index);
	bb_window_close(&reader->directories);
	bb_window_close(&reader->payloads);
}

/* A value in memory needs no windows, and setting them up is much of a call on a tiny set. */
BB_INLINE const uint8_t *
bb_reader_bytes(BbReader *reader, BbWindow *window, size_t offset, size_t length)
{
	BB_ASSERT(reader->source.data != NULL || window->source == &reader->source);
	if (reader->source.data == NULL)
		return bb_window_read(window, offset, length);
	if (bb_unlikely(offset + length > reader->source.size))
		bb_bad_directory();
	return reader->source.data + offset;
}

BB_INLINE void
bb_reader_rewind(BbReader *reader)
{
	reader->key = BB_BEFORE_KEYS;
}

/* Field n of a column. It loads the 8 bytes that end with the field, so it never reads past it. */
BB_INLINE uint64_t
bb_column(const uint8_t *column, uint32_t width, uint32_t n)
{
	return bb_load64(column + (size_t) width * (n + 1) - 8) >> 8 >> (56 - 8 * width);
}

BB_INLINE int64_t
bb_reader_key_at(const BbReader *reader, uint32_t entry)
{
	return reader->group.first_key +
		   (int64_t) bb_column(reader->keys, reader->group.key_width, entry);
}

BB_INLINE int64_t
bb_reader_next(BbReader *reader)
{
	if (bb_unlikely(reader->key >= reader->last_key || reader->key == BB_BEFORE_KEYS))
	{
		if (reader->group_count != 1 || reader->keys == NULL)
			return bb_reader_next_group(reader);
		if (reader->key != BB_BEFORE_KEYS)
			return reader->key = BB_AFTER_KEYS;
		reader->entry = 0;
		return reader->key = reader->group.first_key;
	}

	int64_t key = bb_reader_key_at(reader, ++reader->entry);

	if (bb_unlikely(key <= reader->key || key > reader->last_key))
		bb_bad_directory();
	return reader->key = key;
}

/* As bb_reader_find, for a reader that only moves forwards. */
BB_INLINE int64_t
bb_reader_seek(BbReader *reader, int64_t key)
{
	/* A few steps are the common case, and cheaper than a search. */
	for (int steps = 0; reader->key < key; steps++)
	{
		if (key > reader->last_key && reader->keys != NULL &&
			reader->group_number + 1 == reader->group_count)
			return reader->key = BB_AFTER_KEYS;
		if (steps == 4 || key > reader->last_key ||
			(reader->key == BB_BEFORE_KEYS && reader->group_count > 1))
			return bb_reader_find(reader, key);
		bb_reader_next(reader);
	}
	return reader->key;
}

/* Describe the reader's chunk, but for its bytes; gives their offset in the value. */
BB_INLINE size_t
bb_reader_describe(const BbReader *reader, BbChunk *chunk)
{
	uint32_t width = reader->group.descriptor_width;
	uint32_t entry = reader->entry;
	uint64_t descriptor = bb_column(reader->descriptors, width, entry);
	uint64_t earlier = entry == 0 ? 0 : bb_column(reader->descriptors, width, entry - 1);
	uint32_t start;
	bool sound;

	if (width != BB_FULL_DESCRIPTOR)
	{
		start = width == 0 ? entry : (uint32_t) earlier + (entry != 0);
		bb_set_array(chunk, NULL, width == 0 ? 1 : (uint32_t) descriptor + 1 - start);
		start *= 2;
		sound = chunk->count - 1 < BB_MAX_SPARSE;
	}
	else
	{
		start = (uint32_t) (earlier >> BB_DESCRIPTOR_END_SHIFT);

		uint32_t size = (uint32_t) (descriptor >> BB_DESCRIPTOR_END_SHIFT) - start;
		uint32_t count = (uint16_t) descriptor + 1U;
		BbEncoding kind = descriptor >> BB_DESCRIPTOR_KIND_SHIFT & BB_DESCRIPTOR_KIND_MASK;

		chunk->size = size;
		chunk->count = count;
		chunk->kind = kind;
		sound = size - 1 < BB_BITS_SIZE &&
				(kind == BB_BITSET	? size == BB_BITS_SIZE
				 : kind == BB_ARRAY ? size == 2 * count
				 : kind == BB_RUNS	? size % 4 == 0
									: kind == BB_PACKED && count <= BB_MAX_SPARSE &&
										 size - count - 1 - BB_MIN_SPAN <= BB_BLOCKS - BB_MIN_SPAN);
	}
	if (bb_unlikely(!sound))
		bb_bad_directory();
	chunk->stored = true;
	return (size_t) reader->group.payloads + start;
}

BB_INLINE uint32_t
bb_reader_count(const BbReader *reader)
{
	BbChunk chunk;

	bb_reader_describe(reader, &chunk);
	return chunk.count;
}

/* The chunk, fit only for chunk_search.c and for a writer. It lasts until another is read. */
BB_INLINE void
bb_reader_peek(BbReader *reader, BbChunk *chunk)
{
	size_t offset = bb_reader_describe(reader, chunk);

	chunk->bytes = bb_reader_bytes(reader, &reader->payloads, offset, chunk->size);
}

/* The chunk, fit for any use. */
BB_INLINE void
bb_reader_chunk(BbReader *reader, BbChunk *chunk)
{
	bb_reader_peek(reader, chunk);
	if (chunk->kind == BB_PACKED || chunk->kind == BB_RUNS)
		bb_chunk_check_shape(chunk);
}

#endif
