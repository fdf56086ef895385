#include "pg/storage/toast.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"

#include "core/base/window.h"
#include "pg/storage/heap_toast.h"

void
bb_toast_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into)
{
	BB_ASSERT(source->data == NULL && offset + length <= source->size);

	/* The lock is not kept. Taking it anew is what shows an index that has been swapped. */
	Relation table = table_open(bb_toast_table(source->handle), AccessShareLock);

	/* The server's own fills the data of the varlena that it is given, and not its header. */
	if (!bb_heap_toast_fetch(table, (Oid) source->handle, source->size, offset, length, into))
		table_relation_fetch_toast_slice(table, (Oid) source->handle, (int32) source->size,
										 (int32) offset, (int32) length,
										 (struct varlena *) (into - VARHDRSZ));
	table_close(table, AccessShareLock);
}

void
bb_toasted_read(const BbToasted *value, size_t length, uint8_t *into)
{
	if (!value->compressed)
	{
		for (size_t done = 0; done < length; done += BB_READ_STEP)
		{
			CHECK_FOR_INTERRUPTS();
			bb_toast_fetch(&value->source, done, Min(length - done, BB_READ_STEP), into + done);
		}
		return;
	}

	struct varlena *start =
		detoast_attr_slice((struct varlena *) DatumGetPointer(value->pointer), 0, (int32) length);
	BbSource bytes = {.data = (const uint8_t *) VARDATA(start), .size = VARSIZE(start) - VARHDRSZ};

	bb_source_read(&bytes, 0, length, into);
	pfree(start);
}
