/*
 * usage: filters KIND KEYS FPP PROBES
 *
 * Time one kind of filter, or "libbloom", on 64-bit keys, hashing included. The probes are of
 * absent keys. Prints the filter's bytes, the false positives, and nanoseconds for each key and
 * each probe: in batches, as the scan makes them, and one to a call.
 */
#include <bloom.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/simd/level.h"
#include "unit/filter_support.h"

typedef struct Work
{
	uint64_t keys;
	double fpp;
	uint64_t probes;
	uint64_t builds; /* a small filter is built many times */
} Work;

typedef struct Figures
{
	uint64_t bytes;
	uint64_t false_positives;
	double build_ns;
	double probe_ns;
	double single_ns;
	bool holds_all;
} Figures;

static double
now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return 1e9 * (double) now.tv_sec + (double) now.tv_nsec;
}

/* A build ends with the sealed value, as bloom_agg does. */
static Figures
time_kind(const BbKind *kind, Work work)
{
	Figures figures = {.build_ns = -now_ns()};
	BbBuffer value = {0};

	for (uint64_t round = 0; round < work.builds; round++)
	{
		BbBuilder builder;

		bb_buffer_free(&value);
		start_builder(&builder, (BbRecipe){kind, work.keys, work.fpp});
		feed(&builder, 0, work.keys);
		value = finish(&builder);
		bb_builder_free(&builder);
	}
	figures.build_ns += now_ns();
	figures.bytes = value.size;

	BbFilter filter = loaded(value);
	uint64_t present = 0;

	figures.probe_ns = -now_ns();
	figures.false_positives = count_present(&filter, ABSENT, ABSENT + work.probes);
	figures.probe_ns += now_ns();
	figures.single_ns = -now_ns();
	for (uint64_t key = ABSENT; key < ABSENT + work.probes; key++)
		present += bb_filter_contains(&filter, NULL, hash_of(kind, key));
	figures.single_ns += now_ns();
	figures.holds_all = present == figures.false_positives && holds_all(&filter, 0, work.keys);
	return figures;
}

static uint64_t
count_in_libbloom(struct bloom *filter, uint64_t first, uint64_t end)
{
	uint64_t present = 0;

	for (uint64_t key = first; key < end; key++)
		present += bloom_check(filter, &key, sizeof(key)) == 1;
	return present;
}

static Figures
time_libbloom(Work work)
{
	Figures figures = {.build_ns = -now_ns()};
	struct bloom filter = {0};
	uint64_t sample = BB_MIN(work.keys, 100000);

	for (uint64_t round = 0; round < work.builds; round++)
	{
		bloom_free(&filter);
		if (bloom_init(&filter, (int) work.keys, work.fpp) != 0)
			abort();
		for (uint64_t key = 0; key < work.keys; key++)
			bloom_add(&filter, &key, sizeof(key));
	}
	figures.build_ns += now_ns();
	figures.bytes = (uint64_t) filter.bytes;
	figures.probe_ns = -now_ns();
	figures.false_positives = count_in_libbloom(&filter, ABSENT, ABSENT + work.probes);
	figures.probe_ns += now_ns();
	figures.single_ns = figures.probe_ns;
	figures.holds_all = count_in_libbloom(&filter, 0, sample) == sample;
	bloom_free(&filter);
	return figures;
}

int
main(int argc, char **argv)
{
	if (argc != 5 || strtoull(argv[2], NULL, 10) == 0)
	{
		(void) fputs("usage: filters KIND KEYS FPP PROBES\n", stderr);
		return EXIT_FAILURE;
	}

	Work work = {.keys = strtoull(argv[2], NULL, 10),
				 .fpp = bb_checked_fpp(strtod(argv[3], NULL)),
				 .probes = strtoull(argv[4], NULL, 10)};

	work.builds = BB_MAX(1, work.probes / work.keys / 2);
	bb_simd_level = bb_simd_best_level();

	Figures figures = strcmp(argv[1], "libbloom") == 0 ? time_libbloom(work)
													   : time_kind(bb_kind_named(argv[1]), work);

	printf("%" PRIu64 " %" PRIu64 " %f %f %f\n", figures.bytes, figures.false_positives,
		   figures.build_ns / (double) (work.builds * work.keys),
		   figures.probe_ns / (double) work.probes, figures.single_ns / (double) work.probes);
	test_host_reset();
	return figures.holds_all ? EXIT_SUCCESS : EXIT_FAILURE;
}
