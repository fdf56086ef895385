#include "pg/audience/source.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/partition.h"
#include "catalog/pg_am.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "commands/trigger.h"
#include "nodes/nodeFuncs.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "rewrite/rewriteSupport.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/syscache.h"

#include "pg/audience/keys.h"
#include "pg/catalog.h"
#include "pg/citus/citus.h"
#include "pg/planner/calls.h"

const char *const bb_trigger_names[] = {BB_STATEMENT_TRIGGER, BB_TRUNCATE_TRIGGER, BB_ROW_TRIGGER};

static Oid our_function;
static List *cache; /* of BbTracked, in CacheMemoryContext, in order of definition */
static bool has_outdated;
static uint64 version = 1;

static bool
involves(const BbTracked *tracked, Oid relation)
{
	return relation == tracked->definition || relation == tracked->source ||
		   relation == tracked->table || relation == tracked->sets ||
		   relation == tracked->changes || relation == tracked->dictionary ||
		   list_member_oid(tracked->checked, relation);
}

static void
invalidate(Datum unused, Oid relation)
{
	ListCell *each;

	version++;
	foreach (each, cache)
		if (!OidIsValid(relation) || involves(lfirst(each), relation))
		{
			((BbTracked *) lfirst(each))->current = false;
			has_outdated = true;
		}
}

void
bb_audience_enter(FunctionCallInfo fcinfo)
{
	if (!OidIsValid(our_function))
		CacheRegisterRelcacheCallback(invalidate, 0);
	our_function = fcinfo->flinfo->fn_oid;
}

Oid
bb_audience_function(const char *name, int argument_count, const Oid *argument_types)
{
	return bb_sibling_function(our_function, name, argument_count, argument_types);
}

uint64
bb_definitions_version(void)
{
	return version;
}

static Oid
marker_function(void)
{
	static const Oid types[] = {REGCLASSOID, REGCLASSOID, REGCLASSOID};

	return bb_audience_function("audience_definition", lengthof(types), types);
}

/* It takes no lock, since writers and others' DDL must not wait for one. NULL if it is no view. */
static Query *
view_query(Oid view)
{
	HeapTuple rule =
		SearchSysCache2(RULERELNAME, ObjectIdGetDatum(view), CStringGetDatum(ViewSelectRuleName));
	bool is_null;

	if (!HeapTupleIsValid(rule))
		return NULL;

	List *actions = stringToNode(TextDatumGetCString(
		SysCacheGetAttr(RULERELNAME, rule, Anum_pg_rewrite_ev_action, &is_null)));

	ReleaseSysCache(rule);
	return linitial_node(Query, actions);
}

/* The one relation that a query reads row by row, or InvalidOid. */
static Oid
only_relation(Query *query)
{
	if (query == NULL || query->hasSubLinks || view_query_is_auto_updatable(query, false) != NULL)
		return InvalidOid;

	const RangeTblEntry *entry =
		rt_fetch(linitial_node(RangeTblRef, query->jointree->fromlist)->rtindex, query->rtable);

	return entry->inh || entry->relkind != RELKIND_PARTITIONED_TABLE ? entry->relid : InvalidOid;
}

Oid
bb_table_of(Oid source)
{
	return get_rel_relkind(source) == RELKIND_VIEW ? only_relation(view_query(source)) : source;
}

static Oid
constant_oid(Node *argument)
{
	const Const *value = (const Const *) argument;

	return IsA(value, Const) && !value->constisnull ? DatumGetObjectId(value->constvalue)
													: InvalidOid;
}

BbColumn
bb_describe_column(AttrNumber number, Oid type, Oid collation, bool is_key, bool is_measure)
{
	type = getBaseType(type);

	Oid element = get_element_type(type);
	BbColumn column = {number, is_measure, OidIsValid(element), type, collation};

	column.values = lookup_type_cache(is_key || column.is_measure ? INT4OID
									  : column.is_array			  ? getBaseType(element)
																  : type,
									  TYPECACHE_HASH_PROC_FINFO | TYPECACHE_CMP_PROC_FINFO);
	column.is_exact_text =
		(column.values->type_id == TEXTOID || column.values->type_id == VARCHAROID) &&
		get_collation_isdeterministic(collation);
	return column;
}

/* False if the view is not a definition. */
static bool
read_definition(BbTracked *tracked)
{
	Query *query = view_query(tracked->definition);
	ListCell *each;

	tracked->source = only_relation(query);
	if (!OidIsValid(tracked->source) || list_length(query->targetList) < 2 ||
		list_length(query->targetList) > BB_MAX_TRACKED_COLUMNS + 2)
		return false;

	const FuncExpr *call = (FuncExpr *) linitial_node(TargetEntry, query->targetList)->expr;
	Query *view = view_query(tracked->source);

	if (!IsA(call, FuncExpr) || call->funcid != marker_function())
		return false;
	tracked->sets = constant_oid(linitial(call->args));
	tracked->changes = constant_oid(lsecond(call->args));
	tracked->dictionary = constant_oid(lthird(call->args));
	tracked->owner = bb_owner_of(tracked->definition);
	tracked->table = view != NULL ? only_relation(view) : tracked->source;
	tracked->filter = view != NULL ? view->jointree->quals : NULL;
	tracked->columns = palloc(list_length(query->targetList) * sizeof(BbColumn));
	for_each_from(each, query->targetList, 1)
	{
		const TargetEntry *entry = lfirst(each);
		const Var *var = (const Var *) entry->expr;

		if (!IsA(var, Var) || var->varattno <= 0 || entry->resjunk)
			return false;
		tracked->columns[tracked->column_count] =
			(BbColumn){var->varattno,
					   strncmp(entry->resname, BB_MEASURE_PREFIX, strlen(BB_MEASURE_PREFIX)) == 0,
					   .type = var->vartype, .collation = var->varcollid};
		tracked->column_count++;
		tracked->expressions = lappend(
			tracked->expressions,
			view != NULL ? get_tle_by_resno(view->targetList, var->varattno)->expr : entry->expr);
	}
	return true;
}

static bool
is_genuine(const BbTracked *tracked)
{
	return bb_owner_of(tracked->sets) == tracked->owner &&
		   bb_owner_of(tracked->changes) == tracked->owner &&
		   bb_owner_of(OidIsValid(tracked->table) ? tracked->table : tracked->source) ==
			   tracked->owner;
}

static const char *
definition_fault(const BbTracked *tracked)
{
	if (!OidIsValid(tracked->table) || get_rel_relkind(tracked->table) == RELKIND_VIEW)
		return "The view is no longer simply a view of one table.";
	if (bb_owner_of(tracked->source) != tracked->owner)
		return "The view and its table have different owners.";
	if (OidIsValid(tracked->dictionary) && bb_owner_of(tracked->dictionary) != tracked->owner)
		return "The dictionary of its keys belongs to another owner.";
	if (get_rel_persistence(tracked->changes) != get_rel_persistence(tracked->sets))
		return "The tables that hold them have been altered.";
	for (int i = 0; i < tracked->column_count; i++)
		if (bb_type_hint(&tracked->columns[i], i == 0) != NULL ||
			OidIsValid(tracked->dictionary) == bb_is_integer_type(tracked->columns[0].type))
			return "A column has a type that cannot be tracked.";
	return NULL;
}

BbTracked *
bb_describe(BbTracked *tracked)
{
	if (tracked == NULL || tracked->described)
		return tracked;
	LockRelationOid(tracked->sets, AccessShareLock);
	if (!OidIsValid(bb_owner_of(tracked->definition)))
	{
		tracked->fault = "It is no longer tracked.";
		return tracked;
	}
	for (int i = 0; i < tracked->column_count; i++)
	{
		BbColumn *column = &tracked->columns[i];

		*column = bb_describe_column(column->number, column->type, column->collation, i == 0,
									 column->is_measure);
	}
	tracked->fault = definition_fault(tracked);
	tracked->described = true;
	return tracked;
}

/* Callers may still hold the outdated ones, so those go with the transaction. */
static void
retire_outdated(void)
{
	ListCell *each;

	foreach (each, has_outdated ? cache : NIL)
		if (!((BbTracked *) lfirst(each))->current)
		{
			MemoryContextSetParent(((BbTracked *) lfirst(each))->memory, TopTransactionContext);
			cache = foreach_delete_current(cache, each);
		}
	has_outdated = false;
}

static int
place_in_cache(Oid definition)
{
	int low = 0;

	for (int high = list_length(cache); low < high;)
		if (((BbTracked *) list_nth(cache, (low + high) / 2))->definition < definition)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	return low;
}

static BbTracked *
read_tracked(Oid definition)
{
	retire_outdated();

	int place = place_in_cache(definition);

	if (place < list_length(cache) &&
		((BbTracked *) list_nth(cache, place))->definition == definition)
		return list_nth(cache, place);

	MemoryContext memory =
		AllocSetContextCreate(TopTransactionContext, "bitbloom source", ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(memory);
	BbTracked *tracked = palloc(sizeof(BbTracked));
	uint64 before;
	bool found;

	do
	{
		before = version;
		*tracked = (BbTracked){.definition = definition, .memory = memory, .current = true};
		found = read_definition(tracked) && is_genuine(tracked);
	} while (version != before);
	if (found)
	{
		MemoryContextSwitchTo(CacheMemoryContext);
		cache = list_insert_nth(cache, place, tracked);
		MemoryContextSetParent(memory, CacheMemoryContext);
	}
	MemoryContextSwitchTo(caller);
	if (!found)
		MemoryContextDelete(memory);
	return found ? tracked : NULL;
}

BbTracked *
bb_tracked_by(Oid definition)
{
	return bb_describe(read_tracked(definition));
}

/* InvalidOid if the rule has just been dropped. */
static Oid
view_of_rule(Relation rules, Oid rule)
{
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_rewrite_oid, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(rule));

	SysScanDesc scan = systable_beginscan(rules, RewriteOidIndexId, true, NULL, 1, &key);
	HeapTuple row = systable_getnext(scan);
	Oid view = HeapTupleIsValid(row) ? ((Form_pg_rewrite) GETSTRUCT(row))->ev_class : InvalidOid;

	systable_endscan(scan);
	return view;
}

/* A copy of a definition would have its rows counted twice. */
static bool
is_copy(const BbTracked *tracked, const List *others)
{
	ListCell *each;

	foreach (each, others)
		if (((BbTracked *) lfirst(each))->sets == tracked->sets)
			return true;
	return false;
}

List *
bb_all_tracked(void)
{
	Relation dependencies = table_open(DependRelationId, AccessShareLock);
	Relation rules = table_open(RewriteRelationId, AccessShareLock);
	List *found = NIL;
	ScanKeyData keys[2];

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(ProcedureRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(marker_function()));

	SysScanDesc scan =
		systable_beginscan(dependencies, DependReferenceIndexId, true, NULL, 2, keys);

	for (HeapTuple row; HeapTupleIsValid(row = systable_getnext(scan));)
	{
		const FormData_pg_depend *user = (Form_pg_depend) GETSTRUCT(row);
		BbTracked *tracked = user->classid == RewriteRelationId
								 ? read_tracked(view_of_rule(rules, user->objid))
								 : NULL;

		if (tracked != NULL)
			found = lappend(found, tracked);
	}
	systable_endscan(scan);
	table_close(rules, AccessShareLock);
	table_close(dependencies, AccessShareLock);
	return found;
}

static BbTracked *
find_source(List *candidates, Oid source)
{
	ListCell *each;

	foreach (each, candidates)
		if (((BbTracked *) lfirst(each))->source == source)
			return lfirst(each);
	return NULL;
}

BbTracked *
bb_tracked_source(Oid source)
{
	retire_outdated();

	BbTracked *known = find_source(cache, source);

	return bb_describe(known != NULL ? known : find_source(bb_all_tracked(), source));
}

List *
bb_tracked_over(Oid table)
{
	List *all = bb_all_tracked();
	List *tables = list_make1_oid(table);
	List *found = NIL;
	ListCell *each;

	/* A partition that is being detached counts until that is finished. */
	while (all != NIL && get_rel_relispartition(llast_oid(tables)))
		tables = lappend_oid(tables, get_partition_parent(llast_oid(tables), true));
	foreach (each, all)
		if (list_member_oid(tables, ((BbTracked *) lfirst(each))->table) &&
			!is_copy(lfirst(each), found))
			found = lappend(found, bb_describe(lfirst(each)));
	return found;
}

BbTracked *
bb_need_tracked(Oid source, LOCKMODE lock)
{
	bb_lock_existing(source, lock);

	BbTracked *tracked = bb_tracked_source(source);

	if (tracked == NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" is not tracked", get_rel_name(source)),
				errhint("Call audience_track on it first."));
	return tracked;
}

static bool
note_function(Oid function, void *functions)
{
	if (function >= FirstNormalObjectId)
		*(List **) functions = list_append_unique_oid(*(List **) functions, function);
	return false;
}

static bool
note_functions(Node *node, void *functions)
{
	return node != NULL && (check_functions_in_node(node, note_function, functions) ||
							expression_tree_walker(node, note_functions, functions));
}

List *
bb_tracked_functions(const BbTracked *tracked)
{
	List *functions = NIL;

	note_functions((Node *) list_make2(tracked->expressions, tracked->filter), &functions);
	return functions;
}

/* Functions share a few locks, since one script can replace thousands. */
void
bb_lock_function(Oid function, LOCKMODE lock)
{
	LockDatabaseObject(ProcedureRelationId, function % 61, 1, lock);
}

/* REASSIGN OWNED can leave an owner with two. */
Oid
bb_dictionary_of(Oid owner)
{
	Oid oldest = InvalidOid;
	ListCell *each;

	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);
		BbTable dictionary = {0};

		if (tracked->owner == owner && bb_owner_of(tracked->dictionary) == owner &&
			(!OidIsValid(oldest) || tracked->dictionary < oldest) &&
			bb_dictionary_open(&dictionary, tracked->dictionary, AccessShareLock))
			oldest = tracked->dictionary;
		bb_table_close(&dictionary);
	}
	return oldest;
}

bool
bb_is_trigger_name(const char *name)
{
	for (int i = 0; i < BB_TRIGGER_COUNT; i++)
		if (strcmp(name, bb_trigger_names[i]) == 0)
			return true;
	return false;
}

char
bb_trigger_state(Oid table, const char *name, const char *function, Oid *trigger)
{
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	ScanKeyData keys[2];
	char state = 0;

	ScanKeyInit(&keys[0], Anum_pg_trigger_tgrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(table));
	ScanKeyInit(&keys[1], Anum_pg_trigger_tgname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum(name));

	SysScanDesc scan = systable_beginscan(triggers, TriggerRelidNameIndexId, true, NULL, 2, keys);
	HeapTuple row = systable_getnext(scan);
	const FormData_pg_trigger *found = row != NULL ? (Form_pg_trigger) GETSTRUCT(row) : NULL;

	if (found != NULL && found->tgfoid == bb_audience_function(function, 0, NULL))
	{
		state = found->tgenabled;
		if (trigger != NULL)
			*trigger = found->oid;
	}
	systable_endscan(scan);
	table_close(triggers, AccessShareLock);
	return state;
}

const char *
bb_table_fault(Oid table, char persistence)
{
	char kind = get_rel_relkind(table);

	if (bb_citus_manages(table))
		return psprintf(
			"Citus keeps the rows of \"%s\" in shards, whose changes tracking cannot see.",
			get_rel_name(table));
	if (kind == RELKIND_PARTITIONED_TABLE)
		return NULL;
	if (kind != RELKIND_RELATION || bb_class_of(table).relam != HEAP_TABLE_AM_OID)
		return psprintf("\"%s\" is not an ordinary table.", get_rel_name(table));
	if (get_rel_persistence(table) != persistence)
		return psprintf("\"%s\" is %s, and the sets are not, so a crash would empty only one.",
						get_rel_name(table),
						persistence == RELPERSISTENCE_PERMANENT ? "unlogged" : "logged");
	if (find_inheritance_children(table, NoLock) != NIL)
		return psprintf("Other tables inherit from \"%s\".", get_rel_name(table));
	return NULL;
}

const char *
bb_trigger_fault(Oid table)
{
	for (int i = 0; i < BB_TRIGGER_COUNT - (get_rel_relkind(table) != RELKIND_RELATION); i++)
		if (bb_trigger_state(table, bb_trigger_names[i], "audience_trigger", NULL) !=
			TRIGGER_FIRES_ALWAYS)
			return psprintf("Trigger %s of \"%s\" is missing, or does not always fire.",
							bb_trigger_names[i], get_rel_name(table));
	return NULL;
}

static bool
has_owners_dictionary(BbTracked *tracked)
{
	uint64 before = version;

	if (tracked->compared != before && bb_dictionary_of(tracked->owner) != tracked->dictionary)
		return false;
	tracked->compared = before;
	return true;
}

const char *
bb_tracking_fault(BbTracked *tracked)
{
	if (tracked->fault != NULL)
		return tracked->fault;
	if (OidIsValid(tracked->dictionary) && !has_owners_dictionary(tracked))
		return "Its keys are not in the dictionary that its owner's sources are to share.";
	if (tracked->checked != NIL)
		return NULL;

	List *tables = find_all_inheritors(tracked->table, AccessShareLock, NULL);
	uint64 before = version;
	const char *fault = NULL;
	ListCell *each;

	foreach (each, tables)
	{
		bool detaching = false;

		find_inheritance_children_extended(lfirst_oid(each), true, NoLock, &detaching, NULL);
		if (detaching)
			return "A partition is being detached.";
		if ((fault = bb_table_fault(lfirst_oid(each), get_rel_persistence(tracked->sets))) !=
				NULL ||
			(fault = bb_trigger_fault(lfirst_oid(each))) != NULL)
			return fault;
	}

	MemoryContext caller = MemoryContextSwitchTo(tracked->memory);

	tracked->checked = version == before ? list_copy(tables) : NIL;
	MemoryContextSwitchTo(caller);
	return NULL;
}

void
bb_out_of_date(const BbTracked *tracked, const char *why)
{
	ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("the audiences of \"%s\" are out of date until audience_rebuild is called",
				   get_rel_name(tracked->source)),
			errdetail_internal("%s", why),
			errhint("Run SELECT audience_rebuild(%s).",
					quote_literal_cstr(bb_qualified_name(tracked->source))));
}

/* The call in a definition. Only its arguments matter. */
BB_SQL_RETURNING(bb_sql_audience_definition, BoolGetDatum(true));
