/*
 * Opening the index and descending it costs more than copying a value of a few pages. But one leaf
 * covers some 700 kB, and values that are read together were mostly written together. So the leaf
 * of the last search is looked at first, if it is still in its buffer.
 */
#include "pg/storage/toast_index.h"

#include "access/genam.h"
#include "access/nbtree.h"
#include "access/relscan.h"
#include "access/toast_internals.h"
#include "storage/bufmgr.h"
#include "utils/fmgroids.h"

/* A query that reads several tables, or two far parts of one, keeps a leaf for each. */
#define LEAVES 4

/* A table that is rewritten has another file, and the buffers of a dropped index are emptied. */
typedef struct Leaf
{
	BbRelationFile table;
	BbRelationFile index;
	BlockNumber block;
	Buffer buffer;
	uint64 least; /* its first and last keys, when it was last seen */
	uint64 most;
	OffsetNumber next; /* the entry after those that were last listed */
} Leaf;

static Leaf leaves[LEAVES];

static uint64
key_of(Oid value, int32 chunk)
{
	return (uint64) value << 32 | (uint32) chunk;
}

static IndexTuple
entry_at(Page page, OffsetNumber offset)
{
	return (IndexTuple) PageGetItem(page, PageGetItemId(page, offset));
}

static uint64
key_at(Page page, OffsetNumber offset)
{
	const uint32 *columns = (const uint32 *) (entry_at(page, offset) + 1);

	return key_of(columns[0], (int32) columns[1]);
}

static int
list_in_page(Leaf *leaf, Page page, uint64 key, int wanted, ItemPointerData *places)
{
	BTPageOpaque about = PageIsNew(page) ? NULL : (BTPageOpaque) PageGetSpecialPointer(page);

	if (about == NULL || !P_ISLEAF(about) || P_IGNORE(about) ||
		P_FIRSTDATAKEY(about) > PageGetMaxOffsetNumber(page))
		return 0;

	OffsetNumber at = P_FIRSTDATAKEY(about);
	OffsetNumber last = PageGetMaxOffsetNumber(page);
	int count = 0;

	leaf->least = key_at(page, at);
	leaf->most = key_at(page, last);
	if (leaf->next >= at && leaf->next <= last && key_at(page, leaf->next) == key)
		at = leaf->next;
	else
		for (int left = last + 1 - at; left > 1; left -= left / 2)
			at += key_at(page, at + left / 2) <= key ? left / 2 : 0;
	for (; count < wanted && at <= last && key_at(page, at) == key + count &&
		   !BTreeTupleIsPosting(entry_at(page, at));
		 at++)
		places[count++] = entry_at(page, at)->t_tid;
	leaf->next = at;
	return count;
}

static int
list_in_leaf(Leaf *leaf, uint64 key, int wanted, ItemPointerData *places)
{
	if (!ReadRecentBuffer(leaf->index, MAIN_FORKNUM, leaf->block, leaf->buffer))
		return 0;
	LockBuffer(leaf->buffer, BUFFER_LOCK_SHARE);

	int count = list_in_page(leaf, BufferGetPage(leaf->buffer), key, wanted, places);

	UnlockReleaseBuffer(leaf->buffer);
	return count;
}

/* The scan keeps its leaf pinned, since the snapshot is not an MVCC one. */
static void
remember_leaf(Relation table, IndexScanDesc scan, uint64 key)
{
	static int turn;
	Buffer buffer = ((BTScanOpaque) scan->opaque)->currPos.buf;

	if (!BufferIsValid(buffer) || BufferIsLocal(buffer))
		return;

	Leaf *leaf = &leaves[turn = (turn + 1) % LEAVES];

	*leaf = (Leaf){bb_relation_file(table), bb_relation_file(scan->indexRelation),
				   BufferGetBlockNumber(buffer), buffer};
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	list_in_page(leaf, BufferGetPage(buffer), key, 0, NULL);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

static int
search(Relation table, Snapshot snapshot, Oid value, int32 first, int wanted,
	   ItemPointerData *places)
{
	Relation *indexes;
	int index_count;
	int valid = toast_open_indexes(table, AccessShareLock, &indexes, &index_count);
	ScanKeyData keys[3];
	int key_count = wanted == 1 ? 2 : 3;
	IndexScanDesc scan = bb_index_beginscan(table, indexes[valid], snapshot, key_count);
	int count = 0;

	ScanKeyInit(&keys[0], 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(value));
	ScanKeyInit(&keys[1], 2, wanted == 1 ? BTEqualStrategyNumber : BTGreaterEqualStrategyNumber,
				wanted == 1 ? F_INT4EQ : F_INT4GE, Int32GetDatum(first));
	ScanKeyInit(&keys[2], 2, BTLessEqualStrategyNumber, F_INT4LE,
				Int32GetDatum(first + wanted - 1));
	index_rescan(scan, keys, key_count, NULL, 0);
	while (count < wanted && index_getnext_tid(scan, ForwardScanDirection) != NULL)
		places[count++] = scan->xs_heaptid;
	if (count == wanted)
		remember_leaf(table, scan, key_of(value, first));
	index_endscan(scan);
	toast_close_indexes(indexes, index_count, AccessShareLock);
	return count;
}

int
bb_list_chunks(Relation table, Snapshot snapshot, Oid value, int32 first, int wanted,
			   ItemPointerData *places)
{
	uint64 key = key_of(value, first);

	for (Leaf *leaf = leaves; leaf < leaves + LEAVES; leaf++)
		if (key >= leaf->least && key <= leaf->most &&
			memcmp(&leaf->table, &bb_relation_file(table), sizeof(BbRelationFile)) == 0)
		{
			int count = list_in_leaf(leaf, key, wanted, places);

			if (count > 0)
				return count;
			*leaf = (Leaf){0};
		}
	return search(table, snapshot, value, first, wanted, places);
}
