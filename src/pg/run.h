/* The hook that sees each run of a query. */
#ifndef BB_RUN_H
#define BB_RUN_H

#include "pg/compat.h"

#include "nodes/execnodes.h"

extern void bb_run_init(void);

/* Whether the caller has asked the running query for only some of its rows. */
extern bool bb_run_is_partial(const EState *query);

#endif
