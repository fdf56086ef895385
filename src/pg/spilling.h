/*
 * Hashed grouping looks at its memory only when it adds a group. If all groups come in the first
 * rows and grow afterwards, it never spills. So each group that has come since any last grew is
 * taken to need the most that it could. Older ones are rare, or came one after another, and the
 * server sees what they take. Its later batches go by what the first one's groups took.
 */
#ifndef BB_SPILLING_H
#define BB_SPILLING_H

#include "pg/compat.h"

/*
 * For a transition function that has made a state, whose first argument after that is a key. The
 * state takes so many bytes for each distinct key, up to the most.
 */
extern void bb_expect_growth(FunctionCallInfo fcinfo, double key_size, double most_size);

/* For one whose state has had a few hundred keys. */
extern void bb_growth_shows(FunctionCallInfo fcinfo);

#endif
