/* A bsi as text and as bytes, and its operator classes. */
#include "pg/storage/io.h"

#include "utils/builtins.h"

#include "core/bsi/decimal.h"
#include "core/bsi/iterator.h"
#include "pg/ordering.h"

/* Past this many items a map prints as hex, so that text never grows much beyond the bytes. */
#define MAX_PRINTED_ITEMS 1000

static const BbTypeIo bsi_io = {"bsi", bb_bsi_validate, bb_bsi_parse};

BB_SQL_RETURNING(bb_sql_bsi_in, bb_io_input(fcinfo, &bsi_io));
BB_SQL_RETURNING(bb_sql_bsi_recv, bb_io_receive(fcinfo, &bsi_io));
BB_SQL_RETURNING(bb_sql_bsi_from_bytea, bb_io_from_bytea(fcinfo, &bsi_io));
BB_SQL_ORDERING(bsi, bb_bsi_compare, bb_bsi_compare, bb_bsi_hash);

BB_SQL_FUNCTION(bb_sql_bsi_out);
Datum
bb_sql_bsi_out(PG_FUNCTION_ARGS)
{
	BbSource source = bb_stored_arg(fcinfo, 0, BB_READ_BULK);
	BbBsiIterator pairs;

	bb_bsi_iterator_open(&pairs, &source, NULL);
	if (pairs.bsi.count > MAX_PRINTED_ITEMS)
		PG_RETURN_CSTRING(bb_io_hex(&source));

	char *text =
		palloc(pairs.bsi.count * (MAXINT8LEN + 2 + bb_decimal_text_size(pairs.bsi.scale)) + 3);
	char *at = stpcpy(text, "{");

	for (int64_t id, units; bb_bsi_iterator_next(&pairs, &id, &units);)
	{
		if (at > text + 1)
			*at++ = ',';
		at += pg_lltoa(id, at);
		*at++ = ':';
		at = bb_decimal_print(units, pairs.bsi.scale, at);
	}
	memcpy(at, "}", 2);
	bb_bsi_iterator_close(&pairs);
	PG_RETURN_CSTRING(text);
}
