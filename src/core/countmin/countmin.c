#include <inttypes.h>
#include <math.h>

#include "core/base/envelope.h"
#include "core/countmin/countmin.h"
#include "core/key/hash.h"

#define LETTER 'C'
#define TYPE_NAME "countmin"

/* What the smallest double gives as delta. */
#define MOST_DEPTH 745

/* Counters are read from a value this many at a time. */
#define READ_STEP (BB_WINDOW_SIZE / sizeof(uint64_t))

typedef struct Header
{
	uint8_t letter;
	uint8_t version;
	uint16_t depth;
	uint32_t width;
	uint64_t checksum;
	BbKeyType key_type;
	int64_t total;
} Header;

_Static_assert(sizeof(Header) == 40, "the header has no padding");

static size_t
counter_count(const BbCountmin *sketch)
{
	return (size_t) sketch->width * sketch->depth;
}

BB_INLINE size_t
counter_of(size_t width, uint32_t row, uint64_t hash)
{
	return row * width + bb_hash_scale(bb_hash_draw(hash, row), width);
}

BbCountmin
bb_countmin_create(double epsilon, double delta)
{
	if (!(epsilon > 0 && epsilon < 1 && delta > 0 && delta < 1))
		bb_fail(BB_BAD_PARAMETER, "epsilon and delta must be between 0 and 1",
				"Give the error as a fraction of the total, and the chance of a larger one.",
				"Epsilon is %g, and delta is %g.", epsilon, delta);

	double width = ceil(M_E / epsilon);
	double depth = ceil(-log(delta));

	bb_check_value_size(sizeof(Header) + width * depth * sizeof(uint64_t));
	return (BbCountmin){.width = (uint32_t) width, .depth = (uint32_t) depth};
}

void
bb_countmin_free(BbCountmin *sketch)
{
	bb_free(sketch->counters);
	bb_free(sketch->waiting);
	*sketch = (BbCountmin){0};
}

static BbCountmin
sketch_of(const Header *header)
{
	BbCountmin sketch = {.key_type = header->key_type,
						 .width = header->width,
						 .depth = header->depth,
						 .total = header->total};
	bool has_keys = bb_key_type_is_set(&sketch.key_type);

	if ((sketch.width == 0) != (sketch.depth == 0) || sketch.depth > MOST_DEPTH)
		bb_malformed(TYPE_NAME, "The shape is impossible.");
	if (!bb_key_type_is_valid(&sketch.key_type) || sketch.key_type.letters[0] == BB_FAMILY_INT32)
		bb_malformed(TYPE_NAME, "The key type is unknown.");
	if (sketch.total < 0 || (sketch.total > 0 && !has_keys) || (sketch.depth == 0 && has_keys))
		bb_malformed(TYPE_NAME, "The total, the key type and the shape do not agree.");
	return sketch;
}

BbCountmin
bb_countmin_open(BbWindow *window)
{
	size_t size = window->source->size;
	const uint8_t *head = bb_window_read(window, 0, BB_MIN(size, sizeof(Header)));
	Header header;

	bb_envelope_check(head, size, LETTER, BB_FORMAT_VERSION, TYPE_NAME);
	if (size < sizeof(header))
		bb_malformed(TYPE_NAME, "The header is cut short.");
	memcpy(&header, head, sizeof(header));

	BbCountmin sketch = sketch_of(&header);

	if (size != sizeof(header) + bb_countmin_size(&sketch))
		bb_malformed(TYPE_NAME, "The shape does not match the value's size.");
	return sketch;
}

int64_t
bb_countmin_estimate(const BbCountmin *opened, BbWindow *window, uint64_t hash)
{
	uint64_t least = (uint64_t) opened->total;

	for (uint32_t row = 0; row < opened->depth; row++)
	{
		size_t at = sizeof(Header) + counter_of(opened->width, row, hash) * sizeof(uint64_t);
		uint64_t counter = bb_load64(bb_window_read(window, at, sizeof(uint64_t)));

		least = BB_MIN(least, counter);
	}
	return (int64_t) least;
}

/* Row by row, so that one row at a time is in the cache. */
static void
count_waiting(const BbCountmin *sketch, BbU64 *counters)
{
	const BbWeighted *end =
		sketch->waiting + (sketch->slots > 0 ? sketch->slots : sketch->waiting_count);
	size_t width = sketch->width;

	for (uint32_t row = 0; row < sketch->depth; row++)
		for (const BbWeighted *key = sketch->waiting; key < end; key++)
			counters[counter_of(width, row, key->hash)] += key->weight;
}

/* Copy the sketch's counters, which are zeros while it has none. */
static void
copy_counters(const BbCountmin *sketch, void *into)
{
	size_t size = counter_count(sketch) * sizeof(uint64_t);

	for (size_t at = 0; at < size; at += BB_WINDOW_SIZE)
	{
		size_t step = BB_MIN(size - at, BB_WINDOW_SIZE);

		bb_check_cancel();
		if (sketch->counters == NULL)
			memset((uint8_t *) into + at, 0, step);
		else
			memcpy((uint8_t *) into + at, (const uint8_t *) sketch->counters + at, step);
	}
}

static void
need_counters(BbCountmin *sketch)
{
	if (sketch->counters != NULL)
		return;

	uint64_t *counters = bb_alloc(counter_count(sketch) * sizeof(uint64_t));

	copy_counters(sketch, counters);
	if (sketch->waiting_count > 0)
		count_waiting(sketch, counters);
	bb_free(sketch->waiting);
	sketch->counters = counters;
	sketch->waiting = NULL;
	sketch->waiting_count = sketch->waiting_room = sketch->slots = 0;
}

static void
add_to_total(BbCountmin *sketch, int64_t weight)
{
	if (weight > INT64_MAX - sketch->total)
		bb_fail(BB_OUT_OF_RANGE, "total weight of the sketch is out of range",
				"Count in larger units.", "%" PRId64 " and %" PRId64 " exceed a bigint together.",
				sketch->total, weight);
	sketch->total += weight;
}

static void
check_alike(BbCountmin *sketch, const BbCountmin *other)
{
	if (sketch->width != other->width || sketch->depth != other->depth ||
		!bb_key_type_unify(&sketch->key_type, &other->key_type))
		bb_fail(BB_BAD_PARAMETER, "cannot add sketches of different shapes or key types",
				"Build both with the same epsilon, delta and type of key.",
				"One has %" PRIu32 " rows of %" PRIu32 " counters and %s keys. The other has "
				"%" PRIu32 " rows of %" PRIu32 " counters and %s keys.",
				sketch->depth, sketch->width, bb_key_type_name(&sketch->key_type).text,
				other->depth, other->width, bb_key_type_name(&other->key_type).text);
}

void
bb_countmin_absorb(BbCountmin *sketch, const BbSource *value)
{
	BbWindow window;

	bb_window_open(&window, value);

	BbCountmin other = bb_countmin_open(&window);
	size_t count = counter_count(&other);

	if (sketch->depth == 0)
		*sketch = (BbCountmin){.width = other.width, .depth = other.depth};
	if (count > 0)
	{
		check_alike(sketch, &other);
		add_to_total(sketch, other.total);
		need_counters(sketch);
	}
	for (size_t at = 0; at < count; at += READ_STEP)
	{
		size_t step = BB_MIN(count - at, READ_STEP);
		const BbU64 *from = (const BbU64 *) bb_window_read(
			&window, sizeof(Header) + at * sizeof(uint64_t), step * sizeof(uint64_t));
		uint64_t *restrict into = sketch->counters + at;

		bb_check_cancel();
		for (size_t i = 0; i < step; i++)
			into[i] += from[i];
	}
	bb_window_close(&window);
}

void
bb_countmin_check_add(const BbCountmin *sketch)
{
	if (sketch->depth == 0)
		bb_fail(BB_BAD_PARAMETER, "cannot add to a sketch that has no shape",
				"Start from countmin_empty().", "The sketch comes from an aggregate over no rows.");
}

BB_INLINE void
add_to_slot(BbCountmin *sketch, BbWeighted key)
{
	BbWeighted *slot = sketch->waiting + bb_hash_scale(key.hash, sketch->slots);

	while (slot->weight != 0 && slot->hash != key.hash)
		slot = slot + 1 == sketch->waiting + sketch->slots ? sketch->waiting : slot + 1;
	sketch->waiting_count += slot->weight == 0;
	*slot = (BbWeighted){key.hash, slot->weight + key.weight};
}

static void
grow_slots(BbCountmin *sketch, uint32_t slots)
{
	BbCountmin old = *sketch;

	sketch->waiting = bb_alloc_zero(slots * sizeof(BbWeighted));
	sketch->slots = slots;
	sketch->waiting_room = slots - slots / 4;
	sketch->waiting_count = 0;
	for (uint32_t i = 0; i < old.slots; i++)
	{
		bb_pace(i);
		if (old.waiting[i].weight != 0)
			add_to_slot(sketch, old.waiting[i]);
	}
	bb_free(old.waiting);
}

/* The host rounds small allocations up to powers of two and keeps them, so they grow in few steps.
 */
static __attribute__((noinline)) void
make_room(BbCountmin *sketch)
{
	uint32_t slots =
		sketch->slots < 256 ? BB_MAX(4, 4 * sketch->slots) : BB_MAX(680, sketch->slots / 3 * 4);

	if (sketch->counters == NULL && slots * sizeof(BbWeighted) <= bb_countmin_size(sketch) / 2)
	{
		grow_slots(sketch, slots);
		return;
	}
	need_counters(sketch);
	if (sketch->waiting == NULL)
		sketch->waiting = bb_alloc((sketch->waiting_room = BB_HASH_BATCH) * sizeof(BbWeighted));
	count_waiting(sketch, sketch->counters);
	sketch->waiting_count = 0;
}

void
bb_countmin_add(BbCountmin *sketch, uint64_t hash, int64_t weight)
{
	BB_ASSERT(sketch->depth > 0);
	if (weight < 0)
		bb_fail(BB_BAD_PARAMETER, "weight must not be negative",
				"Count increases and decreases in two sketches.", "The weight is %" PRId64 ".",
				weight);
	add_to_total(sketch, weight);
	if (bb_countmin_is_full(sketch))
		make_room(sketch);
	if (sketch->slots == 0)
		sketch->waiting[sketch->waiting_count++] = (BbWeighted){hash, (uint64_t) weight};
	else if (weight > 0)
		add_to_slot(sketch, (BbWeighted){hash, (uint64_t) weight});
}

BbBuffer
bb_countmin_write(const BbCountmin *sketch)
{
	Header header = {.letter = LETTER,
					 .version = BB_FORMAT_VERSION,
					 .depth = (uint16_t) sketch->depth,
					 .width = sketch->width,
					 .key_type = sketch->key_type,
					 .total = sketch->total};
	BbBuffer value = {0};
	uint8_t *bytes =
		bb_buffer_extend(&value, sizeof(header) + counter_count(sketch) * sizeof(uint64_t));

	memcpy(bytes, &header, sizeof(header));
	copy_counters(sketch, bytes + sizeof(header));
	if (sketch->waiting_count > 0)
		count_waiting(sketch, (BbU64 *) (bytes + sizeof(header)));
	bb_envelope_seal(value.data, value.size);
	return value;
}

/* A value; or else a header that has no letter, and the slots. */
BbBuffer
bb_countmin_pack(const BbCountmin *sketch)
{
	Header header = {
		.depth = (uint16_t) sketch->depth, .width = sketch->width, .key_type = sketch->key_type};
	BbBuffer packed = {0};

	if (sketch->slots == 0)
		return bb_countmin_write(sketch);
	bb_buffer_append(&packed, &header, sizeof(header));
	bb_buffer_append(&packed, sketch->waiting, sketch->slots * sizeof(BbWeighted));
	return packed;
}

void
bb_countmin_absorb_packed(BbCountmin *sketch, BbSaved *packed)
{
	if (packed->left > 0 && packed->at[0] == LETTER)
	{
		BbSource value = bb_saved_value(packed, packed->left, bb_countmin_validate);

		bb_countmin_absorb(sketch, &value);
		return;
	}

	Header header;

	memcpy(&header, bb_saved_take(packed, sizeof(header)), sizeof(header));

	BbCountmin other = sketch_of(&header);
	size_t slots = packed->left / sizeof(BbWeighted);
	const uint8_t *slot = bb_saved_take(packed, slots * sizeof(BbWeighted));

	bb_saved_require(bb_key_type_is_set(&other.key_type));
	bb_check_value_size((double) (sizeof(header) + bb_countmin_size(&other)));
	if (sketch->depth == 0)
		*sketch = (BbCountmin){.width = other.width, .depth = other.depth};
	check_alike(sketch, &other);

	/* Slots are in order of hash, which would crowd one end of the table. A prime step mixes them.
	 */
	for (size_t i = 0; i < slots; i++)
	{
		const uint8_t *key = slot + i * UINT64_C(2654435761) % slots * sizeof(BbWeighted);

		bb_pace(i);
		bb_countmin_add(sketch, bb_load64(key), (int64_t) bb_load64(key + sizeof(uint64_t)));
	}
}

void
bb_countmin_validate(const uint8_t *bytes, size_t size)
{
	BbSource source = {.data = bytes, .size = size};
	BbWindow window;

	bb_window_open(&window, &source);

	BbCountmin sketch = bb_countmin_open(&window);
	const uint8_t *counter = bytes + sizeof(Header);

	bb_envelope_verify(bytes, size, TYPE_NAME);
	for (uint32_t row = 0; row < sketch.depth; row++)
	{
		__uint128_t sum = 0;

		bb_check_cancel();
		for (uint32_t i = 0; i < sketch.width; i++, counter += sizeof(uint64_t))
		{
			bb_pace(i);
			sum += bb_load64(counter);
		}
		if (sum != (uint64_t) sketch.total)
			bb_malformed(TYPE_NAME, "A row's counters do not add up to the total.");
	}
}
