/*
 * The floor for the batched scan: pin each page, read one integer column at its fixed offset and
 * test it. It checks no visibility and no nulls, so it is right only for a frozen table that has
 * none.
 */
#include "pg/compat.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "storage/bufmgr.h"
#include "utils/rel.h"

PG_MODULE_MAGIC;

/* bare_loop(table, offset, bits): the rows whose id has its bit set. */
BB_SQL_FUNCTION(bare_loop);
Datum
bare_loop(PG_FUNCTION_ARGS)
{
	Relation table = table_open(PG_GETARG_OID(0), AccessShareLock);
	int32 offset = PG_GETARG_INT32(1);
	const bytea *set = PG_GETARG_BYTEA_P(2);
	const uint8 *bits = (const uint8 *) VARDATA(set);
	uint32 bit_count = 8 * (VARSIZE(set) - VARHDRSZ);
	int64 count = 0;

	for (BlockNumber block = 0, end = RelationGetNumberOfBlocks(table); block < end; block++)
	{
		Buffer buffer = ReadBuffer(table, block);
		Page page = BufferGetPage(buffer);

		for (int i = FirstOffsetNumber, last = PageGetMaxOffsetNumber(page); i <= last; i++)
		{
			const char *row = (const char *) PageGetItem(page, PageGetItemId(page, i));
			uint32 id = *(const uint32 *) (row + ((HeapTupleHeader) row)->t_hoff + offset);

			count += id < bit_count && (bits[id / 8] >> id % 8 & 1);
		}
		ReleaseBuffer(buffer);
	}
	table_close(table, AccessShareLock);
	PG_RETURN_INT64(count);
}
