#include "pg/scan/key_test.h"

#include "utils/lsyscache.h"

#include "core/base/bytes.h"
#include "pg/planner/calls.h"

/*
 * A short value of variable length is not aligned, so its place is known only if it needs no
 * padding.
 */
static int
fixed_offset(TupleDesc description, AttrNumber column)
{
	int offset = 0;

	for (int i = 0;; i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(description, i);
		int aligned = (int) att_align_nominal(offset, attribute->attalign);

		if (i == column - 1)
			return attribute->attlen > 0 || aligned == offset ? aligned : -1;
		if (attribute->attlen < 0)
			return -1;
		offset = aligned + attribute->attlen;
	}
}

void
bb_key_part_init(BbKeyPart *part, Expr *key, PlanState *node)
{
	const Var *column = bb_plain_column(key);

	*part = (BbKeyPart){.expression = column == NULL ? ExecInitExpr(key, node) : NULL,
						.column = column == NULL ? InvalidAttrNumber : column->varattno,
						.offset = -1};
	get_typlenbyval(exprType((Node *) key), &part->length, &part->by_value);
}

void
bb_key_test_init(BbKeyTest *test, const BbKeyTestMethods *methods, List *parts, ScanState *node)
{
	*test = (BbKeyTest){.methods = methods, .part_count = list_length(parts), .effort = 1};
	BB_ASSERT(test->part_count <= BB_MOST_KEY_PARTS);
	for (int i = 0; i < test->part_count; i++)
	{
		BbKeyPart *part = &test->parts[i];

		bb_key_part_init(part, list_nth(parts, i), &node->ps);
		if (part->expression == NULL)
			part->offset = fixed_offset(node->ss_ScanTupleSlot->tts_tupleDescriptor, part->column);
	}
}

/* Whether the row has the column, and no null up to it. */
BB_INLINE bool
is_dense(const HeapTupleHeaderData *row, int column)
{
	if (bb_unlikely(HeapTupleHeaderGetNatts(row) < column))
		return false;
	if (bb_likely(!(row->t_infomask & HEAP_HASNULL)))
		return true;
	for (int i = 0; i < column / 8; i++)
		if (row->t_bits[i] != 0xFF)
			return false;
	return column % 8 == 0 || (uint8) (~row->t_bits[column / 8] << (8 - column % 8)) == 0;
}

static pg_noinline Datum
read_any_column(const BbKeyPart *part, const BbPage *page, OffsetNumber offset, bool *is_null)
{
	Page bytes = BufferGetPage(page->scan->rs_cbuf);
	ItemId item = PageGetItemId(bytes, offset);
	HeapTupleData row = {.t_len = ItemIdGetLength(item),
						 .t_data = (HeapTupleHeader) PageGetItem(bytes, item)};

	return bb_key_part_extend(part, heap_getattr(&row, part->column,
												 RelationGetDescr(page->node->ss_currentRelation),
												 is_null));
}

/* A width of 0 gives pointers to the values. The result is whether any is null. */
BB_INLINE bool
read_fixed_column(const BbKeyPart *part, int width, const BbPage *page, const OffsetNumber *rows,
				  int count, Datum *values, bool *nulls)
{
	Page bytes = BufferGetPage(page->scan->rs_cbuf);
	int column = part->column;
	int offset = part->offset;
	ptrdiff_t next_page = page->next_page;
	bool any_null = false;

	for (int i = 0; i < count; i++)
	{
		HeapTupleHeader row = (HeapTupleHeader) PageGetItem(bytes, PageGetItemId(bytes, rows[i]));
		const char *at = (const char *) row + row->t_hoff + offset;

		/* The next page's rows lie much as these do, and arrive while this one is worked on. */
		__builtin_prefetch((const char *) row + next_page + SizeofHeapTupleHeader);
		if (bb_likely(is_dense(row, column)))
			values[i] = width == 8	 ? bb_load64(at)
						: width == 4 ? (Datum) (int64) (int32) bb_load32(at)
						: width == 2 ? (Datum) (int64) (int16) bb_load16(at)
									 : PointerGetDatum(at);
		else
		{
			bool is_null;

			values[i] = read_any_column(part, page, rows[i], &is_null);
			nulls[i] |= is_null;
			any_null |= is_null;
		}
	}
	return any_null;
}

static bool
read_part(const BbKeyPart *part, const BbPage *page, const OffsetNumber *rows, int count,
		  Datum *values, bool *nulls)
{
	bool any_null = false;

	if (part->expression == NULL && part->offset >= 0)
	{
		if (!part->by_value)
			return read_fixed_column(part, 0, page, rows, count, values, nulls);
		if (part->length == 8)
			return read_fixed_column(part, 8, page, rows, count, values, nulls);
		if (part->length == 4)
			return read_fixed_column(part, 4, page, rows, count, values, nulls);
		if (part->length == 2)
			return read_fixed_column(part, 2, page, rows, count, values, nulls);
	}
	for (int i = 0; i < count; i++)
	{
		bool is_null;

		if (part->expression != NULL)
		{
			bb_page_show(page, rows[i]);
			values[i] = bb_key_part_read(part, page->node->ss_ScanTupleSlot,
										 page->node->ps.ps_ExprContext, &is_null);
		}
		else
			values[i] = read_any_column(part, page, rows[i], &is_null);
		nulls[i] |= is_null;
		any_null |= is_null;
	}
	return any_null;
}

static int
drop_nulls(BbKeys keys, int parts, const bool *nulls, OffsetNumber *rows, int count)
{
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		for (int part = 0; part < parts; part++)
			keys[part][kept] = keys[part][i];
		rows[kept] = rows[i];
		kept += !nulls[i];
	}
	return kept;
}

/* Eight at a time, which is quick when most are dropped. There is room past the flags. */
static int
keep_flagged(OffsetNumber *rows, bool *flags, int count)
{
	int kept = 0;

	bb_store64(flags + count, 0);
	for (int at = 0; at < count; at += 8)
	{
		uint64 eight = bb_load64(flags + at);

		for (int i = at, end = eight == 0 ? at : Min(at + 8, count); i < end; i++, eight >>= 8)
		{
			rows[kept] = rows[i];
			kept += (int) (eight & 1);
		}
	}
	return kept;
}

int
bb_key_test_page(BbKeyTest *test, const BbPage *page, OffsetNumber *rows, int count)
{
	ExprContext *context = page->node->ps.ps_ExprContext;
	bool flags[BB_MOST_ROWS + sizeof(uint64)];
	bool any_null = false;
	BbKeys keys;

	if (test->methods->rests != NULL && test->methods->rests(test, count))
		return count;
	ResetExprContext(context);

	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	memset(flags, false, count);
	for (int i = 0; i < test->part_count; i++)
		any_null |= read_part(&test->parts[i], page, rows, count, keys[i], flags);
	if (any_null)
		count = drop_nulls(keys, test->part_count, flags, rows, count);
	if (count > 0)
		test->methods->test(test, keys, count, flags, page->pages_ahead * count);
	MemoryContextSwitchTo(caller);
	return keep_flagged(rows, flags, count);
}

bool
bb_key_test_row(BbKeyTest *test, ExprContext *context)
{
	if (test->methods->rests != NULL && test->methods->rests(test, 1))
		return true;

	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null = false;
	bool passes = false;
	BbKeys keys;

	for (int i = 0; i < test->part_count && !is_null; i++)
		keys[i][0] = bb_key_part_read(&test->parts[i], context->ecxt_scantuple, context, &is_null);
	if (!is_null)
		test->methods->test(test, keys, 1, &passes, 0);
	MemoryContextSwitchTo(caller);
	return passes;
}
