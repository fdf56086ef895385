#include "fuzz/bitmap_use.h"
#include "core/bitmap/fold.h"
#include "core/bitmap/iterator.h"
#include "core/bitmap/lookup.h"

/* A string of bits is as long as its greatest id, however few there are. */
#define MOST_BIT_STRING_ID ((int64_t) 1 << 22)

#define PROBES 8

typedef struct Subject
{
	BbSource source;
	bool modelled;
	Model model;
	uint64_t seed;
	BbReader reader;
	int64_t probes[PROBES]; /* ids at and near members */
	Model other_model;		/* a sound set with chunks under the same keys */
	BbSource other;
} Subject;

/* The model is consulted only if there is one; the operation must already have run. */
#define AGREES(condition) REQUIRE(!subject->modelled || (condition))

bool
has_members(BbBuffer bitmap, const Model *model)
{
	BbSource source = bb_buffer_source(&bitmap);

	bb_bitmap_validate(bitmap.data, bitmap.size);

	Model found = model_of(&source);

	return found.count == model->count &&
		   (found.count == 0 || memcmp(found.ids, model->ids, found.count * sizeof(int64_t)) == 0);
}

static Model
part_of(const Model *model, size_t start, size_t end)
{
	end = BB_MIN(end, model->count);
	return start >= end ? (Model){0} : (Model){.ids = model->ids + start, .count = end - start};
}

static Model
within(const Model *model, int64_t least, int64_t most)
{
	return part_of(model, model_below(model, least),
				   model_below(model, most) + model_has(model, most));
}

Model
small_model(int64_t least, int64_t most, uint64_t *seed)
{
	static const int64_t keys[] = {BB_MIN_KEY, -32768, -1, 0, 1, 5, 65535, BB_MAX_KEY};
	uint64_t spread = (uint64_t) 1 << (8 + test_random(seed) % 56);
	Model model = {0};

	for (uint64_t left = test_random(seed) % 3; left > 0; left--)
	{
		int64_t key = keys[test_random(seed) % (sizeof(keys) / sizeof(keys[0]))];

		model_add_chunk(&model, key, (int) (test_random(seed) % MODEL_SHAPES), seed);
	}
	for (uint64_t left = test_random(seed) % 300 >> test_random(seed) % 8; left > 0; left--)
		model_add(&model, (int64_t) (test_random(seed) % spread - spread / 4));
	model_tidy(&model);
	return within(&model, least, most);
}

static void
pick_probes(void *argument)
{
	Subject *subject = argument;
	BbReader *reader = &subject->reader;

	bb_reader_open(reader, &subject->source);
	for (size_t i = 0; i < PROBES && reader->cardinality > 0; i++)
	{
		uint64_t below = test_random(&subject->seed) % reader->cardinality;
		int64_t id = bb_bitmap_nth(reader, below);

		AGREES(id == subject->model.ids[below]);
		subject->probes[i] = (int64_t) ((uint64_t) id + i % 3 - 1);
	}
}

static void
navigate(Subject *subject)
{
	const Model *model = &subject->model;
	BbReader *reader = &subject->reader;

	for (size_t i = 0; i < PROBES; i++)
	{
		int64_t id = subject->probes[i];
		size_t below = model_below(model, id);
		size_t up_to = below + model_has(model, id);
		int64_t next;
		int64_t previous;
		bool contains = bb_bitmap_contains(reader, id);
		uint64_t rank = bb_bitmap_rank(reader, id);
		bool has_next = bb_bitmap_next(reader, id, &next);
		bool has_previous = bb_bitmap_previous(reader, id, &previous);

		AGREES(contains == (up_to > below) && rank == up_to);
		AGREES(has_next ? next == model->ids[below] : below == model->count);
		AGREES(has_previous ? previous == model->ids[up_to - 1] : up_to == 0);
	}
}

static void
look_up(Subject *subject)
{
	BbLookup lookup;
	bool found[PROBES];

	bb_lookup_open(&lookup, &subject->source, (double) (test_random(&subject->seed) % 20000),
				   1 << 20);
	bb_lookup_test(&lookup, subject->probes, PROBES, found);
	for (size_t i = 0; i < PROBES; i++)
		AGREES(found[i] == model_has(&subject->model, subject->probes[i]));
}

static void
iterate(Subject *subject)
{
	BbIterator iterator;
	size_t seen = 0;

	bb_iterator_open(&iterator, &subject->source);
	for (int64_t first, last;
		 seen <= MOST_MODELLED && bb_iterator_next_run(&iterator, &first, &last);)
	{
		AGREES(first == subject->model.ids[seen]);
		seen += (uint64_t) last - (uint64_t) first + 1;
		AGREES(last == subject->model.ids[seen - 1]);
	}
	AGREES(seen == subject->model.count);
	if (subject->reader.cardinality <= MOST_MODELLED)
	{
		Model drained = {bb_alloc(subject->reader.cardinality * sizeof(int64_t)), seen, 0};

		bb_iterator_open(&iterator, &subject->source);
		bb_iterator_drain(&iterator, drained.ids, sizeof(int64_t));
		AGREES(model_combine(BB_XOR, &drained, &subject->model).count == 0);
	}
}

static void
combine(Subject *subject)
{
	bool flip = test_random(&subject->seed) % 2;
	const Model *models[] = {&subject->model, &subject->other_model};
	BbOperand operands[2];

	operands[flip] = (BbOperand){.source = subject->source};
	operands[!flip] = (BbOperand){.source = subject->other};
	for (BbOp op = BB_AND; op <= BB_AND_NOT; op++)
	{
		BbTerm terms[] = {
			{0}, {.negated = op == BB_AND_NOT}, {2, op == BB_AND_NOT ? BB_AND : op, false}};
		BbExpression tree = {terms, 3, operands};
		bool as_tree = test_random(&subject->seed) % 2;
		Model wanted = model_combine(op, models[flip], models[!flip]);
		BbBuffer result = as_tree ? bb_evaluate_tree(tree) : bb_evaluate_pair(op, operands);
		uint64_t count =
			as_tree ? bb_evaluate_tree_count(tree) : bb_evaluate_pair_count(op, operands);
		BbReader readers[2];

		bb_reader_open(&readers[0], &operands[0].source);
		bb_reader_open(&readers[1], &operands[1].source);

		bool any = op == BB_AND		  ? bb_readers_overlap(&readers[0], &readers[1])
				   : op == BB_AND_NOT ? !bb_reader_is_subset(&readers[0], &readers[1])
									  : count > 0;

		AGREES(has_members(result, &wanted) && count == wanted.count && any == (count > 0));
	}
}

/* Here both sides of a kernel can be damaged. */
static void
combine_with_itself(Subject *subject)
{
	BbOp op = test_random(&subject->seed) % 4;
	BbOperand operands[2] = {{.source = subject->source}, {.source = subject->source}};
	BbBuffer result = bb_evaluate_pair(op, operands);

	AGREES(has_members(result, op == BB_AND || op == BB_OR ? &subject->model : &(Model){0}));
}

static void
cut(Subject *subject)
{
	uint64_t skip = test_random(&subject->seed) % (subject->reader.cardinality + 1);
	uint64_t take = test_random(&subject->seed) % 5000;
	BbOperand operands[2] = {{.source = subject->source},
							 bb_range_operand(subject->probes[0], subject->probes[1])};
	Model in_range = within(&subject->model, subject->probes[0], subject->probes[1]);
	Model in_page = part_of(&subject->model, skip, skip + take);
	BbBuffer range = bb_evaluate_pair(BB_AND, operands);
	BbBuffer page = bb_bitmap_slice(&subject->reader, skip, take, false);

	AGREES(has_members(range, &in_range) && has_members(page, &in_page));
}

static void
sample(Subject *subject)
{
	uint64_t count = test_random(&subject->seed) % 200;
	BbBuffer drawn = bb_bitmap_sample(&subject->reader, count, subject->seed);
	BbSource source = bb_buffer_source(&drawn);
	Model members = subject->modelled ? model_of(&source) : (Model){0};

	AGREES(members.count == BB_MIN(count, subject->model.count));
	AGREES(model_combine(BB_AND_NOT, &members, &subject->model).count == 0);
}

/* Towards zero, so that only a set with ids near both ends can overflow. */
static void
shift(Subject *subject)
{
	int64_t distance = (int64_t) (test_random(&subject->seed) % 200000);
	int64_t delta = subject->probes[1] < 0 ? distance : -distance;
	Model wanted = {0};

	for (size_t i = 0; i < subject->model.count; i++)
	{
		int64_t id;

		if (__builtin_add_overflow(subject->model.ids[i], delta, &id))
			return;
		model_add(&wanted, id);
	}

	BbBuffer shifted = bb_bitmap_shift(&subject->reader, delta);

	AGREES(has_members(shifted, &wanted));
}

static void
compare(Subject *subject)
{
	BbBuffer rebuilt = model_bitmap(&subject->model);
	BbSource twin = bb_buffer_source(&rebuilt);
	uint64_t hash = bb_bitmap_hash(&subject->source, 0);
	int order = bb_bitmap_compare(&subject->source, &subject->other);

	AGREES(order == model_order(&subject->model, &subject->other_model));
	AGREES(bb_bitmap_equal(&subject->source, &twin) && hash == bb_bitmap_hash(&twin, 0));
}

static void
count_twice(Subject *subject)
{
	BbFold fold = bb_fold_begin_at_least(2);

	bb_fold_add(&fold, &subject->source);
	bb_fold_add(&fold, &subject->other);
	bb_fold_borrow(&fold, &subject->source);
	bb_fold_compact(&fold);

	BbBuffer result = bb_fold_finish(&fold);

	AGREES(has_members(result, &subject->model));
}

const BbExchange *
format_of(uint64_t number)
{
	static const BbExchange *const formats[] = {&bb_roaring_uint32, &bb_roaring_int32,
												&bb_roaring64, &bb_redis, &bb_java_bitset};

	return formats[number % 5];
}

bool
is_bit_string(const BbExchange *format)
{
	return format == &bb_redis || format == &bb_java_bitset;
}

static void
exchange(Subject *subject)
{
	const BbExchange *format = format_of(test_random(&subject->seed));
	int64_t most = is_bit_string(format) ? MOST_BIT_STRING_ID : format->most;
	int64_t id;

	if (format != &bb_roaring64 && (bb_bitmap_previous(&subject->reader, format->least - 1, &id) ||
									bb_bitmap_next(&subject->reader, most + 1, &id)))
		format = &bb_roaring64;

	BbBuffer bytes = bb_bitmap_export(format, &subject->reader);

	bb_buffer_reserve(&bytes, 0);
	AGREES(has_members(format->import(format, bytes.data, bytes.size), &subject->model));
}

typedef struct Use
{
	Subject *subject;
	void (*operation)(Subject *subject);
} Use;

static void
run_use(void *argument)
{
	const Use *use = argument;

	bb_reader_open(&use->subject->reader, &use->subject->source);
	use->operation(use->subject);
}

void
use_bitmap(const BbSource *bitmap, bool valid)
{
	static void (*const operations[])(Subject *) = {
		navigate, look_up, iterate,		combine, combine_with_itself, cut, sample,
		shift,	  compare, count_twice, exchange};
	Subject state = {.source = *bitmap, .seed = bitmap->size};
	Subject *subject = &state;

	if (valid)
	{
		bb_reader_open(&state.reader, bitmap);
		state.seed += state.reader.cardinality;
		state.modelled = state.reader.cardinality <= MOST_MODELLED;
		state.model = state.modelled ? model_of(bitmap) : (Model){0};
		AGREES(state.model.count == state.reader.cardinality);
	}

	bool finished = fuzz_attempt(pick_probes, subject);

	AGREES(finished);
	model_add_chunk(&state.other_model, bb_key(state.probes[1]),
					(int) (test_random(&state.seed) % MODEL_SHAPES), &state.seed);

	BbBuffer other = model_bitmap(&state.other_model);

	state.other = bb_buffer_source(&other);
	for (size_t i = 0; i < sizeof(operations) / sizeof(operations[0]); i++)
	{
		finished = fuzz_attempt(run_use, &(Use){subject, operations[i]});
		AGREES(finished);
	}
}
