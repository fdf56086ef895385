/*
 * The heap scan is asked for each page's first row, and then told that the page is done. So it
 * still takes care of reading ahead, predicate locks, synchronized scans and parallel workers. The
 * page's rows are listed here, since the heap's own way makes two calls for each, even if all are
 * visible.
 */
#include "pg/scan/pages.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/buf_internals.h"
#include "storage/predicate.h"
#include "utils/snapmgr.h"

#include "core/base/bytes.h"

void
bb_page_start(BbPage *page, ScanState *node)
{
	if (!IsMVCCSnapshot(node->ps.state->es_snapshot))
		elog(ERROR, "membership scan needs an MVCC snapshot");
	if (node->ss_currentScanDesc == NULL)
		node->ss_currentScanDesc =
			table_beginscan(node->ss_currentRelation, node->ps.state->es_snapshot, 0, NULL);
	node->ss_currentScanDesc->rs_flags &= ~SO_ALLOW_PAGEMODE;
	*page = (BbPage){.scan = (HeapScanDesc) node->ss_currentScanDesc, .node = node};
}

/*
 * Pages that were read in together mostly lie in consecutive buffers. A wrong guess does no harm.
 */
static void
prefetch_next_page(BbPage *page)
{
	Buffer buffer = page->scan->rs_cbuf;

	page->next_page = 0;
	if (BufferIsLocal(buffer) || buffer == NBuffers ||
		GetBufferDescriptor(buffer)->tag.blockNum != page->scan->rs_cblock + 1)
		return;
	page->next_page = BLCKSZ;
	for (int at = 0; at < ((PageHeader) BufferGetPage(buffer))->pd_lower; at += 64)
		__builtin_prefetch(BufferGetPage(buffer + 1) + at);
}

/* As a rule every line pointer has a row, and both of these loops are then vectorised. */
static int
list_all(Page bytes, OffsetNumber *rows)
{
	const ItemIdData *items = ((PageHeader) bytes)->pd_linp;
	int last = Min(PageGetMaxOffsetNumber(bytes), BB_MOST_ROWS);
	const union
	{
		ItemIdData item;
		uint32 bits;
	} normal = {{.lp_flags = LP_NORMAL}}, any = {{.lp_flags = LP_DEAD}};
	uint32 others = 0;
	int count = 0;

	for (int i = 0; i < last; i++)
	{
		others |= (bb_load32(&items[i]) & any.bits) ^ normal.bits;
		rows[i] = (OffsetNumber) (i + 1);
	}
	if (others == 0)
		return last;
	for (int i = 0; i < last; i++)
	{
		rows[count] = (OffsetNumber) (i + 1);
		count += ItemIdIsNormal(&items[i]);
	}
	return count;
}

static int
keep_visible(HeapScanDesc scan, OffsetNumber *rows, int count, bool watches_conflicts)
{
	Page bytes = BufferGetPage(scan->rs_cbuf);
	HeapTupleData row = {.t_tableOid = RelationGetRelid(scan->rs_base.rs_rd)};
	int kept = 0;

	for (int i = 0; i < count; i++)
		__builtin_prefetch(PageGetItem(bytes, PageGetItemId(bytes, rows[i])));
	for (int i = 0; i < count; i++)
	{
		ItemId item = PageGetItemId(bytes, rows[i]);

		row.t_data = (HeapTupleHeader) PageGetItem(bytes, item);
		row.t_len = ItemIdGetLength(item);
		ItemPointerSet(&row.t_self, scan->rs_cblock, rows[i]);

		bool visible = HeapTupleSatisfiesVisibility(&row, scan->rs_base.rs_snapshot, scan->rs_cbuf);

		if (watches_conflicts)
			HeapCheckForSerializableConflictOut(visible, scan->rs_base.rs_rd, &row, scan->rs_cbuf,
												scan->rs_base.rs_snapshot);
		if (visible)
			rows[kept++] = rows[i];
	}
	return kept;
}

/* A standby's snapshot may be older than the page's all-visible flag. */
static int
list_visible(HeapScanDesc scan, OffsetNumber *rows)
{
	Relation table = scan->rs_base.rs_rd;
	Snapshot snapshot = scan->rs_base.rs_snapshot;
	Page bytes = BufferGetPage(scan->rs_cbuf);

	heap_page_prune_opt(table, scan->rs_cbuf);
	LockBuffer(scan->rs_cbuf, BUFFER_LOCK_SHARE);
	bb_test_for_old_snapshot(snapshot, table, bytes);

	bool watches_conflicts = CheckForSerializableConflictOutNeeded(table, snapshot);
	int count = list_all(bytes, rows);

	if (!PageIsAllVisible(bytes) || snapshot->takenDuringRecovery || watches_conflicts)
		count = keep_visible(scan, rows, count, watches_conflicts);
	LockBuffer(scan->rs_cbuf, BUFFER_LOCK_UNLOCK);
	return count;
}

int
bb_page_next(BbPage *page, ScanDirection direction, OffsetNumber *rows)
{
	HeapScanDesc scan = page->scan;
	Relation table = scan->rs_base.rs_rd;

	CHECK_FOR_INTERRUPTS();
	if (scan->rs_inited)
		bb_heap_scan_offset(scan) =
			ScanDirectionIsForward(direction) ? BB_MOST_ROWS : FirstOffsetNumber;
	if (heap_getnext(&scan->rs_base, direction) == NULL)
		return -1;
	prefetch_next_page(page);

	int count = list_visible(scan, rows);

	/* The heap scan has counted the first row, if the table is counted at all. */
	if (table->pgstat_info != NULL)
		table->pgstat_info->bb_rows_returned += count - 1;
	return count;
}
