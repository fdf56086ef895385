/* Checking every byte of a bitmap that comes from outside. */
#include "core/bitmap/bitmap.h"

void
bb_bitmap_validate(const uint8_t *bytes, size_t size)
{
	BbSource source = {.data = bytes, .size = size};
	BbReader reader;

	bb_reader_open(&reader, &source);
	if (reader.index_offset != 0)
		bb_envelope_verify(bytes, size, "bitmap");
	if (bb_reader_next(&reader) == BB_AFTER_KEYS)
		return;

	/* Each part must start where the one before it ends, so that no byte is spare or shared. */
	size_t first_directory = reader.group.directory;
	size_t directory = first_directory;
	size_t payload = reader.index_offset != 0 ? BB_HEADER_SIZE : reader.group.payloads;
	uint64_t count = 0;

	while (reader.key != BB_AFTER_KEYS)
	{
		const BbGroup group = reader.group;

		if (group.directory != directory || group.payloads != payload || group.before != count)
			bb_bad_directory();
		directory += (size_t) group.chunks * (group.key_width + group.descriptor_width);
		for (uint32_t entry = 0; entry < group.chunks; entry++, bb_reader_next(&reader))
		{
			BbChunk chunk;

			if (reader.entry != entry || reader.key == BB_AFTER_KEYS)
				bb_bad_directory();
			bb_reader_chunk(&reader, &chunk);
			if (chunk.count > 1 || chunk.kind != BB_ARRAY)
				bb_chunk_check_members(&chunk);
			payload += chunk.size;
			count += chunk.count;
		}
	}
	if (payload != first_directory || count != reader.cardinality ||
		directory != (reader.index_offset != 0 ? reader.index_offset : size))
		bb_bad_directory();
}
