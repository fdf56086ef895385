#include <math.h>

#include "core/filter/blocks.h"

#define MOST_WIDTH (2 * BB_BITS_PER_DRAW)

/* One filter's rate varies around the expected one. This keeps most of them below the promise. */
#define RATE_MARGIN 0.98

/*
 * The exact chance that a line holds all of an absent key's places, by inclusion and exclusion over
 * those that could be empty. The usual approximation is too hopeful for blocks this small.
 */
typedef struct LineRate
{
	uint32_t width;
	double weight[MOST_WIDTH + 1]; /* signed: how many sets of i places a key is expected to have */
	double hit[MOST_WIDTH + 1];	   /* the chance that a key of the block takes any of i places */
} LineRate;

static double
chance_of_hit(const BbBlockRules *rules, uint32_t width, uint32_t places)
{
	double miss = 1;

	for (uint32_t i = 0; i < width; i++)
		miss *= 1 - (double) places / rules->places;
	return 1 - miss;
}

static LineRate
line_rate(const BbBlockRules *rules, uint32_t width)
{
	LineRate line = {.width = width, .weight = {1}};

	/* Each further draw makes a set of i from one of i - 1, unless it repeats an earlier place. */
	for (uint32_t draw = 0; draw < width; draw++)
		for (uint32_t i = draw + 1; i > 0; i--)
			line.weight[i] = line.weight[i] * (1 - (double) i / rules->places) -
							 line.weight[i - 1] * (1 - (double) (i - 1) / rules->places);
	for (uint32_t i = 1; i <= width; i++)
		line.hit[i] = chance_of_hit(rules, width, i);
	return line;
}

static double
rate_at(const LineRate *line, uint64_t cells, double keys)
{
	double rate = 0;

	/* The weights add up to 0, so taking 1 from each term changes only the rounding error. */
	for (uint32_t i = 1; i <= line->width; i++)
		rate += line->weight[i] * expm1(keys * log1p(-line->hit[i] / (double) cells));
	return fmin(fmax(rate, 0), 1);
}

BbShape
bb_blocks_plan(const BbKind *kind, double keys, double rate)
{
	const BbBlockRules *rules = kind->blocks;
	double bits = -log2(rate);
	double lines = fmin(ceil(bits / rules->line_bits), rules->most_lines);

	/* Uneven blocks favour a few places less than the textbook's one for each bit of the rate. */
	double width = fmin(round(0.87 * bits / lines + 0.35), rules->most_width);
	LineRate line = line_rate(rules, (uint32_t) width);
	double target = pow(bb_rate_of_table(keys, rate) * RATE_MARGIN, 1 / lines);

	/* The textbook's size is never enough. */
	uint64_t too_few = (uint64_t) (keys * bits / lines / M_LN2 / rules->places);
	uint64_t enough = too_few + too_few / 16 + 1;

	while (rate_at(&line, enough, keys) > target)
	{
		too_few = enough;
		enough += enough / 8 + 1;
	}
	while (enough - too_few > 1)
	{
		uint64_t middle = too_few + (enough - too_few) / 2;

		if (rate_at(&line, middle, keys) > target)
			too_few = middle;
		else
			enough = middle;
	}
	return (BbShape){.cells = enough, .width = (uint32_t) width, .lines = (uint32_t) lines};
}

bool
bb_blocks_is_shape(const BbKind *kind, const BbShape *shape)
{
	const BbBlockRules *rules = kind->blocks;

	return shape->narrow == 0 && shape->width <= rules->most_width &&
		   shape->lines <= rules->most_lines;
}

double
bb_blocks_keys(const BbKind *kind, const BbLayer *layer)
{
	const BbBlockRules *rules = kind->blocks;
	const BbShape *shape = &layer->shape;

	return bb_linear_count(layer->filled, shape->cells * shape->lines * rules->places,
						   chance_of_hit(rules, shape->width, 1) / (double) shape->cells);
}

double
bb_blocks_rate(const BbKind *kind, const BbLayer *layer)
{
	const BbBlockRules *rules = kind->blocks;
	LineRate line = line_rate(rules, layer->shape.width);

	return pow(rate_at(&line, layer->shape.cells, bb_blocks_keys(kind, layer)), layer->shape.lines);
}

uint64_t
bb_blocks_size(const BbShape *shape)
{
	return shape->cells * shape->lines * BB_BLOCK_SIZE;
}

uint32_t
bb_blocks_hashes(const BbShape *shape)
{
	return shape->width * shape->lines;
}
