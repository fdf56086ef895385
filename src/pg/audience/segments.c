/* audience(): a formula over a source's columns, as one expression over its layers. */
#include "pg/audience/reading.h"

#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
#include "utils/varlena.h"

#include "core/bitmap/formula.h"
#include "pg/audience/names.h"
#include "pg/audience/recall.h"
#include "pg/bitmap/words.h"
#include "pg/storage/io.h"

/* Only this many bytes of two values are compared, in the search for a hint. */
#define COMPARED_BYTES 64

typedef struct Segment
{
	BbReading reading;
	BbBuilder builder;
	bool missing_ok;
} Segment;

/* A column that is both a tag and a measure is taken as the tag. */
static int
column_named(const BbTracked *tracked, const BbTag *tag)
{
	const char *name = pnstrdup(tag->name, tag->length);

	for (int attempt = 0; attempt < (tag->quoted ? 2 : 4); attempt++)
	{
		int column =
			bb_find_column(tracked, attempt < 2 ? name : bb_folded_name(name), attempt % 2);

		if (column >= 0)
			return column;
	}
	bb_not_tracked(tracked, name, false);
}

static Datum
read_as(const BbColumn *column, const char *text)
{
	Oid input;
	Oid parameter;

	getTypeInputInfo(column->values->type_id, &input, &parameter);
	return OidInputFunctionCall(input, (char *) text, parameter, -1);
}

static int
distance(const char *a, const char *b)
{
	int a_length = pg_mbcliplen(a, (int) strlen(a), COMPARED_BYTES);
	int b_length = pg_mbcliplen(b, (int) strlen(b), COMPARED_BYTES);

	return varstr_levenshtein(asc_tolower(a, a_length), a_length, asc_tolower(b, b_length),
							  b_length, 1, 1, 1, true);
}

/* NULL if the column has had no value. Letter case counts for nothing. */
static const char *
nearest_value(BbReading *reading, int column, const char *wanted)
{
	const char *nearest = NULL;
	int least = INT_MAX;
	ListCell *each;

	foreach (each, bb_reading_values(reading, column))
	{
		const char *text = bb_value_text(reading->tracked, lfirst(each));

		CHECK_FOR_INTERRUPTS();
		if (((BbValue *) lfirst(each))->layers != NIL && distance(text, wanted) < least)
			least = distance(nearest = text, wanted);
	}
	return nearest;
}

/* As in the aggregate, missing_ok does not excuse punctuation that was pasted along with a value.
 */
static void
check_unknown(Segment *segment, int column, const BbCondition *condition)
{
	size_t length = strlen(condition->value);

	if (segment->missing_ok && (condition->quoted || bb_first_sign(condition->value, length) == 0))
		return;

	const char *nearest = nearest_value(&segment->reading, column, condition->value);

	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("tag \"%s\" has no value %s", bb_column_name(segment->reading.tracked, column),
				   bb_quote(condition->value, length)),
			errdetail("%s", segment->missing_ok
								? "Even with missing_ok, a value with such signs must be in quotes."
								: "To take it as the empty set, pass true as missing_ok."),
			nearest != NULL ? errhint("Perhaps you meant %s.", bb_quote(nearest, strlen(nearest)))
							: 0);
}

static bool
is_within(const BbColumn *column, Datum value, const BbBound *bound, Datum end, int side)
{
	int order = bound->text != NULL ? bb_compare_values(column, value, end) : side;

	return order == 0 ? bound->inclusive : (order > 0) == (side > 0);
}

/* Any text is the end of some range, so pasted quotes or spaces would silently give another. */
static Datum
read_end(const BbColumn *column, const BbBound *bound)
{
	if (bound->text == NULL)
		return 0;

	size_t length = strlen(bound->text);

	if (!bound->quoted &&
		(bb_first_sign(bound->text, length) != 0 || pg_strcasecmp(bound->text, "null") == 0))
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("%s cannot be the end of a range", bb_quote(bound->text, length)),
				errdetail("It is NULL, or has a sign or space that is not ASCII."),
				errhint("If it is meant as text, put it in straight quotes."));
	return read_as(column, bound->text);
}

static void
build_range(Segment *segment, int number, const BbCondition *range)
{
	const BbColumn *column = &segment->reading.tracked->columns[number];
	Datum lower = read_end(column, &range->lower);
	Datum upper = read_end(column, &range->upper);
	uint32 count = 0;
	ListCell *each;

	foreach (each, bb_reading_values(&segment->reading, number))
	{
		const BbValue *value = lfirst(each);

		CHECK_FOR_INTERRUPTS();
		if (is_within(column, value->value, &range->lower, lower, 1) &&
			is_within(column, value->value, &range->upper, upper, -1))
		{
			bb_build_members(&segment->builder, &segment->reading, value);
			count++;
		}
	}
	bb_build_operator(&segment->builder, BB_OR, count);
}

static bool
is_unknown_label(const BbColumn *column, const char *text)
{
	return text != NULL && column->values->typtype == TYPTYPE_ENUM &&
		   (strlen(text) >= NAMEDATALEN ||
			!SearchSysCacheExists2(ENUMTYPOIDNAME, ObjectIdGetDatum(column->values->type_id),
								   CStringGetDatum(text)));
}

static void
build_term(Segment *segment, int number, const BbCondition *condition)
{
	const BbColumn *column = &segment->reading.tracked->columns[number];
	bool is_boolean = column->values->type_id == BOOLOID;
	bool is_range = condition->lower.text != NULL || condition->upper.text != NULL;

	if (!is_range && condition->value == NULL && !is_boolean)
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("column \"%s\" is not boolean, so it cannot stand alone",
					   bb_column_name(segment->reading.tracked, number)),
				errhint("Give it a value or a range, as in country:US or spend > 100."));
	bb_reading_about(&segment->reading, number);
	if (column->is_measure)
		bb_build_measure(&segment->builder, &segment->reading, number, condition);
	else if (is_range)
		build_range(segment, number, condition);
	else if (is_unknown_label(column, condition->value))
	{
		check_unknown(segment, number, condition);
		bb_build_operator(&segment->builder, BB_OR, 0);
	}
	else
	{
		const BbValue *value = bb_reading_value(
			&segment->reading, number,
			condition->value != NULL ? read_as(column, condition->value) : BoolGetDatum(true));

		if (value->layers == NIL && !is_boolean)
			check_unknown(segment, number, condition);
		bb_build_members(&segment->builder, &segment->reading, value);
	}
}

static void
build_all_keys(Segment *segment)
{
	bb_build_members(&segment->builder, &segment->reading,
					 bb_reading_value(&segment->reading, 0, 0));
}

static void
build_formula(Segment *segment, const text *source)
{
	BbFormula formula = bb_formula_parse_conditions(VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source),
													pg_mbstrlen_with_len);
	BbBuilder *builder = &segment->builder;
	int *columns = palloc(formula.tag_count * sizeof(int));
	uint32 operand = 0;

	for (uint32 i = 0; i < formula.tag_count; i++)
	{
		columns[i] = column_named(segment->reading.tracked, &formula.tags[i]);
		bb_reading_want(&segment->reading, columns[i]);
	}
	if (formula.complement)
		build_all_keys(segment);
	for (const BbTerm *term = formula.terms; term < formula.terms + formula.term_count; term++)
	{
		if (term->arity > 0)
			bb_build_operator(builder, term->op, term->arity);
		else
			build_term(segment, columns[formula.operand_tags[operand]],
					   &formula.conditions[operand]);
		operand += term->arity == 0;
		builder->terms[builder->term_count - 1].negated = term->negated;
	}
	if (formula.complement)
		bb_build_operator(builder, BB_AND_NOT, 2);
}

static Datum
evaluate_segment(FunctionCallInfo fcinfo, bool only_count)
{
	Segment segment = {.missing_ok = PG_NARGS() > 2 && PG_GETARG_BOOL(2)};

	bb_reading_begin(&segment.reading, fcinfo);
	if (PG_NARGS() > 1)
		build_formula(&segment, PG_GETARG_TEXT_PP(1));
	else
		build_all_keys(&segment);
	bb_reading_close(&segment.reading);
	return only_count ? Int64GetDatum((int64) bb_evaluate_count(bb_built(&segment.builder)))
					  : bb_buffer_datum(bb_evaluate(bb_built(&segment.builder)));
}

static Datum
segment_set(PG_FUNCTION_ARGS)
{
	return evaluate_segment(fcinfo, false);
}

static Datum
segment_count(PG_FUNCTION_ARGS)
{
	return evaluate_segment(fcinfo, true);
}

BB_SQL_RETURNING(bb_sql_audience, bb_recall(fcinfo, segment_set));
BB_SQL_RETURNING(bb_sql_audience_cardinality, bb_recall(fcinfo, segment_count));
