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
#include "core/base/buffer.h"

/* A step of an expression in postfix order. */
typedef struct BbTerm
{
	uint32_t arity; /* 0 takes the next operand; otherwise it joins this many results */
	BbOp op;		/* BB_AND, BB_OR or BB_XOR */
	bool negated;	/* under BB_AND, beside one that is not: this result is subtracted */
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

/* expression.c walks a tree of any shape, and pair.c one operator with a bitmap on its left. */
extern BbBuffer bb_evaluate_tree(BbExpression expression);
extern uint64_t bb_evaluate_tree_count(BbExpression expression);
extern BbBuffer bb_evaluate_pair(BbOp op, const BbOperand operands[2]);
extern uint64_t bb_evaluate_pair_count(BbOp op, const BbOperand operands[2]);

/* These stop as soon as the answer is known. The readers must be newly opened. */
extern bool bb_readers_overlap(BbReader *a, BbReader *b);
extern bool bb_reader_is_subset(BbReader *part, BbReader *whole);

BB_INLINE bool
bb_is_pair(BbExpression expression, BbOp *op)
{
	if (expression.term_count != 3 || expression.terms[0].negated ||
		expression.operands[0].is_range)
		return false;
	*op = expression.terms[1].negated ? BB_AND_NOT : expression.terms[2].op;
	return true;
}

BB_INLINE BbBuffer
bb_evaluate(BbExpression expression)
{
	BbOp op;

	return bb_is_pair(expression, &op) ? bb_evaluate_pair(op, expression.operands)
									   : bb_evaluate_tree(expression);
}

BB_INLINE uint64_t
bb_evaluate_count(BbExpression expression)
{
	BbOp op;

	return bb_is_pair(expression, &op) ? bb_evaluate_pair_count(op, expression.operands)
									   : bb_evaluate_tree_count(expression);
}

BB_INLINE BbOperand
bb_range_operand(int64_t first, int64_t last)
{
	return (BbOperand){.is_range = true, .first = first, .last = last};
}

#endif
