/* Ids that arrive as numeric, alone or in a JSON array. */
#include "pg/bitmap/arguments.h"

#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/jsonb.h"
#include "utils/numeric.h"

#include "core/bitmap/fold.h"

/* The server's cast would round a fraction, and so make up an id. It refuses one past bigint. */
int64_t
bb_numeric_id(Datum number)
{
	number = NumericGetDatum(DatumGetNumeric(number));
	if (numeric_is_nan(DatumGetNumeric(number)) || numeric_is_inf(DatumGetNumeric(number)) ||
		DatumGetInt32(DirectFunctionCall1(numeric_min_scale, number)) != 0)
		bb_fail(BB_OUT_OF_RANGE, "id is not a whole number", "Round it, or scale it up.",
				"It is %.64s.", DatumGetCString(DirectFunctionCall1(numeric_out, number)));
	return DatumGetInt64(DirectFunctionCall1(numeric_int8, number));
}

static _Noreturn void
refuse_json(const char *what, const JsonbValue *value)
{
	bb_fail(BB_BAD_PARAMETER, "only a JSON array of whole numbers can be cast to bitmap",
			"For ids in strings, use SELECT bitmap_agg(id::bigint) FROM "
			"jsonb_array_elements_text(...) id. For other shapes, use jsonb_path_query.",
			"%s is of type %s.", what, JsonbTypeName((JsonbValue *) value));
}

/* Nulls are skipped, as in a SQL array. */
BB_SQL_FUNCTION(bb_sql_bitmap_from_jsonb);
Datum
bb_sql_bitmap_from_jsonb(PG_FUNCTION_ARGS)
{
	Jsonb *json = PG_GETARG_JSONB_P(0);
	JsonbIterator *elements = JsonbIteratorInit(&json->root);
	JsonbValue value = {.type = jbvBinary, .val.binary.data = &json->root};
	BbFold fold = bb_fold_begin(BB_OR);

	if (!JB_ROOT_IS_ARRAY(json) || JB_ROOT_IS_SCALAR(json))
		refuse_json("The value", &value);
	JsonbIteratorNext(&elements, &value, true);
	while (JsonbIteratorNext(&elements, &value, true) == WJB_ELEM)
	{
		CHECK_FOR_INTERRUPTS();
		if (value.type == jbvNumeric)
			bb_fold_add_id(&fold, bb_numeric_id(NumericGetDatum(value.val.numeric)));
		else if (value.type != jbvNull)
			refuse_json("An element", &value);
	}
	return bb_buffer_datum(bb_fold_finish(&fold));
}
