#include "pg/scan/member_test.h"

#include "catalog/objectaccess.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "core/bitmap/bitmap.h"
#include "pg/filter/probe.h"
#include "pg/scan/shared_set.h"
#include "pg/storage/stored.h"

/* Hashing a key and probing a filter, against testing an id. */
#define FILTER_EFFORT 3

typedef struct MemberTest
{
	BbKeyTest base;
	BbMembership membership;
	bool negated;
	FmgrInfo function;
	BbSetUse use;
	BbSharedSet *set; /* NULL until it is needed after a rescan */
	BbProber *prober;
	bool has_passed_types; /* a key has been tested against this set, with no error */
} MemberTest;

static BbSharedSet *
set_of(MemberTest *test)
{
	if (unlikely(test->set == NULL))
		test->set = bb_set_refresh(&test->use);
	return test->set;
}

static void
call_operator(MemberTest *test, const Datum *keys, int count, bool *found)
{
	Datum set = test->set->value.value;
	bool set_first = test->membership.set_position == 0;

	for (int i = 0; i < count; i++)
		found[i] =
			DatumGetBool(FunctionCall2Coll(&test->function, test->membership.call.collation,
										   set_first ? set : keys[i], set_first ? keys[i] : set));
}

static void
test_keys(BbKeyTest *base, BbKeys keys, int count, bool *passes, double ahead)
{
	MemberTest *test = (MemberTest *) base;
	BbSharedSet *set = set_of(test);

	if (set->value.isnull)
	{
		memset(passes, false, count);
		return;
	}
	bb_set_expect(set, count, ahead);
	if (set->lookup != NULL)
		bb_lookup_test(set->lookup, (const int64_t *) keys[0], count, passes);
	else if (set->filter != NULL)
		bb_prober_test(test->prober, set->filter, keys[0], count, passes);
	else
		call_operator(test, keys[0], count, passes);
	test->has_passed_types = set->filter != NULL;
	for (int i = 0; test->negated && i < count; i++)
		passes[i] = !passes[i];
}

/* The plain plan computes a set only when a row gets as far as its test. */
static BbSetState
state(BbKeyTest *base)
{
	MemberTest *test = (MemberTest *) base;
	const BbSharedSet *set =
		test->set != NULL || bb_set_is_at_hand(test->use.set) ? set_of(test) : NULL;

	if (set == NULL)
		return BB_SET_UNTRIED;
	if (set->value.isnull || (!set->is_filter && !test->negated && set->cardinality == 0))
		return BB_SET_HOPELESS;
	return !set->is_filter || (test->has_passed_types && bb_prober_is_harmless(test->prober))
			   ? BB_SET_HARMLESS
			   : BB_SET_UNTRIED;
}

static bool
ids(BbKeyTest *base, BbSource *source)
{
	MemberTest *test = (MemberTest *) base;

	if (test->negated || test->membership.is_filter)
		return false;

	const BbSharedSet *set = set_of(test);

	*source = set->value.isnull ? bb_empty_bitmap
								: bb_stored_open(set->value.value, BB_READ_BULK, &test->function);
	return true;
}

static void
rescan(BbKeyTest *base)
{
	((MemberTest *) base)->set = NULL;
	((MemberTest *) base)->has_passed_types = false;
}

BbKeyTest *
bb_member_test(Expr *clause, const BbMembership *membership, bool negated, ScanState *node)
{
	static const BbKeyTestMethods methods = {
		.test = test_keys, .state = state, .ids = ids, .rescan = rescan};
	MemberTest *test = palloc0(sizeof(MemberTest));
	Oid function = membership->call.function;

	/* The right to call the function is checked as running the clause would check it. */
	if (bb_function_aclcheck(function, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_FUNCTION, get_func_name(function));
	InvokeFunctionExecuteHook(function);
	bb_key_test_init(&test->base, &methods, list_make1(membership->key), node);
	test->membership = *membership;
	test->negated = negated;
	fmgr_info(function, &test->function);
	fmgr_info_set_expr((Node *) clause, &test->function);
	test->use = bb_set_use(membership->set, membership->is_filter, &node->ps);
	if (membership->is_filter)
	{
		test->base.effort = FILTER_EFFORT;
		test->prober =
			bb_prober_create(exprType((Node *) membership->key), membership->call.collation);
	}
	return &test->base;
}
