#include "core/filter/distinct.h"
#include "core/filter/sort.h"

#define PART_BITS 8

/* A slab of one chunk just fits an allocation of 1 kB. A chunk holds whole hashes of either size.
 */
#define CHUNK_WORDS 126

/* The host never gives small allocations back, so past this many chunks they come in large slabs.
 */
#define SINGLE_CHUNKS 1024
#define GROWTH_DIVISOR 32

/* A little under 1 GB, so that the hashes can be sent to another process in one piece. */
#define MOST_WORDS ((size_t) 128 * 1000 * 1000)

/* The low bits of an entry in the table that finds repeats, which count the hash's copies. */
#define COPY_BITS 4

_Static_assert(2 * MOST_WORDS <= UINT32_MAX >> COPY_BITS, "the other bits hold any position");

typedef struct Chunk
{
	struct Chunk *older;
	uint64_t words[CHUNK_WORDS];
} Chunk;

typedef struct Slab
{
	struct Slab *older;
	Chunk chunks[];
} Slab;

/* Only the newest chunk can be partly filled. */
typedef struct Part
{
	Chunk *newest;
	uint32_t room; /* words left in it */
	uint32_t chunks;
	BbKept settled; /* after repeats were last dropped */
} Part;

struct BbDistinct
{
	const BbKind *kind;
	Part *parts;
	size_t part_count;
	size_t words;	   /* in a hash */
	size_t count;	   /* hashes, with repeats */
	BbKept known;	   /* the sum of the parts' settled */
	size_t next_check; /* the count at which to look for repeats */
	Slab *slabs;
	size_t slab_chunks; /* in all of them */
	Chunk *spare;
};

/* Memory that a pass reuses from part to part. */
typedef struct Scratch
{
	void *memory;
	size_t size;
} Scratch;

static void *
scratch_of_size(Scratch *scratch, size_t size)
{
	if (size > scratch->size)
	{
		bb_free(scratch->memory);
		scratch->size = size + size / 8;
		scratch->memory = bb_alloc(scratch->size);
	}
	return scratch->memory;
}

/* At most a third full, since each collision costs a mispredicted branch. */
static uint32_t
table_bits(size_t count)
{
	return bb_bit_width(3 * count);
}

/* The table has the position after each hash's first copy, and the count of its copies; or 0. */
BB_INLINE BbKept
drop_repeats_of_size(uint64_t *hashes, size_t count, size_t words, uint32_t most_copies,
					 uint32_t *table)
{
	uint32_t bits = table_bits(count);
	uint64_t mask = (UINT64_C(1) << bits) - 1;
	BbKept kept = {0};

	/* Keys can be chosen for their hashes, but not to collide under a factor that is unknown. */
	uint64_t factor = bb_hash_word((uintptr_t) table) | 1;

	memset(table, 0, sizeof(*table) << bits);
	for (size_t i = 0; i < count; i++)
	{
		BbHash hash = bb_hash_at(hashes, i, words);
		uint64_t slot = hash.first * factor >> (64 - bits);

		bb_pace(i);
		while (table[slot] != 0 && memcmp(hashes + ((table[slot] >> COPY_BITS) - 1) * words, &hash,
										  words * sizeof(*hashes)) != 0)
			slot = (slot + 1) & mask;
		if (table[slot] == 0)
		{
			table[slot] = (kept.hashes + 1) << COPY_BITS | 1;
			kept.keys++;
		}
		else if (most_copies > 1 && table[slot] % (1U << COPY_BITS) < most_copies)
			table[slot]++;
		else
			continue;
		bb_hash_put(hashes, kept.hashes++, words, hash);
	}
	return kept;
}

static BbKept
drop_repeats(uint64_t *hashes, size_t count, const BbKind *kind, uint32_t *table)
{
	BB_ASSERT(kind->most_copies < (kind->hash_words == 1 ? 1U << COPY_BITS : 2));
	if (kind->most_copies > 1)
		return drop_repeats_of_size(hashes, count, 1, kind->most_copies, table);
	return kind->hash_words == 1 ? drop_repeats_of_size(hashes, count, 1, 1, table)
								 : drop_repeats_of_size(hashes, count, 2, 1, table);
}

BbKept
bb_drop_repeats(uint64_t *hashes, size_t count, const BbKind *kind)
{
	uint32_t *table = bb_alloc(sizeof(*table) << table_bits(count));
	BbKept kept = drop_repeats(hashes, count, kind, table);

	bb_free(table);
	return kept;
}

static size_t
words_in(const Part *part)
{
	return (size_t) part->chunks * CHUNK_WORDS - part->room;
}

static void
visit_part(const Part *part, size_t hash_words, BbHashVisitor *visit, void *context)
{
	size_t words = CHUNK_WORDS - part->room;

	for (const Chunk *chunk = part->newest; chunk != NULL; chunk = chunk->older)
	{
		/* The hardware cannot foresee where the next chunk lies. */
		for (size_t i = 0; chunk->older != NULL && i < sizeof(Chunk); i += 64)
			__builtin_prefetch((const char *) chunk->older + i);
		bb_check_cancel();
		visit(context, chunk->words, words / hash_words);
		words = CHUNK_WORDS;
	}
}

static void
gather_words(void *context, const uint64_t *words, size_t count)
{
	uint64_t **end = context;

	memcpy(*end, words, count * sizeof(*words));
	*end += count;
}

static void
gather(const Part *part, uint64_t *into)
{
	visit_part(part, 1, gather_words, &into);
}

static void
free_newest_chunk(BbDistinct *set, Part *part)
{
	Chunk *chunk = part->newest;

	part->newest = chunk->older;
	part->chunks--;
	chunk->older = set->spare;
	set->spare = chunk;
}

static void
add_slab(BbDistinct *set)
{
	size_t count = set->slab_chunks < SINGLE_CHUNKS ? 1 : set->slab_chunks / GROWTH_DIVISOR;
	Slab *slab = bb_alloc(sizeof(Slab) + count * sizeof(Chunk));

	slab->older = set->slabs;
	set->slabs = slab;
	set->slab_chunks += count;
	do
	{
		slab->chunks[--count].older = set->spare;
		set->spare = &slab->chunks[count];
	} while (count > 0);
}

/* Replace the part's contents by fewer words. */
static void
refill(BbDistinct *set, Part *part, const uint64_t *words, size_t count)
{
	BB_ASSERT(count > 0 && count < words_in(part));
	while ((size_t) (part->chunks - 1) * CHUNK_WORDS >= count)
		free_newest_chunk(set, part);
	part->room = (uint32_t) ((size_t) part->chunks * CHUNK_WORDS - count);

	size_t step = CHUNK_WORDS - part->room;

	for (Chunk *chunk = part->newest; chunk != NULL; chunk = chunk->older)
	{
		memcpy(chunk->words, words, step * sizeof(*words));
		words += step;
		step = CHUNK_WORDS;
	}
}

static void
settle_parts(BbDistinct *set, Part *first, size_t part_count)
{
	Scratch scratch = {0};

	for (Part *part = first; part < first + part_count; part++)
	{
		size_t words = words_in(part);
		size_t count = words / set->words;

		if (count == part->settled.hashes)
			continue;

		uint64_t *hashes = scratch_of_size(&scratch, words * sizeof(uint64_t) +
														 (sizeof(uint32_t) << table_bits(count)));

		gather(part, hashes);

		BbKept kept = drop_repeats(hashes, count, set->kind, (uint32_t *) (hashes + words));

		if (kept.hashes < count)
			refill(set, part, hashes, kept.hashes * set->words);
		set->count -= count - kept.hashes;
		set->known.hashes += kept.hashes - part->settled.hashes;
		set->known.keys += kept.keys - part->settled.keys;
		part->settled = kept;
	}
	bb_free(scratch.memory);
}

/* A frequent key swells its own part, which the first part cannot tell. */
static __attribute__((noinline)) void
make_room(BbDistinct *set, Part *part)
{
	size_t usual = BB_MAX(set->count / set->part_count, part->settled.hashes);

	if (words_in(part) / set->words > 2 * usual + 1024)
		settle_parts(set, part, 1);
	if (part->room > 0)
		return;
	if (set->spare == NULL)
		add_slab(set);

	Chunk *chunk = set->spare;

	set->spare = chunk->older;
	chunk->older = part->newest;
	part->newest = chunk;
	part->room = CHUNK_WORDS;
	part->chunks++;
}

BB_INLINE void
scatter_of_size(BbDistinct *set, const uint64_t *hashes, size_t count, size_t words)
{
	Part *parts = set->parts;
	size_t mask = set->part_count - 1;

	set->count += count;
	for (size_t i = 0; i < count; i++)
	{
		BbHash hash = bb_hash_at(hashes, i, words);
		Part *part = &parts[hash.first >> (64 - PART_BITS) & mask];

		if (bb_unlikely(part->room == 0))
			make_room(set, part);
		bb_hash_put(part->newest->words + CHUNK_WORDS - part->room, 0, words, hash);
		part->room -= (uint32_t) words;
	}
}

static void
scatter(void *context, const uint64_t *hashes, size_t count)
{
	BbDistinct *set = context;

	if (set->words == 1)
		scatter_of_size(set, hashes, count, 1);
	else
		scatter_of_size(set, hashes, count, 2);
}

static void
split(BbDistinct *set)
{
	Part *whole = set->parts;

	set->parts = bb_alloc_zero(sizeof(Part) << PART_BITS);
	set->part_count = 1 << PART_BITS;
	set->count = 0;
	set->known = (BbKept){0};
	visit_part(whole, set->words, scatter, set);
	while (whole->chunks > 0)
		free_newest_chunk(set, whole);
	bb_free(whole);
}

static void
look_for_repeats(BbDistinct *set)
{
	size_t most = MOST_WORDS / set->words;

	settle_parts(set, set->parts, 1);

	size_t expected = set->parts[0].settled.hashes * set->part_count;

	if (set->count > 2 * expected || set->count >= most)
		settle_parts(set, set->parts, set->part_count);

	/* Any closer to the limit, passes would come ever sooner and gain ever less. */
	if (set->known.hashes > most - most / 16)
		bb_fail(BB_PAST_LIMIT, "too many distinct keys for one aggregate",
				"Give a blocked or classic filter a capacity, or split the keys over several "
				"groups.",
				"The hashes of %u keys take nearly 1 GB.", set->known.keys);
	set->next_check = BB_MIN(BB_MAX(set->count + set->count / 4, 2 * expected), most);
}

BbDistinct *
bb_distinct_create(const BbKind *kind)
{
	BbDistinct *set = bb_alloc(sizeof(*set));

	*set = (BbDistinct){.kind = kind,
						.parts = bb_alloc_zero(sizeof(Part)),
						.part_count = 1,
						.words = kind->hash_words,
						.next_check = 5 * BB_HASH_BATCH};
	return set;
}

void
bb_distinct_free(BbDistinct *set)
{
	for (Slab *slab = set->slabs, *older; slab != NULL; slab = older)
	{
		older = slab->older;
		bb_free(slab);
	}
	bb_free(set->parts);
	bb_free(set);
}

void
bb_distinct_add(BbDistinct *set, const uint64_t *hashes, size_t count)
{
	if (set->part_count == 1 && set->known.hashes > BB_DISTINCT_UNSPLIT)
		split(set);
	scatter(set, hashes, count);
	if (set->count >= set->next_check)
		look_for_repeats(set);
}

BbKept
bb_distinct_known(const BbDistinct *set)
{
	return set->known;
}

size_t
bb_distinct_held(const BbDistinct *set)
{
	return set->count;
}

void
bb_distinct_settle(BbDistinct *set)
{
	settle_parts(set, set->parts, set->part_count);
}

void
bb_distinct_visit(const BbDistinct *set, BbHashVisitor *visit, void *context)
{
	for (size_t i = 0; i < set->part_count; i++)
		visit_part(&set->parts[i], set->words, visit, context);
}

uint64_t *
bb_distinct_sorted(const BbDistinct *set)
{
	uint64_t *hashes = bb_alloc(set->count * sizeof(*hashes));
	uint64_t *end = hashes;

	BB_ASSERT(set->words == 1 && set->count == set->known.hashes);
	for (const Part *part = set->parts; part < set->parts + set->part_count; part++)
	{
		gather(part, end);
		bb_sort_hashes(end, words_in(part));
		end += words_in(part);
	}
	return hashes;
}
