/*
 * A filter's binary form, validated or damaged, and Guava's bytes. A valid filter must never lose a
 * key, and all that is made from it must be valid too, or it could be dumped but not restored.
 */
#include "core/filter/builder.h"
#include "core/filter/guava.h"
#include "fuzz/harness.h"

#define KEYS 100

/* A list's table takes the memory that its entry asks for. */
#define MOST_EXPORTED_CELLS 100000

typedef struct Subject
{
	BbSource source;
	bool valid;
	uint64_t seed;
	uint64_t hashes[2 * KEYS];
	bool held[KEYS];
	BbFilter filter;
	void (*operation)(struct Subject *subject);
} Subject;

#define AGREES(condition) REQUIRE(!subject->valid || (condition))

static const BbKeyType numbers = {{BB_FAMILY_NUMBER}};

static bool
is_guava(uint8_t variant)
{
	return variant % 8 == 0;
}

/* Every filter starts with the same keys, so that the probes find some. */
static BbHash
key_hash(uint64_t key)
{
	return (BbHash){bb_hash_word(key), bb_hash_word(~key)};
}

static BbBuffer
build(const BbKind *kind, uint64_t *seed)
{
	static const double rates[] = {0.5, 0.1, 0.01, 1e-4, 1e-7, 1e-10};
	BbRecipe recipe = {kind, test_random(seed) % 2 ? 1000 : 1 + test_random(seed) % 200,
					   rates[test_random(seed) % 6]};
	BbBuilder builder;

	bb_builder_init(&builder, &recipe);
	builder.key_type = numbers;
	for (uint64_t key = 0, count = 1 + test_random(seed) % 300; key < count; key++)
	{
		if (bb_builder_is_full(&builder))
			bb_builder_make_room(&builder);
		bb_builder_put(&builder, key_hash(2 * key));
	}
	bb_builder_settle(&builder);
	return bb_builder_finish(&builder);
}

BbBuffer
fuzz_generate(uint8_t variant, uint64_t *seed)
{
	static const BbKind *const kinds[] = {&bb_kind_blocked, &bb_kind_classic, &bb_kind_counting,
										  &bb_kind_cuckoo, &bb_kind_ribbon};
	BbBuffer value = build(is_guava(variant) ? &bb_kind_classic : kinds[variant % 5], seed);
	BbSource source = bb_buffer_source(&value);

	return is_guava(variant) ? bb_guava_export(&source, "long") : value;
}

static size_t
hash_words(const BbFilter *filter)
{
	return filter->recipe.kind != NULL ? filter->recipe.kind->hash_words : 1;
}

static void
check_written(Subject *subject, bool keeps_keys)
{
	BbBuffer value = bb_filter_write(&subject->filter);
	BbSource source = bb_buffer_source(&value);

	if (!subject->valid)
		return;
	bb_filter_validate(value.data, value.size);

	BbFilter filter = bb_filter_load(&source);

	for (size_t i = 0; keeps_keys && i < KEYS; i++)
		REQUIRE(!subject->held[i] || bb_filter_contains(&filter, NULL, key_hash(i)));
}

static void
probe(Subject *subject)
{
	BbFilter opened = {0};
	BbWindow window;
	BbFilterSummary summary = bb_filter_summary(&subject->filter);
	double keys = bb_filter_census(&subject->filter).keys;

	AGREES(keys >= 0 && keys < 0x1p63 && summary.rate >= 0 && summary.rate <= 1);
	REQUIRE(strlen(bb_key_type_name(&subject->filter.key_type).text) > 0);
	bb_window_open(&window, &subject->source);
	bb_filter_open(&opened, &window);
	for (size_t i = 0; i < KEYS; i++)
	{
		bool in_place = bb_filter_contains(&opened, &window, key_hash(i));

		AGREES(in_place == subject->held[i]);
	}
	check_written(subject, true);
}

static void
add(Subject *subject)
{
	size_t count = test_random(&subject->seed) % KEYS;

	bb_key_type_unify(&subject->filter.key_type, &numbers);
	bb_filter_add(&subject->filter, subject->hashes, count);
	memset(subject->held, true, count);
	check_written(subject, true);
}

/* Keys that only test present may be removed here, so others may be lost. */
static void
take_back(Subject *subject)
{
	for (size_t i = 0; i < KEYS; i += 3)
		bb_filter_remove(&subject->filter, key_hash(i));
	check_written(subject, false);
}

static void
rotate(Subject *subject)
{
	bb_filter_rotate(&subject->filter,
					 1 + (int64_t) (test_random(&subject->seed) % BB_MOST_LAYERS));
	check_written(subject, false);
}

/* The filter itself, which has the same shapes, or a sound one of its kind. */
static BbFilter
partner(Subject *subject, bool itself)
{
	if (itself || subject->filter.recipe.kind == NULL)
		return bb_filter_load(&subject->source);

	BbBuffer value = build(subject->filter.recipe.kind, &subject->seed);
	BbSource source = bb_buffer_source(&value);

	return bb_filter_load(&source);
}

static void
unite(Subject *subject)
{
	BbFilter other = partner(subject, test_random(&subject->seed) % 2);

	for (size_t i = 0; i < KEYS; i++)
		subject->held[i] |= bb_filter_contains(&other, NULL, key_hash(i));
	bb_filter_unite_checked(&subject->filter, &other);
	check_written(subject, true);
}

static void
intersect(Subject *subject)
{
	BbFilter other = partner(subject, test_random(&subject->seed) % 2);

	for (size_t i = 0; i < KEYS; i++)
		subject->held[i] &= bb_filter_contains(&other, NULL, key_hash(i));
	bb_filter_check_intersect(&subject->filter, &other);
	bb_filter_intersect(&subject->filter, &other);
	bb_filter_collapse(&subject->filter);
	check_written(subject, true);
}

static void
pass_through_guava(Subject *subject)
{
	if (subject->filter.layer_count > 0 &&
		subject->filter.layers[0].shape.cells > MOST_EXPORTED_CELLS)
		return;

	BbBuffer bytes = bb_guava_export(&subject->source, "long");
	BbBuffer value = bb_guava_import(bytes.data, bytes.size, "long");
	BbSource source = bb_buffer_source(&value);

	subject->filter = bb_filter_load(&source);
	check_written(subject, true);
}

static void
run_operation(void *argument)
{
	Subject *subject = argument;

	subject->filter = bb_filter_load(&subject->source);
	for (size_t i = 0; i < KEYS; i++)
		bb_hash_put(subject->hashes, i, hash_words(&subject->filter), key_hash(i));
	bb_filter_probe(&subject->filter, subject->hashes, KEYS, subject->held);
	subject->operation(subject);
}

static void
validate(void *argument)
{
	const FuzzInput *input = argument;

	bb_filter_validate(input->bytes, input->size);
}

static void
import_guava(void *argument)
{
	BbSource *source = argument;
	BbBuffer value = bb_guava_import(source->data, source->size, "long");
	BbSource imported = bb_buffer_source(&value);
	BbBuffer again = bb_guava_export(&imported, "long");

	REQUIRE(again.size == source->size && memcmp(again.data, source->data, again.size) == 0);
	*source = imported;
}

void
fuzz_test(const FuzzInput *input)
{
	static void (*const operations[])(Subject *) = {probe, add,		  take_back,		 rotate,
													unite, intersect, pass_through_guava};
	Subject subject = {.valid = !input->damaged || is_guava(input->variant),
					   .seed = input->variant};

	if (is_guava(input->variant))
	{
		subject.source = (BbSource){.data = input->bytes, .size = input->size};
		if (!fuzz_attempt(import_guava, &subject.source))
			return;
		bb_filter_validate(subject.source.data, subject.source.size);
	}
	else
	{
		subject.source = fuzz_sealed_source(input, 'F');
		if (subject.valid && !fuzz_attempt(validate, (void *) input))
			return;
	}
	for (size_t i = 0; i < sizeof(operations) / sizeof(operations[0]); i++)
	{
		subject.operation = operations[i];

		/* A kind may refuse an operation, but valid bytes must stay valid. */
		if (!fuzz_attempt(run_operation, &subject))
			REQUIRE(!subject.valid || test_host.fault != BB_BAD_BYTES);
	}
}
