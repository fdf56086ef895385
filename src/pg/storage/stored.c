#include "pg/storage/stored.h"

#include "access/detoast.h"
#include "nodes/execnodes.h"
#include "utils/rel.h"

#include "core/base/buffer.h"
#include "pg/storage/cache.h"
#include "pg/storage/toast.h"

/* Up to these sizes, one fetch of everything costs less than a few fetches of parts. */
static const size_t whole_up_to[] = {
	[BB_READ_POINT] = 12 * BB_FETCH_GRAIN, [BB_READ_HEAD] = BB_FETCH_GRAIN,
	[BB_READ_BULK] = 32 * BB_FETCH_GRAIN,  [BB_READ_LATER] = 8 * BB_FETCH_GRAIN,
	[BB_READ_ONCE] = 32 * BB_FETCH_GRAIN,
};

void
bb_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into)
{
	bb_toast_fetch(source, offset, length, into);
	bb_cache_note_fetch(source->handle, length);
}

static const uint8_t *
detoasted(Datum value)
{
	return (const uint8_t *) VARDATA(detoast_attr((struct varlena *) DatumGetPointer(value)));
}

BbSource
bb_stored_open_toasted(Datum value, BbAccess access, FmgrInfo *caller)
{
	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
		return (BbSource){.data = detoasted(value), .size = toast_raw_datum_size(value) - VARHDRSZ};

	BbToasted toasted = bb_toasted(value);
	BbSource source = toasted.source;

	if (access != BB_READ_ONCE)
		source.data =
			bb_cache_find(&toasted, access == BB_READ_POINT || access == BB_READ_HEAD, caller);
	if (source.data != NULL)
		return source;
	if (toasted.compressed)
		source.data = detoasted(value);
	else if (source.size <= whole_up_to[access])
		source.data = bb_buffer_copy(&source).data;
	return source;
}

bool
bb_stored_is_large(Datum value, BbAccess access)
{
	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
		return false;

	BbToasted toasted = bb_toasted(value);

	return !toasted.compressed && toasted.source.size > whole_up_to[access];
}

bool
bb_stored_can_wait(Datum value, BbAccess access, const EState *query)
{
	if (query == NULL || !bb_stored_is_large(value, access))
		return false;

	Oid toast_table = bb_toast_table(bb_toasted(value).source.handle);

	for (Index i = 0; i < query->es_range_table_size; i++)
		if (query->es_relations[i] != NULL &&
			query->es_relations[i]->rd_rel->reltoastrelid == toast_table)
			return true;
	return false;
}

BbSource
bb_stored_whole(Datum value, FmgrInfo *caller)
{
	BbSource source = bb_stored_open(value, BB_READ_BULK, caller);

	if (source.data == NULL)
		source.data = bb_buffer_copy(&source).data;
	return source;
}

void
bb_stored_close(Datum value, const BbSource *source)
{
	if (!bb_stored_is_plain(value) && source->data != NULL)
		pfree((void *) (source->data - VARHDRSZ));
}
