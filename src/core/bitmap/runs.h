/* Set operations on two chunks of runs. The output needs room for the runs of both, and one more.
 */
#ifndef BB_RUNS_H
#define BB_RUNS_H

#include "core/bitmap/chunk.h"

extern BbChunk bb_runs_intersect(const BbChunk *a, const BbChunk *b, BbRun *out);

/* For any operation but BB_AND. */
extern BbChunk bb_runs_merge(BbOp op, const BbChunk *a, const BbChunk *b, BbRun *out);

#endif
