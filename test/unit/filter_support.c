#include <math.h>

#include "core/simd/level.h"
#include "unit/filter_support.h"

const BbKeyType number_keys = {{BB_FAMILY_NUMBER}};

BbHash
hash_of(const BbKind *kind, uint64_t key)
{
	return kind->hash_words == 2 ? bb_murmur_word(key) : (BbHash){bb_hash_word(key), 0};
}

void
start_builder(BbBuilder *builder, BbRecipe recipe)
{
	bb_builder_init(builder, &recipe);
	builder->key_type = number_keys;
}

void
feed(BbBuilder *builder, uint64_t first, uint64_t end)
{
	for (uint64_t key = first; key < end; key++)
	{
		if (bb_builder_is_full(builder))
			bb_builder_make_room(builder);
		bb_builder_put(builder, hash_of(builder->recipe.kind, key));
	}
}

BbBuffer
finish(BbBuilder *builder)
{
	bb_builder_settle(builder);
	return bb_builder_finish(builder);
}

BbFilter
loaded(BbBuffer value)
{
	BbSource source = bb_buffer_source(&value);

	bb_filter_validate(value.data, value.size);

	BbFilter filter = bb_filter_load(&source);

	bb_buffer_free(&value);
	return filter;
}

BbFilter
stored(BbFilter *filter)
{
	BbBuffer value = bb_filter_write(filter);

	bb_filter_free(filter);
	return loaded(value);
}

BbFilter
built(BbRecipe recipe, uint64_t first, uint64_t end)
{
	BbBuilder builder;

	start_builder(&builder, recipe);
	feed(&builder, first, end);

	BbFilter filter = loaded(finish(&builder));

	bb_builder_free(&builder);
	return filter;
}

BbFilter
empty(BbRecipe recipe)
{
	BbFilter filter = bb_filter_create(&recipe);

	filter.key_type = number_keys;
	return filter;
}

static size_t
hash_batch(const BbKind *kind, uint64_t first, uint64_t end, uint64_t *hashes)
{
	size_t count = BB_MIN(end - first, BB_HASH_BATCH);

	for (size_t i = 0; i < count; i++)
		bb_hash_put(hashes, i, kind->hash_words, hash_of(kind, first + i));
	return count;
}

void
add(BbFilter *filter, uint64_t first, uint64_t end)
{
	uint64_t hashes[2 * BB_HASH_BATCH];

	for (; first < end; first += BB_HASH_BATCH)
		bb_filter_add(filter, hashes, hash_batch(filter->recipe.kind, first, end, hashes));
}

uint64_t
count_present(const BbFilter *filter, uint64_t first, uint64_t end)
{
	uint64_t hashes[2 * BB_HASH_BATCH];
	bool found[BB_HASH_BATCH];
	uint64_t present = 0;

	for (; first < end; first += BB_HASH_BATCH)
	{
		size_t count = hash_batch(filter->recipe.kind, first, end, hashes);

		bb_filter_probe(filter, hashes, count, found);
		for (size_t i = 0; i < count; i++)
			present += found[i];
	}
	return present;
}

bool
holds_all(const BbFilter *filter, uint64_t first, uint64_t end)
{
	return count_present(filter, first, end) == end - first;
}

double
measured_rate(const BbFilter *filter, uint64_t probes)
{
	return (double) count_present(filter, ABSENT, ABSENT + probes) / (double) probes;
}

bool
is_within(double measured, double promised, double probes)
{
	return measured <= promised + 4 * sqrt(promised / probes);
}

bool
same_bytes(BbBuffer a, BbBuffer b)
{
	return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

bool
is_spare_level(void)
{
	return bb_simd_level != bb_simd_best_level();
}
