/* A bitmap as text, as its own bytes and as other systems' bytes. */
#include "pg/bitmap/arguments.h"

#include "utils/builtins.h"

#include "core/bitmap/exchange.h"
#include "core/bitmap/iterator.h"

/* Past this many items a set prints as hex, so that text never grows much beyond the bytes. */
#define MAX_PRINTED_ITEMS 1000
#define SHORTEST_PRINTED_RUN 10

static const BbTypeIo bitmap_io = {"bitmap", bb_bitmap_validate, bb_bitmap_parse};

BB_SQL_FUNCTION(bb_sql_bitmap_in);
Datum
bb_sql_bitmap_in(PG_FUNCTION_ARGS)
{
	return bb_io_input(fcinfo, &bitmap_io);
}

BB_SQL_FUNCTION(bb_sql_bitmap_recv);
Datum
bb_sql_bitmap_recv(PG_FUNCTION_ARGS)
{
	return bb_io_receive(fcinfo, &bitmap_io);
}

BB_SQL_FUNCTION(bb_sql_bitmap_from_bytea);
Datum
bb_sql_bitmap_from_bytea(PG_FUNCTION_ARGS)
{
	return bb_io_from_bytea(fcinfo, &bitmap_io);
}

/* An id, or a range. */
typedef struct Item
{
	int64_t first;
	int64_t last;
} Item;

/* A quick look that spares most large sets the listing. A run can go on from the chunk before. */
static bool
has_too_many_runs(BbReader *reader)
{
	int64_t previous = BB_BEFORE_KEYS;
	uint32_t runs = 0;

	while (runs <= MAX_PRINTED_ITEMS && bb_reader_next(reader) != BB_AFTER_KEYS)
	{
		int64_t key = reader->key;
		BbChunk chunk;

		bb_reader_chunk(reader, &chunk);
		runs += bb_chunk_least_runs(&chunk) - (key == previous + 1);
		previous = key;
	}
	bb_reader_rewind(reader);
	return runs > MAX_PRINTED_ITEMS;
}

/* Gives more than MAX_PRINTED_ITEMS if there are too many. */
static size_t
list_items(BbIterator *runs, Item *items)
{
	size_t count = 0;

	for (Item run; count <= MAX_PRINTED_ITEMS && bb_iterator_next_run(runs, &run.first, &run.last);)
	{
		uint64_t more = (uint64_t) run.last - (uint64_t) run.first;

		if (more >= SHORTEST_PRINTED_RUN - 1)
			items[count++] = run;
		else
			for (int64_t i = 0; i <= (int64_t) more; i++)
				items[count++] = (Item){run.first + i, run.first + i};
	}
	return count;
}

BB_SQL_FUNCTION(bb_sql_bitmap_out);
Datum
bb_sql_bitmap_out(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	Item items[MAX_PRINTED_ITEMS + SHORTEST_PRINTED_RUN];
	BbIterator runs;

	bb_iterator_open(&runs, &source);

	size_t count = runs.reader.cardinality > MAX_PRINTED_ITEMS && has_too_many_runs(&runs.reader)
					   ? SIZE_MAX
					   : list_items(&runs, items);

	bb_iterator_close(&runs);
	if (count > MAX_PRINTED_ITEMS)
		PG_RETURN_CSTRING(bb_io_hex(&source));

	char *text = palloc(count * (2 * MAXINT8LEN + 3) + 3);
	char *at = text;

	*at++ = '{';
	for (size_t i = 0; i < count; i++)
	{
		if (i > 0)
			*at++ = ',';
		at += pg_lltoa(items[i].first, at);
		if (items[i].last != items[i].first)
		{
			at = stpcpy(at, "..");
			at += pg_lltoa(items[i].last, at);
		}
	}
	memcpy(at, "}", 2);
	PG_RETURN_CSTRING(text);
}

static const BbExchange *
format_arg(FunctionCallInfo fcinfo, int number)
{
	text *name = PG_GETARG_TEXT_PP(number);

	return bb_exchange_named(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
}

BB_SQL_FUNCTION(bb_sql_bitmap_import);
Datum
bb_sql_bitmap_import(PG_FUNCTION_ARGS)
{
	const BbExchange *format = format_arg(fcinfo, 1);
	bytea *bytes = PG_GETARG_BYTEA_PP(0);

	return bb_buffer_datum(
		format->import(format, (const uint8_t *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_export);
Datum
bb_sql_bitmap_export(PG_FUNCTION_ARGS)
{
	BbReader reader;

	bb_reader_arg(&reader, fcinfo, 0, BB_READ_BULK);
	return bb_buffer_datum(bb_bitmap_export(format_arg(fcinfo, 1), &reader));
}
