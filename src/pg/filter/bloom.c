/* The SQL functions that read, write, make and change filters. */
#include "pg/filter/arguments.h"

#include "utils/array.h"

#include "core/filter/guava.h"

static const BbTypeIo bloom_io = {.name = "bloom", .validate = bb_filter_validate};

BB_SQL_FUNCTION(bb_sql_bloom_in);
Datum
bb_sql_bloom_in(PG_FUNCTION_ARGS)
{
	return bb_io_input(fcinfo, &bloom_io);
}

BB_SQL_FUNCTION(bb_sql_bloom_recv);
Datum
bb_sql_bloom_recv(PG_FUNCTION_ARGS)
{
	return bb_io_receive(fcinfo, &bloom_io);
}

BB_SQL_FUNCTION(bb_sql_bloom_from_bytea);
Datum
bb_sql_bloom_from_bytea(PG_FUNCTION_ARGS)
{
	return bb_io_from_bytea(fcinfo, &bloom_io);
}

BB_SQL_FUNCTION(bb_sql_bloom_to_guava);
Datum
bb_sql_bloom_to_guava(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);

	return bb_buffer_datum(bb_guava_export(&source, bb_string_arg(fcinfo, 1)));
}

BB_SQL_FUNCTION(bb_sql_bloom_from_guava);
Datum
bb_sql_bloom_from_guava(PG_FUNCTION_ARGS)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return bb_buffer_datum(bb_guava_import((const uint8_t *) VARDATA_ANY(bytes),
										   VARSIZE_ANY_EXHDR(bytes), bb_string_arg(fcinfo, 1)));
}

BB_SQL_FUNCTION(bb_sql_bloom_empty);
Datum
bb_sql_bloom_empty(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();

	BbRecipe recipe = bb_recipe_args(fcinfo, 0);

	bb_filter_check_add(&recipe);

	BbFilter filter = bb_filter_create(&recipe);

	return bb_filter_datum(&filter);
}

static void
add_keys(BbFilter *filter, BbHasher *hasher, const Datum *keys, size_t count)
{
	uint64_t hashes[2 * BB_HASH_BATCH];

	if (count == 0)
		return;
	bb_hasher_aim_to_add(hasher, &filter->key_type, bb_scheme_of(filter->recipe.kind), keys[0]);
	bb_hash_keys(hasher, keys, count, hashes);
	bb_filter_add(filter, hashes, count);
}

static _Noreturn void
refuse_null_filter(void)
{
	ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
			errmsg("cannot add a key to a null filter"),
			errhint("Start from an empty one, as with coalesce(f, bloom_empty(capacity))."));
}

BB_SQL_FUNCTION(bb_sql_bloom_add);
Datum
bb_sql_bloom_add(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);
	if (PG_ARGISNULL(0))
		refuse_null_filter();

	BbFilter filter = bb_filter_arg(fcinfo, 0);
	Datum key = PG_GETARG_DATUM(1);

	bb_filter_check_add(&filter.recipe);
	add_keys(&filter, bb_hasher_of(fcinfo, 1), &key, 1);
	return bb_filter_datum(&filter);
}

static bool
has_key(ArrayType *keys)
{
	ArrayIterator elements = array_create_iterator(keys, 0, NULL);
	Datum key;
	bool is_null;

	for (uint64 seen = 0; array_iterate(elements, &key, &is_null); seen++)
	{
		bb_pace(seen);
		if (!is_null)
			return true;
	}
	return false;
}

BB_SQL_FUNCTION(bb_sql_bloom_add_all);
Datum
bb_sql_bloom_add_all(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) && !PG_ARGISNULL(1) && has_key(PG_GETARG_ARRAYTYPE_P(1)))
		refuse_null_filter();
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);
	if (fcinfo->flinfo->fn_extra == NULL)
		bb_hasher_attach(fcinfo, 1, true, sizeof(BbHasher));

	BbHasher *hasher = fcinfo->flinfo->fn_extra;
	BbFilter filter = bb_filter_arg(fcinfo, 0);
	ArrayIterator elements = array_create_iterator(PG_GETARG_ARRAYTYPE_P(1), 0, NULL);
	Datum keys[BB_HASH_BATCH];
	size_t count = 0;
	bool is_null;

	bb_filter_check_add(&filter.recipe);
	for (uint64 seen = 0; array_iterate(elements, &keys[count], &is_null); seen++)
	{
		bb_pace(seen);
		if (is_null || ++count < BB_HASH_BATCH)
			continue;
		add_keys(&filter, hasher, keys, count);
		count = 0;
	}
	add_keys(&filter, hasher, keys, count);
	return bb_filter_datum(&filter);
}

BB_SQL_FUNCTION(bb_sql_bloom_remove);
Datum
bb_sql_bloom_remove(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		return bb_unchanged(fcinfo);

	BbHasher *hasher = bb_hasher_of(fcinfo, 1);
	BbFilter filter = bb_filter_arg(fcinfo, 0);
	Datum key = PG_GETARG_DATUM(1);

	bb_filter_check_remove(&filter.recipe);
	if (!bb_key_type_is_set(&filter.key_type))
		return bb_unchanged(fcinfo);
	bb_hasher_aim(hasher, &filter.key_type, bb_scheme_of(filter.recipe.kind));

	BbHash hashes[1 + BB_MOST_READINGS];
	int count = bb_hash_all_readings(hasher, key, hashes);
	int present = 0;

	for (int i = 0; i < count; i++)
		if (bb_filter_contains(&filter, NULL, hashes[i]))
			hashes[present++] = hashes[i];

	/* Of several that test present, any may be a false positive, which must not be removed. */
	if (present == 1)
		bb_filter_remove(&filter, hashes[0]);
	return bb_filter_datum(&filter);
}

BB_SQL_FUNCTION(bb_sql_bloom_rotate);
Datum
bb_sql_bloom_rotate(PG_FUNCTION_ARGS)
{
	BbFilter filter = bb_filter_arg(fcinfo, 0);

	bb_filter_rotate(&filter, PG_GETARG_INT64(1));
	return bb_filter_datum(&filter);
}

BB_SQL_FUNCTION(bb_sql_bloom_or);
Datum
bb_sql_bloom_or(PG_FUNCTION_ARGS)
{
	BbFilter filter = bb_filter_arg(fcinfo, 0);
	BbFilter other = bb_filter_arg(fcinfo, 1);

	bb_filter_unite_checked(&filter, &other);
	bb_filter_free(&other);
	return bb_filter_datum(&filter);
}

BB_SQL_FUNCTION(bb_sql_bloom_and);
Datum
bb_sql_bloom_and(PG_FUNCTION_ARGS)
{
	BbFilter filter = bb_filter_arg(fcinfo, 0);
	BbFilter other = bb_filter_arg(fcinfo, 1);

	bb_filter_check_intersect(&filter, &other);
	bb_filter_intersect(&filter, &other);
	bb_filter_free(&other);
	bb_filter_collapse(&filter);
	return bb_filter_datum(&filter);
}
