#include "pg/audience/objects.h"

#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

#include "pg/audience/names.h"
#include "pg/audience/store.h"
#include "pg/citus/citus.h"

#define INSERT_GUARD "audience_inserts"
#define CHANGE_GUARD "audience_changes"

void
bb_run_ddl(const char *format, ...)
{
	StringInfoData command;
	va_list arguments;

	initStringInfo(&command);
	for (int missing = 1; missing > 0; enlargeStringInfo(&command, missing))
	{
		va_start(arguments, format);
		missing = appendStringInfoVA(&command, format, arguments);
		va_end(arguments);
	}

	int settings = NewGUCNestLevel();

	bb_citus_keep_local();
	SPI_connect();
	if (SPI_execute(command.data, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run: %s", command.data);
	SPI_finish();
	AtEOXact_GUC(true, settings);
}

const char *
bb_our_schema(void)
{
	return quote_identifier(
		get_namespace_name(get_func_namespace(bb_audience_function("audience_trigger", 0, NULL))));
}

/* False if it was there already, and as it should be. It fires for logical replication too. */
static bool
add_trigger(Oid table, const char *name, const char *function, const char *events,
			const char *level)
{
	char state = bb_trigger_state(table, name, function, NULL);

	if (state == 0)
		bb_run_ddl("CREATE TRIGGER %s %s ON %s FOR EACH %s EXECUTE FUNCTION %s.%s()", name, events,
				   bb_qualified_name(table), level, bb_our_schema(), function);
	if (state != TRIGGER_FIRES_ALWAYS)
		bb_run_ddl("ALTER TABLE ONLY %s ENABLE ALWAYS TRIGGER %s", bb_qualified_name(table), name);
	return state != TRIGGER_FIRES_ALWAYS;
}

static bool
is_among(const List *sources, const BbTracked *tracked)
{
	ListCell *each;

	foreach (each, sources)
		if (((BbTracked *) lfirst(each))->definition == tracked->definition)
			return true;
	return false;
}

/*
 * Each partition has triggers of its own, not clones, so that a parallel restore creates them only
 * after it has loaded that partition.
 */
void
bb_add_triggers(List *tables, List *spared)
{
	ListCell *each;
	ListCell *over;

	foreach (each, tables)
	{
		Oid table = lfirst_oid(each);
		char kind = get_rel_relkind(table);
		bool mended = false;

		if (kind == RELKIND_FOREIGN_TABLE)
			continue;
		if (kind == RELKIND_RELATION)
			mended = add_trigger(table, BB_ROW_TRIGGER, "audience_trigger",
								 "AFTER INSERT OR UPDATE OR DELETE", "ROW");
		mended |= add_trigger(table, BB_TRUNCATE_TRIGGER, "audience_trigger", "BEFORE TRUNCATE",
							  "STATEMENT");
		mended |= add_trigger(table, BB_STATEMENT_TRIGGER, "audience_trigger",
							  "AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE", "STATEMENT");
		foreach (over, mended ? bb_tracked_over(table) : NIL)
			if (!is_among(spared, lfirst(over)))
				bb_mark_source(lfirst(over), BB_MARK_STALE, "A trigger of its table was missing.");
		CacheInvalidateRelcacheByRelid(table);
	}
}

/* The flag tells drops.c that this is our own doing. */
static void
drop_object(Oid catalog, Oid object)
{
	ObjectAddress address = {catalog, object, 0};

	performDeletion(&address, DROP_RESTRICT, PERFORM_DELETION_INTERNAL);
	CommandCounterIncrement();
}

void
bb_drop_triggers(Oid table)
{
	Oid trigger;

	for (int i = 0; i < BB_TRIGGER_COUNT; i++)
		if (bb_trigger_state(table, bb_trigger_names[i], "audience_trigger", &trigger) != 0)
			drop_object(TriggerRelationId, trigger);
}

void
bb_remove_triggers(List *tables)
{
	ListCell *each;

	foreach (each, tables)
	{
		CacheInvalidateRelcacheByRelid(lfirst_oid(each));
		if (bb_tracked_over(lfirst_oid(each)) == NIL)
			bb_drop_triggers(lfirst_oid(each));
	}
}

bool
bb_is_our_table(Oid table)
{
	return bb_trigger_state(table, INSERT_GUARD, "audience_guard", NULL) != 0;
}

void
bb_add_guards(Oid table)
{
	add_trigger(table, INSERT_GUARD, "audience_guard", "BEFORE INSERT", "ROW");
	add_trigger(table, CHANGE_GUARD, "audience_guard", "AFTER UPDATE OR DELETE OR TRUNCATE",
				"STATEMENT");
}

List *
bb_users_of(Oid relation)
{
	List *sources = bb_all_tracked();
	ListCell *each;

	foreach (each, sources)
	{
		const BbTracked *tracked = lfirst(each);

		if (relation != tracked->definition && relation != tracked->sets &&
			relation != tracked->changes && relation != tracked->dictionary)
			sources = foreach_delete_current(sources, each);
	}
	return sources;
}

void
bb_guard_like_table(const BbTracked *tracked, bool lift)
{
	Oid tables[] = {tracked->sets, tracked->changes, tracked->dictionary};
	ListCell *each;

	for (size_t i = 0; i < lengthof(tables) && bb_owner_of(tables[i]) == tracked->owner; i++)
	{
		bool wanted = false;

		foreach (each, bb_users_of(tables[i]))
			wanted |= bb_class_of(((BbTracked *) lfirst(each))->table).relrowsecurity;
		if (wanted != bb_class_of(tables[i]).relrowsecurity && (wanted || lift))
			bb_run_ddl("ALTER TABLE %s %s ROW LEVEL SECURITY", bb_qualified_name(tables[i]),
					   wanted ? "ENABLE" : "DISABLE");
	}
}

void
bb_move_object(Oid relation, Oid schema)
{
	if (!OidIsValid(get_relname_relid(get_rel_name(relation), schema)))
		bb_run_ddl("ALTER TABLE %s SET SCHEMA %s", bb_qualified_name(relation),
				   quote_identifier(get_namespace_name(schema)));
}

void
bb_drop_definition(const BbTracked *tracked)
{
	drop_object(RelationRelationId, tracked->definition);
}

void
bb_lock_dictionaries(Oid owner)
{
	LockDatabaseObject(AuthIdRelationId, owner, 0, ExclusiveLock);
}

/* A restore that cleans first has dropped the guards by now, and will drop the table itself. */
static void
drop_if_unused(Oid table, Oid owner)
{
	if (bb_owner_of(table) == owner && bb_is_our_table(table) && bb_users_of(table) == NIL)
		drop_object(RelationRelationId, table);
}

void
bb_drop_store(const BbTracked *tracked)
{
	drop_if_unused(tracked->sets, tracked->owner);
	drop_if_unused(tracked->changes, tracked->owner);
}

void
bb_remove_leftovers(const BbTracked *tracked)
{
	bb_drop_store(tracked);
	if (OidIsValid(tracked->dictionary))
	{
		bb_lock_dictionaries(tracked->owner);
		drop_if_unused(tracked->dictionary, tracked->owner);
	}
	if (OidIsValid(bb_owner_of(tracked->table)))
		bb_remove_triggers(find_all_inheritors(tracked->table, NoLock, NULL));
}
