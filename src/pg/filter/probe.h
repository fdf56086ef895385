/* Membership tests of filters, for the scan node and the estimators. */
#ifndef BB_PROBE_H
#define BB_PROBE_H

#include "pg/compat.h"

#include "core/filter/filter.h"

/* bloom @> key and key <@ bloom. */
extern PGDLLEXPORT Datum bb_sql_bloom_contains(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bb_sql_bloom_contained_by(PG_FUNCTION_ARGS);

typedef struct BbProber BbProber;

/* For keys of this type, in the current memory context. The collation is the operator's. */
extern BbProber *bb_prober_create(Oid key_type, Oid collation);

/*
 * Test one or more keys, none of them null, against a filter that has its tables. The answers and
 * errors are the operator's. Nothing stays allocated in the caller's context.
 */
extern void bb_prober_test(BbProber *prober, const BbFilter *filter, const Datum *keys, int count,
						   bool *found);

/*
 * After a test: whether any other key would be tested against that filter quickly, with no error.
 */
extern bool bb_prober_is_harmless(const BbProber *prober);

typedef struct BbFilterEstimate
{
	double keys;
	double false_positive_rate;
} BbFilterEstimate;

/* Reads only the filter's header. */
extern BbFilterEstimate bb_filter_estimate(Datum filter);

#endif
