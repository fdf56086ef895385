#include "pg/audience/tables.h"

#include "access/heapam.h"
#include "access/relation.h"
#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_index.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

bool
bb_table_open(BbTable *table, Oid relation, LOCKMODE lock, int count, const Oid *types)
{
	*table = (BbTable){try_relation_open(relation, lock), CurrentMemoryContext, NIL};
	if (table->relation == NULL)
		return false;

	TupleDesc columns = RelationGetDescr(table->relation);
	bool fits = table->relation->rd_rel->relkind == RELKIND_RELATION &&
				table->relation->rd_rel->relam == HEAP_TABLE_AM_OID && columns->natts == count;

	for (int i = 0; fits && i < count; i++)
		fits = TupleDescAttr(columns, i)->atttypid == types[i];
	if (!fits)
		bb_table_close(table);
	return fits;
}

void
bb_table_close(BbTable *table)
{
	ListCell *each;

	foreach (each, table->indexes)
		index_close(lfirst(each), NoLock);
	list_free(table->indexes);
	if (table->relation != NULL)
		relation_close(table->relation, NoLock);
	*table = (BbTable){0};
}

static bool
is_plain(Relation index)
{
	return index->rd_rel->relam == BTREE_AM_OID &&
		   heap_attisnull(index->rd_indextuple, Anum_pg_index_indexprs, NULL) &&
		   heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, NULL);
}

void
bb_refuse_index(Oid table)
{
	ereport(
		ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
		errmsg("tracking cannot maintain such an index on \"%s\"", get_rel_name(table)),
		errhint("The tables of tracking can have only btree indexes on columns, with no WHERE."));
}

static void
open_indexes(BbTable *table)
{
	MemoryContext caller = MemoryContextSwitchTo(table->memory);
	List *indexes = RelationGetIndexList(table->relation);
	ListCell *each;

	foreach (each, indexes)
	{
		Relation index = index_open(lfirst_oid(each), RowExclusiveLock);

		if (!is_plain(index))
			bb_refuse_index(RelationGetRelid(table->relation));
		table->indexes = lappend(table->indexes, index);
	}
	list_free(indexes);
	MemoryContextSwitchTo(caller);
}

void
bb_table_insert(BbTable *table, Datum *values, bool *nulls, CommandId command)
{
	HeapTuple row = heap_form_tuple(RelationGetDescr(table->relation), values, nulls);
	ListCell *each;

	if (table->indexes == NIL)
		open_indexes(table);
	heap_insert(table->relation, row, command, HEAP_INSERT_NO_LOGICAL, NULL);
	foreach (each, table->indexes)
	{
		Relation index = lfirst(each);
		Datum keys[INDEX_MAX_KEYS];
		bool null_keys[INDEX_MAX_KEYS];

		for (int i = 0; i < index->rd_index->indnatts; i++)
		{
			keys[i] = values[index->rd_index->indkey.values[i] - 1];
			null_keys[i] = nulls[index->rd_index->indkey.values[i] - 1];
		}
		if (index->rd_index->indisready)
			index_insert(index, keys, null_keys, &row->t_self, table->relation, UNIQUE_CHECK_NO,
						 false, NULL);
	}
	heap_freetuple(row);
}

Oid
bb_table_index(const BbTable *table, const ScanKeyData *keys, int key_count)
{
	List *indexes = RelationGetIndexList(table->relation);
	Oid found = InvalidOid;

	for (int i = 0; i < list_length(indexes) && !OidIsValid(found); i++)
	{
		Relation index = index_open(list_nth_oid(indexes, i), AccessShareLock);
		bool suits = is_plain(index) && index->rd_index->indisvalid &&
					 index->rd_index->indnkeyatts >= key_count;

		for (int key = 0; suits && key < key_count; key++)
			suits = index->rd_index->indkey.values[key] == keys[key].sk_attno &&
					index->rd_indoption[key] == 0;
		found = suits ? RelationGetRelid(index) : InvalidOid;
		index_close(index, NoLock);
	}
	list_free(indexes);
	return found;
}

BbTableScan
bb_table_scan(const BbTable *table, ScanKey keys, int key_count, Snapshot snapshot, bool aside)
{
	Oid index = key_count > 0 ? bb_table_index(table, keys, key_count) : InvalidOid;

	/* Predicate locks are taken only under an MVCC snapshot. */
	return (BbTableScan){systable_beginscan(table->relation, index, OidIsValid(index),
											aside ? SnapshotSelf : snapshot, key_count, keys),
						 aside ? snapshot : NULL};
}

TupleTableSlot *
bb_table_next(BbTableScan *scan)
{
	while (HeapTupleIsValid(systable_getnext(scan->scan)))
	{
		CHECK_FOR_INTERRUPTS();
		if (scan->filter != NULL &&
			!table_tuple_satisfies_snapshot(scan->scan->heap_rel, scan->scan->slot, scan->filter))
			continue;
		slot_getallattrs(scan->scan->slot);
		return scan->scan->slot;
	}
	systable_endscan(scan->scan);
	return NULL;
}

bool
bb_table_finds(BbTableScan scan)
{
	if (bb_table_next(&scan) == NULL)
		return false;
	systable_endscan(scan.scan);
	return true;
}
