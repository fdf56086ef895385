#include "pg/scan/tester.h"

#include "access/detoast.h"
#include "access/htup_details.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

#include "core/bitmap/lookup.h"
#include "pg/bitmap/arguments.h"
#include "pg/filter/probe.h"

/* With fewer rows than one for this many bytes, probing a stored set in place reads less of it. */
#define BYTES_PER_ROW (32.0 * 1024)

/* A lookup table may take this much, or four times the set's own size, even if work_mem is less. */
#define LEAST_TABLE_LIMIT ((size_t) 16 * 1024 * 1024)

struct BbTester
{
	/* At most one of these is set. With neither, the clause's own function is called. */
	BbLookup *bitmap;
	BbProber *filter;

	int width;
	const BbMembership *membership;
	FmgrInfo *function;
	Datum set;
};

BbTester *
bb_tester_create(const BbMembership *membership, FmgrInfo *function, Datum set, double rows)
{
	BbTester *tester = palloc(sizeof(BbTester));
	Oid key_type = exprType((Node *) membership->key);

	*tester = (BbTester){.membership = membership, .function = function, .set = set};
	if (rows * BYTES_PER_ROW < (double) toast_raw_datum_size(set))
		return tester;
	if (membership->is_filter)
	{
		tester->filter = bb_prober_create(set, key_type, membership->call.collation);
		return tester;
	}

	BbSource source = bb_stored_open(set, BB_READ_BULK, function);
	size_t limit = Max(get_hash_memory_limit(), Max(LEAST_TABLE_LIMIT, 4 * source.size));

	tester->width = get_typlen(key_type);
	tester->bitmap = palloc(sizeof(BbLookup));
	bb_lookup_open(tester->bitmap, &source, rows, limit);
	return tester;
}

static void
test_ids(BbTester *tester, const Datum *keys, int count, bool *found)
{
	int64_t ids[MaxHeapTuplesPerPage];
	int width = tester->width;

	for (int i = 0; i < count; i++)
		ids[i] = bb_datum_id(keys[i], width);
	for (int i = 0; i < count; i += BB_LOOKUP_BATCH)
		bb_lookup_test(tester->bitmap, ids + i, Min(count - i, BB_LOOKUP_BATCH), found + i);
}

void
bb_tester_test(BbTester *tester, const Datum *keys, int count, bool *found)
{
	bool set_first = tester->membership->set_position == 0;

	if (tester->bitmap != NULL)
		test_ids(tester, keys, count, found);
	else if (tester->filter != NULL)
		bb_prober_test(tester->filter, keys, count, found);
	else
		for (int i = 0; i < count; i++)
			found[i] = DatumGetBool(FunctionCall2Coll(
				tester->function, tester->membership->call.collation,
				set_first ? tester->set : keys[i], set_first ? keys[i] : tester->set));
}
