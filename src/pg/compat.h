/* Every difference between the supported server versions. Server-side files include it first. */
#ifndef BB_COMPAT_H
#define BB_COMPAT_H

#include "postgres.h"

#if PG_VERSION_NUM < 140000
#error "bitbloom needs PostgreSQL 14 or later"
#endif

/* The library hides its symbols, and before 16 the server's macros do not show them again. */
#if PG_VERSION_NUM < 160000
#undef PGDLLEXPORT
#define PGDLLEXPORT __attribute__((visibility("default")))
#endif

#include "fmgr.h"

/* Declares a function that SQL calls. */
#define BB_SQL_FUNCTION(name)                                                                      \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

/* Defines one that is a single expression of fcinfo. */
#define BB_SQL_RETURNING(name, result)                                                             \
	BB_SQL_FUNCTION(name);                                                                         \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return result;                                                                             \
	}                                                                                              \
	extern int no_such_variable

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#define bb_all_relids(root) ((root)->all_query_rels)
#define bb_heap_scan_offset(scan) ((scan)->rs_coffset)
#define bb_rows_returned counts.tuples_returned
#define bb_function_aclcheck(...) object_aclcheck(ProcedureRelationId, __VA_ARGS__)
#define BbRelationFile RelFileLocator
#define bb_relation_file(relation) ((relation)->rd_locator)
#define bb_wants_soft_errors(context) ((context) != NULL && IsA(context, ErrorSaveContext))
#else
#define bb_all_relids(root) ((root)->all_baserels)
#define bb_heap_scan_offset(scan) ((scan)->rs_ctup.t_self.ip_posid)
#define bb_rows_returned t_counts.t_tuples_returned
#define bb_function_aclcheck pg_proc_aclcheck
#define BbRelationFile RelFileNode
#define bb_relation_file(relation) ((relation)->rd_node)
#define bb_wants_soft_errors(context) false
#define errsave(context, ...) ereport(ERROR, __VA_ARGS__)
#endif

/* The joins whose result comes from their inner side's rows. */
#if PG_VERSION_NUM >= 180000
#define bb_is_right_join(type)                                                                     \
	((type) == JOIN_RIGHT || (type) == JOIN_RIGHT_ANTI || (type) == JOIN_RIGHT_SEMI)
#elif PG_VERSION_NUM >= 160000
#define bb_is_right_join(type) ((type) == JOIN_RIGHT || (type) == JOIN_RIGHT_ANTI)
#else
#define bb_is_right_join(type) ((type) == JOIN_RIGHT)
#endif

#if PG_VERSION_NUM >= 170000
#define bb_test_for_old_snapshot(snapshot, table, page) ((void) 0)
#else
#define bb_test_for_old_snapshot TestForOldSnapshot
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define bb_index_beginscan(table, index, snapshot, keys)                                           \
	index_beginscan(table, index, snapshot, NULL, keys, 0)
#define BB_RUN_ARGUMENT
#define BB_RUN_PARAMETER
#define bb_toast_snapshot(room) get_toast_snapshot()
#define bb_vacuum_delay_point() vacuum_delay_point(true)
#else
#define bb_index_beginscan(table, index, snapshot, keys)                                           \
	index_beginscan(table, index, snapshot, keys, 0)
#define BB_RUN_ARGUMENT , once
#define BB_RUN_PARAMETER , bool once
#define bb_toast_snapshot(room) (init_toast_snapshot(room), (room))
#define bb_vacuum_delay_point() vacuum_delay_point()
#endif

/* What only the RETURNING list itself can compute. */
#if PG_VERSION_NUM >= 180000
#define bb_is_result_of_change(node) (IsA(node, MergeSupportFunc) || IsA(node, ReturningExpr))
#elif PG_VERSION_NUM >= 170000
#define bb_is_result_of_change(node) IsA(node, MergeSupportFunc)
#else
#define bb_is_result_of_change(node) false
#endif

#if PG_VERSION_NUM >= 160000
#define bb_owns_relation(relation) object_ownercheck(RelationRelationId, relation, GetUserId())
#define bb_owns_schema(schema) object_ownercheck(NamespaceRelationId, schema, GetUserId())
#else
#define bb_owns_relation(relation) pg_class_ownercheck(relation, GetUserId())
#define bb_owns_schema(schema) pg_namespace_ownercheck(schema, GetUserId())
#endif

#if PG_VERSION_NUM >= 170000
#define bb_sets_expression(command) ((command)->subtype == AT_SetExpression)
#else
#define bb_sets_expression(command) false
#endif

#if PG_VERSION_NUM < 180000
#define expand_generated_columns_in_expr(expression, table, index) (expression)
#endif

#if PG_VERSION_NUM >= 150000
#define bb_sets_access_method(command) ((command)->subtype == AT_SetAccessMethod)
#else
#define bb_sets_access_method(command) false
#define RelationHasSecurityInvoker(view) false
#define CUSTOMPATH_SUPPORT_PROJECTION 0 /* it is taken for granted */
#define MarkGUCPrefixReserved EmitWarningsOnPlaceholders
#endif

#endif
