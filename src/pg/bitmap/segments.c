/* bitmap_segment_agg: a formula over tagged rows. Each tag that it names has a fold of its own. */
#include "pg/bitmap/folding.h"

#include "mb/pg_wchar.h"

#include "core/bitmap/formula.h"

typedef struct Segment
{
	BbFormula formula;
	BbFold *folds; /* in the order of the formula's tags */
	uint32_t length;
	char text[FLEXIBLE_ARRAY_MEMBER];
} Segment;

/* The aggregate's state, made now if there is none yet; it must be for this formula. */
static Segment *
segment_for(FunctionCallInfo fcinfo, const char *text, uint32_t length)
{
	Segment *segment = bb_aggregate_state(fcinfo, 0);

	if (segment != NULL)
	{
		if (segment->length != length || memcmp(segment->text, text, length) != 0)
			bb_parameter_changed("formula", NULL);
		return segment;
	}

	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));
	BbFormula formula = bb_formula_parse(text, length, pg_mbstrlen_with_len);

	segment = bb_alloc(sizeof(Segment) + length);
	*segment = (Segment){formula, palloc(formula.tag_count * sizeof(BbFold)), length};
	memcpy(segment->text, text, length);
	for (uint32_t i = 0; i < formula.tag_count; i++)
		segment->folds[i] = bb_fold_begin(BB_OR);
	MemoryContextSwitchTo(caller);
	return segment;
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_step);
Datum
bb_sql_bitmap_segment_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1) || PG_ARGISNULL(2))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));
	if (PG_ARGISNULL(3))
		bb_parameter_is_null("formula");

	text *tag = PG_GETARG_TEXT_PP(1);
	text *formula = PG_GETARG_TEXT_PP(3);
	Segment *segment = segment_for(fcinfo, VARDATA_ANY(formula), VARSIZE_ANY_EXHDR(formula));
	int32_t number = bb_formula_find(&segment->formula, VARDATA_ANY(tag), VARSIZE_ANY_EXHDR(tag));

	if (number >= 0)
		bb_fold_add_arg(&segment->folds[number], fcinfo, 2);
	PG_RETURN_POINTER(segment);
}

/* Leave each tag with at most one bitmap. One that came as a single stored value stays unread. */
static Segment *
compact_segment(FunctionCallInfo fcinfo)
{
	Segment *segment = bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		bb_fold_compact(&segment->folds[i]);
	MemoryContextSwitchTo(caller);
	return segment;
}

/* The formula's length in 4 bytes, its text, and each tag's fold. */
BB_SQL_FUNCTION(bb_sql_bitmap_segment_serialize);
Datum
bb_sql_bitmap_segment_serialize(PG_FUNCTION_ARGS)
{
	const Segment *segment = compact_segment(fcinfo);
	size_t size = 4 + (size_t) segment->length;

	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		size += bb_fold_saved_size(&segment->folds[i]);

	bytea *saved = bb_saved_state(size);
	uint8_t *at = (uint8_t *) VARDATA(saved);

	bb_store32(at, segment->length);
	memcpy(at + 4, segment->text, segment->length);
	at += 4 + segment->length;
	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		at += bb_fold_save(&segment->folds[i], at);
	PG_RETURN_BYTEA_P(saved);
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_combine);
Datum
bb_sql_bitmap_segment_combine(PG_FUNCTION_ARGS)
{
	const uint8_t *saved = bb_saved_state_arg(fcinfo);

	if (saved == NULL)
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	Segment *segment = segment_for(fcinfo, (const char *) saved + 4, bb_load32(saved));
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	saved += 4 + segment->length;
	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		saved += bb_fold_absorb(&segment->folds[i], saved);
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(segment);
}

static BbExpression
segment_expression(FunctionCallInfo fcinfo)
{
	const Segment *segment = compact_segment(fcinfo);
	BbOperand *operands = palloc(segment->formula.operand_count * sizeof(BbOperand));

	for (uint32_t i = 0; i < segment->formula.operand_count; i++)
	{
		const BbFold *fold = &segment->folds[segment->formula.operand_tags[i]];

		operands[i] =
			(BbOperand){.source = fold->part_count > 0 ? fold->parts[0].source : bb_empty_bitmap};
	}
	return bb_formula_expression(&segment->formula, operands);
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_final);
Datum
bb_sql_bitmap_segment_final(PG_FUNCTION_ARGS)
{
	return bb_buffer_datum(PG_ARGISNULL(0) ? bb_buffer_copy(&bb_empty_bitmap)
										   : bb_evaluate(segment_expression(fcinfo)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_cardinality);
Datum
bb_sql_bitmap_segment_cardinality(PG_FUNCTION_ARGS)
{
	PG_RETURN_INT64(PG_ARGISNULL(0) ? 0 : (int64) bb_evaluate_count(segment_expression(fcinfo)));
}
