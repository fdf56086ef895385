/* A call in an expression tree, whether it is written as an operator or as a function. */
#ifndef BB_PLANNER_CALLS_H
#define BB_PLANNER_CALLS_H

#include "pg/compat.h"

#include "nodes/nodeFuncs.h"

typedef struct BbCall
{
	Oid function;
	Oid collation;
	List *arguments;
} BbCall;

static inline bool
bb_call_of(Node *node, BbCall *call)
{
	if (IsA(node, OpExpr))
	{
		OpExpr *expression = (OpExpr *) node;

		set_opfuncid(expression);
		*call = (BbCall){expression->opfuncid, expression->inputcollid, expression->args};
	}
	else if (IsA(node, FuncExpr))
	{
		FuncExpr *expression = (FuncExpr *) node;

		*call = (BbCall){expression->funcid, expression->inputcollid, expression->args};
	}
	return IsA(node, OpExpr) || IsA(node, FuncExpr);
}

/* Without the casts that only give a value another name. */
static inline Expr *
bb_unlabelled(Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((RelabelType *) expression)->arg;
	return expression;
}

/* NULL unless it is one of a table's own columns. */
static inline Var *
bb_plain_column(Expr *expression)
{
	Var *column = (Var *) bb_unlabelled(expression);

	return IsA(column, Var) && column->varattno > 0 ? column : NULL;
}

#endif
