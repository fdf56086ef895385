/* Pruning a partition from within its own scan, by an exact runtime filter. */
#ifndef BB_JOIN_BOUNDS_H
#define BB_JOIN_BOUNDS_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

#include "core/base/host.h"

/* False only if the scan is of a partition whose bounds let the column have none of the ids. */
extern bool bb_partition_may_hold(ScanState *scan, const Var *column, const BbSource *ids);

#endif
