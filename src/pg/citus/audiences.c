/* Tracked tables are the coordinator's, so a call that reads them must not be sent to the shards.
 */
#include "pg/citus/citus.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/analyze.h"
#include "parser/parser.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "pg/catalog.h"

/* Citus computes a subquery on the coordinator if that reads a local table. */
#define ONE_LOCAL_ROW "SELECT 1 FROM pg_catalog.pg_am LIMIT 1"
#define PREFIX "audience"

bool
bb_may_read_audiences(const Node *node)
{
	const FuncExpr *call = (const FuncExpr *) node;

	return IsA(node, FuncExpr) && !call->funcretset && call->args != NIL &&
		   exprType(linitial(call->args)) == REGCLASSOID;
}

Node *
bb_kept_on_coordinator(Node *call, Query *query)
{
	Oid function = ((FuncExpr *) call)->funcid;

	if (query == NULL || query->commandType != CMD_SELECT ||
		strncmp(get_func_name(function), PREFIX, strlen(PREFIX)) != 0 ||
		!OidIsValid(bb_sibling_type(function, "bitbloom_partial")) ||
		contain_vars_of_level(call, 0) || contain_aggs_of_level(call, 0) ||
		contain_windowfuncs(call) || contain_volatile_functions(call))
		return call;

	Query *subquery = transformTopLevelStmt(make_parsestate(NULL),
											linitial(raw_parser(ONE_LOCAL_ROW, RAW_PARSE_DEFAULT)));
	SubLink *link = makeNode(SubLink);

	IncrementVarSublevelsUp(call, 1, 0);
	linitial_node(TargetEntry, subquery->targetList)->expr = (Expr *) call;
	subquery->hasSubLinks = checkExprHasSubLink(call);
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) subquery;
	link->location = -1;
	query->hasSubLinks = true;
	return (Node *) link;
}
