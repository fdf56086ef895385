/*
 * The btree and hash operator classes of bloom and countmin, which compare as their bytes do.
 *
 * Both types start with a checksum of the rest, so the envelope alone nearly always tells two
 * values apart, and is all that needs hashing. Sorts call these in long-lived memory, so they free
 * all.
 */
#include "pg/storage/stored.h"

#include "access/detoast.h"

#include "core/base/envelope.h"
#include "core/base/window.h"
#include "core/key/hash.h"

typedef struct Envelope
{
	uint8_t bytes[BB_ENVELOPE_SIZE];
} Envelope;

/* Opening a compressed value would expand all of it. */
static Envelope
envelope_of(Datum value)
{
	struct varlena *start = (struct varlena *) DatumGetPointer(value);
	Envelope envelope = {0};

	if (!bb_stored_is_plain(value))
		start = detoast_attr_slice(start, 0, BB_ENVELOPE_SIZE);
	memcpy(envelope.bytes, VARDATA_ANY(start), Min(VARSIZE_ANY_EXHDR(start), BB_ENVELOPE_SIZE));
	if (PointerGetDatum(start) != value)
		pfree(start);
	return envelope;
}

static int
compare_sources(const BbSource *a, const BbSource *b)
{
	size_t common = Min(a->size, b->size);
	BbWindow first;
	BbWindow second;
	int order = 0;

	if (a->data == NULL && b->data == NULL && a->handle == b->handle)
		return 0;
	bb_window_open(&first, a);
	bb_window_open(&second, b);
	for (size_t at = 0; order == 0 && at < common; at += BB_WINDOW_SIZE)
	{
		size_t step = Min(common - at, BB_WINDOW_SIZE);

		bb_check_cancel();
		order = memcmp(bb_window_read(&first, at, step), bb_window_read(&second, at, step), step);
	}
	bb_window_close(&first);
	bb_window_close(&second);
	return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

static int
compare(Datum a, Datum b)
{
	int order = memcmp(envelope_of(a).bytes, envelope_of(b).bytes, BB_ENVELOPE_SIZE);

	if (order != 0)
		return order;

	BbSource first = bb_stored_open(a, BB_READ_ONCE, NULL);
	BbSource second = bb_stored_open(b, BB_READ_ONCE, NULL);

	order = compare_sources(&first, &second);
	bb_stored_close(a, &first);
	bb_stored_close(b, &second);
	return order;
}

/* Sizes are known without reading anything. */
static bool
are_equal(Datum a, Datum b)
{
	return toast_raw_datum_size(a) == toast_raw_datum_size(b) && compare(a, b) == 0;
}

BB_SQL_FUNCTION(bb_sql_sealed_eq);
Datum
bb_sql_sealed_eq(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(are_equal(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

BB_SQL_FUNCTION(bb_sql_sealed_ne);
Datum
bb_sql_sealed_ne(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(!are_equal(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

BB_SQL_FUNCTION(bb_sql_sealed_lt);
Datum
bb_sql_sealed_lt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)) < 0);
}

BB_SQL_FUNCTION(bb_sql_sealed_le);
Datum
bb_sql_sealed_le(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)) <= 0);
}

BB_SQL_FUNCTION(bb_sql_sealed_gt);
Datum
bb_sql_sealed_gt(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)) > 0);
}

BB_SQL_FUNCTION(bb_sql_sealed_ge);
Datum
bb_sql_sealed_ge(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)) >= 0);
}

BB_SQL_FUNCTION(bb_sql_sealed_cmp);
Datum
bb_sql_sealed_cmp(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT32(compare(PG_GETARG_DATUM(0), PG_GETARG_DATUM(1)));
}

/* Hash indexes and partitions store this, so it never changes. */
static uint64
hash(Datum value, uint64 seed)
{
	return XXH3_64bits_withSeed(envelope_of(value).bytes, BB_ENVELOPE_SIZE, seed);
}

BB_SQL_FUNCTION(bb_sql_sealed_hash);
Datum
bb_sql_sealed_hash(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT32((uint32) hash(PG_GETARG_DATUM(0), 0));
}

BB_SQL_FUNCTION(bb_sql_sealed_hash_extended);
Datum
bb_sql_sealed_hash_extended(PG_FUNCTION_ARGS)
{
	PG_RETURN_UINT64(hash(PG_GETARG_DATUM(0), (uint64) PG_GETARG_INT64(1)));
}
