/* Expressions over bitmaps, as the planner's support functions recognise them. */
#ifndef BB_BITMAP_OPERATORS_H
#define BB_BITMAP_OPERATORS_H

#include "pg/compat.h"

/* The operator's symbol if the C function is behind &, |, # or -; else 0. */
extern char bb_operator_symbol(PGFunction function);

extern PGDLLEXPORT Datum bb_sql_bitmap_fusion_support(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bitmap_cardinality(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bitmap_evaluate(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bitmap_overlaps(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bitmap_contains(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bitmap_contained_by(PG_FUNCTION_ARGS);

#endif
