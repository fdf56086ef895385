#include "pg/audience/tracking.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/dependency.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_trigger.h"
#include "commands/defrem.h"
#include "commands/tablecmds.h"
#include "commands/trigger.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "pg/audience/keys.h"
#include "pg/audience/merge.h"
#include "pg/audience/names.h"
#include "pg/audience/store.h"
#include "pg/audience/writes.h"

#define INSERT_GUARD "audience_inserts"
#define CHANGE_GUARD "audience_changes"

/* What is to be tracked. */
typedef struct Request
{
	Oid source;
	Oid table;
	List *tables; /* with all its partitions */
	char persistence;
	Oid owner;
	Oid schema;
	int column_count;
	BbColumn columns[BB_MAX_TRACKED_COLUMNS + 1];
} Request;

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
	SPI_connect();
	if (SPI_execute(command.data, false, 0) != SPI_OK_UTILITY)
		elog(ERROR, "could not run: %s", command.data);
	SPI_finish();
}

static const char *
our_schema(void)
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
				   bb_qualified_name(table), level, our_schema(), function);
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

static void
drop_object(Oid catalog, Oid object)
{
	ObjectAddress address = {catalog, object, 0};

	performDeletion(&address, DROP_RESTRICT, 0);
	CommandCounterIncrement();
}

void
bb_remove_triggers(List *tables)
{
	static const char *const names[] = {BB_ROW_TRIGGER, BB_STATEMENT_TRIGGER, BB_TRUNCATE_TRIGGER};
	ListCell *each;
	Oid trigger;

	foreach (each, tables)
	{
		CacheInvalidateRelcacheByRelid(lfirst_oid(each));
		if (bb_tracked_over(lfirst_oid(each)) != NIL)
			continue;
		for (size_t i = 0; i < lengthof(names); i++)
			if (bb_trigger_state(lfirst_oid(each), names[i], "audience_trigger", &trigger) != 0)
				drop_object(TriggerRelationId, trigger);
	}
}

static bool
is_our_table(Oid table)
{
	return bb_trigger_state(table, INSERT_GUARD, "audience_guard", NULL) != 0;
}

static void
add_guards(Oid table)
{
	add_trigger(table, INSERT_GUARD, "audience_guard", "BEFORE INSERT", "ROW");
	add_trigger(table, CHANGE_GUARD, "audience_guard", "AFTER UPDATE OR DELETE OR TRUNCATE",
				"STATEMENT");
}

void
bb_guard_like_table(const BbTracked *tracked)
{
	Oid tables[] = {tracked->sets, tracked->changes, tracked->dictionary};

	for (size_t i = 0; i < lengthof(tables) && bb_class_of(tracked->table).relrowsecurity; i++)
		if (bb_owner_of(tables[i]) == tracked->owner && !bb_class_of(tables[i]).relrowsecurity)
			bb_run_ddl("ALTER TABLE %s ENABLE ROW LEVEL SECURITY", bb_qualified_name(tables[i]));
}

void
bb_drop_definition(const BbTracked *tracked)
{
	drop_object(RelationRelationId, tracked->definition);
}

/* So that one transaction at a time decides whether an owner has a dictionary. */
static void
lock_dictionaries(Oid owner)
{
	LockDatabaseObject(AuthIdRelationId, owner, 0, ExclusiveLock);
}

/* A restore that cleans first has dropped the guards by now, and will drop the table itself. */
static void
drop_if_unused(Oid table, Oid owner)
{
	ListCell *each;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *other = lfirst(each);

		if (table == other->sets || table == other->changes || table == other->dictionary)
			return;
	}
	if (bb_owner_of(table) == owner && is_our_table(table))
		drop_object(RelationRelationId, table);
}

void
bb_remove_leftovers(const BbTracked *tracked)
{
	drop_if_unused(tracked->sets, tracked->owner);
	drop_if_unused(tracked->changes, tracked->owner);
	if (OidIsValid(tracked->dictionary))
	{
		lock_dictionaries(tracked->owner);
		drop_if_unused(tracked->dictionary, tracked->owner);
	}
	if (OidIsValid(bb_owner_of(tracked->table)))
		bb_remove_triggers(find_all_inheritors(tracked->table, NoLock, NULL));
}

static _Noreturn void
refuse(Oid source, int code, const char *why, const char *hint)
{
	ereport(ERROR, errcode(code), errmsg("cannot track \"%s\"", get_rel_name(source)),
			errdetail_internal("%s", why), hint != NULL ? errhint("%s", hint) : 0);
}

/* Nobody is made to wait for a lock on behalf of a user who has no right to take it. */
static void
lock_as_owner(Oid relation, LOCKMODE lock)
{
	bb_lock_existing(relation, NoLock);
	bb_check_owner(relation);
	bb_lock_existing(relation, lock);
}

static void
find_table(Request *request)
{
	Oid source = request->source;
	char kind = get_rel_relkind(request->table = bb_table_of(source));

	if (get_rel_relkind(source) == RELKIND_VIEW && (kind == '\0' || kind == RELKIND_VIEW))
		refuse(source, ERRCODE_FEATURE_NOT_SUPPORTED,
			   "A view must select from one table, with no join, subquery, grouping, window, "
			   "DISTINCT or LIMIT.",
			   "Track each table by itself, and combine their sets.");
	if ((kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE) ||
		IsCatalogRelationOid(request->table) || is_our_table(request->table))
		refuse(source, ERRCODE_WRONG_OBJECT_TYPE,
			   "A source is a user's table, partitioned or not, or a view of one.", NULL);
	if (get_rel_persistence(source) == RELPERSISTENCE_TEMP)
		refuse(source, ERRCODE_FEATURE_NOT_SUPPORTED, "It is temporary.", "Use an unlogged table.");
	lock_as_owner(request->table, ShareRowExclusiveLock);
	if (bb_owner_of(request->table) != request->owner)
		refuse(source, ERRCODE_INSUFFICIENT_PRIVILEGE,
			   "The view and its table have different owners.",
			   "Give the view to the table's owner, with ALTER VIEW ... OWNER TO.");
}

/* This keeps writers out until the transaction ends, so a later snapshot has all of their rows. */
static void
lock_source(Request *request, Oid source)
{
	ListCell *each;

	PreventCommandIfReadOnly("tracking");
	lock_as_owner(source, ShareRowExclusiveLock);
	bb_flush_writes();
	*request = (Request){
		.source = source, .owner = bb_owner_of(source), .schema = get_rel_namespace(source)};
	find_table(request);
	request->tables = find_all_inheritors(request->table, ShareRowExclusiveLock, NULL);
	foreach (each, request->tables)
	{
		Oid table = lfirst_oid(each);

		if (request->persistence == 0 && get_rel_relkind(table) == RELKIND_RELATION)
			request->persistence = get_rel_persistence(table);

		const char *fault = bb_table_fault(table, request->persistence);

		if (fault != NULL)
			refuse(source, ERRCODE_FEATURE_NOT_SUPPORTED, fault, NULL);

		/* A statement in progress has rows whose triggers are still to fire. */
		Relation relation = table_open(table, NoLock);

		CheckTableNotInUse(relation, "track");
		table_close(relation, NoLock);
	}
	if (request->persistence == 0)
		request->persistence = RELPERSISTENCE_PERMANENT;
}

/* A name is taken as it is, or else as SQL would fold it. */
static void
add_column(Request *request, const char *name, bool is_measure)
{
	bool is_key = request->column_count == 0;
	AttrNumber number = get_attnum(request->source, name);
	Oid type;
	int32 modifier;
	Oid collation;

	if (number <= 0)
		number = get_attnum(request->source, bb_folded_name(name));
	if (number <= 0)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
				errmsg("\"%s\" has no column %s", get_rel_name(request->source),
					   bb_quote(name, strlen(name))));
	for (int i = 1; i < request->column_count; i++)
		if (request->columns[i].number == number && request->columns[i].is_measure == is_measure)
			return;
	if (request->column_count > BB_MAX_TRACKED_COLUMNS)
		refuse(request->source, ERRCODE_PROGRAM_LIMIT_EXCEEDED,
			   psprintf("A source has at most %d tags and measures.", BB_MAX_TRACKED_COLUMNS),
			   "Track views that each have some of them.");

	BbColumn *column = &request->columns[request->column_count++];

	get_atttypetypmodcoll(request->source, number, &type, &modifier, &collation);
	*column = bb_describe_column(number, type, collation, is_key, is_measure);
	if (bb_type_hint(column, is_key) != NULL)
		refuse(request->source, ERRCODE_DATATYPE_MISMATCH,
			   psprintf("Column \"%s\" is of type %s.", name, format_type_be(type)),
			   bb_type_hint(column, is_key));
}

static void
add_columns(Request *request, ArrayType *names, bool are_measures)
{
	ArrayIterator each = array_create_iterator(names, 0, NULL);
	Datum name;
	bool is_null;

	while (array_iterate(each, &name, &is_null))
		if (is_null)
			refuse(request->source, ERRCODE_NULL_VALUE_NOT_ALLOWED, "A column's name is NULL.",
				   NULL);
		else
			add_column(request, NameStr(*DatumGetName(name)), are_measures);
}

static char *
new_name(const Request *request, const char *stem, const char *label)
{
	return ChooseRelationName(stem, NULL, label, request->schema, false);
}

static char *
in_schema(const Request *request, const char *name)
{
	return quote_qualified_identifier(get_namespace_name(request->schema), name);
}

/* The caller has made it, and may be a superuser or another member of the owner. */
static Oid
hand_over(const Request *request, const char *name, const char *purpose)
{
	Oid relation = get_relname_relid(name, request->schema);

	bb_run_ddl("COMMENT ON %s %s IS '%s; made by audience_track'",
			   get_rel_relkind(relation) == RELKIND_VIEW ? "VIEW" : "TABLE",
			   in_schema(request, name), purpose);
	ATExecChangeOwner(relation, request->owner, true, AccessExclusiveLock);
	CommandCounterIncrement();
	return relation;
}

static Oid
create_table(const Request *request, const char *name, char persistence, const char *columns,
			 const char *purpose)
{
	bb_run_ddl("CREATE %s TABLE %s (%s) USING heap WITH (toast_tuple_target = 8000)",
			   persistence == RELPERSISTENCE_UNLOGGED ? "UNLOGGED" : "", in_schema(request, name),
			   columns);
	return hand_over(request, name, purpose);
}

/* Entries of deleted rows are cleared one by one, which shared entries would hold up. */
static void
create_index(Oid table, const char *columns)
{
	bb_run_ddl("CREATE INDEX ON %s (%s) WITH (deduplicate_items = off)", bb_qualified_name(table),
			   columns);
}

/* A column for each tag and measure: of its own type, or of that of its values. */
static char *
with_value_columns(const Request *request, const char *fixed, bool of_values)
{
	StringInfoData columns;

	initStringInfo(&columns);
	appendStringInfoString(&columns, fixed);
	for (int i = 1; i < request->column_count; i++)
	{
		const BbColumn *column = &request->columns[i];

		appendStringInfo(
			&columns, ", value_%d %s", i,
			format_type_extended(of_values ? column->values->type_id : column->type, -1,
								 FORMAT_TYPE_TYPEMOD_GIVEN | FORMAT_TYPE_FORCE_QUALIFY));
		if (OidIsValid(column->collation))
			appendStringInfo(&columns, " COLLATE %s", generate_collation_name(column->collation));
	}
	return columns.data;
}

static Oid
create_sets(const Request *request)
{
	Oid sets =
		create_table(request, new_name(request, get_rel_name(request->source), "audience_sets"),
					 request->persistence,
					 with_value_columns(request,
										"part smallint, hash integer, shape smallint, "
										"counts pg_catalog.bytea, sums pg_catalog.bytea",
										true),
					 "the sets of a tracked source");

	bb_run_ddl("ALTER TABLE %s ALTER counts SET STORAGE external, ALTER sums SET STORAGE external",
			   bb_qualified_name(sets));
	create_index(sets, "part, hash");
	return sets;
}

static Oid
create_changes(const Request *request)
{
	Oid changes =
		create_table(request, new_name(request, get_rel_name(request->source), "audience_changes"),
					 request->persistence,
					 with_value_columns(
						 request, "writer bigint, sign smallint, id bigint, whole boolean", false),
					 "the changes of a tracked source that are still to be merged");

	create_index(changes, "writer");
	return changes;
}

static bool
is_sound_dictionary(Oid relation, Oid owner)
{
	BbTable dictionary = {0};
	bool sound = bb_owner_of(relation) == owner &&
				 bb_dictionary_open(&dictionary, relation, AccessShareLock);

	bb_table_close(&dictionary);
	return sound;
}

/* Its name sorts early, so that a restore of data alone loads it before the rows that have its
 * keys. */
static Oid
find_dictionary(const Request *request, const BbTracked *old)
{
	ListCell *each;

	lock_dictionaries(request->owner);
	if (old != NULL && is_sound_dictionary(old->dictionary, request->owner))
		return old->dictionary;
	foreach (each, bb_all_tracked())
	{
		const BbTracked *other = lfirst(each);

		if (other->owner == request->owner &&
			is_sound_dictionary(other->dictionary, request->owner))
			return other->dictionary;
	}

	Oid dictionary = create_table(
		request, new_name(request, "_audience", "keys"), RELPERSISTENCE_PERMANENT,
		"id bigint, handle pg_catalog.text COLLATE pg_catalog.\"C\", long_key pg_catalog.text",
		"the ids of the text and uuid keys of an owner");

	create_index(dictionary, "id");
	create_index(dictionary, "handle");
	return dictionary;
}

/* It has no rows, since it would read the source with the owner's rights. */
static Oid
create_definition(const Request *request, Oid sets, Oid changes, Oid dictionary)
{
	const char *name = new_name(request, get_rel_name(request->source), "audience");
	Oid tables[] = {sets, changes, dictionary};
	StringInfoData list;

	initStringInfo(&list);
	for (size_t i = 0; i < lengthof(tables); i++)
		appendStringInfo(&list, "%s::pg_catalog.regclass%s",
						 OidIsValid(tables[i]) ? psprintf("'%u'", tables[i]) : "NULL",
						 i + 1 < lengthof(tables) ? ", " : ")");
	for (int i = 0; i < request->column_count; i++)
		appendStringInfo(
			&list, ", %s AS %s",
			quote_identifier(get_attname(request->source, request->columns[i].number, false)),
			i == 0
				? "key"
				: psprintf("%s%d",
						   request->columns[i].is_measure ? BB_MEASURE_PREFIX : BB_TAG_PREFIX, i));
	bb_run_ddl("CREATE VIEW %s AS SELECT %s.audience_definition(%s FROM %s WHERE false",
			   in_schema(request, name), our_schema(), list.data,
			   bb_qualified_name(request->source));
	return hand_over(request, name, "the definition of a tracked source");
}

static void
start_counting(const Request *request, Oid definition)
{
	BbTracked *tracked = bb_tracked_by(definition);

	add_guards(tracked->sets);
	add_guards(tracked->changes);
	if (OidIsValid(tracked->dictionary))
		add_guards(tracked->dictionary);
	bb_guard_like_table(tracked);
	bb_add_triggers(request->tables, list_make1(tracked));
	bb_build(tracked);
}

/* The old definition goes first, to free its names; its dictionary last, so that ids stay. */
static void
track(const Request *request)
{
	const BbTracked *old = bb_tracked_source(request->source);
	Oid dictionary =
		bb_is_integer_type(request->columns[0].type) ? InvalidOid : find_dictionary(request, old);

	if (old != NULL)
	{
		bb_drop_definition(old);
		drop_if_unused(old->sets, old->owner);
		drop_if_unused(old->changes, old->owner);
	}

	Oid sets = create_sets(request);

	start_counting(request, create_definition(request, sets, create_changes(request), dictionary));
	if (old != NULL)
		bb_remove_leftovers(old);
}

BB_SQL_FUNCTION(bb_sql_audience_track);
Datum
bb_sql_audience_track(PG_FUNCTION_ARGS)
{
	Request request;

	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("source and key must not be null"));
	bb_audience_enter(fcinfo);
	lock_source(&request, PG_GETARG_OID(0));
	add_column(&request, NameStr(*PG_GETARG_NAME(1)), false);
	for (int i = 2; i <= 3; i++)
		if (!PG_ARGISNULL(i))
			add_columns(&request, PG_GETARG_ARRAYTYPE_P(i), i == 3);
	track(&request);
	PG_RETURN_VOID();
}

static bool
has_sound_tables(const Request *request, const BbTracked *tracked)
{
	BbStore store;

	if (tracked->fault != NULL || get_rel_persistence(tracked->sets) != request->persistence ||
		(OidIsValid(tracked->dictionary) &&
		 !is_sound_dictionary(tracked->dictionary, request->owner)) ||
		!bb_store_open(&store, tracked, AccessShareLock))
		return false;
	bb_store_close(&store);
	return true;
}

/* Where it can, it fills the same tables again, and readers go on meanwhile. */
BB_SQL_FUNCTION(bb_sql_audience_rebuild);
Datum
bb_sql_audience_rebuild(PG_FUNCTION_ARGS)
{
	Request request;

	bb_audience_enter(fcinfo);
	lock_source(&request, PG_GETARG_OID(0));

	const BbTracked *tracked = bb_need_tracked(request.source, NoLock);

	for (int i = 0; i < tracked->column_count; i++)
		add_column(&request, bb_column_name(tracked, i), tracked->columns[i].is_measure);
	if (has_sound_tables(&request, tracked))
		start_counting(&request, tracked->definition);
	else
		track(&request);
	PG_RETURN_VOID();
}

BB_SQL_FUNCTION(bb_sql_audience_untrack);
Datum
bb_sql_audience_untrack(PG_FUNCTION_ARGS)
{
	bb_audience_enter(fcinfo);
	PreventCommandIfReadOnly("audience_untrack()");
	lock_as_owner(PG_GETARG_OID(0), AccessExclusiveLock);

	const BbTracked *tracked = bb_need_tracked(PG_GETARG_OID(0), NoLock);

	if (OidIsValid(tracked->table))
	{
		LockRelationOid(tracked->table, AccessExclusiveLock);
		find_all_inheritors(tracked->table, AccessExclusiveLock, NULL);
	}
	bb_drop_definition(tracked);
	bb_remove_leftovers(tracked);
	PG_RETURN_VOID();
}

/* Under a snapshot for the whole transaction, its later reads would see part of others' changes. */
BB_SQL_FUNCTION(bb_sql_audience_merge);
Datum
bb_sql_audience_merge(PG_FUNCTION_ARGS)
{
	bb_audience_enter(fcinfo);
	PreventCommandIfReadOnly("audience_merge()");
	lock_as_owner(PG_GETARG_OID(0), AccessShareLock);

	BbTracked *tracked = bb_need_tracked(PG_GETARG_OID(0), NoLock);

	if (tracked->fault != NULL)
		bb_out_of_date(tracked, tracked->fault);
	LockRelationOid(tracked->table, AccessShareLock);
	bb_flush_writes();
	if (IsolationUsesXactSnapshot())
		bb_merge_at_commit(tracked, 0, true);
	else
		bb_merge_fully(tracked);
	PG_RETURN_VOID();
}
