/* audience_track, and the other functions that manage a source. */
#include "pg/audience/objects.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "commands/tablecmds.h"
#include "commands/trigger.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "pg/audience/keys.h"
#include "pg/audience/merge.h"
#include "pg/audience/names.h"
#include "pg/audience/store.h"
#include "pg/audience/writes.h"

/* What is to be tracked. */
typedef struct Request
{
	Oid source;
	Oid table;
	List *tables; /* with all its partitions */
	char persistence;
	Oid owner;
	Oid schema;
	bool is_rebuild;
	int column_count;
	BbColumn *columns;
} Request;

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
			   "A view must select from one table, with no other view, join, subquery, "
			   "set-returning function, grouping, window, DISTINCT or LIMIT.",
			   "Track each table by itself, and combine their sets. To make an array of a column, "
			   "as of jsonb, call an immutable function.");
	if ((kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE) ||
		IsCatalogRelationOid(request->table) || bb_is_our_table(request->table))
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
	*request = (Request){.source = source,
						 .owner = bb_owner_of(source),
						 .schema = get_rel_namespace(source),
						 .columns = palloc((BB_MAX_TRACKED_COLUMNS + 1) * sizeof(BbColumn))};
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
		bb_end_truncation(table);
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

	BbColumn *column = &request->columns[request->column_count];

	get_atttypetypmodcoll(request->source, number, &type, &modifier, &collation);
	*column = bb_describe_column(number, type, collation, is_key, is_measure);
	if (bb_type_hint(column, is_key) != NULL)
		refuse(request->source, ERRCODE_DATATYPE_MISMATCH,
			   psprintf("Column \"%s\" is of type %s.", name, format_type_be(type)),
			   bb_type_hint(column, is_key));
	request->column_count++;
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

/* A relation's name is also that of its row type. */
static char *
new_name(const Request *request, const char *stem, const char *label)
{
	for (int attempt = 0;; attempt++)
	{
		char *name =
			makeObjectName(stem, NULL, attempt > 0 ? psprintf("%s%d", label, attempt) : label);

		if (!OidIsValid(get_relname_relid(name, request->schema)) &&
			!SearchSysCacheExists2(TYPENAMENSP, CStringGetDatum(name),
								   ObjectIdGetDatum(request->schema)))
			return name;
	}
}

static char *
in_schema(const Request *request, const char *name)
{
	return quote_qualified_identifier(get_namespace_name(request->schema), name);
}

/* Default privileges would show a source's keys and values to roles that may not read it. */
static void
revoke_grants(Oid relation)
{
	Acl *grants = get_user_default_acl(OBJECT_TABLE, GetUserId(), get_rel_namespace(relation));

	for (int i = 0; grants != NULL && i < ACL_NUM(grants); i++)
	{
		Oid role = ACL_DAT(grants)[i].ai_grantee;

		if (role != GetUserId())
			bb_run_ddl("REVOKE ALL ON %s FROM %s", bb_qualified_name(relation),
					   role == ACL_ID_PUBLIC ? "PUBLIC"
											 : quote_identifier(GetUserNameFromId(role, false)));
	}
}

/* The caller has made it, and may be a superuser or another member of the owner. */
static Oid
hand_over(const Request *request, const char *name, const char *purpose)
{
	Oid relation = get_relname_relid(name, request->schema);

	bb_run_ddl("COMMENT ON %s %s IS '%s; made by audience_track'",
			   get_rel_relkind(relation) == RELKIND_VIEW ? "VIEW" : "TABLE",
			   in_schema(request, name), purpose);
	revoke_grants(relation);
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

/* Its name sorts early, so that a restore of data alone loads it before most tables. */
static Oid
find_dictionary(const Request *request)
{
	bb_lock_dictionaries(request->owner);

	Oid found = bb_dictionary_of(request->owner);

	if (OidIsValid(found))
		return found;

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
			   in_schema(request, name), bb_our_schema(), list.data,
			   bb_qualified_name(request->source));
	return hand_over(request, name, "the definition of a tracked source");
}

static void
start_counting(const Request *request, Oid definition)
{
	BbTracked *tracked = bb_tracked_by(definition);
	ListCell *each;

	foreach (each, bb_tracked_functions(tracked))
		bb_lock_function(lfirst_oid(each), ShareLock);
	bb_add_guards(tracked->sets);
	bb_add_guards(tracked->changes);
	if (OidIsValid(tracked->dictionary))
		bb_add_guards(tracked->dictionary);
	bb_guard_like_table(tracked, false);
	bb_add_triggers(request->tables, list_make1(tracked));
	bb_build(tracked, !request->is_rebuild);
}

/*
 * The old definition goes first, since to wait for its readers after the build could deadlock, and
 * lose it. The old dictionary goes last, so that ids stay.
 */
static void
track(const Request *request)
{
	const BbTracked *old = bb_tracked_source(request->source);
	Oid dictionary =
		bb_is_integer_type(request->columns[0].type) ? InvalidOid : find_dictionary(request);

	if (old != NULL)
	{
		bb_drop_definition(old);
		bb_drop_store(old);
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
		 tracked->dictionary != bb_dictionary_of(request->owner)) ||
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

	request.is_rebuild = true;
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

static bool
has_pending_triggers(Oid table)
{
	ListCell *each;

	foreach (each, find_all_inheritors(table, AccessShareLock, NULL))
		if (AfterTriggerPendingOnRel(lfirst_oid(each)))
			return true;
	return false;
}

/*
 * Under a snapshot for the whole transaction, its later reads would see part of others' changes.
 * In the middle of a statement, a row's update can have been counted before its insertion.
 */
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
	if (IsolationUsesXactSnapshot() || has_pending_triggers(tracked->table))
		bb_merge_at_commit(tracked, 0, true);
	else
		bb_merge_fully(tracked);
	PG_RETURN_VOID();
}
