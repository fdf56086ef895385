/*
 * The extension, with a cancel that arrives at a chosen one of its own checks for it.
 *
 * modules.mk links this file with the extension's objects, and diverts the two symbols that
 * CHECK_FOR_INTERRUPTS uses. The server's checks are not diverted, so they do not count. A
 * connection can load this library or the extension's, but not both.
 */
#include "pg/compat.h"

#include <signal.h>

#include "miscadmin.h"

extern volatile sig_atomic_t __real_InterruptPending;
extern volatile sig_atomic_t __wrap_InterruptPending;
extern void __real_ProcessInterrupts(void);
extern void __wrap_ProcessInterrupts(void);

volatile sig_atomic_t __wrap_InterruptPending = true;

static int64 checks_left;

void
__wrap_ProcessInterrupts(void)
{
	if (checks_left > 0 && --checks_left == 0)
		(void) raise(SIGINT);
	if (__real_InterruptPending)
		__real_ProcessInterrupts();
}

/* cancel_at_check(bigint): counted from now, and from 1. */
BB_SQL_FUNCTION(cancel_at_check);
Datum
cancel_at_check(PG_FUNCTION_ARGS)
{
	checks_left = PG_GETARG_INT64(0);
	PG_RETURN_VOID();
}

/* in_memory(anyelement): a value of variable length, fetched by the server. */
BB_SQL_FUNCTION(in_memory);
Datum
in_memory(PG_FUNCTION_ARGS)
{
	PG_RETURN_POINTER(PG_GETARG_VARLENA_P(0));
}
