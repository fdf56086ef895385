/*
 * A cuckoo filter (Fan, Andersen, Kaminsky and Mitzenmacher): buckets of four packed fingerprints,
 * where 0 is an empty slot. A key's two buckets add up to an odd number that its fingerprint picks,
 * modulo the even count of buckets. So each leads to the other, in a table of any size, and they
 * are never the same.
 *
 * Each add stores another copy of the fingerprint. Four copies mean "too many to count", and stay
 * for good. Allowing all eight would let any two such keys that share a bucket jam the table.
 */
#include <math.h>

#include "core/filter/batch.h"

#define SLOTS 4
#define STUCK_COPIES 4

/* Fewer fingerprints give too few pairs of buckets; more do not fit one unaligned load. */
#define LEAST_WIDTH 8
#define MOST_WIDTH 56

/* Up to here a whole bucket, which starts at a multiple of four bits, fits one load. */
#define NARROW_WIDTH 15

/* Tables jam near 0.97, and inserts slow down well before. */
#define LOAD 0.92
#define MOST_MOVES 256

/* A fingerprint in one of its buckets. */
typedef struct Entry
{
	uint64_t bucket;
	uint64_t print;
} Entry;

BB_INLINE uint64_t
print_mask(const BbShape *shape)
{
	return (UINT64_C(1) << shape->width) - 1;
}

static uint64_t
places(const BbShape *shape)
{
	return SLOTS * shape->cells;
}

/* The chance that two keys cannot be told apart. */
static double
chance_of_match(const BbShape *shape)
{
	return 2 / (double) shape->cells / (double) print_mask(shape);
}

static BbShape
plan(const BbKind *kind, double keys, double rate)
{
	/* Small tables fill less evenly, and need more to spare. */
	double slots = keys / LOAD + sqrt(keys) + 24;
	BbShape shape = {
		.cells = 2 * (uint64_t) ceil(slots / (2 * SLOTS)), .width = LEAST_WIDTH, .lines = 1};

	while (shape.width < MOST_WIDTH &&
		   keys * chance_of_match(&shape) > bb_rate_of_table(keys, rate))
		shape.width++;
	return shape;
}

static bool
is_shape(const BbKind *kind, const BbShape *shape)
{
	return shape->cells % 2 == 0 && shape->narrow == 0 && shape->lines == 1 &&
		   shape->width >= LEAST_WIDTH && shape->width <= MOST_WIDTH;
}

/* Eight zero bytes follow the slots, so that every slot can be loaded as a word. */
static uint64_t
size(const BbShape *shape)
{
	return places(shape) * shape->width / 8 + 8;
}

static uint32_t
hashes_per_key(const BbShape *shape)
{
	return 2;
}

static double
rate(const BbKind *kind, const BbLayer *layer)
{
	return (double) layer->keys * chance_of_match(&layer->shape);
}

/* Keys that match an earlier one are not in the layer's count. */
static double
keys(const BbKind *kind, const BbLayer *layer)
{
	return -log1p(-rate(kind, layer)) / chance_of_match(&layer->shape);
}

BB_INLINE Entry
entry_of(const BbShape *shape, uint64_t hash)
{
	return (Entry){bb_hash_scale(hash, shape->cells),
				   bb_hash_scale(bb_hash_draw(hash, 0), print_mask(shape)) + 1};
}

BB_INLINE Entry
alternate(const BbShape *shape, Entry entry)
{
	uint64_t sum = bb_hash_scale(bb_hash_draw(entry.print, 0), shape->cells) | 1;

	return (Entry){sum - entry.bucket + (sum < entry.bucket ? shape->cells : 0), entry.print};
}

BB_INLINE uint64_t
get_slot(const BbLayer *layer, uint64_t slot)
{
	uint64_t bit = slot * layer->shape.width;

	return bb_load64(layer->data + bit / 8) >> bit % 8 & print_mask(&layer->shape);
}

/* Put a fingerprint in a slot, and give the one that was there. */
BB_INLINE uint64_t
swap_slot(BbLayer *layer, uint64_t slot, uint64_t print)
{
	uint64_t bit = slot * layer->shape.width;
	uint64_t old = get_slot(layer, slot);

	bb_store64(layer->data + bit / 8, bb_load64(layer->data + bit / 8) ^ (old ^ print) << bit % 8);
	return old;
}

/* Whether the bucket holds the fingerprint, or for 0 has an empty slot. */
BB_INLINE bool
holds(const BbLayer *layer, BbWindow *window, Entry entry)
{
	uint32_t width = layer->shape.width;
	uint64_t bit = entry.bucket * SLOTS * width;
	const uint8_t *bytes = bb_layer_read(layer, window, bit / 8, (SLOTS - 1) * width / 8 + 9);
	bool found = false;

	bit %= 8;
	if (width <= NARROW_WIDTH)
	{
		uint64_t ones = (1 | UINT64_C(1) << width) * (1 | UINT64_C(1) << 2 * width);
		uint64_t differences = bb_load64(bytes) >> bit ^ entry.print * ones;

		return ((differences - ones) & ~differences & ones << (width - 1)) != 0;
	}
	for (int i = 0; i < SLOTS; i++, bit += width)
		found |= (bb_load64(bytes + bit / 8) >> bit % 8 & print_mask(&layer->shape)) == entry.print;
	return found;
}

/* A bit for each slot of the bucket that holds the fingerprint. */
BB_INLINE uint32_t
matches(const BbLayer *layer, Entry entry)
{
	uint32_t found = 0;

	for (uint32_t i = 0; i < SLOTS; i++)
		found |= (uint32_t) (get_slot(layer, entry.bucket * SLOTS + i) == entry.print) << i;
	return found;
}

static int
copies(const BbLayer *layer, Entry entry)
{
	return __builtin_popcount(matches(layer, entry) << SLOTS |
							  matches(layer, alternate(&layer->shape, entry)));
}

/* Change one slot of the bucket from the entry's fingerprint to another, if there is such a slot.
 */
BB_INLINE bool
replace(BbLayer *layer, Entry entry, uint64_t print)
{
	if (!holds(layer, NULL, entry))
		return false;
	swap_slot(layer, entry.bucket * SLOTS + __builtin_ctz(matches(layer, entry)), print);
	return true;
}

BB_INLINE bool
put(BbLayer *layer, Entry entry)
{
	return replace(layer, (Entry){entry.bucket, 0}, entry.print);
}

/* Make room in the entry's full bucket by moving a fingerprint to a bucket that has some. */
static bool
put_by_one_move(BbLayer *layer, Entry entry)
{
	Entry moved[SLOTS];

	for (int i = 0; i < SLOTS; i++)
	{
		moved[i] = alternate(&layer->shape,
							 (Entry){entry.bucket, get_slot(layer, entry.bucket * SLOTS + i)});
		__builtin_prefetch(layer->data + moved[i].bucket * SLOTS * layer->shape.width / 8);
	}
	for (int i = 0; i < SLOTS; i++)
		if (put(layer, moved[i]))
		{
			swap_slot(layer, entry.bucket * SLOTS + i, entry.print);
			return true;
		}
	return false;
}

/* Evict along a random path. If that leads nowhere, all moves are taken back, so no key is lost. */
static bool
put_by_walk(BbLayer *layer, Entry entry)
{
	uint64_t path[MOST_MOVES];
	uint64_t seed = entry.bucket << 32 ^ entry.print;

	for (int move = 0; move < MOST_MOVES; move++)
	{
		if (put_by_one_move(layer, entry))
			return true;
		path[move] = entry.bucket * SLOTS + bb_hash_draw(seed, move) % SLOTS;
		entry.print = swap_slot(layer, path[move], entry.print);
		entry = alternate(&layer->shape, entry);
	}
	for (int move = MOST_MOVES; move-- > 0;)
		entry.print = swap_slot(layer, path[move], entry.print);
	return false;
}

BB_INLINE BbInsertion
insert_entry(BbLayer *layer, Entry entry)
{
	Entry other = alternate(&layer->shape, entry);
	bool present = holds(layer, NULL, entry) || holds(layer, NULL, other);

	if (present && copies(layer, entry) >= STUCK_COPIES)
		return BB_INSERTED_AGAIN;
	if (!put(layer, entry) && !put(layer, other) && (layer->jammed || !put_by_walk(layer, entry)))
		return BB_NOT_INSERTED;
	layer->filled++;
	return present ? BB_INSERTED_AGAIN : BB_INSERTED_NEW;
}

static inline BbInsertion
insert_one(BbLayer *layer, BbHash hash)
{
	return insert_entry(layer, entry_of(&layer->shape, hash.first));
}

static inline void
prefetch(const BbLayer *layer, BbHash hash)
{
	Entry entry = entry_of(&layer->shape, hash.first);
	uint64_t bucket_bits = SLOTS * layer->shape.width;

	__builtin_prefetch(layer->data + entry.bucket * bucket_bits / 8);
	__builtin_prefetch(layer->data + alternate(&layer->shape, entry).bucket * bucket_bits / 8);
}

static inline bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	Entry entry = entry_of(&layer->shape, hash.first);
	bool found = holds(layer, window, entry);

	return holds(layer, window, alternate(&layer->shape, entry)) | found;
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	bb_batch_probe(*layer, hashes, 1, count, found, prefetch, contains);
}

static size_t
insert(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys)
{
	return bb_batch_insert(layer, hashes, 1, count, most_keys, prefetch, insert_one);
}

/*
 * A key's copies all compete for the same two buckets, so tables of repeated keys jam sooner: with
 * four copies of each, at half their slots. A copy therefore counts for more than one key.
 */
static uint64_t
capacity_for(const uint64_t *hashes, size_t count)
{
	static const uint8_t quarters_of_copy[STUCK_COPIES] = {4, 5, 10, 25};
	uint64_t quarters = 0;

	for (size_t i = 0, copy = 0; i < count; i++)
	{
		bb_pace(i);
		copy = i > 0 && hashes[i] == hashes[i - 1] ? copy + 1 : 0;
		BB_ASSERT(copy < STUCK_COPIES);
		quarters += quarters_of_copy[copy];
	}
	return quarters / 4;
}

static void
remove_one(BbLayer *layer, BbHash hash)
{
	Entry entry = entry_of(&layer->shape, hash.first);
	int count = copies(layer, entry);

	BB_ASSERT(count > 0);
	if (count >= STUCK_COPIES)
		return;
	if (!replace(layer, entry, 0))
		replace(layer, alternate(&layer->shape, entry), 0);
	layer->filled--;
	if (count == 1 && layer->keys > 0)
		layer->keys--;
	layer->keys = BB_MIN(layer->keys, layer->filled);
}

static bool
is_consistent(const BbLayer *layer)
{
	uint64_t filled = 0;

	for (uint64_t slot = 0; slot < places(&layer->shape); slot++)
	{
		bb_pace(slot);
		filled += get_slot(layer, slot) != 0;
	}
	return filled == layer->filled && bb_load64(layer->data + size(&layer->shape) - 8) == 0;
}

static bool
merge(BbLayer *layer, const BbLayer *other)
{
	BB_ASSERT(bb_shape_equal(&layer->shape, &other->shape));
	if (layer->filled + other->filled > places(&layer->shape))
		return false;

	BbLayer merged = bb_layer_copy(&bb_kind_cuckoo, layer);

	for (uint64_t slot = 0; slot < places(&other->shape); slot++)
	{
		Entry entry = {slot / SLOTS, get_slot(other, slot)};

		if (entry.print == 0)
			continue;
		bb_check_cancel();

		BbInsertion outcome = insert_entry(&merged, entry);

		if (outcome == BB_NOT_INSERTED)
		{
			bb_free(merged.allocation);
			return false;
		}
		merged.keys += outcome;
	}
	bb_free(layer->allocation);
	*layer = merged;
	return true;
}

const BbKind bb_kind_cuckoo = {
	.name = "cuckoo",
	.code = 4,
	.hash_words = 1,
	.most_copies = STUCK_COPIES,
	.keeps_rate = true,
	.wants_order = true,
	.plan = plan,
	.is_shape = is_shape,
	.size = size,
	.places = places,
	.hashes = hashes_per_key,
	.keys = keys,
	.rate = rate,
	.contains = contains,
	.probe = probe,
	.is_consistent = is_consistent,
	.insert = insert,
	.capacity_for = capacity_for,
	.remove = remove_one,
	.merge = merge,
};
