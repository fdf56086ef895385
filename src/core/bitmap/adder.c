#include "core/bitmap/adder.h"
#include "core/bitmap/reader.h"
#include "core/bitmap/writer.h"

void
bb_add_chunks(BbAdder *adder, const BbChunk *chunks, uint32_t count)
{
	BB_ASSERT(count <= BB_MAX_ADDENDS);
	adder->carry.value = bb_array_chunk(adder->carry.spaces, 0);
	adder->sum.value = count > 0 ? chunks[0] : adder->carry.value;
	for (uint32_t i = 1; i < count; i++)
	{
		BbAccumulator both;

		both.value = adder->sum.value;
		bb_accumulate(&both, BB_AND, &chunks[i]);
		bb_accumulate(&adder->carry, BB_OR, &both.value);
		bb_accumulate(&adder->sum, BB_XOR, &chunks[i]);
	}
}

void
bb_add_bitmaps(const BbSource *bitmaps, uint32_t count, BbBuffer *sum, BbBuffer *carry)
{
	BbReader readers[BB_MAX_ADDENDS];
	BbWriter sums;
	BbWriter carries;
	BbAdder adder;
	size_t largest = 0;
	int64_t key = BB_AFTER_KEYS;

	for (uint32_t i = 0; i < count; i++)
	{
		bb_reader_open(&readers[i], &bitmaps[i]);
		bb_reader_next(&readers[i]);
		key = BB_MIN(key, readers[i].key);
		largest = BB_MAX(largest, bitmaps[i].size);
	}
	bb_writer_begin(&sums, largest);
	bb_writer_begin(&carries, largest);
	while (key != BB_AFTER_KEYS)
	{
		BbChunk chunks[BB_MAX_ADDENDS];
		uint32_t present = 0;
		int64_t next = BB_AFTER_KEYS;

		/* A chunk's bytes stay while its reader moves on in the directory. */
		for (BbReader *reader = readers; reader < readers + count; reader++)
		{
			if (reader->key == key)
			{
				bb_reader_chunk(reader, &chunks[present++]);
				bb_reader_next(reader);
			}
			next = BB_MIN(next, reader->key);
		}
		bb_add_chunks(&adder, chunks, present);
		bb_writer_add(&sums, key, &adder.sum.value);
		bb_writer_add(&carries, key, &adder.carry.value);
		key = next;
	}
	for (uint32_t i = 0; i < count; i++)
		bb_reader_close(&readers[i]);
	*sum = bb_writer_finish(&sums);
	*carry = bb_writer_finish(&carries);
}
