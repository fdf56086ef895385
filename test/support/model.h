/* The plain model that bitmaps are tested against: a sorted array of distinct ids. */
#ifndef TEST_MODEL_H
#define TEST_MODEL_H

#include "core/bitmap/bitmap.h"

typedef struct Model
{
	int64_t *ids;
	size_t count;
	size_t capacity;
} Model;

/* Ids may be added in any order, and more than once, before the model is tidied. */
extern void model_add(Model *model, int64_t id);
extern void model_tidy(Model *model);
extern void model_free(Model *model);

extern Model model_combine(BbOp op, const Model *a, const Model *b);

/* As the arrays compare: -1, 0 or 1. */
extern int model_order(const Model *a, const Model *b);

/* How many members are below the id. */
extern size_t model_below(const Model *model, int64_t id);
extern bool model_has(const Model *model, int64_t id);

/* The shapes of one chunk: every encoding, and the borders between them. */
#define MODEL_SHAPES 20
extern void model_add_chunk(Model *model, int64_t key, int shape, uint64_t *seed);

/* Chunks of random shapes under keys that other random models share, with scattered ids or not. */
extern Model model_random(uint64_t *seed);

extern BbBuffer model_bitmap(const Model *model);
extern Model model_of(const BbSource *bitmap);

/* Whether the bytes are valid, and are those that building these members gives. It frees them. */
extern bool model_matches(const Model *model, BbBuffer bitmap);

#endif
