#include "pg/audience/recall.h"

#include "access/xact.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "pgtime.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/hsearch.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "core/key/hash.h"
#include "pg/audience/writes.h"

/* What a call site may keep, unless work_mem is more. */
#define LEAST_BUDGET ((size_t) 64 * 1024 * 1024)

/* While xmax is the same, a snapshot's lists of transactions can only get shorter. */
typedef struct Moment
{
	uint64 parts[12];
} Moment;

typedef struct Known
{
	XXH128_hash_t arguments;
	Datum value;
} Known;

typedef struct Site
{
	Moment moment;
	Oid *types;
	bool gives_value;	  /* rather than a pointer */
	MemoryContext memory; /* NULL while it keeps nothing */
	HTAB *results;
} Site;

static Moment
present_moment(void)
{
	Snapshot snapshot = GetActiveSnapshot();

	return (Moment){{snapshot->xmax, snapshot->xcnt, (uint64) snapshot->subxcnt, snapshot->curcid,
					 GetCurrentSubTransactionId(), (uint64) GetCurrentStatementStartTimestamp(),
					 bb_writes_version(), bb_definitions_version(), GetUserId(),
					 (uintptr_t) session_timezone, (uint64) DateOrder, (uint64) IntervalStyle}};
}

static XXH128_hash_t
hash_arguments(FunctionCallInfo fcinfo, const Oid *types)
{
	uint64 seed = (uint64) PG_GETARG_OID(0) << 1 | (PG_NARGS() > 2 && PG_GETARG_BOOL(2));
	const text *string = PG_NARGS() < 2		   ? NULL
						 : types[1] == NAMEOID ? cstring_to_text(NameStr(*PG_GETARG_NAME(1)))
											   : PG_GETARG_TEXT_PP(1);

	return XXH3_128bits_withSeed(string != NULL ? VARDATA_ANY(string) : NULL,
								 string != NULL ? VARSIZE_ANY_EXHDR(string) : 0, seed);
}

/* The caller may still be using an old result, though not past its present row. */
static void
forget(Site *site)
{
	if (site->memory != NULL)
		MemoryContextSetParent(site->memory, CurrentMemoryContext);
	site->memory = NULL;
}

static void
keep(Site *site, MemoryContext parent, Known result)
{
	if (site->memory != NULL &&
		MemoryContextMemAllocated(site->memory, true) > Max(LEAST_BUDGET, (size_t) work_mem * 1024))
		forget(site);
	if (site->memory == NULL)
	{
		HASHCTL control = {
			.keysize = sizeof(XXH128_hash_t),
			.entrysize = sizeof(Known),
			.hcxt = AllocSetContextCreate(parent, "bitbloom audiences", ALLOCSET_SMALL_SIZES)};

		site->results =
			hash_create("bitbloom audiences", 16, &control, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		site->memory = control.hcxt;
	}

	MemoryContext caller = MemoryContextSwitchTo(site->memory);

	result.value =
		datumCopy(result.value, site->gives_value, site->gives_value ? (int) sizeof(Datum) : -1);
	*(Known *) hash_search(site->results, &result.arguments, HASH_ENTER, NULL) = result;
	MemoryContextSwitchTo(caller);
}

/* Most call sites are used once, so the first result of a moment is not kept. */
Datum
bb_recall(FunctionCallInfo fcinfo, PGFunction compute)
{
	FmgrInfo *call = fcinfo->flinfo;
	Site *site = call->fn_extra;
	Moment moment = present_moment();

	if (site == NULL)
		site = call->fn_extra = MemoryContextAllocZero(call->fn_mcxt, sizeof(Site));
	if (memcmp(&moment, &site->moment, sizeof(Moment)) != 0)
	{
		forget(site);
		site->moment = moment;
		return compute(fcinfo);
	}
	if (site->types == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(call->fn_mcxt);
		int count;

		site->gives_value = get_typbyval(get_func_signature(call->fn_oid, &site->types, &count));
		MemoryContextSwitchTo(caller);
	}

	Known result = {hash_arguments(fcinfo, site->types)};
	const Known *known = site->memory != NULL
							 ? hash_search(site->results, &result.arguments, HASH_FIND, NULL)
							 : NULL;

	if (known != NULL)
		return known->value;
	result.value = compute(fcinfo);
	keep(site, call->fn_mcxt, result);
	return result.value;
}
