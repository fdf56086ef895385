/* Reading a heap table a page at a time. */
#ifndef BB_SCAN_PAGES_H
#define BB_SCAN_PAGES_H

#include "pg/compat.h"

#include "access/heapam.h"
#include "executor/executor.h"
#include "storage/bufmgr.h"

#define BB_MOST_ROWS MaxHeapTuplesPerPage

/* The page in hand. Its rows are named by their offsets. */
typedef struct BbPage
{
	HeapScanDesc scan;
	ScanState *node;
	ptrdiff_t next_page; /* how far on in memory the next one is thought to lie; else 0 */
	double pages_ahead;	 /* that are sure to follow it */
} BbPage;

/* Take over the node's heap scan, which is begun if it has none. */
extern void bb_page_start(BbPage *page, ScanState *node);

/* Go to the next page, and list the rows that the snapshot sees. Gives -1 at the end. */
extern int bb_page_next(BbPage *page, ScanDirection direction, OffsetNumber *rows);

/* Put one of the page's rows in the node's slot. */
static inline void
bb_page_show(const BbPage *page, OffsetNumber row)
{
	HeapScanDesc scan = page->scan;
	Page bytes = BufferGetPage(scan->rs_cbuf);
	ItemId item = PageGetItemId(bytes, row);

	scan->rs_ctup.t_data = (HeapTupleHeader) PageGetItem(bytes, item);
	scan->rs_ctup.t_len = ItemIdGetLength(item);
	ItemPointerSet(&scan->rs_ctup.t_self, scan->rs_cblock, row);
	ExecStoreBufferHeapTuple(&scan->rs_ctup, page->node->ss_ScanTupleSlot, scan->rs_cbuf);
}

#endif
