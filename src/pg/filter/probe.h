/* Membership tests of filters, for the scan node and the estimators. */
#ifndef BB_PROBE_H
#define BB_PROBE_H

#include "pg/compat.h"

/* bloom @> key and key <@ bloom. */
extern PGDLLEXPORT Datum bb_sql_bloom_contains(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bloom_contained_by(PG_FUNCTION_ARGS);

typedef struct BbProber BbProber;

/*
 * Copy a filter whole into the current memory context, which is where the prober lives and is
 * freed. The datum is not needed afterwards. The collation is the operator's input collation.
 */
extern BbProber *bb_prober_create(Datum filter, Oid key_type, Oid collation);

/*
 * Test any number of keys, none of them null. The answers and errors are the operator's, and errors
 * about the key's type wait for the first key. Nothing stays allocated in the caller's context.
 */
extern void bb_prober_test(BbProber *prober, const Datum *keys, int count, bool *found);

typedef struct BbFilterEstimate
{
	double keys;
	double false_positive_rate;
} BbFilterEstimate;

/* Reads only the filter's header. */
extern BbFilterEstimate bb_filter_estimate(Datum filter);

#endif
