/* A key test: the key of a row, and a set to find it in. Each source of sets has its methods. */
#ifndef BB_SCAN_KEY_TEST_H
#define BB_SCAN_KEY_TEST_H

#include "pg/scan/pages.h"

#include "core/base/host.h"

#define BB_MOST_KEY_PARTS 4

typedef struct BbKeyPart
{
	ExprState *expression; /* NULL for a plain column */
	AttrNumber column;
	int offset; /* in a row with no null up to it; -1 if that varies */
	int16 length;
	bool by_value;
} BbKeyPart;

/* For each part, the values of some rows. None is null, and integers are sign-extended. */
typedef Datum BbKeys[BB_MOST_KEY_PARTS][BB_MOST_ROWS];

typedef enum BbSetState
{
	BB_SET_UNTRIED,	 /* testing a key could raise an error, or takes long */
	BB_SET_HARMLESS, /* keys can be tested quickly and in any order, with no error */
	BB_SET_HOPELESS	 /* no key passes */
} BbSetState;

typedef struct BbKeyTest BbKeyTest;

typedef struct BbKeyTestMethods
{
	/* It may allocate in the current context. About so many more keys are sure to follow. */
	void (*test)(BbKeyTest *test, BbKeys keys, int count, bool *passes, double ahead);

	/* It must not compute the set. */
	BbSetState (*state)(BbKeyTest *test);

	/* The ids that pass, as a bitmap that lasts until a rescan; false if they cannot be listed. */
	bool (*ids)(BbKeyTest *test, BbSource *ids);

	/* These two may be NULL. A test that is optional can let so many rows by, untested. */
	void (*rescan)(BbKeyTest *test);
	bool (*rests)(BbKeyTest *test, int rows);
} BbKeyTestMethods;

struct BbKeyTest
{
	const BbKeyTestMethods *methods;
	BbKeyPart parts[BB_MOST_KEY_PARTS];
	int part_count;
	double effort; /* for a key, against that of an integer */
};

extern void bb_key_part_init(BbKeyPart *part, Expr *key, PlanState *node);

BB_INLINE Datum
bb_key_part_extend(const BbKeyPart *part, Datum value)
{
	return !part->by_value	   ? value
		   : part->length == 4 ? (Datum) (int64) DatumGetInt32(value)
		   : part->length == 2 ? (Datum) (int64) DatumGetInt16(value)
							   : value;
}

/* The row is the one of the context that the key refers to. */
static inline Datum
bb_key_part_read(const BbKeyPart *part, TupleTableSlot *row, ExprContext *context, bool *is_null)
{
	return bb_key_part_extend(part, part->expression != NULL
										? ExecEvalExpr(part->expression, context, is_null)
										: slot_getattr(row, part->column, is_null));
}

/* The parts are expressions over the node's scan tuple. */
extern void bb_key_test_init(BbKeyTest *test, const BbKeyTestMethods *methods, List *parts,
							 ScanState *node);

/* Keep those of the page's rows that pass, and give their number. A null key does not pass. */
extern int bb_key_test_page(BbKeyTest *test, const BbPage *page, OffsetNumber *rows, int count);

/* For the context's scan tuple. */
extern bool bb_key_test_row(BbKeyTest *test, ExprContext *context);

#endif
