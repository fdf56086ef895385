/*
 * A source's two tables; docs/format.md has their columns. "Sets" has a row for each layer of each
 * value, and a few marks. "Changes" has the rows that have come and gone since the last merge.
 *
 * Rows are only inserted and deleted, in the transaction that causes it, so any snapshot sees sets
 * and changes that add up to the source.
 */
#ifndef BB_AUDIENCE_STORE_H
#define BB_AUDIENCE_STORE_H

#include "pg/audience/tables.h"
#include "pg/audience/tally.h"

/* These take the place of a column's number, and are stored. */
typedef enum BbMark
{
	BB_MARK_BUILT = -1,
	BB_MARK_STALE = -2,	  /* with the reason */
	BB_MARK_BARRIER = -3, /* the source changed in a way that older snapshots see too */
	BB_MARK_MERGED = -4
} BbMark;

typedef struct BbMarks
{
	bool built;
	const char *stale;
	uint64 barriers;	  /* differs between snapshots that do not see the same ones */
	uint64 merged_before; /* no transaction before this one has changes */
	uint32 merge_at;	  /* this many changes are worth a merge */
	ItemPointerData merged_place;
} BbMarks;

typedef struct BbStore
{
	const BbTracked *tracked;
	BbTable sets;
	BbTable changes;
	LOCKMODE lock;
	Snapshot snapshot; /* for reading; the caller sets it */
	bool aside;		   /* as for bb_table_scan */
	CommandId command; /* for writing */
} BbStore;

typedef struct BbPending
{
	uint64 changes;
	uint64 bulk_writes;
	uint64 bulk_rows;
} BbPending;

/* False if the tables are gone or have been altered. */
extern bool bb_store_open(BbStore *store, const BbTracked *tracked, LOCKMODE lock);
extern void bb_store_close(BbStore *store);

extern BbMarks bb_store_marks(const BbStore *store);

/* Whether the table of changes has the rest of the mark of a build. */
extern bool bb_store_is_whole(const BbStore *store);

/* The note may be NULL. */
extern void bb_store_mark(BbStore *store, BbMark mark, const char *note);

/* Replace the mark of the last merge, by one for the store's snapshot. */
extern void bb_store_mark_merged(BbStore *store, const BbMarks *marks, uint32 merge_at);

/* It opens the store itself, and does nothing if it cannot. */
extern void bb_mark_source(const BbTracked *tracked, BbMark mark, const char *note);

extern void bb_store_add_change(BbStore *store, const BbRow *row);
extern void bb_store_add_layer(BbStore *store, const BbValue *value, const BbSetLayer *layer);

/* Store the tally's layers and drop them from it. A change says that a merge has to look for them.
 */
extern void bb_store_save(BbStore *store, BbTally *tally, bool with_change);

/* Count the changes, into the tally too unless it is NULL; and delete them if told to. */
extern BbPending bb_store_changes(BbStore *store, const BbMarks *marks, BbTally *tally, bool take);

/* Note the stored layers of a value in the tally, or those of all of a column's values. */
extern void bb_store_load_value(const BbStore *store, BbTally *tally, BbValue *value);
extern void bb_store_load_column(const BbStore *store, BbTally *tally, int column);

/* Free those again. The value has no layers after this, and they are not loaded a second time. */
extern void bb_store_unload_value(BbValue *value);

/* Delete every row. */
extern void bb_store_clear(BbStore *store);

#endif
