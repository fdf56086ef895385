/* The hook that sees each planning of a statement. */
#ifndef BB_PLANNING_H
#define BB_PLANNING_H

#include "pg/compat.h"

extern void bb_planning_init(void);

/* Whether the plan that is being made is for a cursor. False if its making loaded the library. */
extern bool bb_planning_is_for_cursor(void);

#endif
