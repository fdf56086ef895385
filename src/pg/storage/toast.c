#include "pg/storage/toast.h"

#include "access/table.h"
#include "access/tableam.h"
#include "miscadmin.h"
#include "utils/resowner.h"

#include "core/base/window.h"
#include "pg/storage/heap_toast.h"

/*
 * Taking and releasing a lock is a tenth of reading a small value. So a TOAST table's lock is kept,
 * as that of its owner is, and these are known to be held until the server next releases anything.
 */
static Oid locked[4];

static void
forget_locks(ResourceReleasePhase phase, bool is_commit, bool is_top_level, void *unused)
{
	memset(locked, 0, sizeof(locked));
}

void
bb_toast_init(void)
{
	RegisterResourceReleaseCallback(forget_locks, NULL);
}

static Relation
open_locked(Oid table)
{
	static size_t turn;

	for (size_t i = 0; i < lengthof(locked); i++)
		if (locked[i] == table)
			return table_open(table, NoLock);

	Relation opened = table_open(table, AccessShareLock);

	locked[turn++ % lengthof(locked)] = table;
	return opened;
}

void
bb_toast_fetch(const BbSource *source, size_t offset, size_t length, uint8_t *into)
{
	BB_ASSERT(source->data == NULL && offset + length <= source->size);

	Relation table = open_locked(bb_toast_table(source->handle));

	/* The server's own fills the data of the varlena that it is given, and not its header. */
	if (!bb_heap_toast_fetch(table, (Oid) source->handle, source->size, offset, length, into))
		table_relation_fetch_toast_slice(table, (Oid) source->handle, (int32) source->size,
										 (int32) offset, (int32) length,
										 (struct varlena *) (into - VARHDRSZ));
	table_close(table, NoLock);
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
