/* The saved states of aggregates, as another server sends them. What is taken must give a valid
 * value. */
#include "core/bitmap/bitmap.h"
#include "core/bitmap/fold.h"
#include "core/bsi/sum.h"
#include "core/countmin/countmin.h"
#include "core/filter/builder.h"
#include "fuzz/harness.h"

/* A few bytes can ask for a table of any size, as an aggregate's parameters can. */
#define MOST_CAPACITY 100000

enum
{
	FOLD,
	SUM,
	BUILDER,
	SKETCH,
	STATE_COUNT
};

static const BbKeyType numbers = {{BB_FAMILY_NUMBER}};

static BbFold
begin_fold(uint8_t variant)
{
	return variant < 128 ? bb_fold_begin((BbOp) (variant / STATE_COUNT % 3))
						 : bb_fold_begin_at_least(variant / STATE_COUNT % 8 + 1);
}

static BbBuffer
saved_fold(uint8_t variant, uint32_t count, uint64_t *seed)
{
	BbFold fold = begin_fold(variant).op == BB_AND ? bb_fold_begin(BB_OR) : begin_fold(variant);
	BbBuffer saved = {0};

	for (uint32_t i = 0; i < count; i++)
		bb_fold_add_id(&fold, (int64_t) (test_random(seed) % 50 * 9000));
	bb_fold_compact(&fold);
	bb_fold_save(&fold, bb_buffer_extend(&saved, bb_fold_saved_size(&fold)));
	return saved;
}

static BbBuffer
saved_sum(uint8_t variant, uint32_t count, uint64_t *seed)
{
	BbSum sum = {0};
	BbBuffer saved = {0};

	for (uint32_t i = 0; i < count; i++)
		bb_sum_add_pair(&sum, (int64_t) (test_random(seed) % 50),
						(BbDecimal){(int64_t) test_random(seed) >> variant / STATE_COUNT, 1});
	bb_sum_compact(&sum);
	bb_sum_save(&sum, bb_buffer_extend(&saved, bb_sum_saved_size(&sum)));
	return saved;
}

static BbBuffer
saved_builder(uint8_t variant, uint32_t count, uint64_t *seed)
{
	static const char *const kinds[] = {"blocked", "classic", "counting", "cuckoo", "ribbon"};
	BbBuilder builder;

	bb_builder_init(&builder, &(BbRecipe){bb_kind_named(kinds[variant % 5]),
										  (uint64_t) variant / 64 * 1000, 0.01});
	builder.key_type = numbers;
	for (uint32_t i = 0; i < count; i++)
	{
		if (bb_builder_is_full(&builder))
			bb_builder_make_room(&builder);
		bb_builder_put(&builder, (BbHash){test_random(seed), test_random(seed)});
	}
	bb_builder_settle(&builder);
	return bb_builder_pack(&builder);
}

static BbBuffer
saved_sketch(uint8_t variant, uint32_t count, uint64_t *seed)
{
	BbCountmin sketch = bb_countmin_create(1.0 / (2 + variant), 0.1);

	sketch.key_type = numbers;
	for (uint32_t i = 0; i < count; i++)
		bb_countmin_add(&sketch, test_random(seed), i);
	return bb_countmin_pack(&sketch);
}

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	static BbBuffer (*const makers[])(uint8_t, uint32_t, uint64_t *) = {
		saved_fold, saved_sum, saved_builder, saved_sketch};

	return makers[variant % STATE_COUNT](
		variant, 1 + (uint32_t) (test_random(seed) % (2U << test_random(seed) % 13)), seed);
}

typedef struct Attempt
{
	const FuzzInput *input;
	BbBuffer result;
	void (*validate)(const uint8_t *bytes, size_t size);
} Attempt;

static BbBuffer
built_twice(BbSaved *saved)
{
	BbPackedBuilder packed = bb_builder_unpack(saved);
	BbBuilder builder;

	bb_saved_require(packed.recipe.capacity <= MOST_CAPACITY);
	bb_builder_init(&builder, &packed.recipe);
	builder.key_type = packed.key_type;
	bb_builder_absorb(&builder, &packed);
	bb_builder_absorb(&builder, &packed);
	bb_builder_settle(&builder);
	return bb_builder_finish(&builder);
}

static void
absorb(void *argument)
{
	Attempt *attempt = argument;
	BbSaved saved = {attempt->input->bytes, attempt->input->size, true};
	BbSaved again = saved;
	BbFold fold = begin_fold(attempt->input->variant);
	BbSum sum = {0};
	BbCountmin sketch = {0};

	switch (attempt->input->variant % STATE_COUNT)
	{
		case FOLD:
			bb_fold_absorb(&fold, &saved);
			bb_fold_absorb(&fold, &again);
			bb_fold_compact(&fold);
			attempt->result = bb_fold_result(&fold);
			attempt->validate = bb_bitmap_validate;
			break;
		case SUM:
			bb_sum_absorb(&sum, &saved);
			bb_sum_absorb(&sum, &again);
			attempt->result = bb_sum_finish(&sum);
			attempt->validate = bb_bsi_validate;
			break;
		case BUILDER:
			attempt->result = built_twice(&saved);
			attempt->validate = bb_filter_validate;
			break;
		default:
			bb_countmin_absorb_packed(&sketch, &saved);
			bb_saved_require(sketch.width <= MOST_CAPACITY / 100);
			bb_countmin_absorb_packed(&sketch, &again);
			attempt->result = bb_countmin_write(&sketch);
			attempt->validate = bb_countmin_validate;
			break;
	}
}

void
fuzz_test(const FuzzInput *input)
{
	Attempt attempt = {.input = input};

	if (fuzz_attempt(absorb, &attempt))
		attempt.validate(attempt.result.data, attempt.result.size);
}
