/*
 * Our own tables are read and written below SQL. That is quick, needs no rights of the writer, runs
 * no code of the owner's, and leaves the triggers on them to catch everybody else's writes.
 */
#ifndef BB_AUDIENCE_TABLES_H
#define BB_AUDIENCE_TABLES_H

#include "pg/compat.h"

#include "access/genam.h"
#include "executor/tuptable.h"
#include "utils/rel.h"

typedef struct BbTable
{
	Relation relation;
	MemoryContext memory;
	List *indexes; /* once a row has been inserted: those that take entries */
} BbTable;

typedef struct BbTableScan
{
	SysScanDesc scan;
	Snapshot filter;
} BbTableScan;

/* False if it is gone, or does not have columns of just these types. The lock is kept. */
extern bool bb_table_open(BbTable *table, Oid relation, LOCKMODE lock, int count, const Oid *types);
extern void bb_table_close(BbTable *table);

/* Logical decoding does not see the row: a subscriber keeps its own sets. */
extern void bb_table_insert(BbTable *table, Datum *values, bool *nulls, CommandId command);

extern _Noreturn void bb_refuse_index(Oid table);

/* A valid btree index that starts with the keys' columns, or InvalidOid. */
extern Oid bb_table_index(const BbTable *table, const ScanKeyData *keys, int key_count);

/*
 * With aside, the scan is no part of a serializable transaction, and so cannot make one fail. It
 * then misses rows whose deletion has been committed since the snapshot.
 */
extern BbTableScan bb_table_scan(const BbTable *table, ScanKey keys, int key_count,
								 Snapshot snapshot, bool aside);

/* The next row, with all its columns taken apart; NULL ends the scan. */
extern TupleTableSlot *bb_table_next(BbTableScan *scan);

/* Whether the scan finds any row. This ends it. */
extern bool bb_table_finds(BbTableScan scan);

#endif
