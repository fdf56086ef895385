/*
 * The portable Roaring format (RoaringBitmap/RoaringFormatSpec) and its 64-bit extension, which is
 * a count of buckets, each the high 32 bits of its ids and then a 32-bit bitmap.
 *
 * Roaring orders ids as unsigned. In the signed formats the negative ones therefore come last.
 */
#include "core/bitmap/exchange.h"
#include "core/bitmap/writer.h"

#define COOKIE_WITHOUT_RUNS 12346
#define COOKIE_WITH_RUNS 12347

/* With runs, offsets are left out for fewer containers than this. */
#define OFFSETS_FROM 4

#define BUCKET_KEYS 65536

typedef struct Import
{
	const uint8_t *at;
	const uint8_t *end;
	const BbExchange *format;
	bool negatives; /* each of two passes takes the ids of one sign */
	bool has_others;
	BbWriter writer;
} Import;

static _Noreturn void
reject(const char *reason)
{
	bb_malformed("Roaring", reason);
}

static const uint8_t *
take(Import *import, size_t size)
{
	if (size > (size_t) (import->end - import->at))
		reject("The bytes end too soon.");
	import->at += size;
	return import->at - size;
}

/* Roaring gives each run as its start and its length less one, and lets runs touch. */
static void
import_runs(Import *import, int64_t key, const BbU16 *pairs, size_t pair_count, uint32_t count)
{
	BbSpace space;
	BbRun *runs = pair_count <= BB_BITS_SIZE / sizeof(BbRun) ? space.runs
															 : bb_alloc(pair_count * sizeof(BbRun));
	uint32_t run_count = 0;
	uint32_t total = 0;
	uint32_t next = 0;

	for (size_t i = 0; i < pair_count; i++)
	{
		uint32_t first = pairs[2 * i];
		uint32_t last = first + pairs[2 * i + 1];

		if (first < next || last >= BB_CHUNK_IDS)
			reject("A container's runs overlap, are out of order, or pass its end.");
		if (i == 0 || first > next)
			runs[run_count++].first = (uint16_t) first;
		runs[run_count - 1].last = (uint16_t) last;
		total += last + 1 - first;
		next = last + 1;
	}
	if (total != count)
		reject("A container's runs disagree with its count.");

	BbChunk chunk = bb_runs_chunk(runs, run_count, count);

	bb_writer_add(&import->writer, key, &chunk);
	if (runs != space.runs)
		bb_free(runs);
}

static void
import_container(Import *import, int64_t key, uint32_t count, bool is_runs)
{
	bool wanted = (key < 0) == import->negatives;

	import->has_others |= !wanted;
	if (is_runs)
	{
		size_t pair_count = bb_load16(take(import, 2));
		const uint8_t *pairs = take(import, 4 * pair_count);

		if (wanted)
			import_runs(import, key, (const BbU16 *) pairs, pair_count, count);
		return;
	}

	BbChunk chunk = count <= BB_MAX_SPARSE ? bb_array_chunk(NULL, count) : bb_bitset_chunk(NULL);

	chunk.count = count;
	chunk.bytes = take(import, chunk.size);
	if (wanted)
	{
		bb_chunk_check_members(&chunk);
		bb_writer_add(&import->writer, key, &chunk);
	}
}

static void
import_bucket(Import *import, int64_t first_key)
{
	const uint8_t *start = import->at;
	uint32_t cookie = bb_load32(take(import, 4));
	bool has_runs = (uint16_t) cookie == COOKIE_WITH_RUNS;

	if (!has_runs && cookie != COOKIE_WITHOUT_RUNS)
		reject("The bytes do not start with a cookie of the portable format.");

	size_t containers = has_runs ? (cookie >> 16) + 1 : bb_load32(take(import, 4));
	const uint8_t *run_flags = take(import, has_runs ? (containers + 7) / 8 : 0);
	const BbU16 *keys_and_counts = (const BbU16 *) take(import, 4 * containers);
	bool has_offsets = !has_runs || containers >= OFFSETS_FROM;
	const BbU32 *offsets = (const BbU32 *) take(import, has_offsets ? 4 * containers : 0);

	bb_check_cancel();
	for (size_t i = 0; i < containers; i++)
	{
		uint16_t key = keys_and_counts[2 * i];

		if (i > 0 && key <= keys_and_counts[2 * i - 2])
			reject("The containers' keys are out of order.");
		if (has_offsets && offsets[i] != (size_t) (import->at - start))
			reject("A container's offset disagrees with the sizes of those before it.");
		import_container(
			import, import->format == &bb_roaring_int32 ? (int16_t) key : first_key + key,
			keys_and_counts[2 * i + 1] + 1U, has_runs && run_flags[i / 8] >> i % 8 & 1);
	}
}

static void
import_pass(Import *import)
{
	if (import->format != &bb_roaring64)
		import_bucket(import, 0);
	else
	{
		int64_t previous = -1;

		for (uint64_t left = bb_load64(take(import, 8)); left > 0; left--)
		{
			uint32_t high = bb_load32(take(import, 4));

			if (high <= previous)
				reject("The buckets' keys are out of order.");
			previous = high;
			import_bucket(import, (int64_t) (int32_t) high * BUCKET_KEYS);
		}
	}
	if (import->at != import->end)
		reject("More bytes follow the end of the bitmap.");
}

static BbBuffer
import_roaring(const BbExchange *format, const uint8_t *bytes, size_t size)
{
	Import import;

	import.end = bytes + size;
	import.format = format;
	import.has_others = true;
	bb_writer_begin(&import.writer, size);
	for (int negatives = format->least < 0; negatives >= 0 && import.has_others; negatives--)
	{
		import.at = bytes;
		import.negatives = negatives;
		import.has_others = false;
		import_pass(&import);
	}
	return bb_writer_finish(&import.writer);
}

/* The keys of one 32-bit bitmap: those from first up to the limit, and then from wrap to first. */
typedef struct Bucket
{
	int64_t first;
	int64_t limit;
	int64_t wrap;
} Bucket;

/* Go to the bucket's first chunk, or to its next; false when there is no more. */
static bool
advance(BbReader *reader, const Bucket *bucket, bool start)
{
	bool wrapped = !start && reader->key < bucket->first;
	int64_t key = start ? bb_reader_find(reader, bucket->first) : bb_reader_next(reader);

	if (wrapped)
		return key < bucket->first;
	return key < bucket->limit ||
		   (bucket->wrap < bucket->first && bb_reader_find(reader, bucket->wrap) < bucket->first);
}

static void
export_container(const BbChunk *chunk, BbBuffer *out)
{
	BbSpace space;

	if (chunk->kind == BB_RUNS)
	{
		BbU16 *fields = (BbU16 *) bb_buffer_extend(out, 2 + chunk->size);
		const BbRun *runs = bb_as_runs(chunk);

		*fields++ = (uint16_t) bb_run_count(chunk);
		for (size_t i = 0; i < bb_run_count(chunk); i++)
		{
			fields[2 * i] = runs[i].first;
			fields[2 * i + 1] = runs[i].last - runs[i].first;
		}
	}
	else if (chunk->count > BB_MAX_SPARSE)
		bb_buffer_append(out, chunk->bytes, chunk->size);
	else
		bb_buffer_append(out, bb_chunk_to_array(chunk, space.lows).lows, 2 * (size_t) chunk->count);
}

static void
export_bucket(BbReader *reader, Bucket bucket, BbBuffer *out)
{
	size_t containers = 0;
	bool has_runs = false;
	BbChunk chunk;

	for (bool more = advance(reader, &bucket, true); more; more = advance(reader, &bucket, false))
	{
		bb_reader_describe(reader, &chunk);
		has_runs |= chunk.kind == BB_RUNS;
		containers++;
	}

	size_t start = out->size;
	size_t keys = start + (has_runs ? 4 + (containers + 7) / 8 : 8);
	size_t offsets = keys + 4 * containers;
	bool has_offsets = !has_runs || containers >= OFFSETS_FROM;
	size_t header_size = offsets + (has_offsets ? 4 * containers : 0) - start;

	memset(bb_buffer_extend(out, header_size), 0, header_size);
	if (has_runs)
		bb_store32(out->data + start, COOKIE_WITH_RUNS | (uint32_t) (containers - 1) << 16);
	else
		bb_store64(out->data + start, COOKIE_WITHOUT_RUNS | (uint64_t) containers << 32);
	for (size_t i = 0; i < containers; i++)
	{
		if (!advance(reader, &bucket, i == 0))
			bb_bad_directory();
		bb_reader_chunk(reader, &chunk);
		if (has_runs)
			out->data[start + 4 + i / 8] |= (uint8_t) ((chunk.kind == BB_RUNS) << i % 8);
		bb_store32(out->data + keys + 4 * i, (uint16_t) reader->key | (chunk.count - 1) << 16);
		if (has_offsets)
			bb_store32(out->data + offsets + 4 * i, (uint32_t) (out->size - start));
		export_container(&chunk, out);
	}
}

/* The buckets that have keys from first up to the limit; gives their number. */
static uint64_t
export_buckets(BbReader *reader, int64_t first, int64_t limit, BbBuffer *out)
{
	uint64_t count = 0;

	for (; bb_reader_find(reader, first) < limit; first += BUCKET_KEYS, count++)
	{
		first = reader->key & -BUCKET_KEYS;
		bb_store32(bb_buffer_extend(out, 4), (uint32_t) (first / BUCKET_KEYS));
		export_bucket(reader, (Bucket){first, first + BUCKET_KEYS, first}, out);
	}
	return count;
}

static BbBuffer
export_roaring(const BbExchange *format, BbReader *reader)
{
	BbBuffer out = {0};

	bb_buffer_reserve(&out, BB_MIN(2 * reader->source.size + 32, BB_MAX_VALUE_SIZE));
	if (format != &bb_roaring64)
	{
		export_bucket(reader, (Bucket){0, BUCKET_KEYS, bb_key(format->least)}, &out);
		return out;
	}
	bb_buffer_extend(&out, 8);

	uint64_t buckets = export_buckets(reader, 0, BB_MAX_KEY + 1, &out);

	buckets += export_buckets(reader, BB_MIN_KEY, 0, &out);
	bb_store64(out.data, buckets);
	return out;
}

const BbExchange bb_roaring_uint32 = {"roaring_uint32", 0, UINT32_MAX, import_roaring,
									  export_roaring};
const BbExchange bb_roaring_int32 = {"roaring_int32", INT32_MIN, INT32_MAX, import_roaring,
									 export_roaring};
const BbExchange bb_roaring64 = {"roaring64", INT64_MIN, INT64_MAX, import_roaring, export_roaring};
