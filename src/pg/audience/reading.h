/* Reading a source's sets as they are in the statement's snapshot. */
#ifndef BB_AUDIENCE_READING_H
#define BB_AUDIENCE_READING_H

#include "pg/audience/store.h"

#include "core/bitmap/expression.h"

/* Its memory goes with the call's. */
typedef struct BbReading
{
	BbTracked *tracked;
	BbStore store;
	BbMarks marks;
	BbTally *tally;
	bool has_changes; /* the tally has those of the columns that are wanted */
	int single;		  /* whether no key has two rows; -1 until that is asked */
	Snapshot renewed; /* if it reads with one of its own */
	ErrorContextCallback context;
	int about;
} BbReading;

/* An expression over sets, being built in postfix order. */
typedef struct BbBuilder
{
	BbTerm *terms;
	BbOperand *operands;
	size_t term_count;
	size_t operand_count;
	size_t capacity;
} BbBuilder;

/* Whether the current user may read the source; with raise, 42501 in place of false. */
extern bool bb_may_read(const BbTracked *tracked, bool raise);

/* Gives why the sets are out of date, or NULL. Either way it must be closed. */
extern const char *bb_reading_state(BbReading *reading, BbTracked *tracked);

/* The same, but it raises an error if the snapshot is too old for them. */
extern const char *bb_reading_open(BbReading *reading, BbTracked *tracked);
extern void bb_reading_close(BbReading *reading);

/* Under READ COMMITTED, before anything is read: go by the latest snapshot. False otherwise. */
extern bool bb_reading_renew(BbReading *reading);

/* Errors name this column from now on. */
extern void bb_reading_about(BbReading *reading, int column);

/* The source of the first argument, locked, if the user may read it. */
extern BbTracked *bb_readable_arg(FunctionCallInfo fcinfo);

/* Open that, or raise. */
extern void bb_reading_begin(BbReading *reading, FunctionCallInfo fcinfo);

/* Name each column that will be read, other than the key, before reading any. */
extern void bb_reading_want(BbReading *reading, int column);

/* These have all their layers. A value that the source has not had has none. */
extern BbValue *bb_reading_value(BbReading *reading, int column, Datum datum);
extern List *bb_reading_values(BbReading *reading, int column);

/* Whether the value's members are simply the exclusive or of its layers' ids. */
extern bool bb_reading_toggles(BbReading *reading, const BbValue *value);
extern BbMembers bb_reading_members(BbReading *reading, const BbValue *value);

extern void bb_build_operand(BbBuilder *builder, const BbSource *set);

/* An arity of 0 gives the empty set. */
extern void bb_build_operator(BbBuilder *builder, BbOp op, uint32 arity);
extern void bb_build_members(BbBuilder *builder, BbReading *reading, const BbValue *value);

static inline BbExpression
bb_built(const BbBuilder *builder)
{
	return (BbExpression){builder->terms, builder->term_count, builder->operands};
}

extern BbSource bb_reading_set(BbReading *reading, const BbValue *value);

/* As a cast to text gives it. */
extern char *bb_value_text(const BbTracked *tracked, const BbValue *value);

/* 42703, for a name that is no tracked column of the kind that is named. */
extern _Noreturn void bb_not_tracked(const BbTracked *tracked, const char *name,
									 bool only_measures);

/* In measures.c: add the keys whose total meets the condition. */
struct BbCondition;
extern void bb_build_measure(BbBuilder *builder, BbReading *reading, int column,
							 const struct BbCondition *condition);

#endif
