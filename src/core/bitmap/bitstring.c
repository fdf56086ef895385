/*
 * Formats that are a plain string of bits. Redis numbers a byte's bits from the most significant,
 * and Java's BitSet from the least. Neither writes zero bytes at the end, and both accept them.
 */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/exchange.h"
#include "core/bitmap/writer.h"

static void
put_in_order(const BbExchange *format, BbSpace *bits)
{
	BbU64 *words = (BbU64 *) bits->bytes;

	for (size_t i = 0; format == &bb_redis && i < BB_BITS_WORDS; i++)
	{
		uint64_t word = words[i];

		word = (word & 0x0F0F0F0F0F0F0F0FU) << 4 | (word >> 4 & 0x0F0F0F0F0F0F0F0FU);
		word = (word & 0x3333333333333333U) << 2 | (word >> 2 & 0x3333333333333333U);
		words[i] = (word & 0x5555555555555555U) << 1 | (word >> 1 & 0x5555555555555555U);
	}
}

static BbBuffer
import_bits(const BbExchange *format, const uint8_t *bytes, size_t size)
{
	BbWriter writer;
	BbSpace bits;
	BbChunk chunk = bb_bitset_chunk(bits.bytes);

	bb_writer_begin(&writer, size + size / 512);
	for (size_t at = 0; at < size; at += BB_BITS_SIZE)
	{
		size_t length = BB_MIN(size - at, BB_BITS_SIZE);

		bb_check_cancel();
		memcpy(bits.bytes, bytes + at, length);
		bb_clear(bits.bytes + length, BB_BITS_SIZE - length);
		put_in_order(format, &bits);
		bb_writer_add(&writer, (int64_t) (at / BB_BITS_SIZE), &chunk);
	}
	return bb_writer_finish(&writer);
}

static BbBuffer
export_bits(const BbExchange *format, BbReader *reader)
{
	BbBuffer out = {0};
	BbSpace bits;
	int64_t most;

	if (!bb_bitmap_previous(reader, format->most, &most))
		return out;

	size_t size = (size_t) most / 8 + 1;

	bb_buffer_extend(&out, size);
	for (size_t at = 0; at < size; at += BB_BITS_SIZE)
	{
		int64_t key = (int64_t) (at / BB_BITS_SIZE);
		BbChunk chunk = bb_array_chunk(NULL, 0);

		bb_check_cancel();
		if (bb_reader_find(reader, key) == key)
			bb_reader_chunk(reader, &chunk);
		bb_chunk_to_bits(&chunk, bits.bytes);
		put_in_order(format, &bits);
		memcpy(out.data + at, bits.bytes, BB_MIN(size - at, BB_BITS_SIZE));
	}
	return out;
}

const BbExchange bb_redis = {"redis", 0, UINT32_MAX, import_bits, export_bits};
const BbExchange bb_java_bitset = {"bitset", 0, INT32_MAX, import_bits, export_bits};
