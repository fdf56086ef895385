/*
 * The event triggers: DDL that changes a source's rows, or its objects, with no row trigger firing.
 * Where it is cheap the sets are kept exact. Otherwise they are marked, and reads say so.
 */
#include "pg/audience/tracking.h"

#include "access/sysattr.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "commands/event_trigger.h"
#include "commands/tablecmds.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"

#include "pg/attached.h"
#include "pg/audience/merge.h"
#include "pg/audience/names.h"
#include "pg/audience/store.h"
#include "pg/audience/writes.h"

/* A source as it was before a command that can drop things. */
typedef struct Before
{
	const void *command;
	const BbTracked *tracked;
	List *tables; /* those that the command could drop without naming them */
} Before;

static List **
befores(void)
{
	static const char key;

	return bb_attached(&key, TopTransactionContext, sizeof(List *));
}

/* A restore makes the definitions first and the triggers last. Until then nothing is to be done. */
static List *
active_over(Oid table)
{
	List *sources = OidIsValid(table) ? bb_tracked_over(table) : NIL;
	ListCell *each;

	foreach (each, sources)
		if (bb_trigger_state(((BbTracked *) lfirst(each))->table, BB_STATEMENT_TRIGGER,
							 "audience_trigger", NULL) == 0)
			sources = foreach_delete_current(sources, each);
	return sources;
}

static void
mark_stale(List *sources, const char *why)
{
	ListCell *each;

	foreach (each, sources)
		bb_mark_source(lfirst(each), BB_MARK_STALE, why);
}

static void
count_tables(List *sources, List *tables, int sign)
{
	ListCell *each;

	foreach (each, sources)
	{
		bb_count_partitions(lfirst(each), tables, sign);
		bb_merge_at_commit(lfirst(each), PG_UINT32_MAX, false);
	}
}

static void
check_fitness(List *sources, List *tables)
{
	ListCell *source;
	ListCell *table;

	foreach (source, sources)
		foreach (table, tables)
		{
			const BbTracked *tracked = lfirst(source);
			const char *fault =
				bb_table_fault(lfirst_oid(table), get_rel_persistence(tracked->sets));

			if (fault != NULL)
				bb_mark_source(tracked, BB_MARK_STALE, fault);
		}
}

static void
remember_sources(const Node *command, bool with_tables)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	ListCell *each;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);
		Before *before = palloc(sizeof(Before));

		*before =
			(Before){command, tracked,
					 with_tables && get_rel_relkind(tracked->table) == RELKIND_PARTITIONED_TABLE
						 ? find_all_inheritors(tracked->table, NoLock, NULL)
						 : NIL};
		*befores() = lappend(*befores(), before);
	}
	MemoryContextSwitchTo(caller);
}

static void
see_what_went(const Node *command)
{
	ListCell *each;
	ListCell *table;

	foreach (each, *befores())
	{
		const Before *before = lfirst(each);

		if (before->command != command)
			continue;
		*befores() = foreach_delete_current(*befores(), each);
		if (!OidIsValid(bb_owner_of(before->tracked->definition)))
		{
			bb_remove_leftovers(before->tracked);
			continue;
		}
		foreach (table, before->tables)
			if (!OidIsValid(bb_owner_of(lfirst_oid(table))))
				bb_mark_source(before->tracked, BB_MARK_STALE,
							   "A partition was dropped along with another object.");
	}
}

/* InvalidOid if there is none, or the user may not drop it; the command itself will say so. */
static Oid
droppable(List *name)
{
	Oid relation = RangeVarGetRelid(makeRangeVarFromNameList(name), NoLock, true);

	return OidIsValid(relation) &&
				   (bb_owns_relation(relation) || bb_owns_schema(get_rel_namespace(relation)))
			   ? relation
			   : InvalidOid;
}

/* Its definitions go first, so that it needs no CASCADE. A partition's rows are taken out. */
static void
before_dropping(Oid relation, List *all_dropped)
{
	ListCell *each;

	if (get_rel_relispartition(relation))
		LockRelationOid(get_partition_parent(relation, true), AccessExclusiveLock);
	LockRelationOid(relation, AccessExclusiveLock);
	if (!OidIsValid(bb_owner_of(relation)))
		return;

	List *tables = get_rel_relkind(relation) == RELKIND_PARTITIONED_TABLE
					   ? find_all_inheritors(relation, AccessExclusiveLock, NULL)
					   : list_make1_oid(relation);

	foreach (each, bb_all_tracked())
		if (list_member_oid(tables, ((BbTracked *) lfirst(each))->source))
			bb_drop_definition(lfirst(each));
	if (!get_rel_relispartition(relation))
		return;

	/* Its rows go only once, though an ancestor is dropped by the same command. */
	List *ancestors = get_partition_ancestors(relation);

	if (list_length(list_difference_oid(ancestors, all_dropped)) < list_length(ancestors))
		return;
	count_tables(active_over(get_partition_parent(relation, true)), tables, -1);
}

static void
before_drop(const DropStmt *drop)
{
	bool of_relations = drop->removeType == OBJECT_TABLE || drop->removeType == OBJECT_VIEW;
	List *relations = NIL;
	ListCell *each;
	ListCell *source;

	remember_sources((const Node *) drop, !of_relations && drop->behavior == DROP_CASCADE);
	foreach (each, drop->objects)
	{
		if (of_relations)
			relations = list_append_unique_oid(relations, droppable(lfirst(each)));

		/* Nothing of ours runs once the extension has gone. */
		if (drop->removeType == OBJECT_EXTENSION && drop->behavior == DROP_CASCADE &&
			strcmp(strVal(lfirst(each)), "bitbloom") == 0)
			foreach (source, bb_all_tracked())
				if (bb_owns_relation(((BbTracked *) lfirst(source))->definition))
				{
					bb_drop_definition(lfirst(source));
					bb_remove_leftovers(lfirst(source));
				}
	}
	foreach (each, relations)
		if (OidIsValid(lfirst_oid(each)))
			before_dropping(lfirst_oid(each), relations);
}

/* A dictionary follows the last of its sources. Until then those that have gone are out of date. */
static void
change_owner(Oid table, Oid owner)
{
	List *sources = bb_all_tracked();
	ListCell *each;
	ListCell *peer;

	foreach (each, sources)
	{
		const BbTracked *tracked = lfirst(each);
		Oid objects[] = {tracked->definition, tracked->sets, tracked->changes, tracked->dictionary};
		bool has_dictionary = bb_owner_of(tracked->dictionary) == tracked->owner;

		if (tracked->table != table)
			continue;
		LockRelationOid(table, AccessExclusiveLock);
		foreach (peer, sources)
		{
			const BbTracked *other = lfirst(peer);

			has_dictionary &= other->dictionary != tracked->dictionary || other->table == table ||
							  other->owner == owner;
		}
		for (size_t i = 0; i < lengthof(objects) - !has_dictionary; i++)
			ATExecChangeOwner(objects[i], owner, true, AccessExclusiveLock);
		CommandCounterIncrement();
	}
}

/* Owners change beforehand, while it is still plain which definitions are genuine. */
static void
before_alter(const AlterTableStmt *alter)
{
	Oid table = RangeVarGetRelid(alter->relation, NoLock, true);
	ListCell *each;

	remember_sources((const Node *) alter, false);
	if (!OidIsValid(table) || !bb_owns_relation(table))
		return;
	foreach (each, alter->cmds)
		if (lfirst_node(AlterTableCmd, each)->subtype == AT_ChangeOwner)
			change_owner(table,
						 get_rolespec_oid(lfirst_node(AlterTableCmd, each)->newowner, false));
}

static void
partition_came(Oid partition, bool has_rows)
{
	List *sources = active_over(get_partition_parent(partition, true));
	List *tables = sources != NIL ? find_all_inheritors(partition, NoLock, NULL) : NIL;

	bb_add_triggers(tables, sources);
	check_fitness(sources, tables);
	if (has_rows)
		count_tables(sources, tables, 1);
}

static void
partition_went(Oid parent, Oid partition)
{
	List *sources = active_over(parent);

	if (sources == NIL)
		return;

	List *tables = find_all_inheritors(partition, AccessExclusiveLock, NULL);

	count_tables(sources, tables, -1);
	bb_remove_triggers(tables);
}

static Oid
named_partition(const AlterTableCmd *command)
{
	return RangeVarGetRelid(castNode(PartitionCmd, command->def)->name, NoLock, false);
}

static bool
silences_our_triggers(const AlterTableCmd *command)
{
	switch (command->subtype)
	{
		case AT_EnableTrig:
		case AT_EnableReplicaTrig:
		case AT_DisableTrig:
			return strcmp(command->name, BB_ROW_TRIGGER) == 0 ||
				   strcmp(command->name, BB_STATEMENT_TRIGGER) == 0 ||
				   strcmp(command->name, BB_TRUNCATE_TRIGGER) == 0;
		case AT_EnableTrigAll:
		case AT_DisableTrigAll:
		case AT_EnableTrigUser:
		case AT_DisableTrigUser:
			return true;
		default:
			return false;
	}
}

static Node *
all_expressions(const BbTracked *tracked)
{
	return (Node *) list_make2(tracked->expressions, tracked->filter);
}

/* Altering a parent rewrites its partitions too, and those can be sources of their own. */
static void
column_rewritten(Oid table, const char *name)
{
	List *tables = find_all_inheritors(table, NoLock, NULL);
	ListCell *each;
	ListCell *column;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);

		if (!list_member_oid(tables, tracked->table) &&
			!list_member_oid(get_partition_ancestors(table), tracked->table))
			continue;
		foreach (column, pull_var_clause(all_expressions(tracked), 0))
			if (lfirst_node(Var, column)->varattno == get_attnum(tracked->table, name))
				bb_mark_source(tracked, BB_MARK_STALE, "A column has been given a new expression.");
	}
}

static void
after_alter(const AlterTableStmt *alter)
{
	Oid table = RangeVarGetRelid(alter->relation, NoLock, true);
	ListCell *each;
	ListCell *source;

	foreach (each, OidIsValid(table) ? alter->cmds : NIL)
	{
		const AlterTableCmd *command = lfirst(each);
		AlterTableType kind = command->subtype;

		if (kind == AT_AttachPartition)
			partition_came(named_partition(command), true);
		else if (kind == AT_DetachPartition || kind == AT_DetachPartitionFinalize)
			partition_went(table, named_partition(command));
		else if (silences_our_triggers(command))
			mark_stale(bb_tracked_over(table), "The triggers of its table have been switched off.");
		else if (kind == AT_SetLogged || kind == AT_SetUnLogged)
			check_fitness(bb_tracked_over(table), list_make1_oid(table));
		else if (bb_sets_expression(command))
			column_rewritten(table, command->name);
		else if (kind == AT_EnableRowSecurity)
			foreach (source, bb_tracked_over(table))
				bb_guard_like_table(lfirst(source));
	}
}

static Oid
created_relation(const RangeVar *name)
{
	return get_relname_relid(name->relname, RangeVarGetCreationNamespace(name));
}

/* With IF NOT EXISTS, the table may be an old one. */
static void
after_create_table(const CreateStmt *create)
{
	Oid table = create->partbound != NULL ? created_relation(create->relation) : InvalidOid;

	if (!OidIsValid(table) || !get_rel_relispartition(table))
		return;

	Relation relation = table_open(table, AccessShareLock);
	bool is_new = relation->rd_createSubid != InvalidSubTransactionId;

	table_close(relation, NoLock);
	if (is_new)
		partition_came(table, false);
}

/* A restore has come to a source's triggers. If that has no rows, the dump may have had no data. */
static void
after_create_trigger(const CreateTrigStmt *create)
{
	Oid table = RangeVarGetRelid(create->relation, NoLock, true);
	ListCell *each;

	if (strcmp(create->trigname, BB_STATEMENT_TRIGGER) != 0 || !OidIsValid(table) ||
		!bb_owns_relation(table))
		return;
	foreach (each, bb_tracked_over(table))
	{
		if (((BbTracked *) lfirst(each))->table != table || !bb_has_no_rows(table))
			continue;

		/* A parallel restore may be yet to load the partitions. */
		if (get_rel_relkind(table) == RELKIND_PARTITIONED_TABLE)
			bb_mark_source(lfirst(each), BB_MARK_BUILT, NULL);
		else
			bb_empty_sets(lfirst(each));
	}
}

static void
after_replace_view(const ViewStmt *create)
{
	Oid view = created_relation(create->view);
	ListCell *each;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);

		if (tracked->source == view || tracked->definition == view)
			bb_mark_source(tracked, BB_MARK_STALE, "Its view has been replaced.");
	}
}

typedef struct FunctionName
{
	const char *name;
	Oid schema;
} FunctionName;

static bool
has_name(Oid function, void *wanted)
{
	return get_func_namespace(function) == ((FunctionName *) wanted)->schema &&
		   strcmp(get_func_name(function), ((FunctionName *) wanted)->name) == 0;
}

static bool
calls_function(Node *node, void *name)
{
	return node != NULL && (check_functions_in_node(node, has_name, name) ||
							expression_tree_walker(node, calls_function, name));
}

static void
after_replace_function(const CreateFunctionStmt *create)
{
	char *name;
	Oid schema = QualifiedNameGetCreationNamespace(create->funcname, &name);
	ListCell *each;

	foreach (each, bb_all_tracked())
		if (calls_function(all_expressions(lfirst(each)), &(FunctionName){name, schema}))
			bb_mark_source(lfirst(each), BB_MARK_STALE,
						   "A function that its view calls has been replaced.");
}

/* The objects work in any schema, but would go with the old one if it were dropped. */
static void
after_move(const AlterObjectSchemaStmt *move)
{
	Oid schema = get_namespace_oid(move->newschema, false);
	const BbTracked *tracked =
		bb_tracked_source(get_relname_relid(move->relation->relname, schema));

	if (tracked == NULL || !bb_owns_relation(tracked->definition))
		return;

	Oid objects[] = {tracked->definition, tracked->sets, tracked->changes, tracked->dictionary};
	bool has_dictionary = bb_owner_of(tracked->dictionary) == tracked->owner;
	ListCell *each;

	foreach (each, bb_all_tracked())
		has_dictionary &= ((BbTracked *) lfirst(each))->dictionary != tracked->dictionary ||
						  get_rel_namespace(((BbTracked *) lfirst(each))->source) !=
							  get_rel_namespace(tracked->dictionary);
	for (size_t i = 0; i < lengthof(objects) - !has_dictionary; i++)
		if (!OidIsValid(get_relname_relid(get_rel_name(objects[i]), schema)))
			bb_run_ddl("ALTER TABLE %s SET SCHEMA %s", bb_qualified_name(objects[i]),
					   quote_identifier(move->newschema));
}

static void
before_command(const Node *command)
{
	if (bb_all_tracked() == NIL)
		return;
	if (IsA(command, DropStmt))
		before_drop((const DropStmt *) command);
	else if (IsA(command, DropOwnedStmt))
		remember_sources(command, true);
	else if (IsA(command, AlterTableStmt))
		before_alter((const AlterTableStmt *) command);
}

static void
after_command(const Node *command)
{
	see_what_went(command);
	if (bb_all_tracked() == NIL)
		return;
	if (IsA(command, AlterTableStmt))
		after_alter((const AlterTableStmt *) command);
	else if (IsA(command, CreateStmt))
		after_create_table((const CreateStmt *) command);
	else if (IsA(command, CreateTrigStmt))
		after_create_trigger((const CreateTrigStmt *) command);
	else if (IsA(command, ViewStmt) && ((const ViewStmt *) command)->replace)
		after_replace_view((const ViewStmt *) command);
	else if (IsA(command, CreateFunctionStmt) && ((const CreateFunctionStmt *) command)->replace)
		after_replace_function((const CreateFunctionStmt *) command);
	else if (IsA(command, AlterObjectSchemaStmt) &&
			 ((const AlterObjectSchemaStmt *) command)->relation != NULL)
		after_move((const AlterObjectSchemaStmt *) command);
}

BB_SQL_FUNCTION(bb_sql_audience_event);
Datum
bb_sql_audience_event(PG_FUNCTION_ARGS)
{
	const EventTriggerData *event = (const EventTriggerData *) fcinfo->context;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
				errmsg("function was not called by event trigger manager"));
	bb_audience_enter(fcinfo);
	if (strcmp(event->event, "ddl_command_start") == 0)
		before_command(event->parsetree);
	else
		after_command(event->parsetree);
	PG_RETURN_VOID();
}
