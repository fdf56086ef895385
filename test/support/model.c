#include <stdlib.h>

#include "core/bitmap/iterator.h"
#include "support/host.h"
#include "support/model.h"

void
model_add(Model *model, int64_t id)
{
	if (model->count == model->capacity)
	{
		model->capacity = 2 * model->capacity + 16;
		model->ids = bb_realloc(model->ids, model->capacity * sizeof(int64_t));
	}
	model->ids[model->count++] = id;
}

static int
compare_ids(const void *a, const void *b)
{
	return (*(const int64_t *) a > *(const int64_t *) b) -
		   (*(const int64_t *) a < *(const int64_t *) b);
}

void
model_tidy(Model *model)
{
	size_t kept = 0;

	if (model->count > 0)
		qsort(model->ids, model->count, sizeof(int64_t), compare_ids);
	for (size_t i = 0; i < model->count; i++)
		if (i == 0 || model->ids[i] != model->ids[i - 1])
			model->ids[kept++] = model->ids[i];
	model->count = kept;
}

void
model_free(Model *model)
{
	bb_free(model->ids);
	*model = (Model){0};
}

Model
model_combine(BbOp op, const Model *a, const Model *b)
{
	Model result = {0};

	for (size_t i = 0, j = 0; i < a->count || j < b->count;)
	{
		bool in_a = j == b->count || (i < a->count && a->ids[i] <= b->ids[j]);
		bool in_b = i == a->count || (j < b->count && b->ids[j] <= a->ids[i]);

		if (op == BB_AND ? in_a && in_b : op == BB_XOR ? in_a != in_b : op == BB_OR || !in_b)
			model_add(&result, in_a ? a->ids[i] : b->ids[j]);
		i += in_a;
		j += in_b;
	}
	return result;
}

int
model_order(const Model *a, const Model *b)
{
	for (size_t i = 0; i < a->count && i < b->count; i++)
		if (a->ids[i] != b->ids[i])
			return a->ids[i] < b->ids[i] ? -1 : 1;
	return (a->count > b->count) - (a->count < b->count);
}

size_t
model_below(const Model *model, int64_t id)
{
	size_t low = 0;

	for (size_t high = model->count; low < high;)
		if (model->ids[(low + high) / 2] < id)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

bool
model_has(const Model *model, int64_t id)
{
	size_t place = model_below(model, id);

	return place < model->count && model->ids[place] == id;
}

void
model_add_chunk(Model *model, int64_t key, int shape, uint64_t *seed)
{
	/* So many runs of up to such a length, starting anywhere in a window. */
	static const struct
	{
		uint32_t runs, longest, window;
	} shapes[MODEL_SHAPES] = {
		{1, 1, 65536},	  {3, 1, 8},		 {17, 1, 65536},   {40, 1, 100},	 {200, 1, 65536},
		{430, 1, 65536},  {600, 1, 2000},	 {1300, 1, 65536}, {4230, 1, 65536}, {4300, 1, 9000},
		{9000, 1, 65536}, {60000, 1, 65536}, {1, 3000, 65536}, {20, 300, 65536}, {300, 6, 65536},
		{2200, 9, 65536}, {900, 1, 30000},	 {0, 0, 65536},	   {0, 0, 65536},	 {2, 1, 65536},
	};
	enum
	{
		WITH_FULL_BLOCK = 16,
		FULL,
		NEARLY_FULL,
		WITH_BOTH_ENDS
	};
	static bool members[BB_CHUNK_IDS];
	uint32_t window = shapes[shape].window;
	uint32_t start = test_random(seed) % 2 ? BB_CHUNK_IDS - window : 0;

	memset(members, shape == FULL || shape == NEARLY_FULL, sizeof(members));
	for (uint32_t run = 0; run < shapes[shape].runs; run++)
	{
		uint32_t first = start + (uint32_t) (test_random(seed) % window);
		uint32_t length = 1 + (uint32_t) (test_random(seed) % shapes[shape].longest);

		memset(members + first, true, BB_MIN(length, BB_CHUNK_IDS - first));
	}
	if (shape == WITH_FULL_BLOCK)
		memset(members + 512, true, 256);
	if (shape == NEARLY_FULL)
		members[test_random(seed) % 3 * 65535 / 2] = false;
	if (shape == WITH_BOTH_ENDS)
		members[0] = members[BB_CHUNK_IDS - 1] = true;
	for (uint32_t low = 0; low < BB_CHUNK_IDS; low++)
		if (members[low])
			model_add(model, bb_id(key, low));
}

Model
model_random(uint64_t *seed)
{
	static const int64_t keys[] = {BB_MIN_KEY, -65537, -2, -1, 0, 1, 2, 300, 65536, BB_MAX_KEY};
	Model model = {0};
	Model scattered = {0};
	uint64_t rarity = 2 + test_random(seed) % 8;
	uint64_t spread = (uint64_t) 1 << (18 + test_random(seed) % 46);

	for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++)
		if (test_random(seed) % rarity == 0)
			model_add_chunk(&model, keys[i], (int) (test_random(seed) % MODEL_SHAPES), seed);
	for (uint64_t left = test_random(seed) % 2 * (test_random(seed) % 3000); left > 0; left--)
		model_add(&scattered, (int64_t) (test_random(seed) % spread - spread / 4));
	model_tidy(&scattered);

	Model all = model_combine(BB_OR, &model, &scattered);

	model_free(&model);
	model_free(&scattered);
	return all;
}

BbBuffer
model_bitmap(const Model *model)
{
	BbBuffer roomy = bb_bitmap_from_sorted(model->ids, model->count);
	BbSource source = bb_buffer_source(&roomy);

	/* An exact fit, so that a sanitizer sees any read past the end. */
	BbBuffer exact = bb_buffer_copy(&source);

	bb_buffer_free(&roomy);
	return exact;
}

Model
model_of(const BbSource *bitmap)
{
	Model model = {0};
	BbIterator members;

	bb_iterator_open(&members, bitmap);
	for (int64_t id; bb_iterator_next(&members, &id);)
		model_add(&model, id);
	bb_iterator_close(&members);
	return model;
}

bool
model_matches(const Model *model, BbBuffer bitmap)
{
	BbSource source = bb_buffer_source(&bitmap);

	bb_bitmap_validate(bitmap.data, bitmap.size);

	Model found = model_of(&source);
	BbBuffer built = model_bitmap(model);
	bool same =
		found.count == model->count &&
		(found.count == 0 || memcmp(found.ids, model->ids, found.count * sizeof(int64_t)) == 0) &&
		built.size == bitmap.size && memcmp(built.data, bitmap.data, built.size) == 0;

	model_free(&found);
	bb_buffer_free(&built);
	bb_buffer_free(&bitmap);
	return same;
}
