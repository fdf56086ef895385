/* The hash of a key's canonical bytes, and the numbers that are derived from it. */
#ifndef BB_KEY_HASH_H
#define BB_KEY_HASH_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/bytes.h"

/* XXH3 gave other results before it was frozen, and stored filters would lose their keys. */
#if XXH_VERSION_NUMBER < 800
#error "bitbloom needs xxHash 0.8.0 or later"
#endif

/*
 * Only MurmurHash3 fills the second word. In an array, a hash takes as many words as it fills, and
 * counts are of hashes.
 */
typedef struct BbHash
{
	uint64_t first;
	uint64_t second;
} BbHash;

/* How many hashes are worth gathering before a filter is probed or changed. */
#define BB_HASH_BATCH 256

/* MurmurHash3's x64 128-bit variant with seed 0, which Guava uses. */
extern BbHash bb_murmur(const uint8_t *bytes, size_t length);
extern BbHash bb_murmur_word(uint64_t word);

BB_INLINE uint64_t
bb_hash_word(uint64_t word)
{
	return XXH3_64bits(&word, sizeof(word));
}

BB_INLINE BbHash
bb_hash_at(const uint64_t *hashes, size_t index, size_t words)
{
	return (BbHash){hashes[index * words], words == 2 ? hashes[index * words + 1] : 0};
}

BB_INLINE void
bb_hash_put(uint64_t *hashes, size_t index, size_t words, BbHash hash)
{
	BB_ASSERT(words == 1 || words == 2);
	hashes[index * words] = hash.first;
	if (words == 2)
		hashes[index * words + 1] = hash.second;
}

/* A number below the bound. It never falls as the hash rises. */
BB_INLINE uint64_t
bb_hash_scale(uint64_t hash, uint64_t bound)
{
	return (uint64_t) ((__uint128_t) hash * bound >> 64);
}

/* The given one of a sequence of words that look independent: Wang Yi's wyrand generator. */
BB_INLINE uint64_t
bb_hash_draw(uint64_t hash, uint64_t number)
{
	uint64_t state = hash + (number + 1) * UINT64_C(0xA0761D6478BD642F);
	__uint128_t product = (__uint128_t) state * (state ^ UINT64_C(0xE7037ED1A0B428DB));

	return (uint64_t) (product >> 64) ^ (uint64_t) product;
}

/* The given output, from 1, of SplitMix64 with this seed (Steele, Lea and Flood, 2014). */
BB_INLINE uint64_t
bb_split_mix(uint64_t seed, uint64_t number)
{
	uint64_t value = seed + number * UINT64_C(0x9E3779B97F4A7C15);

	value = (value ^ value >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
	value = (value ^ value >> 27) * UINT64_C(0x94D049BB133111EB);
	return value ^ value >> 31;
}

/* For loops whose steps are short: allows a cancel once in a while. */
BB_INLINE void
bb_pace(uint64_t step)
{
	if (bb_unlikely(step % 65536 == 65535))
		bb_check_cancel();
}

#endif
