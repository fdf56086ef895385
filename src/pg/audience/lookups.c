/* audience_keys and audience_ids. The dictionary has other sources' keys too, which must not show.
 */
#include "pg/audience/reading.h"

#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "core/bitmap/fold.h"
#include "core/bitmap/iterator.h"
#include "pg/audience/keys.h"
#include "pg/audience/names.h"
#include "pg/rows.h"
#include "pg/storage/io.h"

static BbKeys
keys_of(const BbTracked *tracked)
{
	BbKeys keys;

	if (!bb_keys_open(&keys, tracked, InvalidCommandId))
		bb_out_of_date(tracked, BB_ALTERED_DICTIONARY);
	return keys;
}

static BbBuffer
among_keys(BbReading *reading, const BbSource *ids)
{
	BbBuilder builder = {0};

	bb_build_members(&builder, reading, bb_reading_value(reading, 0, 0));
	bb_build_operand(&builder, ids);
	bb_build_operator(&builder, BB_AND, 2);
	return bb_evaluate(bb_built(&builder));
}

BB_SQL_FUNCTION(bb_sql_audience_keys);
Datum
bb_sql_audience_keys(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rows = bb_collect_rows(fcinfo);
	BbSource wanted = bb_stored_arg(fcinfo, 1, BB_READ_BULK);
	BbReading reading;
	BbIterator ids;

	bb_reading_begin(&reading, fcinfo);

	BbTable dictionary = keys_of(reading.tracked).dictionary;
	BbBuffer known = among_keys(&reading, &wanted);
	BbSource set = bb_buffer_source(&known);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom key", ALLOCSET_DEFAULT_SIZES);

	bb_iterator_open(&ids, &set);
	for (int64_t id; bb_iterator_next(&ids, &id);)
	{
		MemoryContext caller = MemoryContextSwitchTo(memory);
		char digits[MAXINT8LEN + 1];
		Datum key = PointerGetDatum(dictionary.relation != NULL
										? bb_dictionary_key(&dictionary, id)
										: cstring_to_text_with_len(digits, pg_lltoa(id, digits)));
		bool is_null = false;

		CHECK_FOR_INTERRUPTS();
		if (key == 0)
			bb_out_of_date(reading.tracked, "The dictionary lacks one of its keys.");
		tuplestore_putvalues(rows->setResult, rows->setDesc, &key, &is_null);
		MemoryContextSwitchTo(caller);
		MemoryContextReset(memory);
	}
	bb_table_close(&dictionary);
	bb_reading_close(&reading);
	return 0;
}

/* Keys are read from their text by the key's type, so any spelling of a uuid finds it. */
static int64
id_of(BbKeys *keys, const char *key)
{
	if (keys->dictionary.relation == NULL)
		return DatumGetInt64(DirectFunctionCall1(int8in, CStringGetDatum(key)));
	return bb_dictionary_id(keys, keys->type == UUIDOID
									  ? DirectFunctionCall1(uuid_in, CStringGetDatum(key))
									  : CStringGetTextDatum(key));
}

BB_SQL_FUNCTION(bb_sql_audience_ids);
Datum
bb_sql_audience_ids(PG_FUNCTION_ARGS)
{
	ArrayType *keys = PG_GETARG_ARRAYTYPE_P(1);
	ArrayIterator each = array_create_iterator(keys, 0, NULL);
	BbFold ids = bb_fold_begin(BB_OR);
	BbReading reading;
	FmgrInfo output;
	Oid function;
	Datum key;
	bool flag;

	bb_reading_begin(&reading, fcinfo);
	getTypeOutputInfo(ARR_ELEMTYPE(keys), &function, &flag);
	fmgr_info(function, &output);

	BbKeys known_keys = keys_of(reading.tracked);
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom key", ALLOCSET_DEFAULT_SIZES);

	for (bool is_null; array_iterate(each, &key, &is_null);)
	{
		MemoryContext caller = MemoryContextSwitchTo(memory);
		int64 id = is_null ? 0 : id_of(&known_keys, OutputFunctionCall(&output, key));

		CHECK_FOR_INTERRUPTS();
		MemoryContextSwitchTo(caller);
		MemoryContextReset(memory);
		if (!is_null)
			bb_fold_add_id(&ids, id);
	}

	BbBuffer all = bb_fold_finish(&ids);
	BbSource set = bb_buffer_source(&all);
	BbBuffer known = among_keys(&reading, &set);

	bb_table_close(&known_keys.dictionary);
	bb_reading_close(&reading);
	return bb_buffer_datum(known);
}
