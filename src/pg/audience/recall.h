/*
 * A join calls audience() again for each row when the formula comes from another table. So a call
 * site keeps its results for as long as nothing that they depend on can have changed.
 */
#ifndef BB_AUDIENCE_RECALL_H
#define BB_AUDIENCE_RECALL_H

#include "pg/compat.h"

/* For a strict function of a source, and perhaps of a text or name and a boolean. It takes
 * fn_extra. */
extern Datum bb_recall(FunctionCallInfo fcinfo, PGFunction compute);

#endif
