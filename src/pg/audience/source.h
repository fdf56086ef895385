/*
 * Tracked sources: what each one's definition says. docs/architecture.md has the design.
 *
 *	source.c	definitions			store.c		the tables of sets and changes
 *	keys.c		the dictionary		tally.c		rows, counted by value
 *	feed.c		a table's rows		merge.c		folding changes in
 *	writes.c	the triggers		reading.c	what the reading functions share
 *	tracking.c	making all this		objects.c	looking after it
 *	drops.c		others' drops		events.c	their other DDL
 *
 * A definition is a view that selects the key, the tags and the measures from the source, and calls
 * audience_definition with the tables that hold the sets. So the server follows renames, refuses to
 * alter the columns, and dumps it. Anyone can write such a view; it counts only if it, those tables
 * and the tracked table have one owner.
 */
#ifndef BB_AUDIENCE_SOURCE_H
#define BB_AUDIENCE_SOURCE_H

#include "pg/compat.h"

#include "nodes/parsenodes.h"
#include "storage/lockdefs.h"
#include "utils/typcache.h"

/* The definition's columns after the first two, the call and the key, are named by these. */
#define BB_TAG_PREFIX "tag_"
#define BB_MEASURE_PREFIX "measure_"

#define BB_MAX_TRACKED_COLUMNS 100

/* The three triggers of a table serve all sources over it. */
#define BB_ROW_TRIGGER "audience_rows"
#define BB_STATEMENT_TRIGGER "audience_statements"
#define BB_TRUNCATE_TRIGGER "audience_truncates"
#define BB_TRIGGER_COUNT 3

/* The row trigger is the last. */
extern const char *const bb_trigger_names[BB_TRIGGER_COUNT];
extern bool bb_is_trigger_name(const char *name);

typedef struct BbColumn
{
	AttrNumber number; /* in the source */
	bool is_measure;
	bool is_array;
	Oid type; /* domains are looked through, here and below */
	Oid collation;

	/* The type of what names a set: a tag's values or elements; for a measure, its scales. */
	TypeCacheEntry *values;
	bool is_exact_text; /* they are text, and equal only if their bytes are */
} BbColumn;

/* It stays valid until the transaction ends. */
typedef struct BbTracked
{
	Oid definition;
	Oid source;
	Oid table; /* the source, or the table under it */
	Oid sets;
	Oid changes;
	Oid dictionary; /* InvalidOid for an integer key */
	Oid owner;

	/* Column 0 is the key, and its one set is that of all keys. */
	int column_count;
	BbColumn *columns;
	List *expressions; /* for each, over the table */
	Node *filter;

	/* Until bb_describe, columns have only their numbers, parts and given types, and there is no
	 * fault. */
	bool described;
	const char *fault; /* why rows cannot be tracked by this definition; else NULL */
	List *checked;	   /* the tables, once all have been found fit */
	uint64 compared;   /* the version at which its dictionary was last found to be the right one */
	MemoryContext memory;
	bool current;
} BbTracked;

/* Every SQL function of this folder calls this first, so that our other objects can be found. */
extern void bb_audience_enter(FunctionCallInfo fcinfo);
extern Oid bb_audience_function(const char *name, int argument_count, const Oid *argument_types);

extern BbColumn bb_describe_column(AttrNumber number, Oid type, Oid collation, bool is_key,
								   bool is_measure);

/* Changes whenever a definition may have. */
extern uint64 bb_definitions_version(void);

/* Those of the functions that its expressions call which are not the server's own. */
extern List *bb_tracked_functions(const BbTracked *tracked);

/* A build takes ShareLock, and a change of the function RowExclusiveLock, so one sees the other. */
extern void bb_lock_function(Oid function, LOCKMODE lock);

/* These are not described, since that needs a lock to keep their types from being dropped. */
extern List *bb_all_tracked(void);
extern BbTracked *bb_describe(BbTracked *tracked);

/* NULL if there is none. */
extern BbTracked *bb_tracked_source(Oid source);
extern BbTracked *bb_tracked_by(Oid definition);

/* Those whose rows include the table's. */
extern List *bb_tracked_over(Oid table);

/* As bb_tracked_source, but it locks the source, and raises 55000 or 42P01 in place of NULL. */
extern BbTracked *bb_need_tracked(Oid source, LOCKMODE lock);

/* The table under a source; InvalidOid for a view that is not simply of one table. */
extern Oid bb_table_of(Oid source);

/* The dictionary that all of the owner's sources are to use; InvalidOid if they have none. */
extern Oid bb_dictionary_of(Oid owner);

/* These give a sentence on what keeps the sets from being exact, or NULL. The last locks tables. */
extern const char *bb_table_fault(Oid table, char persistence);
extern const char *bb_trigger_fault(Oid table);
extern const char *bb_tracking_fault(BbTracked *tracked);

/* The state of a table's trigger of ours, as in pg_trigger.tgenabled; 0 if it has none. */
extern char bb_trigger_state(Oid table, const char *name, const char *function, Oid *trigger);

extern _Noreturn void bb_out_of_date(const BbTracked *tracked, const char *why);

#endif
