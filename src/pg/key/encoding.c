#include "pg/key/encoding.h"

#include <math.h>
#include <sys/socket.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/inet.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"
#include "utils/uuid.h"

#include "core/key/hash.h"

#define QUIET_NAN UINT64CONST(0x7FF8000000000000)

/* Stands for a null field or element, in the place of its length. */
#define NULL_LENGTH PG_UINT32_MAX

static BbFamily
family_of(Oid type)
{
	switch (type)
	{
		case INT2OID:
		case INT4OID:
		case INT8OID:
		case NUMERICOID:
			return BB_FAMILY_NUMBER;
		case FLOAT4OID:
		case FLOAT8OID:
			return BB_FAMILY_FLOAT;
		case TEXTOID:
		case VARCHAROID:
		case BPCHAROID:
		case NAMEOID:
		case UNKNOWNOID:
			return BB_FAMILY_STRING;
		case BYTEAOID:
			return BB_FAMILY_BYTEA;
		case UUIDOID:
			return BB_FAMILY_UUID;
		case BOOLOID:
			return BB_FAMILY_BOOLEAN;
		case DATEOID:
			return BB_FAMILY_DATE;
		case TIMESTAMPOID:
			return BB_FAMILY_TIMESTAMP;
		case TIMESTAMPTZOID:
			return BB_FAMILY_TIMESTAMPTZ;
		case INETOID:
		case CIDROID:
			return BB_FAMILY_INET;
		default:
			break;
	}
	if (type_is_enum(type))
		return BB_FAMILY_ENUM;
	if (type_is_rowtype(type))
		return BB_FAMILY_INNER_ROW;
	if (type_is_array(type))
		return BB_FAMILY_ARRAY;
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("type %s cannot be used as a key", format_type_be(type)),
			errhint("Cast it to a type in which equal values stay equal, such as text; for citext, "
					"use lower(x::text)."));
}

void
bb_encoder_init(BbEncoder *encoder, Oid type, Oid collation)
{
	check_stack_depth();
	type = getBaseType(type);

	BbFamily family = family_of(type);

	*encoder =
		(BbEncoder){.type = type, .family = family, .as = family, .memory = CurrentMemoryContext};
	if (family == BB_FAMILY_STRING && OidIsValid(collation) &&
		!get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("a string with a nondeterministic collation cannot be used as a key"),
				errdetail("Collation \"%s\" calls strings with different bytes equal.",
						  get_collation_name(collation)),
				errhint("Cast it to one spelling, as with lower(x::text) COLLATE \"C\"."));
	if (family != BB_FAMILY_ARRAY)
		return;
	get_typlenbyvalalign(get_element_type(type), &encoder->element_length,
						 &encoder->element_by_value, &encoder->element_alignment);
	encoder->parts = palloc(sizeof(BbEncoder));
	bb_encoder_init(encoder->parts, get_element_type(type), collation);
	encoder->part_count = 1;
}

static void
forget_parts(BbEncoder *encoder)
{
	for (int i = 0; i < encoder->part_count; i++)
		forget_parts(&encoder->parts[i]);
	bb_free(encoder->parts);
	if (encoder->row != NULL)
		FreeTupleDesc(encoder->row);
	encoder->parts = NULL;
	encoder->part_count = 0;
	encoder->row = NULL;
	encoder->row_identifier = 0;
}

/* The identifier changes when a composite type is altered, which can happen while this lives. */
bool
bb_encoder_see_row(BbEncoder *encoder, Datum row)
{
	HeapTupleHeader tuple = DatumGetHeapTupleHeader(row);
	Oid type = HeapTupleHeaderGetTypeId(tuple);
	int32 typmod = HeapTupleHeaderGetTypMod(tuple);
	uint64 identifier = assign_record_type_identifier(type, typmod);

	if (encoder->row != NULL && identifier == encoder->row_identifier)
		return false;

	MemoryContext caller = MemoryContextSwitchTo(encoder->memory);

	forget_parts(encoder);
	encoder->row = lookup_rowtype_tupdesc_copy(type, typmod);
	encoder->parts = palloc(encoder->row->natts * sizeof(BbEncoder));
	for (int i = 0; i < encoder->row->natts; i++)
	{
		Form_pg_attribute field = TupleDescAttr(encoder->row, i);

		if (field->attisdropped)
			continue;
		bb_encoder_init(&encoder->parts[encoder->part_count], field->atttypid, field->attcollation);
		encoder->part_count++;
	}
	encoder->row_identifier = identifier;
	MemoryContextSwitchTo(caller);
	return true;
}

bool
bb_encoder_cannot_fail(const BbEncoder *encoder)
{
	while (encoder->family == BB_FAMILY_ARRAY)
		encoder = encoder->parts;
	if (encoder->family == BB_FAMILY_STRING || encoder->family == BB_FAMILY_ENUM)
		return encoder->as == encoder->family && bb_strings_are_canonical();
	return encoder->family != BB_FAMILY_INNER_ROW &&
		   !(encoder->type == NUMERICOID && encoder->as == BB_FAMILY_FLOAT);
}

static void
set_bytes(BbKeyBytes *bytes, const void *data, size_t length)
{
	bytes->data = data;
	bytes->length = length;
}

/* The low bytes of the number, little-endian. */
static void
set_word(BbKeyBytes *bytes, uint64 word, size_t length)
{
	bb_store64(bytes->small, word);
	set_bytes(bytes, bytes->small, length);
}

static void
set_varlena(BbKeyBytes *bytes, Datum value)
{
	const struct varlena *plain = PG_DETOAST_DATUM_PACKED(value);

	set_bytes(bytes, VARDATA_ANY(plain), VARSIZE_ANY_EXHDR(plain));
}

uint64
bb_float_bits(double value)
{
	uint64 bits;

	memcpy(&bits, &value, sizeof(bits));
	return isnan(value) ? QUIET_NAN : value == 0 ? 0 : bits;
}

static void
encode_integer(int64 value, BbFamily as, BbKeyBytes *bytes)
{
	if (as == BB_FAMILY_FLOAT)
		set_word(bytes, bb_float_bits((double) value), sizeof(double));
	else
		set_word(bytes, value, as == BB_FAMILY_INT32 && value == (int32) value ? 4 : 8);
}

static void
encode_numeric(Datum value, BbFamily as, BbKeyBytes *bytes)
{
	if (as == BB_FAMILY_FLOAT)
	{
		set_word(bytes, bb_float_bits(DatumGetFloat8(DirectFunctionCall1(numeric_float8, value))),
				 sizeof(double));
		return;
	}

	const char *digits = numeric_normalize(DatumGetNumeric(value));
	char *end;

	errno = 0;

	int64 integer = strtoll(digits, &end, 10);

	if (errno == 0 && *end == '\0')
	{
		encode_integer(integer, as, bytes);
		return;
	}

	/* The zeros in front make it longer than any integer. */
	size_t length = sizeof(int64) + strlen(digits);
	char *padded = palloc0(length + 1);

	(void) stpcpy(padded + sizeof(int64), digits);
	set_bytes(bytes, padded, length);
}

static void
encode_inet(Datum value, BbKeyBytes *bytes)
{
	inet *address = DatumGetInetPP(value);

	bytes->small[0] = ip_family(address) == PGSQL_AF_INET ? 4 : 6;
	bytes->small[1] = (char) ip_bits(address);
	memcpy(bytes->small + 2, ip_addr(address), ip_addrsize(address));
	set_bytes(bytes, bytes->small, 2 + ip_addrsize(address));
}

/* SQL_ASCII says nothing about what its bytes mean, so they are taken to be UTF-8 already. */
bool
bb_strings_are_canonical(void)
{
	return GetDatabaseEncoding() == PG_UTF8 || GetDatabaseEncoding() == PG_SQL_ASCII;
}

static void
convert_to_utf8(BbKeyBytes *bytes)
{
	char any_bits = 0;

	if (bb_strings_are_canonical())
		return;
	for (size_t i = 0; i < bytes->length; i++)
		any_bits |= bytes->data[i];
	if (!IS_HIGHBIT_SET(any_bits))
		return;
	bytes->data = pg_server_to_any(bytes->data, (int) bytes->length, PG_UTF8);
	bytes->length = strlen(bytes->data);
}

static void
encode_label(const char *label, BbKeyBytes *bytes)
{
	set_bytes(bytes, label, strlen(label));
	convert_to_utf8(bytes);
}

typedef struct Reading
{
	BbFamily family;
	Oid type;
	PGFunction input;
} Reading;

static const Reading *
reading_of(BbFamily family)
{
	static const Reading readings[] = {
		{BB_FAMILY_NUMBER, NUMERICOID, numeric_in}, {BB_FAMILY_INT32, NUMERICOID, numeric_in},
		{BB_FAMILY_FLOAT, FLOAT8OID, float8in},		{BB_FAMILY_BYTEA, BYTEAOID, byteain},
		{BB_FAMILY_UUID, UUIDOID, uuid_in},			{BB_FAMILY_BOOLEAN, BOOLOID, boolin},
		{BB_FAMILY_INET, INETOID, inet_in}};

	for (size_t i = 0; i < lengthof(readings); i++)
		if (readings[i].family == family)
			return &readings[i];
	return NULL;
}

bool
bb_text_reads_as(BbFamily family)
{
	return family == BB_FAMILY_ENUM || reading_of(family) != NULL;
}

/* Input functions report some unreadable text under other codes than 22P02. */
static void
explain_unreadable_text(void *unused)
{
	if (ERRCODE_TO_CATEGORY(geterrcode()) != ERRCODE_DATA_EXCEPTION)
		return;
	errcode(ERRCODE_INVALID_TEXT_REPRESENTATION);
	errhint("A text key is read as the type of the keys that are there already.");
}

static Datum
read_text(const Reading *reading, const char *text)
{
	ErrorContextCallback explainer = {.previous = error_context_stack,
									  .callback = explain_unreadable_text};

	error_context_stack = &explainer;

	Datum value = DirectFunctionCall3(reading->input, CStringGetDatum(text),
									  ObjectIdGetDatum(reading->type), Int32GetDatum(-1));

	error_context_stack = explainer.previous;
	return value;
}

static void
encode_text_as_other(const BbEncoder *encoder, Datum key, BbKeyBytes *bytes)
{
	const char *string =
		encoder->type == UNKNOWNOID ? DatumGetCString(key) : TextDatumGetCString(key);
	const Reading *reading = reading_of(encoder->as);

	if (encoder->as == BB_FAMILY_ENUM)
	{
		encode_label(string, bytes);
		return;
	}

	/* A float could be meant as a real or as a double, and a field is hashed only once. */
	if (reading == NULL || (encoder->type == UNKNOWNOID && encoder->as == BB_FAMILY_FLOAT))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot read an untyped field as the type of the keys' field"),
				errdetail("The field is \"%s\".", string), errhint("Cast the field."));

	BbEncoder typed = {
		.type = reading->type, .family = family_of(reading->type), .as = encoder->as};

	bb_encode(&typed, read_text(reading, string), false, &(BbPlace){0}, bytes);
}

static void
encode_string(const BbEncoder *encoder, Datum key, bool trim, BbKeyBytes *bytes)
{
	if (encoder->type == NAMEOID || encoder->type == UNKNOWNOID)
		set_bytes(bytes, DatumGetCString(key), strlen(DatumGetCString(key)));
	else
		set_varlena(bytes, key);
	if (trim)
		bytes->length = bb_trimmed_length(bytes->data, bytes->length);
	convert_to_utf8(bytes);
}

static void
append_word(StringInfo whole, uint32 word)
{
	appendBinaryStringInfo(whole, (const char *) &word, sizeof(word));
}

static void
encode_nested(BbEncoder *encoder, Datum value, const BbPlace *place, BbKeyBytes *bytes)
{
	Oid type = encoder->type;
	BbFamily as = bb_read_nested(place, encoder->family, &type, &value);

	if (as == encoder->family)
		bb_encode(encoder, value, true, place, bytes);
	else
		bb_encode(&(BbEncoder){.type = type, .family = family_of(type), .as = as}, value, true,
				  place, bytes);
}

static BbPlace
place_of_part(const BbPlace *whole, int number)
{
	return (BbPlace){whole->readings, bb_hash_draw(whole->path, number) | 1, whole->nested_row};
}

static void
append_part(StringInfo whole, BbEncoder *encoder, Datum value, bool is_null, const BbPlace *place)
{
	BbKeyBytes part;

	CHECK_FOR_INTERRUPTS();
	if (is_null)
	{
		append_word(whole, NULL_LENGTH);
		return;
	}
	if (OidIsValid(place->nested_row) && place->readings != NULL)
		encode_nested(encoder, value, place, &part);
	else
		bb_encode(encoder, value, true, place, &part);
	append_word(whole, (uint32) part.length);
	appendBinaryStringInfo(whole, part.data, (int) part.length);
}

static void
append_fields(StringInfo whole, BbEncoder *encoder, Datum key, const BbPlace *place)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(key);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};

	(void) bb_encoder_see_row(encoder, PointerGetDatum(header));

	int count = encoder->row->natts;
	Datum *values = palloc(count * (sizeof(Datum) + sizeof(bool)));
	bool *nulls = (bool *) (values + count);
	BbEncoder *field = encoder->parts;

	heap_deform_tuple(&tuple, encoder->row, values, nulls);
	for (int i = 0; i < count; i++)
	{
		if (TupleDescAttr(encoder->row, i)->attisdropped)
			continue;

		BbPlace inner = place_of_part(place, (int) (field - encoder->parts));

		if (place->path != 0)
			inner.nested_row = HeapTupleHeaderGetTypeId(header);
		append_part(whole, field++, values[i], nulls[i], &inner);
	}
}

static void
append_elements(StringInfo whole, BbEncoder *encoder, Datum key, const BbPlace *place)
{
	ArrayType *array = DatumGetArrayTypeP(key);
	ArrayMetaState layout = {.element_type = ARR_ELEMTYPE(array),
							 .typlen = encoder->element_length,
							 .typbyval = encoder->element_by_value,
							 .typalign = encoder->element_alignment};
	ArrayIterator elements = array_create_iterator(array, 0, &layout);
	int dimensions = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) == 0 ? 0 : ARR_NDIM(array);
	BbPlace inner = place_of_part(place, 0);
	Datum value;
	bool is_null;

	append_word(whole, dimensions);
	for (int i = 0; i < dimensions; i++)
	{
		append_word(whole, ARR_DIMS(array)[i]);
		append_word(whole, ARR_LBOUND(array)[i]);
	}
	while (array_iterate(elements, &value, &is_null))
		append_part(whole, encoder->parts, value, is_null, &inner);
}

static void
encode_container(BbEncoder *encoder, Datum key, const BbPlace *place, BbKeyBytes *bytes)
{
	StringInfoData whole;

	check_stack_depth();
	initStringInfo(&whole);
	if (encoder->family == BB_FAMILY_ARRAY)
		append_elements(&whole, encoder, key, place);
	else
		append_fields(&whole, encoder, key, place);
	set_bytes(bytes, whole.data, whole.len);
}

void
bb_encode(BbEncoder *encoder, Datum key, bool trim, const BbPlace *place, BbKeyBytes *bytes)
{
	switch (encoder->family)
	{
		case BB_FAMILY_NUMBER:
			if (encoder->type == NUMERICOID)
				encode_numeric(key, encoder->as, bytes);
			else
				encode_integer(encoder->type == INT8OID	  ? DatumGetInt64(key)
							   : encoder->type == INT4OID ? DatumGetInt32(key)
														  : DatumGetInt16(key),
							   encoder->as, bytes);
			break;
		case BB_FAMILY_FLOAT:
			set_word(bytes,
					 bb_float_bits(encoder->type == FLOAT8OID ? DatumGetFloat8(key)
															  : DatumGetFloat4(key)),
					 sizeof(double));
			break;
		case BB_FAMILY_STRING:
			if (encoder->as == BB_FAMILY_STRING)
				encode_string(encoder, key, trim, bytes);
			else
				encode_text_as_other(encoder, key, bytes);
			break;
		case BB_FAMILY_BYTEA:
			set_varlena(bytes, key);
			break;
		case BB_FAMILY_UUID:
			set_bytes(bytes, DatumGetUUIDP(key)->data, UUID_LEN);
			break;
		case BB_FAMILY_BOOLEAN:
			set_word(bytes, DatumGetBool(key), 1);
			break;
		case BB_FAMILY_DATE:
			set_word(bytes, DatumGetInt32(key), sizeof(int32));
			break;
		case BB_FAMILY_TIMESTAMP:
		case BB_FAMILY_TIMESTAMPTZ:
			set_word(bytes, DatumGetInt64(key), sizeof(int64));
			break;
		case BB_FAMILY_INET:
			encode_inet(key, bytes);
			break;
		case BB_FAMILY_ENUM:
			encode_label(DatumGetCString(DirectFunctionCall1(enum_out, key)), bytes);
			break;
		default:
			encode_container(encoder, key, place, bytes);
			break;
	}
}
