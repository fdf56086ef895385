/* Writing a bitmap, a chunk at a time, in ascending order of key. */
#ifndef BB_WRITER_H
#define BB_WRITER_H

#include "core/bitmap/chunk.h"
#include "core/bitmap/format.h"
#include "core/base/buffer.h"

typedef struct BbWriter
{
	BbBuffer value; /* so far, room for the header and the payloads */
	BbBuffer directories;
	BbBuffer index;
	uint64_t cardinality;

	/* The open group. */
	uint64_t before;
	size_t payloads;
	uint32_t chunks;
	uint32_t kinds; /* all of them, OR-ed */
	int64_t keys[BB_GROUP_CHUNKS];
	uint64_t descriptors[BB_GROUP_CHUNKS];
} BbWriter;

/* A good guess at the size saves moving the value as it grows. */
extern void bb_writer_begin(BbWriter *writer, uint64_t likely_size);
extern BbBuffer bb_writer_finish(BbWriter *writer);

extern void bb_writer_encode(BbWriter *writer, int64_t key, const BbChunk *chunk);
extern void bb_writer_close_group(BbWriter *writer);

/* Enter a chunk whose bytes have been written at the end of the value. */
BB_INLINE void
bb_writer_enter(BbWriter *writer, int64_t key, const BbChunk *chunk)
{
	BB_ASSERT(writer->chunks == 0 || key > writer->keys[writer->chunks - 1]);
	if (bb_unlikely(writer->chunks == BB_GROUP_CHUNKS))
		bb_writer_close_group(writer);
	writer->value.size += chunk->size;
	writer->cardinality += chunk->count;
	writer->kinds |= chunk->kind;
	writer->keys[writer->chunks] = key;
	writer->descriptors[writer->chunks++] =
		(chunk->count - 1) | (uint64_t) chunk->kind << BB_DESCRIPTOR_KIND_SHIFT |
		(uint64_t) (writer->value.size - writer->payloads) << BB_DESCRIPTOR_END_SHIFT;
}

/* The chunk may be in any encoding, or empty. */
BB_INLINE void
bb_writer_add(BbWriter *writer, int64_t key, const BbChunk *chunk)
{
	/* Four ids or fewer are always an array. Copying them in two halves saves a library call. */
	if (chunk->kind == BB_ARRAY && chunk->count - 1 < 4)
	{
		uint8_t *out = bb_buffer_reserve(&writer->value, 8);

		bb_store16(out, bb_load16(chunk->bytes));
		if (chunk->count > 1)
		{
			bb_store32(out, bb_load32(chunk->bytes));
			bb_store32(out + chunk->size - 4, bb_load32(chunk->bytes + chunk->size - 4));
		}
		bb_writer_enter(writer, key, chunk);
	}
	else if (chunk->count != 0)
		bb_writer_encode(writer, key, chunk);
}

#endif
