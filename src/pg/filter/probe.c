/* Membership tests: row by row in place, and in batches on a copy. */
#include "pg/filter/probe.h"

#include "utils/lsyscache.h"

#include "core/base/envelope.h"
#include "core/filter/filter.h"
#include "core/simd/filter.h"
#include "pg/filter/arguments.h"

/*
 * What a call site knows of the filter that it probed last. An address says nothing about which
 * value lies there, so the filter is recognised by its checksum. Its size is compared too, which
 * keeps every read within the value even if two checksums were made to match.
 */
typedef struct Site
{
	BbHasher hasher;
	uint64 checksum;
	size_t size; /* SIZE_MAX while no filter is known */

	/* Set if one hash in one "blocked" layer gives the answer. */
	bool (*table_contains)(const BbShape *shape, const uint8_t *table, uint64_t hash);
	BbFilter filter;
} Site;

struct BbProber
{
	Oid key_type;
	Oid collation;
	MemoryContext memory;
	bool is_ready; /* the hasher is */
	BbHasher hasher;
};

static bool
holds_other_reading(const BbFilter *filter, BbWindow *window, BbHasher *hasher, Datum key)
{
	BbHash hashes[BB_MOST_READINGS];
	int count = hasher->has_other_readings ? bb_hash_other_readings(hasher, key, hashes) : 0;

	for (int i = 0; i < count; i++)
		if (bb_filter_contains(filter, window, hashes[i]))
			return true;
	return false;
}

static Site *
site_of(FunctionCallInfo fcinfo, int key_number)
{
	Site *site = fcinfo->flinfo->fn_extra;

	if (site != NULL)
		return site;

	/* Growing the list keeps it in this context. */
	BbLayer *layers = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BbLayer));

	site = bb_hasher_attach(fcinfo, key_number, false, sizeof(Site));
	site->size = SIZE_MAX;
	site->filter = (BbFilter){.layers = layers, .layer_room = 1};
	return site;
}

BB_INLINE bool
knows(const Site *site, const BbSource *source)
{
	return source->size == site->size && source->data != NULL &&
		   bb_load64(source->data + BB_CHECKSUM_OFFSET) == site->checksum;
}

static void
learn(Site *site, BbWindow *window)
{
	BbFilter *filter = &site->filter;

	site->size = SIZE_MAX;
	site->table_contains = NULL;
	bb_filter_open(filter, window);
	if (bb_key_type_is_set(&filter->key_type))
	{
		bb_hasher_aim(&site->hasher, &filter->key_type, bb_scheme_of(filter->recipe.kind));
		if (filter->recipe.kind == &bb_kind_blocked && filter->layer_count == 1 &&
			!filter->layers[0].listed && !site->hasher.has_other_readings)
			site->table_contains = bb_filter_kernels()->table_contains;
	}
	site->checksum = bb_load64(bb_window_read(window, BB_CHECKSUM_OFFSET, sizeof(uint64)));
	site->size = window->source->size;
}

BB_INLINE bool
known_table_contains(Site *site, const uint8_t *value, Datum key)
{
	uint64_t hash = bb_hash_key(&site->hasher, key).first;

	return site->table_contains(&site->filter.layers->shape,
								value + BB_FILTER_HEADER_SIZE + BB_LAYER_ENTRY_SIZE, hash);
}

static pg_noinline bool
any_filter_contains(FunctionCallInfo fcinfo, int filter_number, int key_number)
{
	Site *site = site_of(fcinfo, key_number);
	BbSource source = bb_stored_arg(fcinfo, filter_number, BB_READ_POINT);
	Datum key = PG_GETARG_DATUM(key_number);
	BbWindow window;

	bb_window_open(&window, &source);
	if (!knows(site, &source))
		learn(site, &window);
	if (site->table_contains != NULL && source.data != NULL)
		return known_table_contains(site, source.data, key);

	bool found = bb_key_type_is_set(&site->filter.key_type) &&
				 (bb_filter_contains(&site->filter, &window, bb_hash_key(&site->hasher, key)) ||
				  holds_other_reading(&site->filter, &window, &site->hasher, key));

	bb_window_close(&window);
	return found;
}

/* A join probes one filter in memory for every row, so that case takes the fewest steps. */
BB_INLINE bool
contains(FunctionCallInfo fcinfo, int filter_number, int key_number)
{
	Site *site = fcinfo->flinfo->fn_extra;
	const char *value = PG_GETARG_POINTER(filter_number);

	if (likely(site != NULL && site->table_contains != NULL && VARATT_IS_4B_U(value)))
	{
		BbSource source = {.data = (const uint8_t *) value + VARHDRSZ,
						   .size = VARSIZE(value) - VARHDRSZ};

		if (likely(knows(site, &source)))
			return known_table_contains(site, source.data, PG_GETARG_DATUM(key_number));
	}
	return any_filter_contains(fcinfo, filter_number, key_number);
}

PG_FUNCTION_INFO_V1(bb_sql_bloom_contains);
Datum
bb_sql_bloom_contains(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(contains(fcinfo, 0, 1));
}

PG_FUNCTION_INFO_V1(bb_sql_bloom_contained_by);
Datum
bb_sql_bloom_contained_by(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(contains(fcinfo, 1, 0));
}

BbProber *
bb_prober_create(Oid key_type, Oid collation)
{
	BbProber *prober = palloc(sizeof(BbProber));

	*prober =
		(BbProber){.key_type = key_type, .collation = collation, .memory = CurrentMemoryContext};
	return prober;
}

static void
aim(BbProber *prober, const BbFilter *filter)
{
	if (!prober->is_ready)
	{
		MemoryContext caller = MemoryContextSwitchTo(prober->memory);

		bb_hasher_init(&prober->hasher, prober->key_type, prober->collation);
		MemoryContextSwitchTo(caller);
		prober->is_ready = true;
	}
	if (bb_key_type_is_set(&filter->key_type))
		bb_hasher_aim(&prober->hasher, &filter->key_type, bb_scheme_of(filter->recipe.kind));
}

bool
bb_prober_is_harmless(const BbProber *prober)
{
	const BbHasher *hasher = &prober->hasher;

	return hasher->scheme != BB_SCHEME_NONE && bb_hasher_cannot_fail(hasher) &&
		   (hasher->shortcut != BB_SHORTCUT_NONE || get_typbyval(prober->key_type));
}

void
bb_prober_test(BbProber *prober, const BbFilter *filter, const Datum *keys, int count, bool *found)
{
	uint64_t hashes[2 * BB_HASH_BATCH];

	aim(prober, filter);
	if (!bb_key_type_is_set(&filter->key_type))
	{
		memset(found, false, count);
		return;
	}
	for (int at = 0; at < count; at += BB_HASH_BATCH)
	{
		size_t step = Min(count - at, BB_HASH_BATCH);

		bb_hash_keys(&prober->hasher, keys + at, step, hashes);
		bb_filter_probe(filter, hashes, step, found + at);
	}
	for (int i = 0; prober->hasher.has_other_readings && i < count; i++)
		found[i] = found[i] || holds_other_reading(filter, NULL, &prober->hasher, keys[i]);
}

BbFilterEstimate
bb_filter_estimate(Datum filter)
{
	BbSource source = bb_stored_open(filter, BB_READ_HEAD, NULL);
	BbFilter header = bb_filter_header(&source);
	BbFilterEstimate estimate = {bb_filter_census(&header).keys, bb_filter_summary(&header).rate};

	bb_filter_free(&header);
	return estimate;
}
