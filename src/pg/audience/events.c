/*
 * The event triggers: DDL that changes a source's rows, or its objects, with no row trigger firing.
 * Where it is cheap the sets are kept exact. Otherwise they are marked, and reads say so.
 */
#include "pg/audience/drops.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "commands/event_trigger.h"
#include "commands/tablecmds.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "pg/attached.h"
#include "pg/audience/merge.h"
#include "pg/audience/names.h"
#include "pg/audience/objects.h"
#include "pg/audience/store.h"

/* The sources as they were before a command that can drop them, or give them another owner. */
typedef struct Before
{
	const Node *command;
	List *sources;
} Before;

static List **
befores(void)
{
	static const char key;

	return bb_attached(&key, TopTransactionContext, sizeof(List *));
}

static List *
take_remembered(const Node *command)
{
	ListCell *each;

	foreach (each, *befores())
	{
		const Before *before = lfirst(each);

		if (before->command == command)
		{
			*befores() = list_delete_cell(*befores(), each);
			return before->sources;
		}
	}
	return NIL;
}

/* A command that failed has left its entry, and can be run again. */
static void
remember_sources(const Node *command)
{
	List *sources = bb_all_tracked();

	take_remembered(command);
	if (sources == NIL)
		return;

	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);
	Before *before = palloc(sizeof(Before));

	*before = (Before){command, list_copy(sources)};
	*befores() = lappend(*befores(), before);
	MemoryContextSwitchTo(caller);
}

/* What the command has made or altered in this catalog, whatever it called them. */
static List *
objects_of_command(Oid catalog)
{
	MemoryContext caller = CurrentMemoryContext;
	List *objects = NIL;
	bool is_null;

	SPI_connect();
	SPI_execute("SELECT classid, objid FROM pg_catalog.pg_event_trigger_ddl_commands()", true, 0);
	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		HeapTuple row = SPI_tuptable->vals[i];

		if (DatumGetObjectId(SPI_getbinval(row, SPI_tuptable->tupdesc, 1, &is_null)) == catalog)
			objects = list_append_unique_oid(
				objects, DatumGetObjectId(SPI_getbinval(row, SPI_tuptable->tupdesc, 2, &is_null)));
	}
	SPI_finish();
	return objects;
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

/*
 * A dictionary follows the last of its sources, unless the new owner has one. A source that is
 * without its dictionary is out of date.
 */
static void
follow_owner(const BbTracked *tracked, List *sources)
{
	Oid owner = bb_owner_of(tracked->table);
	Oid objects[] = {tracked->definition, tracked->sets, tracked->changes, tracked->dictionary};
	bool has_dictionary =
		bb_owner_of(tracked->dictionary) == tracked->owner && !OidIsValid(bb_dictionary_of(owner));
	ListCell *each;

	foreach (each, sources)
		has_dictionary &= ((BbTracked *) lfirst(each))->dictionary != tracked->dictionary ||
						  bb_owner_of(((BbTracked *) lfirst(each))->table) == owner;
	for (size_t i = 0; i < lengthof(objects) - !has_dictionary; i++)
		ATExecChangeOwner(objects[i], owner, true, AccessExclusiveLock);
	CommandCounterIncrement();
}

static void
see_what_changed(const Node *command)
{
	List *sources = take_remembered(command);
	Oid altered = sources != NIL && IsA(command, AlterTableStmt)
					  ? RangeVarGetRelid(((const AlterTableStmt *) command)->relation, NoLock, true)
					  : InvalidOid;
	ListCell *each;

	foreach (each, sources)
	{
		const BbTracked *tracked = lfirst(each);

		if (bb_has_dropped(tracked->definition))
			bb_remove_leftovers(tracked);
		else if (OidIsValid(altered) && tracked->table == altered &&
				 bb_owner_of(altered) != tracked->owner)
			follow_owner(tracked, sources);
	}
}

/* Afterwards, writes would not find the source, or could not open its tables. */
static bool
unfits(const AlterTableCmd *command, Oid relation, const BbTracked *tracked)
{
	switch (command->subtype)
	{
		case AT_ChangeOwner:
			return get_rolespec_oid(command->newowner, false) != tracked->owner &&
				   relation != tracked->dictionary;
		case AT_AddColumn:
		case AT_DropColumn:
		case AT_AlterColumnType:
			return true;
		case AT_SetUnLogged:
			return relation == tracked->dictionary;
		default:
			return bb_sets_access_method(command);
	}
}

/* The server would refuse too, but with a hint to drop the definition. */
static void
keep_column(Oid table, const AlterTableCmd *command)
{
	const BbTracked *tracked = bb_tracked_source(table);
	bool drops = command->subtype == AT_DropColumn;

	for (int i = 0; tracked != NULL && i < tracked->column_count; i++)
		if (strcmp(bb_column_name(tracked, i), command->name) == 0)
			ereport(ERROR,
					errcode(drops ? ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST
								  : ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("cannot %s column \"%s\", because it is tracked",
						   drops ? "drop" : "alter the type of", command->name),
					errhint("Call audience_track without it first, or audience_untrack."));
}

static void
before_alter(const AlterTableStmt *alter)
{
	Oid relation = bb_lock_named(alter->relation, AlterTableGetLockLevel(alter->cmds), false);
	ListCell *each;
	ListCell *user;

	remember_sources((const Node *) alter);
	foreach (each, OidIsValid(relation) ? alter->cmds : NIL)
	{
		const AlterTableCmd *command = lfirst(each);
		AlterTableType kind = command->subtype;

		if (kind == AT_AlterColumnType ||
			(kind == AT_DropColumn && command->behavior != DROP_CASCADE))
			keep_column(relation, command);
		foreach (user, bb_active_among(bb_users_of(relation)))
			if (unfits(command, relation, lfirst(user)))
				bb_mark_source(lfirst(user), BB_MARK_STALE,
							   "The tables that hold them have been altered.");
	}
}

static void
before_index(const IndexStmt *index)
{
	Oid table = RangeVarGetRelid(index->relation, NoLock, true);
	bool is_plain = index->whereClause == NULL && strcmp(index->accessMethod, "btree") == 0;
	ListCell *each;

	foreach (each, index->indexParams)
		is_plain &= lfirst_node(IndexElem, each)->expr == NULL;
	if (!is_plain && bb_is_our_table(table))
		bb_refuse_index(table);
}

/* Under another name it would do nothing, and it could be given the old one again. */
static void
before_rename(const RenameStmt *rename)
{
	if (rename->renameType == OBJECT_TRIGGER && bb_is_trigger_name(rename->subname) &&
		bb_trigger_state(RangeVarGetRelid(rename->relation, NoLock, true), rename->subname,
						 "audience_trigger", NULL) != 0)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot rename trigger \"%s\", which tracking needs", rename->subname));
}

static void
partition_came(Oid partition, bool has_rows)
{
	List *sources = bb_active_among(bb_tracked_over(get_partition_parent(partition, true)));
	List *tables = sources != NIL ? find_all_inheritors(partition, NoLock, NULL) : NIL;

	bb_add_triggers(tables, sources);
	check_fitness(sources, tables);
	if (has_rows)
		bb_count_tables(sources, tables, 1);
}

static void
partition_went(Oid parent, Oid partition)
{
	List *sources = bb_active_among(bb_tracked_over(parent));

	if (sources == NIL)
		return;

	List *tables = find_all_inheritors(partition, AccessExclusiveLock, NULL);

	bb_count_tables(sources, tables, -1);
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
			return bb_is_trigger_name(command->name);
		case AT_EnableTrigAll:
		case AT_DisableTrigAll:
		case AT_EnableTrigUser:
		case AT_DisableTrigUser:
			return true;
		default:
			return false;
	}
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
		foreach (column,
				 pull_var_clause((Node *) list_make2(tracked->expressions, tracked->filter), 0))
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
			bb_mark_stale(bb_tracked_over(table),
						  "The triggers of its table have been switched off.");
		else if (kind == AT_SetLogged || kind == AT_SetUnLogged)
			check_fitness(bb_tracked_over(table), list_make1_oid(table));
		else if (bb_sets_expression(command))
			column_rewritten(table, command->name);
		else if (kind == AT_EnableRowSecurity || kind == AT_DisableRowSecurity)
			foreach (source, bb_tracked_over(table))
				bb_guard_like_table(lfirst(source), true);
	}
}

static void
after_create_tables(void)
{
	ListCell *each;

	foreach (each, objects_of_command(RelationRelationId))
		if (get_rel_relispartition(lfirst_oid(each)) &&
			get_rel_relkind(lfirst_oid(each)) != RELKIND_INDEX &&
			get_rel_relkind(lfirst_oid(each)) != RELKIND_PARTITIONED_INDEX)
			partition_came(lfirst_oid(each), false);
}

/* A restore has come to a source's triggers. If that has no rows, the dump may have had no data. */
static void
after_create_trigger(const CreateTrigStmt *create)
{
	Oid table = RangeVarGetRelid(create->relation, NoLock, true);
	ListCell *each;

	if (create->replace && bb_is_trigger_name(create->trigname))
		bb_mark_stale(bb_tracked_over(table), "A trigger of tracking has been replaced.");
	if (create->replace || strcmp(create->trigname, BB_STATEMENT_TRIGGER) != 0 ||
		!OidIsValid(table) || !bb_owns_relation(table))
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
after_replace_view(List *views)
{
	ListCell *each;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);

		if (list_member_oid(views, tracked->source) || list_member_oid(views, tracked->definition))
			bb_mark_source(tracked, BB_MARK_STALE, "Its view has been replaced.");
	}
}

static bool
is_new(Oid function)
{
	HeapTuple row = SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(function));

	return row == NULL || !(row->t_data->t_infomask & HEAP_UPDATED);
}

static void
after_change_function(void)
{
	ListCell *function;
	ListCell *each;

	foreach (function, objects_of_command(ProcedureRelationId))
	{
		if (is_new(lfirst_oid(function)))
			continue;
		bb_lock_function(lfirst_oid(function), RowExclusiveLock);
		foreach (each, bb_all_tracked())
			if (list_member_oid(bb_tracked_functions(lfirst(each)), lfirst_oid(function)))
				bb_mark_source(lfirst(each), BB_MARK_STALE,
							   "A function that its view calls has been changed.");
	}
}

static bool
changes_results(const AlterFunctionStmt *alter)
{
	ListCell *each;

	foreach (each, alter->actions)
	{
		const char *action = lfirst_node(DefElem, each)->defname;

		if (strcmp(action, "cost") != 0 && strcmp(action, "parallel") != 0 &&
			strcmp(action, "leakproof") != 0)
			return true;
	}
	return false;
}

/* The objects work in any schema, but would go with the old one if it were dropped. */
static void
after_move(const AlterObjectSchemaStmt *move)
{
	Oid schema = get_namespace_oid(move->newschema, true);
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
		bb_move_object(objects[i], schema);
}

static void
before_command(const Node *command)
{
	bb_watch_drops();
	if (IsA(command, DropStmt))
	{
		List *relations = bb_lock_dropped((const DropStmt *) command);

		remember_sources(command);
		bb_before_drop((const DropStmt *) command, relations);
	}
	else if (IsA(command, DropOwnedStmt))
		remember_sources(command);
	else if (IsA(command, AlterTableStmt))
		before_alter((const AlterTableStmt *) command);
	else if (IsA(command, IndexStmt))
		before_index((const IndexStmt *) command);
	else if (IsA(command, RenameStmt))
		before_rename((const RenameStmt *) command);
}

static void
after_command(const Node *command)
{
	const ViewStmt *view = (const ViewStmt *) command;
	const RuleStmt *rule = (const RuleStmt *) command;

	see_what_changed(command);
	if (IsA(command, CreateFunctionStmt) ? ((const CreateFunctionStmt *) command)->replace
										 : IsA(command, AlterFunctionStmt) &&
											   changes_results((const AlterFunctionStmt *) command))
		after_change_function();
	else if (bb_all_tracked() == NIL)
		return;
	else if (IsA(command, AlterTableStmt))
		after_alter((const AlterTableStmt *) command);
	else if (IsA(command, CreateSchemaStmt) ||
			 (IsA(command, CreateStmt) && ((const CreateStmt *) command)->partbound != NULL))
		after_create_tables();
	else if (IsA(command, CreateTrigStmt))
		after_create_trigger((const CreateTrigStmt *) command);
	else if (IsA(command, ViewStmt) && view->replace)
		after_replace_view(objects_of_command(RelationRelationId));
	else if (IsA(command, RuleStmt) && rule->event == CMD_SELECT)
		after_replace_view(list_make1_oid(RangeVarGetRelid(rule->relation, NoLock, true)));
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
