/* What the aggregates over bitmaps share, in aggregates.c. */
#ifndef BB_BITMAP_FOLDING_H
#define BB_BITMAP_FOLDING_H

#include "pg/aggregate.h"
#include "pg/bitmap/arguments.h"

#include "core/bitmap/fold.h"

/* Add a bitmap argument to a fold that lives in the aggregate's memory. */
extern void bb_fold_add_arg(BbFold *fold, FunctionCallInfo fcinfo, int number);

#endif
