/* audience_check, and the rows of audience_sources. */
#include "pg/audience/reading.h"

#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/memutils.h"

#include "pg/audience/feed.h"
#include "pg/audience/names.h"
#include "pg/rows.h"

static bool
have_same_bytes(Datum a, Datum b)
{
	return a == b || DatumGetBool(DirectFunctionCall2(byteaeq, a, b));
}

/* Joined layers are written afresh, and their bytes depend on their contents alone. */
static bool
agree(BbTally *tally, const BbValue *value, BbTally *other)
{
	const List *theirs = bb_tally_value(other, value->column, value->value)->layers;
	const BbSetLayer *a = bb_join_layers(value->layers, bb_has_sums(tally, value), true);
	const BbSetLayer *b = bb_join_layers(theirs, bb_has_sums(tally, value), true);

	return have_same_bytes(a->counts, b->counts) && have_same_bytes(a->sums, b->sums);
}

static bool
equals_recount(BbReading *reading)
{
	BbTracked *tracked = reading->tracked;
	List *tables = find_all_inheritors(tracked->table, AccessShareLock, NULL);

	/* A table that was truncated or rewritten while this waited is empty in the statement's
	 * snapshot. */
	bb_reading_renew(reading);

	BbScanning recount = {bb_tally_create(tracked), NULL, reading->store.snapshot, 1, false};
	MemoryContext memory =
		AllocSetContextCreate(CurrentMemoryContext, "bitbloom check", ALLOCSET_DEFAULT_SIZES);
	bool same = true;
	ListCell *each;

	bb_scan_tables(tracked, tables, &recount);
	bb_tally_seal_all(recount.tally);
	for (int i = 1; i < tracked->column_count; i++)
		bb_reading_want(reading, i);
	for (int i = 0; same && i < tracked->column_count; i++)
	{
		foreach (each, bb_reading_values(reading, i))
			bb_tally_value(recount.tally, i, ((BbValue *) lfirst(each))->value);

		MemoryContext caller = MemoryContextSwitchTo(memory);

		foreach (each, recount.tally->values[i])
		{
			same = same && agree(recount.tally, lfirst(each), reading->tally);
			MemoryContextReset(memory);
		}
		MemoryContextSwitchTo(caller);
	}
	return same;
}

BB_SQL_FUNCTION(bb_sql_audience_check);
Datum
bb_sql_audience_check(PG_FUNCTION_ARGS)
{
	BbReading reading;
	bool same =
		bb_reading_open(&reading, bb_readable_arg(fcinfo)) == NULL && equals_recount(&reading);

	bb_reading_close(&reading);
	PG_RETURN_BOOL(same);
}

static Datum
column_name(const BbTracked *tracked, int column)
{
	return DirectFunctionCall1(namein, CStringGetDatum(bb_column_name(tracked, column)));
}

static Datum
column_names(const BbTracked *tracked, bool of_measures)
{
	Datum names[BB_MAX_TRACKED_COLUMNS];
	int count = 0;

	for (int i = 1; i < tracked->column_count; i++)
		if (tracked->columns[i].is_measure == of_measures)
			names[count++] = column_name(tracked, i);
	return PointerGetDatum(
		construct_array(names, count, NAMEOID, NAMEDATALEN, false, TYPALIGN_CHAR));
}

static int64
size_of(Oid table)
{
	return DatumGetInt64(DirectFunctionCall1(pg_total_relation_size, ObjectIdGetDatum(table)));
}

static void
put_source(ReturnSetInfo *rows, BbTracked *tracked)
{
	BbReading reading;
	const char *problem = bb_reading_state(&reading, tracked);
	BbPending pending = reading.tally != NULL
							? bb_store_changes(&reading.store, &reading.marks, NULL, false)
							: (BbPending){0};
	Datum row[] = {ObjectIdGetDatum(tracked->source),
				   column_name(tracked, 0),
				   column_names(tracked, false),
				   column_names(tracked, true),
				   Int64GetDatum(size_of(tracked->sets) + size_of(tracked->changes)),
				   Int64GetDatum((int64) (pending.changes + pending.bulk_rows)),
				   problem != NULL ? CStringGetTextDatum(problem) : 0};
	bool nulls[lengthof(row)] = {[lengthof(row) - 1] = problem == NULL};

	tuplestore_putvalues(rows->setResult, rows->setDesc, row, nulls);
	bb_reading_close(&reading);
}

BB_SQL_FUNCTION(bb_sql_audience_list_sources);
Datum
bb_sql_audience_list_sources(PG_FUNCTION_ARGS)
{
	ReturnSetInfo *rows = bb_collect_rows(fcinfo);
	ListCell *each;

	bb_audience_enter(fcinfo);
	foreach (each, bb_all_tracked())
	{
		Oid definition = ((BbTracked *) lfirst(each))->definition;
		Oid source = ((BbTracked *) lfirst(each))->source;
		bool is_gone = false;

		if (pg_class_aclcheck_ext(source, GetUserId(), ACL_SELECT, &is_gone) != ACLCHECK_OK)
			continue;
		LockRelationOid(source, AccessShareLock);
		LockRelationOid(definition, AccessShareLock);

		BbTracked *tracked = bb_tracked_source(source);

		if (tracked != NULL && bb_may_read(tracked, false))
			put_source(rows, tracked);
	}
	return 0;
}
