/* What the server's side adds to core/base/host.h. */
#ifndef BB_PG_HOST_H
#define BB_PG_HOST_H

#include "pg/compat.h"

#include "core/base/host.h"

/*
 * Run a job that takes nothing but memory. If it calls bb_fail, the error is saved in the given
 * context, as errsave does, and the result is 0.
 */
extern Datum bb_run_softly(Datum (*job)(const void *), const void *argument, struct Node *errors);

#endif
