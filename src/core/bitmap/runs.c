/*
 * Which lows two sets cover depends only on where their runs start and end, not on which end
 * belongs to which start. So the firsts and the lasts are merged apart, as arrays. Between the n-th
 * last and the next first there is then a gap in both sets, or else a stretch that both have.
 */
#include "core/bitmap/runs.h"

/* When one side has this many times the runs of the other, it pays to search it for the overlap. */
#define SEARCH_RATIO 8

/* A complement has one run more. */
#define ROOM (BB_MAX_MERGED_RUNS + 1 + BB_KERNEL_SLACK / 2)

typedef struct Runs
{
	const BbRun *at;
	uint32_t count;
} Runs;

typedef struct Ends
{
	BbU16 firsts[ROOM];
	BbU16 lasts[ROOM];
} Ends;

static uint32_t
split(Runs runs, BbU16 *restrict firsts, BbU16 *restrict lasts)
{
	for (size_t i = 0; i < runs.count; i++)
	{
		firsts[i] = (uint16_t) bb_load32(runs.at + i);
		lasts[i] = (uint16_t) (bb_load32(runs.at + i) >> 16);
	}
	return runs.count;
}

static uint32_t
split_complement(Runs runs, BbU16 *restrict firsts, BbU16 *restrict lasts)
{
	uint32_t count = runs.at[0].first > 0;

	firsts[0] = 0;
	lasts[0] = runs.at[0].first - 1;
	for (size_t i = 1; i < runs.count; i++)
	{
		firsts[count + i - 1] = (uint16_t) ((bb_load32(runs.at + i - 1) >> 16) + 1);
		lasts[count + i - 1] = (uint16_t) (bb_load32(runs.at + i) - 1);
	}
	count += runs.count - 1;
	firsts[count] = runs.at[runs.count - 1].last + 1;
	lasts[count] = UINT16_MAX;
	return count + (firsts[count] != 0);
}

/* Each step writes its run as if it counted. One that does not is written over by the next. */
static uint32_t
unite(const Ends *ends, uint32_t count, BbRun *out)
{
	size_t closed = 0;

	out[0].first = ends->firsts[0];
	for (size_t i = 1; i < count; i++)
	{
		bb_store32((uint8_t *) (out + closed) + 2,
				   ends->lasts[i - 1] | (uint32_t) ends->firsts[i] << 16);
		closed += ends->firsts[i] > ends->lasts[i - 1] + 1;
	}
	out[closed].last = ends->lasts[count - 1];
	return (uint32_t) closed + 1;
}

static uint32_t
intersect(const Ends *ends, uint32_t count, BbRun *out)
{
	size_t kept = 0;

	for (size_t i = 1; i < count; i++)
	{
		bb_store32(out + kept, ends->firsts[i] | (uint32_t) ends->lasts[i - 1] << 16);
		kept += ends->firsts[i] <= ends->lasts[i - 1];
	}
	return (uint32_t) kept;
}

/* A run's first low, and the one after its last unless the chunk ends there. */
static BbArray
edges_of(Runs runs, BbU16 *room)
{
	for (size_t i = 0; i < runs.count; i++)
		bb_store32(room + 2 * i, bb_load32(runs.at + i) + 0x10000);
	return (BbArray){room, 2 * runs.count - (runs.at[runs.count - 1].last == UINT16_MAX)};
}

/* The result has an edge wherever just one of the two has. */
static uint32_t
exclusive_or(Runs a, Runs b, BbRun *out)
{
	BbU16 room[2 * ROOM];
	BbU16 *edges = (BbU16 *) out;
	uint32_t count = bb_kernels()->array_merge(BB_XOR, edges_of(a, room),
											   edges_of(b, room + (size_t) 2 * a.count), edges);

	edges[count] = 0;
	count = (count + 1) / 2;
	for (size_t i = 0; i < count; i++)
		bb_store32(out + i, bb_load32(out + i) - 0x10000);
	return count;
}

/* With one run, which all of the others overlap or touch; so only the ends of those matter. */
static uint32_t
add_or_cut(BbOp op, Runs touched, BbRun run, BbRun *out)
{
	uint16_t first = touched.at[0].first;
	uint16_t last = touched.at[touched.count - 1].last;
	uint32_t kept = first < run.first;

	if (op == BB_OR)
	{
		out[0] = (BbRun){BB_MIN(first, run.first), BB_MAX(last, run.last)};
		return 1;
	}
	out[0] = (BbRun){first, run.first - 1};
	out[kept] = (BbRun){run.last + 1, last};
	return kept + (last > run.last);
}

static uint32_t
combine(BbOp op, Runs a, Runs b, BbRun *out)
{
	Ends apart;
	Ends merged;

	if (a.count == 0)
	{
		memcpy(out, b.at, b.count * sizeof(BbRun));
		return op == BB_OR || op == BB_XOR ? b.count : 0;
	}
	if (op == BB_XOR)
		return exclusive_or(a, b, out);

	uint32_t left = split(a, apart.firsts, apart.lasts);
	uint32_t right = op == BB_AND_NOT ? split_complement(b, apart.firsts + left, apart.lasts + left)
									  : split(b, apart.firsts + left, apart.lasts + left);

	if (right == 0)
		return 0;
	bb_kernels()->arrays_interleave((BbArray){apart.firsts, left},
									(BbArray){apart.firsts + left, right}, merged.firsts);
	bb_kernels()->arrays_interleave((BbArray){apart.lasts, left},
									(BbArray){apart.lasts + left, right}, merged.lasts);
	return op == BB_OR ? unite(&merged, left + right, out) : intersect(&merged, left + right, out);
}

BbChunk
bb_runs_combine(BbOp op, const BbChunk *a, const BbChunk *b, BbRun *out)
{
	bool swap = op != BB_AND_NOT && b->size > a->size;
	Runs many = {bb_as_runs(swap ? b : a), bb_run_count(swap ? b : a)};
	Runs few = {bb_as_runs(swap ? a : b), bb_run_count(swap ? a : b)};
	uint32_t before = 0;
	uint32_t after = many.count;
	uint32_t runs = 0;

	BB_ASSERT(many.count + few.count <= BB_MAX_MERGED_RUNS);

	/* The runs that lie clear of the other side pass through unchanged, or not at all. */
	if (few.count == 1 || many.count >= SEARCH_RATIO * few.count)
	{
		BbArray ends = {(const BbU16 *) many.at, 2 * many.count};

		before = bb_array_rank(ends, BB_MAX(few.at->first, 1) - 1U) / 2;
		after = (bb_array_rank(ends, few.at[few.count - 1].last + 2U) + 1) / 2;
		runs = op == BB_AND ? 0 : before;
		memcpy(out, many.at, runs * sizeof(BbRun));
	}

	Runs near = {many.at + before, after - before};

	runs += few.count == 1 && near.count > 0 && (op == BB_OR || op == BB_AND_NOT)
				? add_or_cut(op, near, few.at[0], out + runs)
				: combine(op, near, few, out + runs);
	if (op != BB_AND && after < many.count)
	{
		memcpy(out + runs, many.at + after, (many.count - after) * sizeof(BbRun));
		runs += many.count - after;
	}
	return bb_runs_chunk(out, runs, bb_kernels()->runs_count((BbArray){(const BbU16 *) out, runs}));
}
