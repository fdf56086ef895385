#include "core/bitmap/runs.h"

/* When one side has this many times the runs of the other, it pays to search it for the overlap. */
#define SEARCH_RATIO 8

typedef struct Runs
{
	const BbRun *at;
	size_t count;
} Runs;

BbChunk
bb_runs_intersect(const BbChunk *a, const BbChunk *b, BbRun *out)
{
	const BbRun *left = bb_as_runs(a);
	const BbRun *right = bb_as_runs(b);
	const BbRun *left_end = left + bb_run_count(a);
	const BbRun *right_end = right + bb_run_count(b);
	uint32_t runs = 0;
	uint32_t count = 0;

	while (left < left_end && right < right_end)
	{
		int32_t first = BB_MAX(left->first, right->first);
		int32_t last = BB_MIN(left->last, right->last);
		bool left_ends = left->last <= right->last;

		out[runs] = (BbRun){(uint16_t) first, (uint16_t) last};
		runs += first <= last;
		count += (uint32_t) BB_MAX(last + 1 - first, 0);
		left += left_ends;
		right += !left_ends;
	}
	return bb_runs_chunk(out, runs, count);
}

/* The open run is kept in registers, and stored after each step in case it has ended. */
static size_t
unite(Runs a, Runs b, BbRun *out)
{
	uint32_t first = a.count > 0 ? BB_MIN(a.at->first, b.at->first) : b.at->first;
	uint32_t last = first;
	size_t closed = 0;

	for (size_t i = 0, j = 0; i + j < a.count + b.count;)
	{
		/* Turned round, a run compares by its first low. */
		uint64_t left = i < a.count ? (uint32_t) a.at[i].first << 16 | a.at[i].last : UINT64_MAX;
		uint64_t right = j < b.count ? (uint32_t) b.at[j].first << 16 | b.at[j].last : UINT64_MAX;
		uint32_t next = (uint32_t) BB_MIN(left, right);
		uint32_t apart = -(uint32_t) (next >> 16 > last + 1);

		i += left <= right;
		j += right < left;
		bb_store32(out + closed, first | last << 16);
		closed += apart & 1;
		first ^= (first ^ next >> 16) & apart;
		last = BB_MAX(last, next & 0xFFFF);
	}
	bb_store32(out + closed, first | last << 16);
	return closed + 1;
}

/* Where the state of being in a run changes for the n-th time; past the last, beyond any low. */
BB_INLINE uint32_t
edge(Runs runs, size_t n)
{
	return n < 2 * runs.count ? ((const BbU16 *) runs.at)[n] + (uint32_t) n % 2 : UINT32_MAX;
}

/* Walk the edges of both in order, and keep those at which the result changes. */
static size_t
sweep(BbOp op, Runs a, Runs b, BbRun *out)
{
	/* Bit (in a) + 2 * (in b) says whether a low is in the result. */
	const uint32_t truth = op == BB_XOR ? 0x6 : 0x2;
	size_t edges = 0;

	for (size_t i = 0, j = 0; i + j < 2 * (a.count + b.count);)
	{
		uint32_t left = edge(a, i);
		uint32_t right = edge(b, j);

		i += left <= right;
		j += right <= left;
		((BbU16 *) out)[edges] = (uint16_t) (BB_MIN(left, right) - edges % 2);
		edges += ((truth >> (i % 2 + 2 * (j % 2))) ^ edges) & 1;
	}
	return edges / 2;
}

BbChunk
bb_runs_merge(BbOp op, const BbChunk *a, const BbChunk *b, BbRun *out)
{
	bool swap = op != BB_AND_NOT && b->size > a->size;
	Runs many = {bb_as_runs(swap ? b : a), bb_run_count(swap ? b : a)};
	Runs few = {bb_as_runs(swap ? a : b), bb_run_count(swap ? a : b)};
	size_t before = 0;
	size_t after = many.count;
	uint32_t count = 0;

	/* The runs that lie clear of the other side pass through unchanged. */
	if (many.count >= SEARCH_RATIO * few.count)
	{
		BbArray ends = {(const BbU16 *) many.at, 2 * (uint32_t) many.count};

		before = bb_array_rank(ends, BB_MAX(few.at->first, 1) - 1U) / 2;
		after = (bb_array_rank(ends, few.at[few.count - 1].last + 2U) + 1) / 2;
		memcpy(out, many.at, before * sizeof(BbRun));
	}

	Runs near = {many.at + before, after - before};
	size_t runs = before + (op == BB_OR ? unite(near, few, out + before)
										: sweep(op, near, few, out + before));

	if (after < many.count)
		memcpy(out + runs, many.at + after, (many.count - after) * sizeof(BbRun));
	runs += many.count - after;
	for (size_t i = 0; i < runs; i++)
		count += out[i].last + 1U - out[i].first;
	return bb_runs_chunk(out, (uint32_t) runs, count);
}
