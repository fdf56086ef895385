#include "pg/audience/drops.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/catalog.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/objectaccess.h"
#include "catalog/partition.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_trigger.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "pg/attached.h"
#include "pg/audience/merge.h"
#include "pg/audience/names.h"
#include "pg/audience/objects.h"
#include "pg/audience/store.h"
#include "pg/audience/writes.h"

static object_access_hook_type next_hook;

List *
bb_active_among(List *sources)
{
	ListCell *each;

	foreach (each, sources)
		if (bb_trigger_state(((BbTracked *) lfirst(each))->table, BB_STATEMENT_TRIGGER,
							 "audience_trigger", NULL) == 0)
			sources = foreach_delete_current(sources, each);
	return sources;
}

void
bb_mark_stale(List *sources, const char *why)
{
	ListCell *each;

	foreach (each, sources)
		bb_mark_source(lfirst(each), BB_MARK_STALE, why);
}

/* A table that lacks a trigger has rows that were never counted, and the sign of that goes with it.
 */
void
bb_count_tables(List *sources, List *tables, int sign)
{
	ListCell *each;

	foreach (each, sign < 0 ? tables : NIL)
		if (bb_trigger_fault(lfirst_oid(each)) != NULL)
			bb_mark_stale(sources, "A partition that was not tracked in full has gone.");
	foreach (each, sources)
	{
		bb_count_partitions(lfirst(each), tables, sign);
		bb_merge_at_commit(lfirst(each), PG_UINT32_MAX, false);
	}
}

static void
trigger_goes(Oid trigger)
{
	Relation triggers = table_open(TriggerRelationId, AccessShareLock);
	HeapTuple row = get_catalog_object_by_oid(triggers, Anum_pg_trigger_oid, trigger);
	const FormData_pg_trigger *form = row != NULL ? (Form_pg_trigger) GETSTRUCT(row) : NULL;

	table_close(triggers, AccessShareLock);
	if (form != NULL && bb_is_trigger_name(NameStr(form->tgname)))
		bb_mark_stale(
			bb_tracked_over(form->tgrelid),
			"A trigger of tracking has been dropped, or a partition along with another object.");
}

static List **
dropped_views(void)
{
	static const char key;

	return bb_attached(&key, TopTransactionContext, sizeof(List *));
}

bool
bb_has_dropped(Oid view)
{
	return !OidIsValid(bb_owner_of(view)) && list_member_oid(*dropped_views(), view);
}

static void
view_goes(Oid view)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	*dropped_views() = lappend_oid(*dropped_views(), view);
	MemoryContextSwitchTo(caller);
}

static void
on_access(ObjectAccessType access, Oid catalog, Oid object, int column, void *argument)
{
	if (next_hook != NULL)
		next_hook(access, catalog, object, column, argument);
	if (access == OAT_DROP && catalog == TriggerRelationId &&
		!(((ObjectAccessDrop *) argument)->dropflags & PERFORM_DELETION_INTERNAL))
		trigger_goes(object);
	if (access == OAT_DROP && catalog == RelationRelationId &&
		get_rel_relkind(object) == RELKIND_VIEW)
		view_goes(object);
}

void
bb_watch_drops(void)
{
	static bool watching;

	if (watching)
		return;
	next_hook = object_access_hook;
	object_access_hook = on_access;
	watching = true;
}

static Oid
changeable(const RangeVar *name, bool to_drop)
{
	Oid relation = RangeVarGetRelid(name, NoLock, true);
	FormData_pg_class form = bb_class_of(relation);

	return OidIsValid(form.oid) && !IsSystemClass(relation, &form) &&
				   (has_privs_of_role(GetUserId(), form.relowner) ||
					(to_drop && bb_owns_schema(form.relnamespace)))
			   ? relation
			   : InvalidOid;
}

/* The partition is not locked, so it may be going. */
static void
lock_parent(Oid partition)
{
	List *ancestors = get_partition_ancestors(partition);

	if (ancestors != NIL)
		LockRelationOid(linitial_oid(ancestors), AccessExclusiveLock);
}

Oid
bb_lock_named(const RangeVar *name, LOCKMODE lock, bool to_drop)
{
	for (Oid locked = InvalidOid;;)
	{
		Oid relation = changeable(name, to_drop);

		if (relation == locked || !OidIsValid(relation))
			return relation;
		if (OidIsValid(locked))
			UnlockRelationOid(locked, lock);

		/* Queries lock a parent first. */
		if (to_drop && get_rel_relispartition(relation))
			lock_parent(relation);
		LockRelationOid(locked = relation, lock);
	}
}

/* Its definitions go first, so that it needs no CASCADE. A partition's rows are taken out. */
static void
before_dropping(Oid relation, List *all_dropped)
{
	List *tables = get_rel_relkind(relation) == RELKIND_PARTITIONED_TABLE
					   ? find_all_inheritors(relation, AccessExclusiveLock, NULL)
					   : list_make1_oid(relation);
	ListCell *each;

	foreach (each, bb_all_tracked())
		if (list_member_oid(tables, ((BbTracked *) lfirst(each))->source) &&
			!list_member_oid(all_dropped, ((BbTracked *) lfirst(each))->definition))
			bb_drop_definition(lfirst(each));
	if (!get_rel_relispartition(relation))
		return;

	/* Its rows go only once, though an ancestor is dropped by the same command. */
	List *ancestors = get_partition_ancestors(relation);
	List *sources = bb_active_among(bb_tracked_over(get_partition_parent(relation, true)));

	if (sources == NIL ||
		list_length(list_difference_oid(ancestors, all_dropped)) < list_length(ancestors))
		return;
	bb_count_tables(sources, tables, -1);
	foreach (each, tables)
		bb_drop_triggers(lfirst_oid(each));
}

/* Nothing of ours runs once the extension has gone. */
static void
before_extension_goes(void)
{
	ListCell *each;

	foreach (each, bb_all_tracked())
		if (bb_owns_relation(((BbTracked *) lfirst(each))->definition))
		{
			bb_drop_definition(lfirst(each));
			bb_remove_leftovers(lfirst(each));
		}
}

/* A dictionary that other schemas' sources need moves to one of those. */
static void
before_schemas_go(List *names)
{
	List *schemas = NIL;
	ListCell *each;

	foreach (each, names)
		schemas = lappend_oid(schemas, get_namespace_oid(strVal(lfirst(each)), true));
	if (list_member_oid(schemas,
						get_func_namespace(bb_audience_function("audience_trigger", 0, NULL))))
		before_extension_goes();
	foreach (each, bb_all_tracked())
	{
		const BbTracked *tracked = lfirst(each);

		if (OidIsValid(tracked->dictionary) && bb_owns_relation(tracked->dictionary) &&
			list_member_oid(schemas, get_rel_namespace(tracked->dictionary)) &&
			!list_member_oid(schemas, get_rel_namespace(tracked->source)))
			bb_move_object(tracked->dictionary, get_rel_namespace(tracked->source));
	}
}

List *
bb_lock_dropped(const DropStmt *drop)
{
	List *relations = NIL;
	ListCell *each;

	foreach (each, drop->removeType == OBJECT_TABLE || drop->removeType == OBJECT_VIEW
					   ? drop->objects
					   : NIL)
		relations =
			list_append_unique_oid(relations, bb_lock_named(makeRangeVarFromNameList(lfirst(each)),
															AccessExclusiveLock, true));
	return list_delete_oid(relations, InvalidOid);
}

void
bb_before_drop(const DropStmt *drop, List *relations)
{
	ListCell *each;

	foreach (each, relations)
		before_dropping(lfirst_oid(each), relations);
	if (drop->behavior != DROP_CASCADE)
		return;
	if (drop->removeType == OBJECT_SCHEMA)
		before_schemas_go(drop->objects);
	foreach (each, drop->removeType == OBJECT_EXTENSION ? drop->objects : NIL)
		if (strcmp(strVal(lfirst(each)), "bitbloom") == 0)
			before_extension_goes();
}
