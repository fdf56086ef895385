/* Set operations on two chunks of runs. */
#ifndef BB_RUNS_H
#define BB_RUNS_H

#include "core/bitmap/chunk.h"

/* Of both together. */
#define BB_MAX_MERGED_RUNS 2040

/* The output needs room for the runs of both, and BB_KERNEL_SLACK bytes more. */
extern BbChunk bb_runs_combine(BbOp op, const BbChunk *a, const BbChunk *b, BbRun *out);

#endif
