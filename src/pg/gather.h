/* Stepping in just before a Gather node starts its workers. */
#ifndef BB_GATHER_H
#define BB_GATHER_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

extern void bb_watch_gathers(PlanState *plan);

#endif
