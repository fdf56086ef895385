/*
 * The textbook filter with double hashing (Kirsch and Mitzenmacher), sized and filled exactly as by
 * Guava's BloomFilter. Like Guava's it never grows: past its capacity, its rate rises.
 */
#include <math.h>

#include "core/filter/layer.h"

/* A batch works out this many bits, and prefetches them, before it touches the first. */
#define BITS_AHEAD 512

static BbShape
plan(const BbKind *kind, double keys, double rate)
{
	uint64_t bits = (uint64_t) (-keys * log(rate) / (M_LN2 * M_LN2));

	return (BbShape){.cells = (bits + 63) / 64,
					 .width = (uint32_t) fmax(1, round((double) bits / keys * M_LN2)),
					 .lines = 1};
}

static bool
is_shape(const BbKind *kind, const BbShape *shape)
{
	return shape->narrow == 0 && shape->lines == 1;
}

static uint64_t
size(const BbShape *shape)
{
	return 8 * shape->cells;
}

static uint64_t
places(const BbShape *shape)
{
	return 64 * shape->cells;
}

static uint32_t
hashes_per_key(const BbShape *shape)
{
	return shape->width;
}

static double
keys(const BbKind *kind, const BbLayer *layer)
{
	uint64_t bits = places(&layer->shape);

	return bb_linear_count(layer->filled, bits, 1 / (double) bits) / layer->shape.width;
}

static double
rate(const BbKind *kind, const BbLayer *layer)
{
	return pow((double) layer->filled / (double) places(&layer->shape), layer->shape.width);
}

/* The key's next bit. With the inverse, UINT64_MAX / bits, the quotient is at most 1 too low. */
BB_INLINE uint32_t
next_bit(BbHash *hash, uint64_t bits, uint64_t inverse)
{
	uint64_t value = hash->first & INT64_MAX;
	uint64_t rest = value - bb_hash_scale(value, inverse) * bits;

	hash->first += hash->second;
	return (uint32_t) (rest >= bits ? rest - bits : rest);
}

static bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	uint64_t bits = places(&layer->shape);
	uint64_t inverse = UINT64_MAX / bits;

	for (uint32_t i = 0; i < layer->shape.width; i++)
	{
		uint32_t bit = next_bit(&hash, bits, inverse);

		if ((*bb_layer_read(layer, window, bit / 8, 1) >> bit % 8 & 1) == 0)
			return false;
	}
	return true;
}

/* List and prefetch the bits of as many of the keys as there is room for; give how many keys. */
static size_t
locate(const BbLayer *layer, const uint64_t *hashes, size_t count, uint32_t *list)
{
	uint64_t bits = places(&layer->shape);
	uint64_t inverse = UINT64_MAX / bits;
	uint32_t width = layer->shape.width;

	count = BB_MIN(count, BITS_AHEAD / width);
	for (size_t key = 0; key < count; key++)
	{
		BbHash hash = bb_hash_at(hashes, key, 2);

		for (uint32_t i = 0; i < width; i++, list++)
		{
			*list = next_bit(&hash, bits, inverse);
			__builtin_prefetch(layer->data + *list / 8);
		}
	}
	return count;
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	uint32_t list[BITS_AHEAD];

	for (size_t key = 0; key < count;)
	{
		size_t end = key + locate(layer, hashes + 2 * key, count - key, list);

		for (const uint32_t *bit = list; key < end; key++)
		{
			uint32_t present = 1;

			for (uint32_t i = 0; i < layer->shape.width; i++, bit++)
				present &= layer->data[*bit / 8] >> *bit % 8;
			found[key] |= present;
		}
	}
}

/* With no growth to decide on, the keys need no counting. */
static size_t
insert(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys)
{
	uint32_t list[BITS_AHEAD];
	uint8_t *data = layer->data;

	for (size_t key = 0, step; key < count; key += step)
	{
		step = locate(layer, hashes + 2 * key, count - key, list);
		for (size_t i = 0, end = step * layer->shape.width; i < end; i++)
			data[list[i] / 8] |= 1U << list[i] % 8;
	}
	layer->stale = true;
	return count;
}

static bool
merge(BbLayer *layer, const BbLayer *other)
{
	bb_layer_or(layer, other, size(&layer->shape));
	return true;
}

static void
intersect(BbLayer *layer, const BbLayer *other)
{
	BB_ASSERT(bb_shape_equal(&layer->shape, &other->shape));
	for (uint64_t word = 0; word < layer->shape.cells; word++)
	{
		bb_pace(word);
		bb_store64(layer->data + 8 * word,
				   bb_load64(layer->data + 8 * word) & bb_load64(other->data + 8 * word));
	}
}

const BbKind bb_kind_classic = {
	.name = "classic",
	.code = 2,
	.hash_words = 2,
	.most_copies = 1,
	.place_bits = 1,
	.plan = plan,
	.is_shape = is_shape,
	.size = size,
	.places = places,
	.hashes = hashes_per_key,
	.keys = keys,
	.rate = rate,
	.contains = contains,
	.probe = probe,
	.insert = insert,
	.merge = merge,
	.intersect = intersect,
};
