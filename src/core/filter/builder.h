/*
 * A filter in the making: the state of bloom_agg. In the kinds that can remove keys, every add
 * counts.
 *
 * Hashes wait in a short list, which is all that a small group ever has. From there they go to a
 * set of distinct hashes, and the filter is built at the end. But where the size is known and
 * repeats do no harm, a set that is larger than the filter's table gives way to that.
 *
 * Up to the capacity, the bytes depend only on which keys there are, and in those kinds how often:
 * not on their order, nor on how they were divided among builders.
 */
#ifndef BB_FILTER_BUILDER_H
#define BB_FILTER_BUILDER_H

#include "core/base/saved.h"
#include "core/filter/distinct.h"
#include "core/filter/filter.h"

#define BB_BUILDER_FIRST_WORDS 4

/* Points into itself, so it cannot be moved. */
typedef struct BbBuilder
{
	uint64_t *waiting;
	uint32_t count;
	uint32_t room;
	uint32_t waiting_keys;	 /* the distinct ones, when it was last settled */
	uint32_t first_unlisted; /* the fewest hashes that take a table; 0 until that is needed */
	uint32_t next_try;		 /* the hashes at which to try a table again */
	bool was_settled;
	BbRecipe recipe;
	BbKeyType key_type;	  /* for the caller to set, before the first key */
	BbDistinct *distinct; /* at most one of these two is set */
	BbFilter *filter;
	uint64_t first_words[BB_BUILDER_FIRST_WORDS];
} BbBuilder;

typedef struct BbPackedBuilder
{
	BbRecipe recipe;
	BbKeyType key_type;
	bool has_filter;
	BbSource rest; /* that filter, or else hashes */
} BbPackedBuilder;

/* BB_PAST_LIMIT at once, if the recipe's capacity is too much for one value. */
extern void bb_builder_init(BbBuilder *builder, const BbRecipe *recipe);
extern void bb_builder_free(BbBuilder *builder);
extern void bb_builder_make_room(BbBuilder *builder);

/* About the most that it takes for keys up to the capacity; infinite if there is none. */
extern double bb_builder_most_memory(const BbRecipe *recipe);

/* The builder must not be full. */
BB_INLINE void
bb_builder_put(BbBuilder *builder, BbHash hash)
{
	BB_ASSERT(builder->count < builder->room);
	bb_hash_put(builder->waiting, builder->count++, builder->recipe.kind->hash_words, hash);
}

BB_INLINE bool
bb_builder_is_full(const BbBuilder *builder)
{
	return builder->count == builder->room;
}

/*
 * Must come before bb_builder_finish and bb_builder_pack, and be called where the builder's memory
 * is allocated. Those two take none of it, and more keys can be added after all three.
 */
extern void bb_builder_settle(BbBuilder *builder);

/* The builder must have had a key. */
extern BbBuffer bb_builder_finish(BbBuilder *builder);

/* The state, for another process of the same program. It may be too large for a value. */
extern BbBuffer bb_builder_pack(BbBuilder *builder);
extern BbPackedBuilder bb_builder_unpack(BbSaved *saved);

/* Add the keys of a packed builder that has the same recipe and key type. */
extern void bb_builder_absorb(BbBuilder *builder, const BbPackedBuilder *packed);

#endif
