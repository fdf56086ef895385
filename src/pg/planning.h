/* The hook that sees each planning of a statement. */
#ifndef BB_PLANNING_H
#define BB_PLANNING_H

#include "pg/compat.h"

extern void bb_planning_init(void);

/* Whether the hook has seen the statement that is being planned: not if that loaded the library. */
extern bool bb_planning_is_hooked(void);

/* Whether its plan is for a cursor. False if the hook has not seen it. */
extern bool bb_planning_is_for_cursor(void);

#endif
