/* bitmap_segment_agg: a formula over tagged rows. Each tag that it names has a fold of its own. */
#include "pg/bitmap/folding.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "utils/array.h"
#include "utils/lsyscache.h"
#include "utils/varlena.h"

#include "core/bitmap/formula.h"
#include "pg/arguments.h"
#include "pg/bitmap/words.h"

#define TAG_ARG 1
#define SET_ARG 2
#define FORMULA_ARG 3
#define MISSING_OK_ARG 4

/* Before a saved formula: its length in 4 bytes, and missing_ok. */
#define SAVED_HEADER 5

#define MISSING_OK_HINT "If a group may lack a tag, pass true as the fourth argument, missing_ok."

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
	Oid collation;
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
	BbFormula formula = bb_formula_parse_bounded(text, length, pg_mbstrlen_with_len);

	segment = bb_alloc(sizeof(Segment) + length);
	*segment = (Segment){.formula = formula,
						 .terms = palloc(formula.tag_count * sizeof(Term)),
						 .missing_ok = missing_ok,
						 .length = length};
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

static Oid
known_collation(Oid collation)
{
	if (!OidIsValid(collation))
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
				errmsg("could not determine which collation to use for the tags"),
				errhint("Use the COLLATE clause on the tag to set the collation explicitly."));
	return collation;
}

/*
 * Where the collations of the tag and the formula conflict, the call has none, and the tag's holds.
 */
static Oid
tag_collation(FunctionCallInfo fcinfo)
{
	if (OidIsValid(PG_GET_COLLATION()))
		return PG_GET_COLLATION();

	const Aggref *call = AggGetAggref(fcinfo);

	if (call != NULL)
		return known_collation(
			exprCollation((Node *) linitial_node(TargetEntry, call->args)->expr));

	/* A window does not say which of its calls this is, so bytes must do for all that it may be. */
	ListCell *cell;

	foreach (cell, castNode(WindowAggState, fcinfo->context)->funcs)
	{
		const WindowFunc *peer = ((WindowFuncExprState *) lfirst(cell))->wfunc;

		if (OidIsValid(peer->inputcollid) || list_length(peer->args) < FORMULA_ARG ||
			exprType(linitial(peer->args)) != TEXTOID)
			continue;
		if (!get_collation_isdeterministic(known_collation(exprCollation(linitial(peer->args)))))
			return known_collation(InvalidOid);
	}
	return C_COLLATION_OID;
}

static void
collate_tags(Segment *segment, FunctionCallInfo fcinfo)
{
	uint32_t count = segment->formula.tag_count;

	segment->collation = tag_collation(fcinfo);
	if (get_collation_isdeterministic(segment->collation))
		return;
	segment->collated = MemoryContextAlloc(bb_aggregate_memory(fcinfo), count * sizeof(void *));
	for (uint32_t i = 0; i < count; i++)
		segment->collated[i] = &segment->formula.tags[i];
	qsort_arg(segment->collated, count, sizeof(void *), collate_pointers, &segment->collation);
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
		if (collate(segment->collated[(at + end) / 2], tag, segment->collation) < 0)
			at = (at + end) / 2 + 1;
		else
			end = (at + end) / 2;
	for (; at < count && collate(segment->collated[at], tag, segment->collation) == 0; at++)
		add_row(&segment->terms[segment->collated[at] - segment->formula.tags], fcinfo);
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_step);
Datum
bb_sql_bitmap_segment_step(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(TAG_ARG) && PG_ARGISNULL(FORMULA_ARG))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));
	if (PG_ARGISNULL(FORMULA_ARG))
		bb_parameter_is_null("formula");

	text *formula = PG_GETARG_TEXT_PP(FORMULA_ARG);
	Segment *segment =
		segment_for(fcinfo, VARDATA_ANY(formula), VARSIZE_ANY_EXHDR(formula),
					bb_has_arg(fcinfo, MISSING_OK_ARG) && PG_GETARG_BOOL(MISSING_OK_ARG));

	if (PG_ARGISNULL(0))
		collate_tags(segment, fcinfo);
	if (PG_ARGISNULL(TAG_ARG))
		PG_RETURN_POINTER(segment);

	text *name = PG_GETARG_TEXT_PP(TAG_ARG);
	BbTag tag = {.name = VARDATA_ANY(name), .length = VARSIZE_ANY_EXHDR(name)};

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
	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	BbSaved saved = bb_saved_state_arg(fcinfo);
	const uint8_t *header = bb_saved_take(&saved, SAVED_HEADER);
	uint32_t length = bb_load32(header);
	const char *formula = (const char *) bb_saved_take(&saved, length);

	(void) pg_verifymbstr(formula, (int) length, false);

	Segment *segment = segment_for(fcinfo, formula, length, header[4] != 0);
	MemoryContext caller = MemoryContextSwitchTo(bb_aggregate_memory(fcinfo));

	for (uint32_t i = 0; i < segment->formula.tag_count; i++)
	{
		segment->terms[i].seen |= *bb_saved_take(&saved, 1) != 0;
		bb_fold_absorb(&segment->terms[i].fold, &saved);
	}
	MemoryContextSwitchTo(caller);
	PG_RETURN_POINTER(segment);
}

/*
 * Taken for an empty set, a misspelt tag would silently drop an exclusion. So would punctuation
 * that was pasted next to a tag and read as part of it, which missing_ok does not excuse.
 */
static void
check_missing_tag(const BbFormula *formula, const BbTag *tag, bool missing_ok)
{
	unsigned sign = tag->quoted ? 0 : bb_first_sign(tag->name, tag->length);

	if (bb_is_stray_word(formula, tag))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("no row has the formula's tag %s", bb_quote(tag->name, tag->length)),
				errhint("If it is an operator, an operand is missing. If it is a tag, put it in "
						"double quotes."));
	if (missing_ok && sign == 0)
		return;
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("no row has the formula's tag %s", bb_quote(tag->name, tag->length)),
			sign != 0 ? errdetail("The tag includes U+%04X, which is not a letter or digit.", sign)
					  : 0,
			errhint("%s", sign != 0 ? "Remove the character, or type it in ASCII. If it belongs to "
									  "the tag, put the tag in double quotes."
									: "Check its spelling and letter case. " MISSING_OK_HINT));
}

/* The terms are NULL if there were no rows. */
static void
check_tags(const BbFormula *formula, const Term *terms, bool missing_ok)
{
	for (uint32_t i = 0; i < formula->operand_count; i++)
	{
		uint32_t number = formula->operand_tags[i];

		if (terms == NULL || !terms[number].seen)
			check_missing_tag(formula, &formula->tags[number], missing_ok);
	}
}

/* Over no rows every tag is missing, and the parameters can only be read from the plan. */
static void
check_no_rows(FunctionCallInfo fcinfo)
{
	const Aggref *call = bb_aggregate_call(fcinfo);
	NullableDatum given = {.isnull = true};

	if (call == NULL || (list_length(call->args) >= MISSING_OK_ARG &&
						 !bb_aggregate_constant(fcinfo, call, MISSING_OK_ARG - 1, &given)))
		return;

	bool missing_ok = !given.isnull && DatumGetBool(given.value);

	if (bb_aggregate_constant(fcinfo, call, FORMULA_ARG - 1, &given))
	{
		if (given.isnull)
			bb_parameter_is_null("formula");

		text *source = DatumGetTextPP(given.value);
		BbFormula formula = bb_formula_parse_bounded(VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source),
													 pg_mbstrlen_with_len);

		check_tags(&formula, NULL, missing_ok);
	}
	else if (!missing_ok)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("no row has the formula's tags"),
				errdetail("The group has no rows."), errhint(MISSING_OK_HINT));
}

static BbExpression
segment_expression(FunctionCallInfo fcinfo)
{
	const Segment *segment = bb_aggregate_state(fcinfo, 0);

	check_tags(&segment->formula, segment->terms, segment->missing_ok);
	(void) compact_segment(fcinfo);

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
	if (PG_ARGISNULL(0))
		check_no_rows(fcinfo);
	return bb_buffer_datum(PG_ARGISNULL(0) ? bb_buffer_copy(&bb_empty_bitmap)
										   : bb_evaluate(segment_expression(fcinfo)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_segment_cardinality);
Datum
bb_sql_bitmap_segment_cardinality(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		check_no_rows(fcinfo);
	PG_RETURN_INT64(PG_ARGISNULL(0) ? 0 : (int64) bb_evaluate_count(segment_expression(fcinfo)));
}

BB_SQL_FUNCTION(bb_sql_bitmap_formula_tags);
Datum
bb_sql_bitmap_formula_tags(PG_FUNCTION_ARGS)
{
	text *source = PG_GETARG_TEXT_PP(0);
	BbFormula formula =
		bb_formula_parse(VARDATA_ANY(source), VARSIZE_ANY_EXHDR(source), pg_mbstrlen_with_len);
	Datum *names = palloc(formula.tag_count * sizeof(Datum));
	bool *listed = palloc0(formula.tag_count * sizeof(bool));
	int count = 0;

	for (uint32_t i = 0; i < formula.operand_count; i++)
	{
		const BbTag *tag = &formula.tags[formula.operand_tags[i]];

		if (!listed[formula.operand_tags[i]])
			names[count++] =
				PointerGetDatum(cstring_to_text_with_len(tag->name, (int) tag->length));
		listed[formula.operand_tags[i]] = true;
	}
	PG_RETURN_ARRAYTYPE_P(construct_array(names, count, TEXTOID, -1, false, TYPALIGN_INT));
}
