#include "core/bitmap/combine.h"
#include "core/bitmap/packed.h"
#include "core/bitmap/runs.h"

/* When one side is this many times larger, searching it for each member of the other is faster. */
#define SEARCH_RATIO 64

/* Up to this many in all, a merge is faster than going through a bitset. */
#define MAX_MERGED_IDS 1024

/* Up to this many in each, packed chunks are merged as they are. */
#define MAX_MERGED_PACKED (11 * BB_BLOCKS)

/* Any more searches of a packed chunk are worth adding up its counts first. */
#define FEW_SEARCHES 3

static bool
is_sparse(const BbChunk *chunk)
{
	return chunk->kind == BB_ARRAY || chunk->kind == BB_PACKED;
}

static uint32_t
filter_by_search(BbArray array, const BbChunk *other, bool present, BbU16 *out)
{
	uint32_t count = 0;

	for (size_t i = 0; i < array.count; i++)
	{
		if (out != NULL)
			out[count] = array.lows[i];
		count += bb_chunk_has(other, array.lows[i]) == present;
	}
	return count;
}

static uint32_t
keep_part(BbArray array, uint32_t from, uint32_t to, BbU16 *out, uint32_t count)
{
	if (out != NULL)
		memcpy(out + count, array.lows + from, 2 * (size_t) (to - from));
	return count + to - from;
}

/* For runs that are few beside the array: find where each starts and ends in it. */
static uint32_t
filter_by_cutting(BbArray array, const BbChunk *other, bool present, BbU16 *out)
{
	const BbRun *runs = bb_as_runs(other);
	uint32_t count = 0;
	uint32_t done = 0;

	for (size_t i = 0; i < bb_run_count(other); i++)
	{
		uint32_t start = bb_array_rank(array, runs[i].first);
		uint32_t end = bb_array_rank(array, runs[i].last + 1U);

		start = BB_MAX(start, done);
		end = BB_MAX(end, start);
		count = keep_part(array, present ? start : done, present ? end : start, out, count);
		done = end;
	}
	return present ? count : keep_part(array, done, array.count, out, count);
}

static bool
filters_as_packed(const BbChunk *sparse, const BbChunk *other)
{
	return sparse->kind == BB_PACKED && other->kind != BB_ARRAY &&
		   (other->kind != BB_RUNS ||
			BB_MIN(sparse->count, 2 * bb_run_count(other)) > SEARCH_RATIO);
}

/* The members of a sparse chunk that are, or are not, in the other; only counted with no output. */
static uint32_t
filter(const BbChunk *sparse, const BbChunk *other, bool present, BbU16 *out)
{
	const BbSetKernels *kernels = bb_kernels();
	BbSpace space;
	BbSpace other_space;

	if (out == NULL && filters_as_packed(sparse, other))
		return bb_packed_count(sparse, other, present);

	BbArray array =
		sparse->kind == BB_ARRAY ? bb_as_array(sparse) : bb_chunk_to_array(sparse, space.lows);

	if (other->kind == BB_BITSET)
		return kernels->array_filter_bits(array, other->bytes, present, out);
	if (other->kind == BB_RUNS)
	{
		uint32_t runs = bb_run_count(other);

		if (BB_MIN(array.count, 2 * runs) <= SEARCH_RATIO)
			return array.count <= 2 * runs ? filter_by_search(array, other, present, out)
										   : filter_by_cutting(array, other, present, out);
		bb_chunk_to_bits(other, other_space.bytes);
		return kernels->array_filter_bits(array, other_space.bytes, present, out);
	}
	if (other->kind == BB_PACKED && array.count > FEW_SEARCHES && array.count <= BB_MAX_LOCATED)
		return bb_filter_by_packed(array, other, present, out);
	if (array.count * SEARCH_RATIO <= other->count)
		return filter_by_search(array, other, present, out);
	return kernels->array_filter_array(array, bb_chunk_to_array(other, other_space.lows), present,
									   out);
}

static void
keep_filtered(BbChunk *result, const BbChunk *sparse, const BbChunk *other, bool present,
			  BbSpace *out)
{
	if (filters_as_packed(sparse, other))
		*result = bb_packed_filter(sparse, other, present, out);
	else
		bb_set_array(result, out->lows, filter(sparse, other, present, out->lows));
}

/* False if the two are better combined in another way. */
static bool
combine_as_packed(BbChunk *value, BbOp op, const BbChunk *operand, BbSpace *out)
{
	bool swap = op != BB_AND_NOT && value->kind != BB_PACKED;
	const BbChunk *packed = swap ? operand : value;
	const BbChunk *other = swap ? value : operand;

	if (packed->kind != BB_PACKED ||
		(op != BB_AND_NOT && value->count + (uint64_t) operand->count > BB_MAX_SPARSE))
		return false;
	if (other->kind == BB_ARRAY ? other->count > BB_MAX_LOCATED || other->count > packed->count / 3
								: other->kind != BB_PACKED || op == BB_AND_NOT ||
									  BB_MAX(packed->count, other->count) > MAX_MERGED_PACKED)
		return false;
	return bb_packed_combine(op, packed, other, out, value);
}

/* No fewer than the runs that the chunk has. */
static uint32_t
most_runs(const BbChunk *chunk)
{
	return chunk->kind == BB_RUNS	  ? bb_run_count(chunk)
		   : chunk->kind == BB_BITSET ? BB_CHUNK_IDS
									  : chunk->count;
}

/* Merging relies on order, which in runs is checked whenever they are read, but not in arrays. */
BB_INLINE BbChunk
checked_runs(const BbChunk *chunk, BbSpace *space)
{
	if (chunk->kind == BB_RUNS)
		return *chunk;
	if (chunk->kind == BB_ARRAY && chunk->count == 1)
	{
		bb_store32(space->runs, bb_load16(chunk->bytes) * 0x10001U);
		return bb_runs_chunk(space->runs, 1, 1);
	}

	BbChunk runs = bb_chunk_to_runs(chunk, space->runs);

	if (chunk->count > 1)
		bb_chunk_check_shape(&runs);
	return runs;
}

static BbChunk
merge_as_runs(BbOp op, const BbChunk *a, const BbChunk *b, BbSpace *out)
{
	BbSpace spaces[2];
	BbChunk left = checked_runs(a, &spaces[0]);
	BbChunk right = checked_runs(b, &spaces[1]);

	return bb_runs_combine(op, &left, &right, out->runs);
}

static bool
merges_as_arrays(BbOp op, const BbChunk *a, const BbChunk *b)
{
	if (op == BB_AND_NOT)
		return a->kind == BB_ARRAY && b->kind == BB_ARRAY && b->count == 1;
	return is_sparse(a) && is_sparse(b) && a->count + b->count <= MAX_MERGED_IDS;
}

static uint32_t
merge_as_arrays(BbOp op, const BbChunk *a, const BbChunk *b, BbSpace *out)
{
	BbSpace spaces[2];
	BbArray left = a->kind == BB_ARRAY ? bb_as_array(a) : bb_chunk_to_array(a, spaces[0].lows);
	BbArray right = b->kind == BB_ARRAY ? bb_as_array(b) : bb_chunk_to_array(b, spaces[1].lows);

	BB_ASSERT(op != BB_AND_NOT || right.count == 1);
	if (left.lows[left.count - 1] >= right.lows[0] && right.count > 1)
		return bb_kernels()->array_merge(op, left, right, out->lows);

	/* The right one goes in as one piece. */
	uint32_t place = bb_array_rank(left, right.lows[0]);
	bool is_there = place < left.count && left.lows[place] == right.lows[0];
	uint32_t count = keep_part(left, 0, place, out->lows, 0);

	count = keep_part(right, 0, op == BB_AND_NOT || (is_there && op == BB_XOR) ? 0 : right.count,
					  out->lows, count);
	return keep_part(left, place + is_there, left.count, out->lows, count);
}

/* Put first the side that an intersection should walk. */
static void
order_for_and(const BbChunk **a, const BbChunk **b)
{
	const BbChunk *first = *a;

	if (first->kind > (*b)->kind || (first->kind == (*b)->kind && first->size > (*b)->size))
	{
		*a = *b;
		*b = first;
	}
}

uint32_t
bb_chunk_count_and(const BbChunk *a, const BbChunk *b)
{
	BbSpace space;

	if (a->count == 0 || b->count == BB_CHUNK_IDS)
		return bb_chunk_count(a);
	if (b->count == 0 || a->count == BB_CHUNK_IDS)
		return bb_chunk_count(b);
	order_for_and(&a, &b);
	if (is_sparse(a))
		return filter(a, b, true, NULL);
	if (b->kind == BB_RUNS)
		return bb_kernels()->runs_count_and((BbArray){(const BbU16 *) a->bytes, bb_run_count(a)},
											(BbArray){(const BbU16 *) b->bytes, bb_run_count(b)});
	return bb_kernels()->bits_count_and(bb_chunk_as_bits(a, &space), b->bytes);
}

static void
intersect(BbChunk *value, const BbChunk *b, BbSpace *out)
{
	const BbChunk *a = value;
	BbSpace space;

	order_for_and(&a, &b);
	if (is_sparse(a))
		keep_filtered(value, a, b, true, out);
	else if (b->kind == BB_RUNS && bb_run_count(a) + bb_run_count(b) <= BB_MAX_MERGED_RUNS)
		*value = bb_runs_combine(BB_AND, a, b, out->runs);
	else
	{
		bb_kernels()->bits_combine(BB_AND, out->bytes, bb_chunk_as_bits(a, out),
								   bb_chunk_as_bits(b, &space));
		*value = bb_bitset_chunk(out->bytes);
	}
}

uint8_t *
bb_accumulator_bits(BbAccumulator *accumulator)
{
	BbChunk *value = &accumulator->value;
	uint8_t *bits = (uint8_t *) value->bytes;

	if (value->kind != BB_BITSET ||
		(bits != accumulator->spaces[0].bytes && bits != accumulator->spaces[1].bytes))
	{
		bits = bb_accumulator_spare(accumulator)->bytes;
		bb_chunk_to_bits(value, bits);
	}
	*value = bb_bitset_chunk(bits);
	return bits;
}

/* Settle the cases in which one side is empty or full. */
static bool
settle_at_once(BbChunk *value, BbOp op, const BbChunk *operand, BbSpace *out)
{
	bool widens = op == BB_OR || op == BB_XOR;
	bool value_full = value->count == BB_CHUNK_IDS;
	bool operand_full = operand->count == BB_CHUNK_IDS;

	if (op == BB_AND
			? value->count == 0 || operand_full
			: operand->count == 0 || (op == BB_OR && value_full) || (!widens && value->count == 0))
		return true;
	if (op == BB_AND_NOT && operand_full)
	{
		*value = bb_array_chunk(out->lows, 0);
		return true;
	}
	if (!(op == BB_AND ? operand->count == 0 || value_full
					   : value->count == 0 || (op == BB_OR && operand_full)))
		return false;
	*value = *operand;
	if (!operand->stored)
		value->bytes = memcpy(out->bytes, operand->bytes, operand->size);
	return true;
}

void
bb_accumulate(BbAccumulator *accumulator, BbOp op, const BbChunk *operand)
{
	BbChunk *value = &accumulator->value;
	BbSpace *out = bb_accumulator_spare(accumulator);

	if (settle_at_once(value, op, operand, out))
		return;
	if (op == BB_AND)
		intersect(value, operand, out);
	else if (combine_as_packed(value, op, operand, out))
		return;
	else if (merges_as_arrays(op, value, operand))
		bb_set_array(value, out->lows, merge_as_arrays(op, value, operand, out));
	else if (op == BB_AND_NOT && is_sparse(value))
		keep_filtered(value, value, operand, false, out);
	else if (!(is_sparse(value) && is_sparse(operand)) &&
			 most_runs(value) + most_runs(operand) <= BB_MAX_MERGED_RUNS)
		*value = merge_as_runs(op, value, operand, out);
	else if (value->kind == BB_BITSET && value->stored && operand->kind == BB_BITSET)
	{
		bb_kernels()->bits_combine(op, out->bytes, value->bytes, operand->bytes);
		*value = bb_bitset_chunk(out->bytes);
	}
	else
		bb_chunk_into_bits(op, operand, bb_accumulator_bits(accumulator));
}
