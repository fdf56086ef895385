/*
 * The parts of a split aggregate. Each calls the aggregate's own support functions. Between them
 * goes a bitbloom_partial: the aggregate's name, a zero, and its saved state.
 */
#include "pg/citus/citus.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/acl.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "pg/aggregate.h"
#include "pg/catalog.h"

/* bitbloom_finish's arguments, after one that gives its type. The aggregate's last constants
 * follow. */
#define AGGREGATE_ARG 1
#define PARTIAL_ARG 2

/* What a call site keeps. Aggregates of one name have one kind of state. */
typedef struct Stages
{
	Oid aggregate;
	const char *name;
	int argument_count;
	FmgrInfo step;
	FmgrInfo combine;
	FmgrInfo serialize;
	FmgrInfo final;
} Stages;

/* The state of bit_or and bitbloom_merge. */
typedef struct Part
{
	Stages *stages;
	NullableDatum state;
} Part;

static void
require(bool condition)
{
	if (unlikely(!condition))
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("arguments are not those of a split aggregate of bitbloom's"),
			errhint("Only the planner writes this call, for Citus. Call the aggregate itself."));
}

static Stages *
look_up_stages(FunctionCallInfo fcinfo, Oid aggregate)
{
	Oid step = bb_step_of(aggregate);

	require(OidIsValid(step));
	if (bb_function_aclcheck(aggregate, GetUserId(), ACL_EXECUTE) != ACLCHECK_OK)
		aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_AGGREGATE, get_func_name(aggregate));

	MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
	Stages *stages = palloc(sizeof(Stages));
	HeapTuple row = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	Form_pg_aggregate functions = (Form_pg_aggregate) GETSTRUCT(row);

	stages->aggregate = aggregate;
	stages->name = get_func_name(aggregate);
	stages->argument_count = get_func_nargs(aggregate);
	fmgr_info(step, &stages->step);
	fmgr_info(functions->aggcombinefn, &stages->combine);
	fmgr_info(functions->aggserialfn, &stages->serialize);
	fmgr_info(functions->aggfinalfn, &stages->final);
	ReleaseSysCache(row);
	MemoryContextSwitchTo(caller);
	return stages;
}

static List *
argument_types(FunctionCallInfo fcinfo, int first, int end)
{
	List *types = NIL;

	for (int i = first; i < end; i++)
		types = lappend_oid(types, get_fn_expr_argtype(fcinfo->flinfo, i));
	return types;
}

static Part *
part_of(FunctionCallInfo fcinfo)
{
	Part *part = bb_aggregate_state(fcinfo, 0);

	if (unlikely(part == NULL))
	{
		part = MemoryContextAlloc(bb_aggregate_memory(fcinfo), sizeof(Part));
		*part = (Part){fcinfo->flinfo->fn_extra, {.isnull = true}};
	}
	return part;
}

static NullableDatum
call_stage(FmgrInfo *stage, Node *context, NullableDatum state, Datum other)
{
	LOCAL_FCINFO(call, 2);

	if (stage->fn_strict && state.isnull)
		return state;
	InitFunctionCallInfoData(*call, stage, stage->fn_nargs, InvalidOid, context, NULL);
	call->args[0] = state;
	call->args[1] = (NullableDatum){other, false};

	Datum result = FunctionCallInvoke(call);

	return (NullableDatum){result, call->isnull};
}

/* On a shard. The arguments are the aggregate's, in their own places, and then its name. */
BB_SQL_FUNCTION(bb_sql_partial_step);
Datum
bb_sql_partial_step(PG_FUNCTION_ARGS)
{
	FmgrInfo *own = fcinfo->flinfo;
	Stages *stages = own->fn_extra;
	int last = PG_NARGS() - 1;

	if (unlikely(stages == NULL))
	{
		require(get_fn_expr_argtype(own, last) == REGPROCEDUREOID && !PG_ARGISNULL(last));
		stages = look_up_stages(fcinfo, PG_GETARG_OID(last));
		require(bb_arguments_fit(stages->aggregate, argument_types(fcinfo, 1, last), true));
		stages->step.fn_expr = own->fn_expr;
		own->fn_extra = stages;
	}
	require(!PG_ARGISNULL(last) && PG_GETARG_OID(last) == stages->aggregate);

	Part *part = part_of(fcinfo);

	fcinfo->flinfo = &stages->step;
	fcinfo->nargs--;
	fcinfo->args[0] = part->state;
	part->state.value = FunctionCallInvoke(fcinfo);
	part->state.isnull = fcinfo->isnull;
	fcinfo->flinfo = own;
	fcinfo->nargs++;
	fcinfo->isnull = false;
	PG_RETURN_POINTER(part);
}

static const char *
name_in(const bytea *partial)
{
	bb_saved_require(
		memchr(VARDATA_ANY(partial), '\0', Min(VARSIZE_ANY_EXHDR(partial), NAMEDATALEN)) != NULL);
	return VARDATA_ANY(partial);
}

static void
absorb(Part *part, Node *context, const bytea *partial)
{
	size_t name_size = strlen(part->stages->name) + 1;

	bb_saved_require(strcmp(name_in(partial), part->stages->name) == 0);

	size_t size = VARSIZE_ANY_EXHDR(partial) - name_size;
	bytea *saved = bb_saved_state(size);

	memcpy(VARDATA(saved), VARDATA_ANY(partial) + name_size, size);
	part->state = call_stage(&part->stages->combine, context, part->state, PointerGetDatum(saved));
	pfree(saved);
}

static Oid
aggregate_named(const char *name, Oid sibling)
{
	CatCList *namesakes = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	Oid found = InvalidOid;

	for (int i = 0; i < namesakes->n_members && !OidIsValid(found); i++)
	{
		Form_pg_proc function = (Form_pg_proc) GETSTRUCT(&namesakes->members[i]->tuple);

		if (function->pronamespace == get_func_namespace(sibling) &&
			OidIsValid(bb_step_of(function->oid)))
			found = function->oid;
	}
	ReleaseSysCacheList(namesakes);
	bb_saved_require(OidIsValid(found));
	return found;
}

/* The call site's, for a call that names the aggregate and has a value of its type before that. */
static Stages *
named_stages(FunctionCallInfo fcinfo, int number)
{
	Stages *stages = fcinfo->flinfo->fn_extra;

	require(!PG_ARGISNULL(number));
	if (stages == NULL)
	{
		stages = look_up_stages(fcinfo, PG_GETARG_OID(number));
		require(get_fn_expr_argtype(fcinfo->flinfo, number - 1) ==
				get_func_rettype(stages->aggregate));
	}
	require(PG_GETARG_OID(number) == stages->aggregate);
	return stages;
}

/* On the coordinator, for each shard's result. bitbloom_merge names the aggregate, and bit_or
 * cannot. */
BB_SQL_FUNCTION(bb_sql_partial_merge);
Datum
bb_sql_partial_merge(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(1))
		return bb_aggregate_return(fcinfo, bb_aggregate_state(fcinfo, 0));

	const bytea *partial = PG_GETARG_BYTEA_PP(1);
	FmgrInfo *own = fcinfo->flinfo;

	if (PG_NARGS() > 2)
		own->fn_extra = named_stages(fcinfo, 3);
	else if (own->fn_extra == NULL)
		own->fn_extra = look_up_stages(fcinfo, aggregate_named(name_in(partial), own->fn_oid));

	Part *part = part_of(fcinfo);

	absorb(part, fcinfo->context, partial);
	PG_RETURN_POINTER(part);
}

BB_SQL_FUNCTION(bb_sql_partial_final);
Datum
bb_sql_partial_final(PG_FUNCTION_ARGS)
{
	const Part *part = bb_aggregate_state(fcinfo, 0);
	NullableDatum saved = call_stage(&part->stages->serialize, fcinfo->context, part->state, 0);

	if (saved.isnull)
		PG_RETURN_NULL();

	bytea *state = DatumGetByteaPP(saved.value);
	size_t name_size = strlen(part->stages->name) + 1;
	bytea *partial = bb_saved_state(name_size + VARSIZE_ANY_EXHDR(state));

	memcpy(VARDATA(partial), part->stages->name, name_size);
	memcpy(VARDATA(partial) + name_size, VARDATA_ANY(state), VARSIZE_ANY_EXHDR(state));
	PG_RETURN_BYTEA_P(partial);
}

static Datum
final_result(FunctionCallInfo fcinfo, const Part *part, Node *context)
{
	NullableDatum result = call_stage(&part->stages->final, context, part->state, 0);

	fcinfo->isnull = result.isnull;
	return result.value;
}

BB_SQL_FUNCTION(bb_sql_merge_final);
Datum
bb_sql_merge_final(PG_FUNCTION_ARGS)
{
	if (PG_ARGISNULL(0))
		PG_RETURN_NULL();
	return final_result(fcinfo, bb_aggregate_state(fcinfo, 0), fcinfo->context);
}

/* The aggregate's call, as far as its final function looks: which arguments are what constants. */
static Aggref *
call_with_constants(FunctionCallInfo fcinfo, const Stages *stages)
{
	Aggref *call = makeNode(Aggref);

	for (int i = PG_NARGS() - stages->argument_count; i < PG_NARGS(); i++)
	{
		Expr *argument = (Expr *) makeNode(Var);

		if (i > PARTIAL_ARG)
		{
			Const *constant = makeNode(Const);

			constant->constvalue = PG_GETARG_DATUM(i);
			constant->constisnull = PG_ARGISNULL(i);
			argument = (Expr *) constant;
		}
		call->args = lappend(call->args, makeTargetEntry(argument, 0, NULL, false));
	}
	return call;
}

BB_SQL_FUNCTION(bb_sql_finish);
Datum
bb_sql_finish(PG_FUNCTION_ARGS)
{
	FmgrInfo *own = fcinfo->flinfo;
	Stages *stages = named_stages(fcinfo, AGGREGATE_ARG);

	if (own->fn_extra == NULL)
		require(get_fn_expr_argtype(own, PARTIAL_ARG) ==
					bb_sibling_type(own->fn_oid, "bitbloom_partial") &&
				bb_arguments_fit(stages->aggregate,
								 argument_types(fcinfo, PARTIAL_ARG + 1, PG_NARGS()), false));
	own->fn_extra = stages;

	Node *call = (Node *) call_with_constants(fcinfo, stages);
	Part part = {stages, {.isnull = true}};

	if (!PG_ARGISNULL(PARTIAL_ARG))
		absorb(&part, call, PG_GETARG_BYTEA_PP(PARTIAL_ARG));
	return final_result(fcinfo, &part, call);
}
