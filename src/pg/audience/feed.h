/* From the rows of a table, or of one of its partitions, to the rows of a source. */
#ifndef BB_AUDIENCE_FEED_H
#define BB_AUDIENCE_FEED_H

#include "pg/audience/store.h"

#include "nodes/execnodes.h"

/* It lasts as long as its definition. */
typedef struct BbFeed
{
	BbTracked *tracked;
	List *expressions; /* as the definition's, but over this table */
	Node *filter;
	List *inputs; /* the numbers of the table's columns that they use */
	int last_input;
	bool runs_code; /* more than comparisons that cannot fail */
} BbFeed;

typedef struct BbFeeding
{
	const BbFeed *feed;
	ExprContext *context;
	ExprState **columns; /* NULL for one that is simply the table's */
	ExprState *filter;
} BbFeeding;

/* NULL if the source's expressions are not immutable, or use more than the table's columns. */
extern BbFeed *bb_feed_create(BbTracked *tracked, Relation table);

/*
 * Run a job with the rights of the source's owner, as the server runs an index's expressions. With
 * softly, an error other than a cancel undoes the job and is returned; otherwise it gives NULL.
 */
extern ErrorData *bb_run_as_owner(const BbTracked *tracked, void (*job)(void *), void *argument,
								  bool softly);

/* Mark the sets as stale because of such an error; or raise it, if trying again could succeed. */
extern void bb_give_up(const BbTracked *tracked, ErrorData *error);

extern void bb_feeding_begin(BbFeeding *feeding, const BbFeed *feed);
extern void bb_feeding_end(BbFeeding *feeding);

/* With room for the source's columns. */
extern BbRow bb_new_row(const BbTracked *tracked, int sign);

/*
 * Set the row's values, but not its id; false if the source does not have it. Those that are
 * computed last until the context is reset.
 */
extern bool bb_feeding_row(BbFeeding *feeding, TupleTableSlot *slot, BbRow *row);

/* Copy the computed values into the current memory context. */
extern void bb_feeding_keep(const BbFeeding *feeding, BbRow *row);

/* Keep a tally within maintenance_work_mem, by moving layers to the store unless that is NULL. */
extern void bb_keep_tally_small(BbTally *tally, BbStore *store, bool with_change);

typedef struct BbScanning
{
	BbTally *tally;
	BbStore *store; /* NULL to write nothing */
	Snapshot snapshot;
	int sign;
	bool is_build;	 /* so it reports its progress */
	bool is_limited; /* it refuses values that it would not be worth keeping */
} BbScanning;

/* Count the rows of these tables. A store is left with all of them. */
extern void bb_scan_tables(BbTracked *tracked, List *tables, BbScanning *scanning);

/* The transaction has changed the sets to fit rows that its snapshot does not show. */
extern void bb_note_outrun(const BbTracked *tracked);
extern bool bb_has_outrun(const BbTracked *tracked);

#endif
