/* Operators, expressions and folds against the model. */
#include <stdio.h>

#include "core/bitmap/exchange.h"
#include "core/bitmap/fold.h"
#include "core/bitmap/formula.h"
#include "support/model.h"
#include "unit/check.h"

static void
check_expression(BbExpression expression, Model expected)
{
	CHECK(model_matches(&expected, bb_evaluate(expression)));
	CHECK(bb_evaluate_count(expression) == expected.count);
	CHECK(model_matches(&expected, bb_evaluate_tree(expression)));
	CHECK(bb_evaluate_tree_count(expression) == expected.count);
	model_free(&expected);
}

/* It frees the models. */
static void
check_pair(Model a, Model b, bool stored)
{
	BbBuffer bytes[2] = {model_bitmap(&a), model_bitmap(&b)};
	BbOperand operands[2];

	for (int i = 0; i < 2; i++)
		operands[i] =
			(BbOperand){.source = stored ? test_stored_source(bytes[i].data, bytes[i].size)
										 : bb_buffer_source(&bytes[i])};
	for (BbOp op = BB_AND; op <= BB_AND_NOT; op++)
	{
		BbTerm terms[] = {
			{0}, {.negated = op == BB_AND_NOT}, {2, op == BB_AND_NOT ? BB_AND : op, false}};
		Model expected = model_combine(op, &a, &b);
		BbReader readers[2];

		bb_reader_open(&readers[0], &operands[0].source);
		bb_reader_open(&readers[1], &operands[1].source);
		CHECK(op != BB_AND || bb_readers_overlap(&readers[0], &readers[1]) == (expected.count > 0));
		CHECK(op != BB_AND_NOT ||
			  bb_reader_is_subset(&readers[0], &readers[1]) == (expected.count == 0));
		bb_reader_close(&readers[0]);
		bb_reader_close(&readers[1]);
		check_expression((BbExpression){terms, 3, operands}, expected);
	}

	int order = model_order(&a, &b);

	CHECK(bb_bitmap_compare(&operands[0].source, &operands[1].source) == order);
	CHECK(bb_bitmap_equal(&operands[0].source, &operands[1].source) == (order == 0));
	CHECK((bb_bitmap_hash(&operands[0].source, 0) == bb_bitmap_hash(&operands[1].source, 0)) ==
		  (order == 0));
	model_free(&a);
	model_free(&b);
	bb_buffer_free(&bytes[0]);
	bb_buffer_free(&bytes[1]);
	CHECK(test_host.live_bytes == 0);
}

TEST(every_pair_of_chunk_shapes)
{
	uint64_t seed = 1;

	for (int pair = 0; pair < MODEL_SHAPES * MODEL_SHAPES; pair++)
	{
		Model a = {0};
		Model b = {0};

		model_add_chunk(&a, pair % 3 - 1, pair / MODEL_SHAPES, &seed);
		model_add_chunk(&b, pair % 3 - 1, pair % MODEL_SHAPES, &seed);
		check_pair(a, b, false);
	}
}

TEST(arrays_of_every_short_length)
{
	uint64_t seed = 2;

	for (int lengths = 0; lengths < 70 * 70; lengths++)
	{
		Model sets[2] = {0};

		for (int i = 0; i < lengths / 70 + lengths % 70; i++)
			model_add(&sets[i < lengths % 70], 65535 - (int64_t) (test_random(&seed) % 128 * 514));
		model_tidy(&sets[0]);
		model_tidy(&sets[1]);
		check_pair(sets[0], sets[1], false);
	}
}

TEST(random_pairs_in_memory_and_stored)
{
	uint64_t seed = 3;

	for (int round = 0; round < 120; round++)
	{
		Model a = model_random(&seed);

		check_pair(a, model_random(&seed), round % 2);
	}
}

TEST(sets_that_differ_in_at_most_one_id)
{
	uint64_t seed = 4;

	for (int round = 0; round < 80; round++)
	{
		Model a = model_random(&seed);
		Model b = {0};
		size_t dropped = round % 4 == 0 ? a.count - 1 : test_random(&seed) % (a.count * 5 / 4 + 1);

		for (size_t i = 0; i < a.count; i++)
			if (i != dropped)
				model_add(&b, a.ids[i]);
		check_pair(round % 3 ? a : b, round % 3 ? b : a, round % 2);
	}
}

typedef struct Drawing
{
	uint64_t seed;
	char text[4096];
	size_t length;
	BbOperand operands[256];
	size_t operand_count;
} Drawing;

static Model
draw_operand(Drawing *drawing, bool may_be_range)
{
	Model model = {0};
	BbOperand *operand = &drawing->operands[drawing->operand_count++];

	drawing->text[drawing->length++] = 'x';
	if (may_be_range && test_random(&drawing->seed) % 5 == 0)
	{
		int64_t first = (int64_t) (test_random(&drawing->seed) % 5) * 65535 - 131072;

		*operand =
			bb_range_operand(first, first + (int64_t) (test_random(&drawing->seed) % 4) * 65536 -
										1 + (int64_t) (test_random(&drawing->seed) % 3));
		for (int64_t id = first; id <= operand->last; id++)
			model_add(&model, id);
		return model;
	}
	model = model_random(&drawing->seed);

	BbBuffer bytes = model_bitmap(&model);

	*operand = (BbOperand){.source = test_stored_source(bytes.data, bytes.size)};
	return model;
}

/* Write a random formula, and give what it comes to. */
static Model
draw_formula(Drawing *drawing, int depth, bool may_be_range)
{
	if (depth == 0 || test_random(&drawing->seed) % 4 == 0)
		return draw_operand(drawing, may_be_range);

	BbOp family = test_random(&drawing->seed) % 3;

	drawing->text[drawing->length++] = '(';

	Model result = draw_formula(drawing, depth - 1, false);

	for (uint64_t left = 1 + test_random(&drawing->seed) % 3; left > 0; left--)
	{
		BbOp op = family == BB_AND && test_random(&drawing->seed) % 2 ? BB_AND_NOT : family;

		drawing->length +=
			(size_t) snprintf(drawing->text + drawing->length, 4, " %c ", "&|#-"[op]);

		Model operand = draw_formula(drawing, depth - 1, true);
		Model next = model_combine(op, &result, &operand);

		model_free(&result);
		model_free(&operand);
		result = next;
	}
	drawing->text[drawing->length++] = ')';
	return result;
}

static int
count_bytes(const char *text, int length)
{
	return length;
}

TEST(random_formulas)
{
	for (uint64_t round = 0; round < 200; round++)
	{
		Drawing drawing = {.seed = round};
		Model expected = draw_formula(&drawing, round < 40 ? 3 : 1, false);
		BbFormula formula = bb_formula_parse(drawing.text, drawing.length, count_bytes);

		CHECK(formula.operand_count == drawing.operand_count && formula.tag_count == 1);
		check_expression(bb_formula_expression(&formula, drawing.operands), expected);
		test_host_reset();
	}
}

/* Ids from 0 up to this are tallied in a plain array, to check folds against. */
#define UNIVERSE (3 * BB_CHUNK_IDS)

static void
feed(BbFold *fold, uint32_t *tallies, uint64_t *seed)
{
	Model model = {0};
	uint64_t way = test_random(seed) % 3;

	for (int64_t key = 0; key < 3; key++)
		if (fold->op == BB_AND)
			model_add_chunk(&model, key, test_random(seed) % 8 ? 18 : 11, seed);
		else if (test_random(seed) % 2)
			model_add_chunk(&model, key, (int) (test_random(seed) % MODEL_SHAPES), seed);
	for (size_t i = 0; i < model.count; i++)
		tallies[model.ids[i]]++;

	BbBuffer bytes = model_bitmap(&model);
	BbSource source = test_stored_source(bytes.data, bytes.size);

	if (way == 0 && fold->op != BB_AND)
		for (size_t i = model.count; i-- > 0;)
			bb_fold_add_id(fold, model.ids[i]);
	else if (way == 1)
		bb_fold_borrow(fold, &source);
	else
		bb_fold_add(fold, &source);
	model_free(&model);
}

TEST(folds_and_their_merging)
{
	uint64_t seed = 5;

	for (uint32_t round = 0; round < 24; round++)
	{
		uint32_t k = round % 2 ? round / 2 + 1 : 0;
		BbFold fold = k > 0 ? bb_fold_begin_at_least(k) : bb_fold_begin(round / 2 % 3);
		BbFold worker = fold;
		uint32_t *tallies = bb_alloc_zero((size_t) UNIVERSE * sizeof(uint32_t));
		uint32_t inputs = 2 + (uint32_t) (test_random(&seed) % (round % 6 == 5 ? 150 : 40));
		Model expected = {0};

		for (uint32_t i = 0; i < inputs; i++)
			feed(i % 3 ? &fold : &worker, tallies, &seed);
		bb_fold_compact(&worker);

		size_t size = bb_fold_saved_size(&worker);
		uint8_t *saved = bb_alloc(size);

		CHECK(bb_fold_save(&worker, saved) == size);

		BbSaved reading = {saved, size, true};

		bb_fold_absorb(&fold, &reading);
		CHECK(reading.left == 0);
		for (int64_t id = 0; id < UNIVERSE; id++)
			if (k > 0				? tallies[id] >= k
				: fold.op == BB_XOR ? tallies[id] % 2
									: tallies[id] >= (fold.op == BB_OR ? 1 : inputs))
				model_add(&expected, id);
		if (k > 1)
			bb_fold_compact(&fold);
		CHECK(bb_fold_count(&fold) == expected.count);
		CHECK(model_matches(&expected, bb_fold_result(&fold)));
		CHECK(model_matches(&expected, bb_fold_finish(&fold)));
		test_host_reset();
	}
}

TEST(a_fold_of_repeated_ids_stays_small)
{
	BbFold fold = bb_fold_begin(BB_OR);
	uint64_t seed = 6;

	for (int i = 0; i < 2000000; i++)
		bb_fold_add_id(&fold, (int64_t) (test_random(&seed) % 100) << 20);
	CHECK(bb_fold_count(&fold) == 100);
	CHECK(test_host.peak_bytes < (size_t) 256 * 1024);
}

TEST(counting_stored_sets_takes_memory_for_the_digits)
{
	BbBuffer bits = {0};
	uint64_t seed = 8;
	BbBuffer sets[8];

	for (size_t i = 0; i < 8; i++)
	{
		for (bits.size = 0; bits.size < (size_t) 1024 * 1024;)
			bb_store64(bb_buffer_extend(&bits, 8), test_random(&seed));

		const BbExchange *format = bb_exchange_named("bitset", 6);

		sets[i] = format->import(format, bits.data, bits.size);
	}

	BbFold fold = bb_fold_begin_at_least(100);
	size_t before = test_host.peak_bytes = test_host.live_bytes;

	for (size_t i = 0; i < 365; i++)
	{
		BbSource stored = test_stored_source(sets[i % 8].data, sets[i % 8].size);

		bb_fold_borrow(&fold, &stored);
	}
	bb_fold_compact(&fold);
	CHECK(test_host.peak_bytes - before < 20 * sets[0].size);

	/* Each set is there 45 or 46 times, so 100 takes three of the eight: 219 in 256 ids. */
	CHECK(bb_fold_count(&fold) * 256 / (8 * bits.size) - 218 <= 1);
}

TEST(an_intersection_reads_only_chunks_that_matter)
{
	Model large = {0};
	uint64_t seed = 7;
	int64_t ids[] = {70000, 5000000, 9000000};

	for (int64_t key = 0; key < 200; key++)
		model_add_chunk(&large, key, 10, &seed);

	BbBuffer bytes = model_bitmap(&large);
	BbBuffer small = bb_bitmap_from_ids(ids, 3);
	BbOperand operands[2] = {{.source = test_stored_source(bytes.data, bytes.size)},
							 {.source = bb_buffer_source(&small)}};

	CHECK(bb_evaluate_pair_count(BB_AND, operands) == (uint64_t) model_has(&large, ids[0]) +
														  model_has(&large, ids[1]) +
														  model_has(&large, ids[2]));
	CHECK(test_host.fetched_bytes < bytes.size / 50);
}
