/*
 * Finding the extension's own objects. They are looked up each time, beside a function that is
 * known to be ours, so that neither search_path nor moving or dropping the extension can mislead.
 */
#ifndef BB_CATALOG_H
#define BB_CATALOG_H

#include "pg/compat.h"

/* InvalidOid if there is no such object. */
extern Oid bb_sibling_type(Oid our_function, const char *name);
extern Oid bb_sibling_function(Oid our_function, const char *name, int argument_count,
							   const Oid *argument_types);

/* The operator of this name that a function of ours with two arguments implements. */
extern Oid bb_operator_of(Oid our_function, const char *name);

/* The C function behind a SQL function that has the given support function; else NULL. */
extern PGFunction bb_supported_function(Oid function, PGFunction support);

/* The C function behind a SQL function. It may load a library. */
extern PGFunction bb_function_address(Oid function);

#endif
