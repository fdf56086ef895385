#include "core/bsi/iterator.h"

void
bb_bsi_iterator_open(BbBsiIterator *iterator, const BbSource *source, const BbSource *within)
{
	bb_bsi_open(&iterator->bsi, source);
	if (within != NULL)
		bb_reader_open(&iterator->within, within);
	bb_locator_open(&iterator->locator, &iterator->bsi.ids,
					within != NULL ? &iterator->within : NULL);
	bb_iterator_open(&iterator->ids, &iterator->bsi.ids.source);
	iterator->locator.mask.end = iterator->word = 0;
	iterator->end = iterator->left = 0;
}

bool
bb_bsi_iterator_next(BbBsiIterator *iterator, int64_t *id, int64_t *value)
{
	const BbMask *mask = &iterator->locator.mask;
	BbIterator *ids = &iterator->ids;

	while (iterator->left == 0)
	{
		if (++iterator->word >= mask->end)
		{
			if (!bb_bsi_next(&iterator->bsi, &iterator->locator))
				return false;
			iterator->word = mask->first;
		}
		iterator->left = mask->words[iterator->word];
		iterator->value = iterator->values;
		bb_bsi_values(&iterator->bsi, iterator->word, iterator->left, iterator->values);
	}

	uint64_t position = mask->stripe * BB_STRIPE_POSITIONS + 64 * iterator->word +
						(uint32_t) __builtin_ctzll(iterator->left);

	if (position >= iterator->end)
	{
		bb_reader_seek_nth(&ids->reader, position, &iterator->end);
		bb_iterator_load(ids);
	}
	*id = bb_id(ids->reader.key, ids->items.lows[ids->items.count - (iterator->end - position)]);
	*value = *iterator->value++;
	iterator->left &= iterator->left - 1;
	return true;
}

void
bb_bsi_iterator_close(BbBsiIterator *iterator)
{
	if (iterator->locator.part != NULL)
		bb_reader_close(&iterator->within);
	bb_iterator_close(&iterator->ids);
	bb_bsi_close(&iterator->bsi);
}
