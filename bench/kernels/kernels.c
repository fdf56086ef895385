/*
 * Core's set operations beside CRoaring's, in memory and with no server. Both allocate, build and
 * free their results; core's are in the stored form, and CRoaring's are not serialised.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <roaring/roaring.h>

#include "core/bitmap/bitmap.h"
#include "core/bitmap/expression.h"
#include "support/host.h"

#define ROUNDS 15

typedef struct Shape
{
	const char *name;
	uint32_t runs;
	uint32_t longest_run;
	uint32_t universe;
} Shape;

static const Shape shapes[] = {
	{"10,000 in 1e9", 10000, 1, 1000000000},
	{"100,000 in 1e8", 100000, 1, 100000000},
	{"500,000 in 1e8", 500000, 1, 100000000},
	{"2M in 1e8", 2000000, 1, 100000000},
	{"5M in 1e8", 5000000, 1, 100000000},
	{"10M in 1e8", 10000000, 1, 100000000},
	{"100,000 runs in 1e8", 100000, 200, 100000000},
};
#define SHAPE_COUNT (sizeof(shapes) / sizeof(shapes[0]))

/* Each shape with its like, and then some unlike pairs. */
static const size_t unlike_pairs[][2] = {{1, 3}, {1, 5}, {3, 5}, {3, 6}, {5, 6}};

typedef struct Set
{
	BbBuffer ours;
	roaring_bitmap_t *theirs;
} Set;

static Set
make_set(const Shape *shape, uint64_t seed)
{
	int64_t *firsts = bb_alloc(shape->runs * sizeof(int64_t));
	int64_t *lasts = bb_alloc(shape->runs * sizeof(int64_t));
	Set set = {.theirs = roaring_bitmap_create()};

	for (size_t i = 0; i < shape->runs; i++)
	{
		firsts[i] = (int64_t) (test_random(&seed) % shape->universe);
		lasts[i] = firsts[i] + (int64_t) (test_random(&seed) % shape->longest_run);
		for (int64_t id = firsts[i]; id <= lasts[i]; id++)
			roaring_bitmap_add(set.theirs, (uint32_t) id);
	}
	roaring_bitmap_run_optimize(set.theirs);

	/* A copy has its containers in order in memory, as one that was loaded would. */
	roaring_bitmap_t *scattered = set.theirs;

	set.theirs = roaring_bitmap_copy(scattered);
	roaring_bitmap_free(scattered);
	set.ours = bb_bitmap_from_ranges(firsts, lasts, shape->runs);
	bb_free(firsts);
	bb_free(lasts);
	return set;
}

/* The four operators, and then the count of an intersection. Both give the result's count. */
#define COUNT_AND 4
#define OPERATIONS 5

static uint64_t
run_ours(int operation, const Set *a, const Set *b)
{
	BbOperand operands[2] = {{.source = bb_buffer_source(&a->ours)},
							 {.source = bb_buffer_source(&b->ours)}};
	BbReader reader;

	if (operation == COUNT_AND)
		return bb_evaluate_pair_count(BB_AND, operands);

	BbBuffer result = bb_evaluate_pair((BbOp) operation, operands);
	BbSource source = bb_buffer_source(&result);

	bb_reader_open(&reader, &source);
	bb_buffer_free(&result);
	return reader.cardinality;
}

static uint64_t
run_theirs(int operation, const Set *a, const Set *b)
{
	if (operation == COUNT_AND)
		return roaring_bitmap_and_cardinality(a->theirs, b->theirs);

	roaring_bitmap_t *result = operation == BB_AND	 ? roaring_bitmap_and(a->theirs, b->theirs)
							   : operation == BB_OR	 ? roaring_bitmap_or(a->theirs, b->theirs)
							   : operation == BB_XOR ? roaring_bitmap_xor(a->theirs, b->theirs)
													 : roaring_bitmap_andnot(a->theirs, b->theirs);
	uint64_t count = roaring_bitmap_get_cardinality(result);

	roaring_bitmap_free(result);
	return count;
}

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double) time.tv_sec + (double) time.tv_nsec / 1e9;
}

/* CRoaring's best time over ours. */
static double
ratio(int operation, const Set *a, const Set *b)
{
	double ours = INFINITY;
	double theirs = INFINITY;

	for (int round = 0; round < ROUNDS; round++)
	{
		double start = now();
		uint64_t count = run_ours(operation, a, b);
		double middle = now();

		if (run_theirs(operation, a, b) != count)
		{
			(void) fprintf(stderr, "The answers differ.\n");
			exit(EXIT_FAILURE);
		}
		theirs = fmin(theirs, now() - middle);
		ours = fmin(ours, middle - start);
	}
	return theirs / ours;
}

int
main(void)
{
	size_t pair_count = SHAPE_COUNT + sizeof(unlike_pairs) / sizeof(unlike_pairs[0]);
	Set sets[SHAPE_COUNT][2];
	double logarithms = 0;

	bb_simd_level = bb_simd_best_level();
	for (size_t i = 0; i < 2 * SHAPE_COUNT; i++)
		sets[i / 2][i % 2] = make_set(&shapes[i / 2], i << 40);
	printf("\n### Kernels: CRoaring %d.%d's time over core's\n\n", ROARING_VERSION_MAJOR,
		   ROARING_VERSION_MINOR);
	printf("| a | b | and | or | xor | and not | count of and |\n|---|---|---|---|---|---|---|\n");
	for (size_t pair = 0; pair < pair_count; pair++)
	{
		size_t a = pair < SHAPE_COUNT ? pair : unlike_pairs[pair - SHAPE_COUNT][0];
		size_t b = pair < SHAPE_COUNT ? pair : unlike_pairs[pair - SHAPE_COUNT][1];

		printf("| %s | %s |", shapes[a].name, shapes[b].name);
		for (int operation = 0; operation < OPERATIONS; operation++)
		{
			double found = ratio(operation, &sets[a][0], &sets[b][1]);

			logarithms += log(found);
			printf(" %.2f |", found);
		}
		printf("\n");
	}
	printf("\nGeometric mean: %.2f\n", exp(logarithms / (double) (pair_count * OPERATIONS)));
	return EXIT_SUCCESS;
}
