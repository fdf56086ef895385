#include "pg/storage/io.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "utils/builtins.h"

#include "core/base/window.h"
#include "pg/host.h"
#include "pg/storage/stored.h"

/* Hex is converted this many bytes at a time, with a chance to cancel between them. */
#define HEX_STEP (32 * BB_FETCH_GRAIN)

static BbBuffer
decode_hex(const char *digits, size_t length)
{
	BbBuffer value = {0};

	/* The server's decoder reports bad digits as 22023, where this is 22P02. */
	for (size_t at = 0; at < length; at += 2 * HEX_STEP)
	{
		size_t step = Min(length - at, 2 * HEX_STEP);
		uint8_t bad = step % 2;

		for (size_t i = at; i < at + step; i++)
			bad |= ((uint8_t) (digits[i] - '0') > 9) & ((uint8_t) ((digits[i] | 0x20) - 'a') > 5);
		if (bad)
			bb_fail(BB_BAD_TEXT, "invalid hexadecimal text", NULL,
					"Only pairs of hex digits may follow \"\\x\".");
		CHECK_FOR_INTERRUPTS();
		bb_buffer_reserve(&value, (length - at) / 2);
		hex_decode(digits + at, step, (char *) bb_buffer_extend(&value, step / 2));
	}
	bb_buffer_reserve(&value, 0);
	return value;
}

typedef struct Input
{
	const char *text;
	const BbTypeIo *type;
} Input;

static Datum
read_text(const void *input)
{
	const char *text = ((const Input *) input)->text;
	const BbTypeIo *type = ((const Input *) input)->type;
	const char *start = text;
	size_t length = strlen(text);
	const char *end = text + length;

	while (scanner_isspace(*start))
		start++;
	if (start[0] != '\\' || (start[1] != 'x' && start[1] != 'X'))
	{
		if (type->parse == NULL)
			bb_fail(BB_BAD_TEXT, psprintf("invalid input syntax for type %s", type->name), NULL,
					"The text form is \"\\x\" and the hex digits of the binary form.");
		return bb_buffer_datum(type->parse(text, length));
	}
	while (scanner_isspace(end[-1]))
		end--;

	BbBuffer value = decode_hex(start + 2, (size_t) (end - start) - 2);

	type->validate(value.data, value.size);
	return bb_buffer_datum(value);
}

Datum
bb_io_input(FunctionCallInfo fcinfo, const BbTypeIo *type)
{
	Input input = {PG_GETARG_CSTRING(0), type};

	if (bb_wants_soft_errors(fcinfo->context))
		return bb_run_softly(read_text, &input, fcinfo->context);
	return read_text(&input);
}

Datum
bb_io_receive(FunctionCallInfo fcinfo, const BbTypeIo *type)
{
	StringInfo message = (StringInfo) PG_GETARG_POINTER(0);
	int size = message->len - message->cursor;
	BbSource bytes = {.data = (const uint8_t *) pq_getmsgbytes(message, size), .size = size};

	bb_check_value_size(size);
	type->validate(bytes.data, bytes.size);
	return bb_buffer_datum(bb_buffer_copy(&bytes));
}

Datum
bb_io_from_bytea(FunctionCallInfo fcinfo, const BbTypeIo *type)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	bb_check_value_size(VARSIZE_ANY_EXHDR(bytes));
	type->validate((const uint8_t *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
	PG_RETURN_BYTEA_P(bytes);
}

char *
bb_io_hex(const BbSource *value)
{
	char *text = bb_alloc(2 * value->size + 3);
	char *end = stpcpy(text, "\\x");
	BbWindow window;

	bb_window_open(&window, value);
	for (size_t at = 0; at < value->size; at += HEX_STEP)
	{
		size_t step = Min(value->size - at, HEX_STEP);

		CHECK_FOR_INTERRUPTS();
		end += hex_encode((const char *) bb_window_read(&window, at, step), step, end);
	}
	bb_window_close(&window);
	*end = '\0';
	return text;
}

/* The output function of every type that has no text but hex. */
BB_SQL_FUNCTION(bb_sql_hex_out);
Datum
bb_sql_hex_out(PG_FUNCTION_ARGS)
{
	BbSource value = bb_stored_arg(fcinfo, 0, BB_READ_BULK);

	PG_RETURN_CSTRING(bb_io_hex(&value));
}

/* The send function of every type: the binary form is the stored form. */
BB_SQL_FUNCTION(bb_sql_send);
Datum
bb_sql_send(PG_FUNCTION_ARGS)
{
	BbSource value = bb_stored_open(PG_GETARG_DATUM(0), BB_READ_ONCE, NULL);

	return bb_buffer_datum(bb_buffer_copy(&value));
}
