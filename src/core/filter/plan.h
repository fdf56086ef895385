/* The parameters of a filter, and the size that follows from them. */
#ifndef BB_FILTER_PLAN_H
#define BB_FILTER_PLAN_H

#include "core/filter/layer.h"

#define BB_DEFAULT_FPP 0.01
#define BB_LEAST_FPP 1e-10
#define BB_MOST_FPP 0.5

typedef struct BbRecipe
{
	const BbKind *kind; /* NULL in the shapeless filter */
	uint64_t capacity;	/* 0 while it is still to be fitted to the keys */
	double fpp;
} BbRecipe;

/* Past the size limit, the sizes are the sums over all shards. */
typedef struct BbPlan
{
	BbRecipe recipe;
	uint64_t bits;
	uint64_t bytes;
	uint64_t shards;
	uint32_t hashes;
} BbPlan;

/* Check a user's number, and give the parameter that it means. */
extern uint64_t bb_checked_capacity(double capacity);
extern double bb_checked_fpp(double fpp);

/* A layer with no table yet. */
extern BbLayer bb_plan_layer(const BbKind *kind, uint64_t capacity, double rate);

/* The size of a filter of one layer. */
extern uint64_t bb_plan_bytes(const BbRecipe *recipe);

extern BbPlan bb_plan(const BbRecipe *recipe);

/* The plan with the lowest rate that takes at most so many bytes. */
extern BbPlan bb_plan_for_size(const BbKind *kind, uint64_t capacity, double bytes);

#endif
