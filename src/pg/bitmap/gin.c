/* The GIN operator class: an index entry for each member. */
#include "pg/bitmap/arguments.h"

#include "access/gin.h"
#include "access/stratnum.h"

#include "core/bitmap/iterator.h"

#define MAX_INDEXED_MEMBERS 10000000

/*
 * GIN's work for each row grows with the number of search keys, so a larger set is not searched id
 * by id. For @> a spread of its ids finds candidates to recheck. For && one partial match walks the
 * index from its least id to its greatest.
 */
#define MAX_SEARCH_KEYS 1000

/* Strategies 2, 4 and 8 are @> with an integer of that many bytes. */
#define OVERLAPS_STRATEGY 1
#define CONTAINS_STRATEGY 3

static Datum *
member_datums(BbIterator *ids)
{
	Datum *datums = palloc(ids->reader.cardinality * sizeof(Datum));

	bb_iterator_drain(ids, datums, sizeof(Datum));
	return datums;
}

BB_SQL_FUNCTION(bb_sql_bitmap_gin_extract_value);
Datum
bb_sql_bitmap_gin_extract_value(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	BbIterator ids;

	bb_iterator_open(&ids, &source);
	if (ids.reader.cardinality > MAX_INDEXED_MEMBERS)
		bb_fail(BB_PAST_LIMIT, "bitmap has too many members for a GIN index",
				"Leave large sets out with a partial index, or split them with bitmap_split.",
				"It has %llu, and the limit is %d.", (unsigned long long) ids.reader.cardinality,
				MAX_INDEXED_MEMBERS);
	*(int32 *) PG_GETARG_POINTER(1) = (int32) ids.reader.cardinality;
	PG_RETURN_POINTER(member_datums(&ids));
}

static Datum *
one_key(int64_t id, int32 *key_count)
{
	Datum *key = palloc(sizeof(Datum));

	*key = Int64GetDatum(id);
	*key_count = 1;
	return key;
}

/* What a partial match keeps. */
typedef struct Walk
{
	BbReader set;
	int64_t last;
} Walk;

static Datum *
partial_match_key(FunctionCallInfo fcinfo)
{
	BbSource source = bb_stored_whole(PG_GETARG_DATUM(0), NULL);
	Walk *walk = palloc(sizeof(Walk));
	bool *partial = palloc(sizeof(bool));
	Pointer *extra = palloc(sizeof(Pointer));

	bb_reader_open(&walk->set, &source);
	walk->last = bb_bitmap_nth(&walk->set, walk->set.cardinality - 1);
	*partial = true;
	*extra = (Pointer) walk;
	*(bool **) PG_GETARG_POINTER(3) = partial;
	*(Pointer **) PG_GETARG_POINTER(4) = extra;
	return one_key(bb_bitmap_nth(&walk->set, 0), (int32 *) PG_GETARG_POINTER(1));
}

BB_SQL_FUNCTION(bb_sql_bitmap_gin_extract_query);
Datum
bb_sql_bitmap_gin_extract_query(PG_FUNCTION_ARGS)
{
	int32 *key_count = (int32 *) PG_GETARG_POINTER(1);
	StrategyNumber strategy = PG_GETARG_UINT16(2);

	if (strategy != OVERLAPS_STRATEGY && strategy != CONTAINS_STRATEGY)
		PG_RETURN_POINTER(one_key(bb_datum_id(PG_GETARG_DATUM(0), strategy), key_count));

	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_ONCE);
	BbIterator ids;

	bb_iterator_open(&ids, &source);

	uint64_t count = ids.reader.cardinality;

	*key_count = (int32) Min(count, MAX_SEARCH_KEYS);
	if (count == 0 && strategy == CONTAINS_STRATEGY)
		*(int32 *) PG_GETARG_POINTER(6) = GIN_SEARCH_MODE_ALL;
	if (count <= MAX_SEARCH_KEYS)
		PG_RETURN_POINTER(member_datums(&ids));
	if (strategy == OVERLAPS_STRATEGY)
		PG_RETURN_POINTER(partial_match_key(fcinfo));

	Datum *keys = palloc(MAX_SEARCH_KEYS * sizeof(Datum));

	for (uint64_t i = 0; i < MAX_SEARCH_KEYS; i++)
		keys[i] = Int64GetDatum(bb_bitmap_nth(&ids.reader, i * count / MAX_SEARCH_KEYS));
	PG_RETURN_POINTER(keys);
}

/* 0 for a match, less to go on, more to stop. */
BB_SQL_FUNCTION(bb_sql_bitmap_gin_compare_partial);
Datum
bb_sql_bitmap_gin_compare_partial(PG_FUNCTION_ARGS)
{
	int64 id = PG_GETARG_INT64(1);
	Walk *walk = (Walk *) PG_GETARG_POINTER(3);

	bb_check_cancel();
	PG_RETURN_INT32(id > walk->last ? 1 : bb_bitmap_contains(&walk->set, id) ? 0 : -1);
}

/* GIN derives the two-valued test from this one, with "maybe" as "recheck". */
BB_SQL_FUNCTION(bb_sql_bitmap_gin_consistent);
Datum
bb_sql_bitmap_gin_consistent(PG_FUNCTION_ARGS)
{
	const GinTernaryValue *found = (const GinTernaryValue *) PG_GETARG_POINTER(0);
	bool any_will_do = PG_GETARG_UINT16(1) == OVERLAPS_STRATEGY;
	int32 key_count = PG_GETARG_INT32(3);
	GinTernaryValue decisive = any_will_do ? GIN_TRUE : GIN_FALSE;
	GinTernaryValue verdict = any_will_do					 ? GIN_FALSE
							  : key_count == MAX_SEARCH_KEYS ? GIN_MAYBE
															 : GIN_TRUE;

	for (int32 i = 0; i < key_count; i++)
	{
		if (found[i] == decisive)
			PG_RETURN_GIN_TERNARY_VALUE(decisive);
		if (found[i] == GIN_MAYBE)
			verdict = GIN_MAYBE;
	}
	PG_RETURN_GIN_TERNARY_VALUE(verdict);
}
