/*
 * The one evaluator of set expressions, for operators, fused counts, formulas and aggregates.
 *
 * It goes through the keys in order and computes one chunk of the result at a time, so its memory
 * does not grow with the sets. Directories alone decide which keys can matter, and the payloads of
 * the others are never read.
 */
#ifndef BB_EXPRESSION_H
#define BB_EXPRESSION_H

#include "core/bitmap/reader.h"
#include "core/buffer.h"

/* A step of an expression in postfix order. */
typedef struct BbTerm
{
	uint32_t arity; /* 0 takes the next operand; otherwise it joins this many results */
	BbOp op;		/* BB_AND, BB_OR or BB_XOR */
	bool negated;	/* under BB_AND, and never first there: this result is subtracted */
} BbTerm;

/* A bitmap, a reader that is open on one, or else a range. */
typedef struct BbOperand
{
	BbSource source;
	BbReader *reader;
	bool is_range;
	int64_t first; /* a range is empty if its first id is the larger */
	int64_t last;
} BbOperand;

typedef struct BbExpression
{
	const BbTerm *terms;
	size_t term_count;
	const BbOperand *operands;
} BbExpression;

extern BbBuffer bb_evaluate(BbExpression expression);
extern uint64_t bb_evaluate_count(BbExpression expression);

/* Whether the result has a member; it stops at the first. */
extern bool bb_evaluate_any(BbExpression expression);

/* operands[0] OP operands[1]. */
extern BbExpression bb_binary_expression(BbOp op, const BbOperand operands[2]);

BB_INLINE BbOperand
bb_range_operand(int64_t first, int64_t last)
{
	return (BbOperand){.is_range = true, .first = first, .last = last};
}

#endif
