#include "pg/key/hasher.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/uuid.h"

#include "pg/storage/stored.h"

/* "bitbloom" in ASCII. */
#define PUBLIC_SEED UINT64CONST(0x626974626C6F6F6D)

void
bb_hasher_init(BbHasher *hasher, Oid type, Oid collation)
{
	*hasher = (BbHasher){0};
	bb_encoder_init(&hasher->encoder, type, collation);
}

void *
bb_hasher_attach(FunctionCallInfo fcinfo, int number, bool elements, size_t size)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, number);

	if (!OidIsValid(type))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("could not determine the type of the key"),
				errdetail("The function was not called from a SQL expression."));

	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	BbHasher *hasher = palloc0(size);

	bb_hasher_init(hasher, elements ? get_base_element_type(type) : type, PG_GET_COLLATION());
	MemoryContextSwitchTo(caller);
	fcinfo->flinfo->fn_extra = hasher;
	return hasher;
}

static bool
hashes_rows(const BbHasher *hasher)
{
	return hasher->encoder.family == BB_FAMILY_INNER_ROW;
}

static void
append_letters(StringInfo letters, const BbEncoder *encoder)
{
	for (; encoder->family == BB_FAMILY_ARRAY; encoder = encoder->parts)
		appendStringInfoChar(letters, BB_FAMILY_ARRAY);
	appendStringInfoChar(letters, (char) encoder->family);
}

/* For rows, of the one that was seen last. */
static BbKeyType
own_key_type(const BbHasher *hasher)
{
	const BbEncoder *encoder = &hasher->encoder;
	StringInfoData letters;

	if (encoder->family != BB_FAMILY_ARRAY && !hashes_rows(hasher))
		return (BbKeyType){
			{(char) (encoder->type == FLOAT4OID ? BB_FAMILY_REAL : encoder->family)}};
	initStringInfo(&letters);
	appendStringInfoChar(&letters, hashes_rows(hasher) ? BB_FAMILY_ROW : BB_FAMILY_ARRAY);
	for (int i = 0; i < encoder->part_count; i++)
		append_letters(&letters, &encoder->parts[i]);

	BbKeyType type = bb_key_type(letters.data, letters.len);

	pfree(letters.data);
	return type;
}

static void
see_row(BbHasher *hasher, Datum key)
{
	if (bb_encoder_see_row(&hasher->encoder, key))
		hasher->row_is_checked = false;
}

BbKeyType
bb_hasher_key_type(BbHasher *hasher, Datum key)
{
	if (hashes_rows(hasher))
		see_row(hasher, key);
	return own_key_type(hasher);
}

/*
 * Point an encoder at the field that the letters start with, and step past that. An untyped field
 * fits anything for now, because it may be a NULL.
 */
static bool
fit_field(BbEncoder *encoder, const char **letters)
{
	BbFamily family = **letters == BB_FAMILY_REAL ? BB_FAMILY_FLOAT : (BbFamily) letters[0][0];

	if (family == BB_FAMILY_NONE)
		return false;
	encoder->as = family;
	if (encoder->type == UNKNOWNOID)
	{
		*letters += strspn(*letters, "[") + 1;
		return true;
	}
	++*letters;
	if (encoder->family == BB_FAMILY_ARRAY)
		return family == BB_FAMILY_ARRAY && fit_field(encoder->parts, letters);
	return family == encoder->family || (encoder->family == BB_FAMILY_NUMBER &&
										 (family == BB_FAMILY_FLOAT || family == BB_FAMILY_INT32));
}

static void
unfit(BbEncoder *encoder)
{
	encoder->as = encoder->family;
	for (int i = 0; i < encoder->part_count; i++)
		unfit(&encoder->parts[i]);
}

static bool
fit(BbHasher *hasher)
{
	BbEncoder *encoder = &hasher->encoder;
	char letters[BB_KEY_TYPE_SIZE + 1] = {0};
	const char *at = memcpy(letters, hasher->target.letters, BB_KEY_TYPE_SIZE);

	unfit(encoder);
	if (letters[0] == BB_FAMILY_WIDE)
	{
		BbKeyType own = own_key_type(hasher);

		return bb_key_type_equal(&own, &hasher->target);
	}
	if (!hashes_rows(hasher))
		return fit_field(encoder, &at) ||
			   (encoder->type == TEXTOID && bb_text_reads_as(encoder->as));
	if (*at++ != BB_FAMILY_ROW)
		return false;
	for (int i = 0; i < encoder->part_count; i++)
		if (!fit_field(&encoder->parts[i], &at))
			return false;
	return *at == '\0';
}

static void
check_fit(BbHasher *hasher)
{
	if (fit(hasher))
		return;

	BbKeyType own = own_key_type(hasher);

	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("cannot use a key of type %s among %s keys",
				   hashes_rows(hasher) ? bb_key_type_name(&own).text
									   : format_type_be(hasher->encoder.type),
				   bb_key_type_name(&hasher->target).text),
			errhint("Cast the key to the type that the value was built from.%s",
					hasher->target.letters[0] == BB_FAMILY_STRING
						? " A first key with no type, as drivers send parameters, is a string: "
						  "cast it when building, as in $1::bigint."
						: ""));
}

static BbShortcut
choose_shortcut(BbHasher *hasher, BbScheme scheme)
{
	const BbEncoder *encoder = &hasher->encoder;
	Oid type = encoder->type;

	if (encoder->as != encoder->family || scheme == BB_SCHEME_PUBLIC)
		return BB_SHORTCUT_NONE;
	if (type == INT2OID || type == INT4OID || type == INT8OID)
	{
		hasher->unused_bits = type == INT2OID ? 48 : type == INT4OID ? 32 : 0;
		return scheme == BB_SCHEME_MURMUR ? BB_SHORTCUT_MURMUR_INTEGER : BB_SHORTCUT_INTEGER;
	}
	if (scheme == BB_SCHEME_MURMUR)
		return BB_SHORTCUT_NONE;
	if ((type == TEXTOID || type == VARCHAROID || type == BPCHAROID) && bb_strings_are_canonical())
		return BB_SHORTCUT_TEXT;
	return type == UUIDOID ? BB_SHORTCUT_UUID : BB_SHORTCUT_NONE;
}

static bool
may_have_other_readings(const BbHasher *hasher, BbScheme scheme)
{
	const BbEncoder *encoder = &hasher->encoder;

	if (encoder->family == BB_FAMILY_STRING)
		return encoder->as == BB_FAMILY_FLOAT || encoder->as == BB_FAMILY_BYTEA ||
			   (encoder->as == BB_FAMILY_STRING && scheme == BB_SCHEME_MURMUR);
	return hasher->target.letters[0] == BB_FAMILY_WIDE ||
		   memchr(hasher->target.letters, BB_FAMILY_INNER_ROW, BB_KEY_TYPE_SIZE) != NULL;
}

void
bb_hasher_aim_anew(BbHasher *hasher, const BbKeyType *target, BbScheme scheme)
{
	/* Not aimed until the check has passed, in case the hasher outlives its error. */
	hasher->scheme = BB_SCHEME_NONE;
	hasher->target = *target;
	hasher->row_is_checked = false;
	if (!hashes_rows(hasher))
		check_fit(hasher);
	hasher->shortcut = choose_shortcut(hasher, scheme);
	hasher->has_other_readings = may_have_other_readings(hasher, scheme);
	hasher->scheme = scheme;
}

static BbHash
hash_bytes(BbScheme scheme, const void *data, size_t length)
{
	if (scheme == BB_SCHEME_MURMUR)
		return bb_murmur(data, length);
	return (BbHash){
		XXH3_64bits_withSeed(data, length, scheme == BB_SCHEME_PUBLIC ? PUBLIC_SEED : 0), 0};
}

/* Gives the caller's context. What the key before took is freed. */
static MemoryContext
enter_scratch(BbHasher *hasher)
{
	if (hasher->scratch == NULL)
		hasher->scratch =
			AllocSetContextCreate(hasher->encoder.memory, "bitbloom key", ALLOCSET_DEFAULT_SIZES);
	MemoryContextReset(hasher->scratch);
	return MemoryContextSwitchTo(hasher->scratch);
}

/* Guava hashes a string as it is. The padding of a char is not part of its value, though. */
static bool
trims(const BbHasher *hasher)
{
	return hasher->scheme != BB_SCHEME_MURMUR || hasher->encoder.type == BPCHAROID;
}

/* Text that has been read as a double, read again as a real if it is within a real's range. */
static void
read_as_real(Datum key, BbKeyBytes *bytes)
{
	float real = strtof(TextDatumGetCString(key), NULL);

	if (real != 0 && !isinf(real))
		bb_store64(bytes->small, bb_float_bits(real));
}

/* A key's bytes in its usual reading, or in a string's other one. */
static void
encode_reading(BbHasher *hasher, Datum key, bool other, BbKeyBytes *bytes)
{
	BbEncoder *encoder = &hasher->encoder;
	BbReadings readings = {0};
	BbPlace whole = {.readings = hasher->scheme == BB_SCHEME_PUBLIC ? NULL : &readings};

	/* A driver can send bytes as they are, with no type, and the server then takes them for text.
	 */
	if (other && encoder->as == BB_FAMILY_BYTEA)
	{
		bb_encode(
			&(BbEncoder){.type = encoder->type, .family = BB_FAMILY_STRING, .as = BB_FAMILY_STRING},
			key, false, &whole, bytes);
		return;
	}
	bb_encode(encoder, key, trims(hasher) != (other && encoder->as == BB_FAMILY_STRING), &whole,
			  bytes);
	if (encoder->family == BB_FAMILY_STRING && encoder->as == BB_FAMILY_FLOAT &&
		(hasher->target.letters[0] == BB_FAMILY_REAL) != other)
		read_as_real(key, bytes);
}

/* Fit the encoder to the row and the target, and give the row detoasted. */
static Datum
fitted_row(BbHasher *hasher, Datum key)
{
	key = PointerGetDatum(PG_DETOAST_DATUM(key));
	see_row(hasher, key);
	if (!hasher->row_is_checked)
		check_fit(hasher);
	hasher->row_is_checked = true;
	return key;
}

static pg_noinline BbHash
hash_encoded(BbHasher *hasher, Datum key)
{
	MemoryContext caller = enter_scratch(hasher);
	BbKeyBytes bytes;

	if (hashes_rows(hasher))
		key = fitted_row(hasher, key);
	encode_reading(hasher, key, false, &bytes);
	MemoryContextSwitchTo(caller);
	return hash_bytes(hasher->scheme, bytes.data, bytes.length);
}

BB_INLINE uint64_t
hash_text(BbHasher *hasher, Datum key)
{
	if (unlikely(!bb_stored_is_plain(key)))
		return hash_encoded(hasher, key).first;

	const char *text = VARDATA_ANY(DatumGetPointer(key));

	return XXH3_64bits(text, bb_trimmed_length(text, VARSIZE_ANY_EXHDR(DatumGetPointer(key))));
}

BB_INLINE uint64_t
hash_uuid(Datum key)
{
	return XXH3_64bits(DatumGetUUIDP(key)->data, UUID_LEN);
}

BbHash
bb_hash_any_key(BbHasher *hasher, Datum key)
{
	switch (hasher->shortcut)
	{
		case BB_SHORTCUT_TEXT:
			return (BbHash){hash_text(hasher, key), 0};
		case BB_SHORTCUT_UUID:
			return (BbHash){hash_uuid(key), 0};
		case BB_SHORTCUT_MURMUR_INTEGER:
			return bb_murmur_word(bb_integer_of_key(hasher, key));
		default:
			return hash_encoded(hasher, key);
	}
}

void
bb_hash_keys(BbHasher *hasher, const Datum *keys, size_t count, uint64_t *hashes)
{
	size_t words = hasher->scheme == BB_SCHEME_MURMUR ? 2 : 1;

	if (hasher->shortcut == BB_SHORTCUT_INTEGER)
		for (size_t i = 0; i < count; i++)
			hashes[i] = bb_hash_word(bb_integer_of_key(hasher, keys[i]));
	else if (hasher->shortcut == BB_SHORTCUT_UUID)
		for (size_t i = 0; i < count; i++)
			hashes[i] = hash_uuid(keys[i]);
	else if (hasher->shortcut == BB_SHORTCUT_TEXT)
		for (size_t i = 0; i < count; i++)
			hashes[i] = hash_text(hasher, keys[i]);
	else
		for (size_t i = 0; i < count; i++)
		{
			bb_check_cancel();
			bb_hash_put(hashes, i, words, bb_hash_any_key(hasher, keys[i]));
		}
}

/* SQL calls a char equal to a varchar with any number of trailing spaces, which Guava hashes. */
static bool
has_endless_readings(const BbHasher *hasher)
{
	return hasher->scheme == BB_SCHEME_MURMUR && hasher->encoder.type == BPCHAROID;
}

static bool
hash_other_string(BbHasher *hasher, Datum key, BbHash *hash)
{
	if (has_endless_readings(hasher))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot tell that a key of type character is absent from a classic filter"),
				errdetail("The filter keeps trailing spaces, and the type ignores them."),
				errhint("Cast the key to text, or use another kind of filter."));

	MemoryContext caller = enter_scratch(hasher);
	BbKeyBytes first;
	BbKeyBytes other;

	encode_reading(hasher, key, false, &first);
	encode_reading(hasher, key, true, &other);
	MemoryContextSwitchTo(caller);
	if (other.length == first.length && memcmp(other.data, first.data, first.length) == 0)
		return false;
	*hash = hash_bytes(hasher->scheme, other.data, other.length);
	return true;
}

static BbHash
hash_nested(BbHasher *hasher, Datum key, BbReadings *readings)
{
	MemoryContext caller = enter_scratch(hasher);
	BbKeyBytes bytes;

	bb_encode(&hasher->encoder, key, true, &(BbPlace){.readings = readings}, &bytes);
	MemoryContextSwitchTo(caller);
	return hash_bytes(hasher->scheme, bytes.data, bytes.length);
}

/*
 * SQL compares nested rows only if their fields have the very same types. So when readings are too
 * many, the key is taken as it is.
 */
static int
hash_other_nested(BbHasher *hasher, Datum key, BbHash *hashes)
{
	BbReadings readings = {0};
	BbHash own = hash_nested(hasher, key, &readings);
	int count = 0;

	while (!readings.are_too_many && ++readings.current < 1 << readings.field_count)
	{
		BbHash hash = hash_nested(hasher, key, &readings);
		bool is_new = hash.first != own.first;

		for (int i = 0; i < count; i++)
			is_new &= hash.first != hashes[i].first;
		if (is_new)
			hashes[count++] = hash;
	}
	return count;
}

static bool
has_nested_rows(const BbEncoder *encoder)
{
	for (int i = 0; i < encoder->part_count; i++)
		if (encoder->parts[i].family == BB_FAMILY_INNER_ROW || has_nested_rows(&encoder->parts[i]))
			return true;
	return false;
}

int
bb_hash_other_readings(BbHasher *hasher, Datum key, BbHash *hashes)
{
	if (hasher->encoder.family == BB_FAMILY_STRING)
		return hash_other_string(hasher, key, hashes);

	/* A batch may have left the encoder fitted to a row of other types. */
	if (hashes_rows(hasher))
	{
		MemoryContext caller = enter_scratch(hasher);

		(void) fitted_row(hasher, key);
		MemoryContextSwitchTo(caller);
	}
	return has_nested_rows(&hasher->encoder) ? hash_other_nested(hasher, key, hashes) : 0;
}

bool
bb_hasher_cannot_fail(const BbHasher *hasher)
{
	const BbEncoder *encoder = &hasher->encoder;

	if (!hashes_rows(hasher))
		return bb_encoder_cannot_fail(encoder) && !has_endless_readings(hasher);
	for (int i = 0; i < encoder->part_count; i++)
		if (!bb_encoder_cannot_fail(&encoder->parts[i]))
			return false;
	return hasher->row_is_checked;
}

/* bitbloom_hash(key): a stable hash that has nothing to do with the key's place in a filter. */
BB_SQL_FUNCTION(bb_sql_hash);
Datum
bb_sql_hash(PG_FUNCTION_ARGS)
{
	BbHasher *hasher = bb_hasher_of(fcinfo, 0);
	BbKeyType own = bb_hasher_key_type(hasher, PG_GETARG_DATUM(0));

	bb_hasher_aim(hasher, &own, BB_SCHEME_PUBLIC);
	PG_RETURN_INT64((int64) (bb_hash_key(hasher, PG_GETARG_DATUM(0)).first >> 1));
}
