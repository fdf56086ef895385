#include "pg/remembered.h"

#include "access/transam.h"
#include "lib/stringinfo.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "core/base/envelope.h"
#include "core/base/window.h"
#include "pg/storage/stored.h"

typedef struct Memory
{
	Oid *types;
	bool gives_value; /* rather than a pointer */
	StringInfoData key;
	MemoryContext holder; /* of the result; NULL while there is none */
	NullableDatum result;
} Memory;

static Memory *
memory_of(FmgrInfo *call)
{
	if (call->fn_extra != NULL)
		return call->fn_extra;

	MemoryContext caller = MemoryContextSwitchTo(call->fn_mcxt);
	Memory *memory = palloc0(sizeof(Memory));
	int count;

	memory->gives_value = get_typbyval(get_func_signature(call->fn_oid, &memory->types, &count));
	initStringInfo(&memory->key);
	MemoryContextSwitchTo(caller);
	return call->fn_extra = memory;
}

/* A large value of ours is known by its envelope, which has its checksum, wherever it lies. */
static void
append_argument(StringInfo key, FunctionCallInfo fcinfo, int number, Oid type)
{
	if (get_typbyval(type))
	{
		appendBinaryStringInfo(key, (const char *) &fcinfo->args[number].value, sizeof(Datum));
		return;
	}

	bool is_ours = type >= FirstNormalObjectId;
	BbSource value = bb_stored_arg(fcinfo, number, is_ours ? BB_READ_HEAD : BB_READ_ONCE);
	size_t length = is_ours && value.size > BB_FETCH_GRAIN ? BB_ENVELOPE_SIZE : value.size;

	appendBinaryStringInfo(key, (const char *) &value.size, sizeof(value.size));
	enlargeStringInfo(key, (int) length);
	bb_source_read(&value, 0, length, (uint8_t *) key->data + key->len);
	key->len += (int) length;
}

Datum
bb_call_remembering(FunctionCallInfo fcinfo, PGFunction compute)
{
	Memory *memory = memory_of(fcinfo->flinfo);
	StringInfoData key;

	initStringInfo(&key);
	for (int i = 0; i < PG_NARGS(); i++)
		append_argument(&key, fcinfo, i, memory->types[i]);
	if (key.len != memory->key.len || memcmp(key.data, memory->key.data, key.len) != 0)
	{
		/* The caller may still be using the old result, though not past its present row. */
		if (memory->holder != NULL)
			MemoryContextSetParent(memory->holder, CurrentMemoryContext);
		memory->holder = NULL;
		resetStringInfo(&memory->key);
		appendBinaryStringInfo(&memory->key, key.data, key.len);
		return compute(fcinfo);
	}
	if (memory->holder == NULL)
	{
		Datum result = compute(fcinfo);
		MemoryContext holder =
			AllocSetContextCreate(fcinfo->flinfo->fn_mcxt, "bitbloom result", ALLOCSET_SMALL_SIZES);
		MemoryContext caller = MemoryContextSwitchTo(holder);

		memory->result = (NullableDatum){
			fcinfo->isnull || memory->gives_value ? result : datumCopy(result, false, -1),
			fcinfo->isnull};
		memory->holder = holder;
		MemoryContextSwitchTo(caller);
	}
	fcinfo->isnull = memory->result.isnull;
	return memory->result.value;
}
