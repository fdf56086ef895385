/* bitmap_segment_agg: a formula over tagged rows. Each tag that it names has a fold of its own. */
#include "pg/bitmap/folding.h"

#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "core/bitmap/formula.h"
#include "pg/arguments.h"

#define TAG_ARG 1
#define SET_ARG 2
#define FORMULA_ARG 3
#define MISSING_OK_ARG 4

/* Before a saved formula: its length in 4 bytes, and missing_ok. */
#define SAVED_HEADER 5

typedef struct Term
{
	BbFold fold;
	bool seen; /* a row has had the tag, even if with no set */
} Term;

typedef struct Segment
{
	BbFormula formula;
	Term *terms; /* in the order of the formula's tags */

	/* Set only if the tags' collation calls different bytes equal: the tags, in its order. */
	const BbTag **collated;
	bool missing_ok;
	uint32_t length;
	char text[FLEXIBLE_ARRAY_MEMBER];
} Segment;

/* The aggregate's state, made now if there is none yet; it must be for these parameters. */
static Segment *
segment_for(FunctionCallInfo fcinfo, const char *text, uint32_t length, bool missing_ok)
{
	Segment *segment = bb_aggregate_state(fcinfo, 0);

	if (segment != NULL)
	{
		if (segment->length != length || memcmp(segment->text, text, length) != 0)
			bb_parameter_changed("formula", NULL);
		if (segment->missing_ok != missing_ok)
			bb_parameter_changed("missing_ok", NULL);
		return segment;
	}

	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));
	BbFormula formula = bb_formula_parse(text, length, pg_mbstrlen_with_len);

	segment = bb_alloc(sizeof(Segment) + length);
	*segment =
		(Segment){formula, palloc(formula.tag_count * sizeof(Term)), NULL, missing_ok, length};
	memcpy(segment->text, text, length);
	for (uint32_t i = 0; i < formula.tag_count; i++)
		segment->terms[i] = (Term){bb_fold_begin(BB_OR), false};
	MemoryContextSwitchTo(caller);
	return segment;
}

static int
collate(const BbTag *a, const BbTag *b, Oid collation)
{
	return varstr_cmp(a->name, (int) a->length, b->name, (int) b->length, collation);
}

static int
collate_pointers(const void *a, const void *b, void *collation)
{
	return collate(*(const BbTag *const *) a, *(const BbTag *const *) b, *(Oid *) collation);
}

static void
collate_tags(Segment *segment, FunctionCallInfo fcinfo)
{
	uint32_t count = segment->formula.tag_count;
	Oid collation = PG_GET_COLLATION();

	segment->collated = MemoryContextAlloc(bb_aggregate_memory(fcinfo), count * sizeof(void *));
	for (uint32_t i = 0; i < count; i++)
		segment->collated[i] = &segment->formula.tags[i];
	qsort_arg(segment->collated, count, sizeof(void *), collate_pointers, &collation);
}

static void
add_row(Term *term, FunctionCallInfo fcinfo)
{
	term->seen = true;
	if (!PG_ARGISNULL(SET_ARG))
		bb_fold_add_arg(&term->fold, fcinfo, SET_ARG);
}

/* Several of the formula's tags can be equal under the collation, and each gets the row. */
static void
add_collated_row(Segment *segment, const BbTag *tag, FunctionCallInfo fcinfo)
{
	uint32_t count = segment->formula.tag_count;
	uint32_t at = 0;

	for (uint32_t end = count; at < end;)
		if (collate(segment->collated[(at + end) / 2], tag, PG_GET_COLLATION()) < 0)
			at = (at + end) / 2 + 1;
		else
			end = (at + end) / 2;
	for (; at < count && collate(segment->collated[at], tag, PG_GET_COLLATION()) == 0; at++)
		add_row(&segment->terms[segment->collated[at] - segment->formula.tags], fcinfo);
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_step);
Datum
bb_sql_bitmap_segment_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(TAG_ARG))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));
	if (PG_ARGISNULL(FORMULA_ARG))
		bb_parameter_is_null("formula");

	text *name = PG_GETARG_TEXT_PP(TAG_ARG);
	text *formula = PG_GETARG_TEXT_PP(FORMULA_ARG);
	BbTag tag = {.name = VARDATA_ANY(name), .length = VARSIZE_ANY_EXHDR(name)};
	Segment *segment =
		segment_for(fcinfo, VARDATA_ANY(formula), VARSIZE_ANY_EXHDR(formula),
					bb_has_arg(fcinfo, MISSING_OK_ARG) && PG_GETARG_BOOL(MISSING_OK_ARG));

	if (PG_ARGISNULL(0) && OidIsValid(PG_GET_COLLATION()) &&
		!get_collation_isdeterministic(PG_GET_COLLATION()))
		collate_tags(segment, fcinfo);
	if (segment->collated != NULL)
		add_collated_row(segment, &tag, fcinfo);
	else
	{
		int32_t number = bb_formula_find(&segment->formula, tag.name, tag.length);

		if (number >= 0)
			add_row(&segment->terms[number], fcinfo);
	}
	PG_RETURN_POINTER(segment);
}

/* Leave each tag with at most one bitmap. One that came as a single stored value stays unread. */
static Segment *
compact_segment(FunctionCallInfo fcinfo)
{
	Segment *segment = bb_aggregate_state(fcinfo, 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		bb_fold_compact(&segment->terms[i].fold);
	MemoryContextSwitchTo(caller);
	return segment;
}

/* The header, the formula, and for each tag whether it was seen, and its fold. */
BB_SQL_FUNCTION(bb_sql_bitmap_segment_serialize);
Datum
bb_sql_bitmap_segment_serialize(PG_FUNCTION_ARGS)
{
	const Segment *segment = compact_segment(fcinfo);
	size_t size = SAVED_HEADER + (size_t) segment->length;

	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
		size += 1 + bb_fold_saved_size(&segment->terms[i].fold);

	bytea *saved = bb_saved_state(size);
	uint8_t *at = (uint8_t *) VARDATA(saved);

	bb_store32(at, segment->length);
	at[4] = segment->missing_ok;
	memcpy(at + SAVED_HEADER, segment->text, segment->length);
	at += SAVED_HEADER + segment->length;
	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
	{
		*at++ = segment->terms[i].seen;
		at += bb_fold_save(&segment->terms[i].fold, at);
	}
	PG_RETURN_BYTEA_P(saved);
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_combine);
Datum
bb_sql_bitmap_segment_combine(PG_FUNCTION_ARGS)
{
	const uint8_t *saved = bb_saved_state_arg(fcinfo);

	if (saved == NULL)
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	Segment *segment =
		segment_for(fcinfo, (const char *) saved + SAVED_HEADER, bb_load32(saved), saved[4]);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	saved += SAVED_HEADER + segment->length;
	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
	{
		segment->terms[i].seen |= *saved++;
		saved += bb_fold_absorb(&segment->terms[i].fold, saved);
	}
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(segment);
}

/* Taken for an empty set, a misspelt tag would silently drop an exclusion. */
static void
check_tags(const Segment *segment)
{
	for (uint32_t i = 0; !segment->missing_ok && i < segment->formula.operand_count; i++)
	{
		uint32_t number = segment->formula.operand_tags[i];
		const BbTag *tag = &segment->formula.tags[number];

		if (!segment->terms[number].seen)
			ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
					errmsg("no row has the formula's tag %s", bb_quote(tag->name, tag->length)),
					errhint("Check its spelling and letter case. If a group may lack a tag, pass "
							"true as the fourth argument, missing_ok."));
	}
}

static BbExpression
segment_expression(FunctionCallInfo fcinfo)
{
	check_tags(bb_aggregate_state(fcinfo, 0));

	const Segment *segment = compact_segment(fcinfo);
	BbOperand *operands = palloc(segment->formula.operand_count * sizeof(BbOperand));

	for (uint32_t i = 0; i < segment->formula.operand_count; i++)
	{
		const BbFold *fold = &segment->terms[segment->formula.operand_tags[i]].fold;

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
