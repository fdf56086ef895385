/* Formulas over tags, such as (vip | "New York") & active - churned, or vip AND NOT churned. */
#ifndef BB_FORMULA_H
#define BB_FORMULA_H

#include "core/bitmap/expression.h"

#define BB_MAX_FORMULA_TAGS 10000
#define BB_MAX_FORMULA_DEPTH 100

typedef struct BbTag
{
	const char *name; /* not terminated */
	uint32_t length;
	uint32_t operand; /* one of its places in the formula */
	bool quoted;	  /* in all of them */
} BbTag;

/* An end of a range of values. Its text is terminated, or NULL if there is no such end. */
typedef struct BbBound
{
	const char *text;
	bool inclusive;
	bool quoted;
} BbBound;

/* What follows a column's name: nothing, one value, or a range. */
typedef struct BbCondition
{
	const char *value;
	BbBound lower;
	BbBound upper;
	bool quoted; /* the one value is */
} BbCondition;

typedef struct BbFormula
{
	BbTerm *terms;
	uint32_t term_count;
	uint32_t operand_count;
	uint32_t *operand_tags; /* which tag each operand is */
	BbTag *tags;			/* each once, in the order that bb_formula_find needs */
	uint32_t tag_count;
	BbCondition *conditions; /* one for each operand, if the tags are columns */
	bool has_words;
	bool complement; /* the formula means all that is not in the result of its terms */
} BbFormula;

/* Counts the characters in some bytes of text, for the position in an error. */
typedef int (*BbCharacterCount)(const char *text, int length);

/* The text may be in any encoding that extends ASCII. The formula does not refer to it. */
extern BbFormula bb_formula_parse(const char *text, size_t length, BbCharacterCount characters);

/* As bb_formula_parse; but BB_BAD_PARAMETER for a complement, where there is no "all". */
extern BbFormula bb_formula_parse_bounded(const char *text, size_t length,
										  BbCharacterCount characters);

/* Here a tag names a column, and a condition may follow it: age:25..34 AND spend > 100. */
extern BbFormula bb_formula_parse_conditions(const char *text, size_t length,
											 BbCharacterCount characters);

BB_INLINE void
bb_formula_free(BbFormula *formula)
{
	bb_free(formula->tags);
}

/* Whether the tag is more likely an operator that lacks its operand, as in "a AND NOT". */
extern bool bb_is_stray_word(const BbFormula *formula, const BbTag *tag);

/* The number of the tag, or -1 if the formula does not use it. */
extern int32_t bb_formula_find(const BbFormula *formula, const char *name, size_t length);

BB_INLINE BbExpression
bb_formula_expression(const BbFormula *formula, const BbOperand *operands)
{
	return (BbExpression){formula->terms, formula->term_count, operands};
}

#endif
