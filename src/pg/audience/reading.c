#include "pg/audience/reading.h"

#include "access/relation.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/objectaddress.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"

#include "core/bitmap/bitmap.h"
#include "pg/audience/feed.h"
#include "pg/audience/names.h"
#include "pg/audience/writes.h"

static bool
may_select(Oid relation, Oid user, bool raise)
{
	bool granted = pg_class_aclcheck(relation, user, ACL_SELECT) == ACLCHECK_OK;

	if (!granted && raise)
		aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(relation)),
					   get_rel_name(relation));
	if (!granted || check_enable_rls(relation, user, true) != RLS_ENABLED)
		return granted;
	if (raise)
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("row-level security restricts role \"%s\" on \"%s\"",
				   GetUserNameFromId(user, false), get_rel_name(relation)),
			errdetail("Audiences cover all rows."),
			errhint("Read them in a SECURITY DEFINER function, or as a role that bypasses it."));
	return false;
}

bool
bb_may_read(const BbTracked *tracked, bool raise)
{
	if (!may_select(tracked->source, GetUserId(), raise))
		return false;
	if (tracked->source == tracked->table || !OidIsValid(tracked->table))
		return true;

	Relation view = relation_open(tracked->source, AccessShareLock);
	Oid user = RelationHasSecurityInvoker(view) ? GetUserId() : view->rd_rel->relowner;

	relation_close(view, NoLock);
	return may_select(tracked->table, user, raise);
}

BbTracked *
bb_readable_arg(FunctionCallInfo fcinfo)
{
	bb_audience_enter(fcinfo);
	for (;;)
	{
		BbTracked *tracked = bb_need_tracked(PG_GETARG_OID(0), AccessShareLock);

		bb_may_read(tracked, true);
		if (OidIsValid(tracked->table))
			LockRelationOid(tracked->table, AccessShareLock);

		/* Tracking anew drops the definition first. */
		LockRelationOid(tracked->definition, AccessShareLock);
		if (tracked->current)
			return tracked;
	}
}

static BbMarks
latest_marks(const BbReading *reading)
{
	BbStore latest = reading->store;

	latest.snapshot = SnapshotSelf;
	return bb_store_marks(&latest);
}

/* TRUNCATE and partitions that come and go show in older snapshots too, but their layers do not. */
static void
check_snapshot(const BbReading *reading)
{
	if (IsolationUsesXactSnapshot() && (bb_has_outrun(reading->tracked) ||
										latest_marks(reading).barriers != reading->marks.barriers))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				errmsg("could not serialize access to the audiences of \"%s\"",
					   get_rel_name(reading->tracked->source)),
				errdetail("They were built, or lost or gained rows wholesale, after the "
						  "transaction's snapshot was taken."),
				errhint("Read them in a new transaction."));
}

const char *
bb_reading_state(BbReading *reading, BbTracked *tracked)
{
	const char *fault = bb_tracking_fault(tracked);

	*reading = (BbReading){tracked, .single = -1};
	if (!IsInParallelMode())
		bb_flush_writes();
	if (tracked->fault != NULL)
		return fault;
	if (!bb_store_open(&reading->store, tracked, AccessShareLock))
		return "The tables that hold them have been altered.";
	if (!RelationIsPermanent(reading->store.sets.relation) && RecoveryInProgress())
		return "A standby does not have unlogged tables.";
	reading->store.snapshot = GetActiveSnapshot();
	reading->marks = bb_store_marks(&reading->store);
	reading->tally = bb_tally_create(tracked);
	memset(reading->tally->skipped, true, tracked->column_count);
	if (reading->marks.stale != NULL || fault != NULL)
		return reading->marks.stale != NULL ? reading->marks.stale : fault;
	if (reading->marks.built || latest_marks(reading).built)
		return bb_store_is_whole(&reading->store)
				   ? NULL
				   : "Its sets were restored, but their pending changes were not.";

	/* A crash empties unlogged sets along with their source, and takes the mark too. */
	reading->marks.built = !RelationIsPermanent(reading->store.sets.relation);
	return reading->marks.built ? NULL : "The source's rows were restored, but its sets were not.";
}

bool
bb_reading_renew(BbReading *reading)
{
	if (IsolationUsesXactSnapshot() || IsInParallelMode())
		return false;
	UnregisterSnapshot(reading->renewed);
	reading->store.snapshot = reading->renewed = RegisterSnapshot(GetLatestSnapshot());
	reading->marks = bb_store_marks(&reading->store);
	return true;
}

const char *
bb_reading_open(BbReading *reading, BbTracked *tracked)
{
	const char *fault = bb_reading_state(reading, tracked);

	/* The statement has waited for the sets to be made anew, so it reads as if it began now. */
	if (fault == NULL && !reading->marks.built && bb_reading_renew(reading))
		fault = reading->marks.stale;
	if (fault != NULL)
		return fault;
	if (!reading->marks.built)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("\"%s\" was not yet tracked in this way when the snapshot was taken",
					   get_rel_name(tracked->source)),
				errhint("Read its audiences in a new transaction."));
	check_snapshot(reading);
	return NULL;
}

void
bb_reading_close(BbReading *reading)
{
	if (reading->context.callback != NULL)
		error_context_stack = reading->context.previous;
	UnregisterSnapshot(reading->renewed);
	bb_store_close(&reading->store);
}

static void
describe_column(void *argument)
{
	const BbReading *reading = argument;

	errcontext("%s \"%s\" of \"%s\"",
			   reading->tracked->columns[reading->about].is_measure ? "measure" : "tag",
			   bb_column_name(reading->tracked, reading->about),
			   get_rel_name(reading->tracked->source));
}

void
bb_reading_about(BbReading *reading, int column)
{
	reading->about = column;
	if (reading->context.callback != NULL)
		return;
	reading->context = (ErrorContextCallback){error_context_stack, describe_column, reading};
	error_context_stack = &reading->context;
}

void
bb_reading_begin(BbReading *reading, FunctionCallInfo fcinfo)
{
	const char *fault = bb_reading_open(reading, bb_readable_arg(fcinfo));

	if (fault != NULL)
		bb_out_of_date(reading->tracked, fault);
}

void
bb_reading_want(BbReading *reading, int column)
{
	BB_ASSERT(!reading->has_changes);
	reading->tally->skipped[column] = false;
}

static void
read_changes(BbReading *reading)
{
	if (!reading->has_changes)
		bb_store_changes(&reading->store, &reading->marks, reading->tally, false);
	reading->has_changes = true;
}

BbValue *
bb_reading_value(BbReading *reading, int column, Datum datum)
{
	read_changes(reading);

	BbValue *value = bb_tally_value(reading->tally, column, datum);

	bb_store_load_value(&reading->store, reading->tally, value);
	bb_tally_seal(reading->tally, value);
	return value;
}

List *
bb_reading_values(BbReading *reading, int column)
{
	ListCell *each;

	read_changes(reading);
	bb_store_load_column(&reading->store, reading->tally, column);
	foreach (each, reading->tally->values[column])
		bb_tally_seal(reading->tally, lfirst(each));
	return reading->tally->values[column];
}

/* It goes by the counts, not by a unique index, and so is true of this very snapshot. */
static bool
keys_are_single(BbReading *reading)
{
	if (reading->single < 0)
	{
		MemoryContext caller = MemoryContextSwitchTo(reading->tally->memory);
		const List *layers = bb_reading_value(reading, 0, 0)->layers;

		reading->single = bb_counts_are_single(bb_open_counts(layers), list_length(layers));
		MemoryContextSwitchTo(caller);
	}
	return reading->single;
}

bool
bb_reading_toggles(BbReading *reading, const BbValue *value)
{
	ListCell *each;

	if (list_length(value->layers) <= 1)
		return false;
	foreach (each, value->layers)
		if (((BbSetLayer *) lfirst(each))->shape & BB_HAS_REPEATS)
			return false;
	return keys_are_single(reading);
}

BbMembers
bb_reading_members(BbReading *reading, const BbValue *value)
{
	int count = list_length(value->layers);

	return bb_counts_members(bb_open_counts(value->layers), count,
							 count > 1 && keys_are_single(reading));
}

static void
add_term(BbBuilder *builder, BbTerm term)
{
	if (builder->term_count == builder->capacity)
	{
		builder->capacity = Max(2 * builder->capacity, 16);
		builder->terms = bb_realloc(builder->terms, builder->capacity * sizeof(BbTerm));
		builder->operands = bb_realloc(builder->operands, builder->capacity * sizeof(BbOperand));
	}
	builder->terms[builder->term_count++] = term;
}

void
bb_build_operand(BbBuilder *builder, const BbSource *set)
{
	add_term(builder, (BbTerm){0});
	builder->operands[builder->operand_count++] = (BbOperand){.source = *set};
}

void
bb_build_operator(BbBuilder *builder, BbOp op, uint32 arity)
{
	if (op == BB_AND_NOT)
		builder->terms[builder->term_count - 1].negated = true;
	if (arity == 0)
		bb_build_operand(builder, &bb_empty_bitmap);
	else if (arity > 1)
		add_term(builder, (BbTerm){arity, op == BB_AND_NOT ? BB_AND : op, false});
}

void
bb_build_members(BbBuilder *builder, BbReading *reading, const BbValue *value)
{
	if (bb_reading_toggles(reading, value))
	{
		const BbCounts *layers = bb_open_counts(value->layers);

		for (int i = 0; i < list_length(value->layers); i++)
		{
			BbSource ids = bb_bsi_id_source(&layers[i].map);

			bb_build_operand(builder, &ids);
		}
		bb_build_operator(builder, BB_XOR, list_length(value->layers));
		return;
	}

	BbMembers members = bb_reading_members(reading, value);
	const BbSource *sets[] = {&members.base, &members.gone, &members.added};
	uint32 count = 0;

	for (size_t i = 0; i < lengthof(sets); i++)
		if (sets[i]->size > BB_EMPTY_SIZE)
		{
			bb_build_operand(builder, sets[i]);
			count++;
		}
	bb_build_operator(builder, BB_XOR, count);
}

BbSource
bb_reading_set(BbReading *reading, const BbValue *value)
{
	BbBuilder builder = {0};

	bb_build_members(&builder, reading, value);
	if (builder.term_count == 1)
		return builder.operands[0].source;

	BbBuffer set = bb_evaluate(bb_built(&builder));

	return bb_buffer_source(&set);
}

char *
bb_value_text(const BbTracked *tracked, const BbValue *value)
{
	Oid type = tracked->columns[value->column].values->type_id;
	Oid output;
	bool is_varlena;

	if (type == BOOLOID)
		return pstrdup(DatumGetBool(value->value) ? "true" : "false");
	if (type == BPCHAROID)
		return TextDatumGetCString(DirectFunctionCall1(rtrim1, value->value));
	getTypeOutputInfo(type, &output, &is_varlena);
	return OidOutputFunctionCall(output, value->value);
}

void
bb_not_tracked(const BbTracked *tracked, const char *name, bool only_measures)
{
	StringInfoData names;

	initStringInfo(&names);
	for (int i = 1; i < tracked->column_count; i++)
		if (tracked->columns[i].is_measure || !only_measures)
			appendStringInfo(&names, "%s%s", names.len > 0 ? ", " : "",
							 quote_identifier(bb_column_name(tracked, i)));
	ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
			errmsg("%s is not a tracked %s of \"%s\"", bb_quote(name, strlen(name)),
				   only_measures ? "measure" : "column", get_rel_name(tracked->source)),
			names.len > 0 ? errdetail("Those are: %s.", names.data) : 0,
			errhint("To add one, call audience_track again."));
}
