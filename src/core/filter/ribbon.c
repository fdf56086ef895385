/*
 * A ribbon filter (Dillinger and Walzer, arXiv:2103.02515). Each key is an equation over GF(2): the
 * slots that its 64 coefficients pick, from its start on, add up to its fingerprint. The table is a
 * solution, in blocks of 64 slots with a word for each bit of the fingerprint. The first blocks
 * lack the last word, which gives rates between the powers of two.
 *
 * One long ribbon of this width needs over 10% of spare slots, because starts bunch up by chance.
 * Here hashes are cut into sections, and a directory gives each a range of starts in proportion to
 * its keys, and a seed. Bunching then cannot build up, and a failure costs one section another try.
 *
 * Equations reach from one section into the next, but not from one group of sections into the next,
 * so a group is solved within the CPU's cache.
 */
#include <math.h>

#include "core/filter/batch.h"

#define BAND 64
#define SECTION_BLOCKS 12
#define GROUP_SECTIONS 128
#define MOST_WIDTH 60

/* A directory entry is the section's first slot, in 4 bytes, and its seed. */
#define ENTRY_SIZE 5
#define SEEDS 256

/* One slot is spare for this many keys. Fewer spare slots make the build slower. */
#define KEYS_PER_SPARE 64

/* A section that takes more of the next one's slots than this could leave it unsolvable. */
#define MOST_OVERHANG 48

typedef struct Section
{
	uint64_t first;
	uint64_t starts;
	uint32_t seed;
} Section;

typedef struct Equation
{
	uint64_t coefficients; /* bit 0, which is set, is for the slot that it starts at */
	uint64_t print;
} Equation;

/* A group's equations in echelon form: at most one starts at each slot. */
typedef struct Band
{
	uint64_t first; /* slot */
	Equation *rows;
	uint32_t *taken; /* the rows that the current section has filled */
	uint64_t room;
} Band;

BB_INLINE uint64_t
section_count(const BbShape *shape)
{
	return (shape->cells + SECTION_BLOCKS - 1) / SECTION_BLOCKS;
}

static uint64_t
group_count(const BbShape *shape)
{
	return (section_count(shape) + GROUP_SECTIONS - 1) / GROUP_SECTIONS;
}

static uint64_t
places(const BbShape *shape)
{
	return shape->cells * BAND;
}

/* No equation starts in the last band of a group, nor reaches the last slot. */
static uint64_t
start_count(const BbShape *shape)
{
	return places(shape) - BAND * group_count(shape) - 1;
}

/* The blocks come first, and the directory after them. */
BB_INLINE size_t
block_offset(const BbShape *shape, uint64_t block)
{
	return 8 * (block * shape->width - BB_MIN(block, shape->narrow));
}

BB_INLINE size_t
entry_offset(const BbShape *shape, uint64_t section)
{
	return block_offset(shape, shape->cells) + section * ENTRY_SIZE;
}

static uint64_t
size(const BbShape *shape)
{
	return entry_offset(shape, section_count(shape)) + 4;
}

static BbShape
plan(const BbKind *kind, double keys, double rate)
{
	rate = bb_rate_of_table(keys, rate);

	uint64_t blocks = (uint64_t) ceil((keys + keys / KEYS_PER_SPARE + 1) / BAND);
	BbShape shape = {.cells = blocks + blocks / (SECTION_BLOCKS * GROUP_SECTIONS - 1) + 1,
					 .width = (uint32_t) fmin(ceil(-log2(rate)), MOST_WIDTH),
					 .lines = 1};
	double narrow_share = fmax(ldexp(rate, (int) shape.width) - 1, 0);

	shape.narrow = (uint64_t) (narrow_share * (double) start_count(&shape) / BAND);
	return shape;
}

static bool
is_shape(const BbKind *kind, const BbShape *shape)
{
	return shape->cells >= 2 && shape->narrow < (shape->width > 1 ? shape->cells : 1) &&
		   shape->width <= MOST_WIDTH && shape->lines == 1;
}

static uint32_t
hashes_per_key(const BbShape *shape)
{
	return shape->width;
}

static double
keys(const BbKind *kind, const BbLayer *layer)
{
	return (double) layer->keys;
}

static double
rate(const BbKind *kind, const BbLayer *layer)
{
	const BbShape *shape = &layer->shape;
	double narrow_share = fmin((double) (shape->narrow * BAND) / (double) start_count(shape), 1);

	return ldexp(1 + narrow_share, -(int) shape->width);
}

BB_INLINE Section
read_section(const BbLayer *layer, BbWindow *window, uint64_t number)
{
	const uint8_t *entry =
		bb_layer_read(layer, window, entry_offset(&layer->shape, number), ENTRY_SIZE + 4);
	bool ends_group =
		(number + 1) % GROUP_SECTIONS == 0 || number + 1 == section_count(&layer->shape);
	uint64_t first = bb_load32(entry);

	return (Section){first, bb_load32(entry + ENTRY_SIZE) - first - (ends_group ? BAND : 0),
					 entry[4]};
}

BB_INLINE uint64_t
start_in(Section section, uint64_t hash)
{
	return section.first + bb_hash_scale(bb_hash_draw(hash, 2 * section.seed + 1), section.starts);
}

BB_INLINE Equation
equation_in(Section section, uint64_t hash)
{
	return (Equation){bb_hash_draw(hash, 2 * section.seed + 2) | 1, bb_hash_draw(hash, 0)};
}

/* The limit matters only if the directory is damaged. */
BB_INLINE uint64_t
find_start(const BbLayer *layer, BbWindow *window, uint64_t hash, Section *section)
{
	*section = read_section(layer, window, bb_hash_scale(hash, section_count(&layer->shape)));
	return BB_MIN(start_in(*section, hash), places(&layer->shape) - BAND - 1);
}

static inline void
prefetch(const BbLayer *layer, BbHash hash)
{
	Section section;
	uint64_t block = find_start(layer, NULL, hash.first, &section) / BAND;
	size_t end = block_offset(&layer->shape, block + 2);

	for (size_t at = block_offset(&layer->shape, block); at < end; at += 64)
		__builtin_prefetch(layer->data + at);
	__builtin_prefetch(layer->data + end - 1);
}

static inline bool
contains(const BbLayer *layer, BbWindow *window, BbHash hash)
{
	Section section;
	uint64_t start = find_start(layer, window, hash.first, &section);
	Equation equation = equation_in(section, hash.first);
	uint64_t in_first = equation.coefficients << start % BAND;
	uint64_t in_second = equation.coefficients >> 1 >> (BAND - 1 - start % BAND);
	size_t columns = layer->shape.width - (start / BAND < layer->shape.narrow);
	const uint8_t *words =
		bb_layer_read(layer, window, block_offset(&layer->shape, start / BAND), 16 * columns);
	uint64_t wrong = 0;

	for (size_t i = 0; i < columns; i++)
		wrong |= equation.print >> i ^
				 (uint64_t) __builtin_parityll((bb_load64(words + 8 * i) & in_first) ^
											   (bb_load64(words + 8 * (columns + i)) & in_second));
	return (wrong & 1) == 0;
}

static void
probe(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found)
{
	bb_batch_probe(*layer, hashes, 1, count, found, prefetch, contains);
}

static bool
is_consistent(const BbLayer *layer)
{
	const BbShape *shape = &layer->shape;

	for (uint64_t number = 0; number < section_count(shape); number++)
	{
		bb_pace(number);
		if (read_section(layer, NULL, number).starts > places(shape))
			return false;
	}
	return bb_load32(layer->data + entry_offset(shape, 0)) == 0 &&
		   bb_load32(layer->data + entry_offset(shape, section_count(shape))) ==
			   places(shape) - 1 &&
		   layer->filled == layer->keys;
}

/* Give each section its slots. Unused capacity is spread evenly, as absent keys are. */
static void
write_directory(BbLayer *layer, const uint64_t *hashes, size_t count)
{
	const BbShape *shape = &layer->shape;
	uint64_t sections = section_count(shape);
	size_t before = 0;

	for (uint64_t number = 0; number < sections; number++)
	{
		uint64_t share = before + (layer->capacity - count) * number / sections;

		bb_store32(layer->data + entry_offset(shape, number),
				   (uint32_t) (share * start_count(shape) / layer->capacity +
							   number / GROUP_SECTIONS * BAND));
		bb_check_cancel();
		while (before < count && bb_hash_scale(hashes[before], sections) == number)
			before++;
	}
	bb_store32(layer->data + entry_offset(shape, sections), (uint32_t) places(shape) - 1);
}

/* Add a section's equations by Gaussian elimination. On failure the band is as it was. */
static bool
eliminate(Band *band, Section section, uint64_t print_mask, const uint64_t *hashes, size_t count)
{
	Equation *rows = band->rows;
	uint64_t limit = section.first + section.starts + MOST_OVERHANG - band->first;
	size_t taken = 0;
	size_t done = 0;

	for (; done < count; done++)
	{
		uint64_t row = start_in(section, hashes[done]) - band->first;
		Equation equation = equation_in(section, hashes[done]);

		bb_pace(done);
		while (rows[row].coefficients != 0)
		{
			equation.coefficients ^= rows[row].coefficients;
			equation.print ^= rows[row].print;
			if (equation.coefficients == 0)
				break;
			row += (uint64_t) __builtin_ctzll(equation.coefficients);
			equation.coefficients >>= __builtin_ctzll(equation.coefficients);
		}
		if (equation.coefficients == 0 ? (equation.print & print_mask) != 0 : row > limit)
			break;
		if (equation.coefficients != 0)
		{
			rows[row] = equation;
			band->taken[taken++] = (uint32_t) row;
		}
	}
	while (done < count && taken > 0)
		rows[band->taken[--taken]] = (Equation){0, 0};
	return done == count;
}

static void
add_section(BbLayer *layer, Band *band, uint64_t number, const uint64_t *hashes, size_t count)
{
	Section section = read_section(layer, NULL, number);

	while (!eliminate(band, section, (UINT64_C(1) << layer->shape.width) - 1, hashes, count))
		if (++section.seed == SEEDS)
			bb_fail(BB_PAST_LIMIT, "could not build the ribbon filter",
					"Reseed the keys with ROW(salt, key).",
					"%d seeds failed, which only keys chosen for their hashes can cause.", SEEDS);
	layer->data[entry_offset(&layer->shape, number) + 4] = (uint8_t) section.seed;
}

/*
 * Solve the band's slots from the last to the first. Each column has the latest 64 of them. Slots
 * with no equation are 0, so the solution does not depend on the order of elimination.
 */
static void
substitute(BbLayer *layer, const Band *band, uint64_t end, uint64_t *restrict columns)
{
	const BbShape shape = layer->shape;

	for (uint64_t slot = end; slot-- > band->first;)
	{
		Equation row = band->rows[slot - band->first];

		bb_pace(slot);
		for (uint32_t i = 0; i < shape.width; i++, row.print >>= 1)
		{
			uint64_t later = columns[i] << 1;

			columns[i] =
				later | (uint64_t) __builtin_parityll((later & row.coefficients) | (row.print & 1));
		}
		if (slot % BAND == 0)
			memcpy(layer->data + block_offset(&shape, slot / BAND), columns,
				   8 * (size_t) (shape.width - (slot / BAND < shape.narrow)));
	}
}

/* The first of the sorted hashes that is in the section or a later one. */
static size_t
first_hash_of(const BbShape *shape, uint64_t section, const uint64_t *hashes, size_t count)
{
	size_t low = 0;

	while (low < count)
	{
		size_t middle = low + (count - low) / 2;

		if (bb_hash_scale(hashes[middle], section_count(shape)) < section)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void
clear_band(Band *band, uint64_t first, uint64_t end)
{
	if (band->rows == NULL || end - first > band->room)
	{
		band->room = end - first;
		band->rows = bb_realloc(band->rows, band->room * sizeof(*band->rows));
		band->taken = bb_realloc(band->taken, band->room * sizeof(*band->taken));
	}
	band->first = first;
	memset(band->rows, 0, (end - first) * sizeof(*band->rows));
}

BB_INLINE bool
ascend(const uint64_t *hashes, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (hashes[i] <= hashes[i - 1])
			return false;
	return true;
}

static void
build(BbLayer *layer, const uint64_t *hashes, size_t count)
{
	const BbShape *shape = &layer->shape;
	uint64_t columns[MOST_WIDTH] = {0};
	uint64_t end = places(shape);
	Band band = {0};

	BB_ASSERT(layer->filled == 0 && ascend(hashes, count));
	write_directory(layer, hashes, count);
	layer->keys = layer->filled = count;
	for (uint64_t group = group_count(shape); group-- > 0; end = band.first)
	{
		uint64_t number = group * GROUP_SECTIONS;
		uint64_t last = BB_MIN(number + GROUP_SECTIONS, section_count(shape));
		size_t group_start = first_hash_of(shape, number, hashes, count);

		bb_check_cancel();
		clear_band(&band, read_section(layer, NULL, number).first, end);
		for (size_t at = group_start, length; number < last; number++, at += length)
		{
			length = first_hash_of(shape, number + 1, hashes + at, count - at);
			add_section(layer, &band, number, hashes + at, length);
		}
		substitute(layer, &band, end, columns);
		count = group_start;
	}
	bb_free(band.rows);
	bb_free(band.taken);
}

/* The keys cannot be had back, so only a copy of the same filter can be absorbed. */
static bool
merge(BbLayer *layer, const BbLayer *other)
{
	return memcmp(layer->data, other->data, size(&layer->shape)) == 0;
}

const BbKind bb_kind_ribbon = {
	.name = "ribbon",
	.code = 5,
	.hash_words = 1,
	.most_copies = 1,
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
	.build = build,
	.merge = merge,
};
