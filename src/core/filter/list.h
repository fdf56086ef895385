/*
 * A layer that is far below its capacity lists its hashes in place of its table, and has the table
 * once that is smaller. The list is the same for all kinds: ascending, with as many copies of a
 * hash as the kind can count. It has no false positives but those of the hash itself.
 *
 * In memory, new hashes are appended, and are put in order when room runs out or they are written.
 */
#ifndef BB_FILTER_LIST_H
#define BB_FILTER_LIST_H

#include "core/filter/layer.h"

/* The most hashes that the layer would list; 0 if it never does. */
extern uint64_t bb_list_limit(const BbKind *kind, const BbLayer *layer);

/* As in BbKind. */
extern bool bb_list_contains(const BbKind *kind, const BbLayer *layer, BbWindow *window,
							 BbHash hash);
extern void bb_list_probe(const BbKind *kind, const BbLayer *layer, const uint64_t *hashes,
						  size_t count, bool *found);
extern bool bb_list_is_consistent(const BbKind *kind, const BbLayer *layer);
extern void bb_list_remove(const BbKind *kind, BbLayer *layer, BbHash hash);

/* Gives how many it took, which is fewer only if it has become a table. */
extern size_t bb_list_add(const BbKind *kind, BbLayer *layer, const uint64_t *hashes, size_t count);

/* Merge the appended hashes into the others, and drop the copies that the kind cannot count. */
extern void bb_list_put_in_order(const BbKind *kind, BbLayer *layer);

/* Put a layer's list in order, if it has one, and replace it by the table if it is too long. */
extern void bb_list_tidy(const BbKind *kind, BbLayer *layer);
extern void bb_list_to_table(const BbKind *kind, BbLayer *layer);

/* Speed up bb_list_probe, for half as much memory again. The layer must not change after this. */
extern void bb_list_index(const BbKind *kind, BbLayer *layer);

/* Keep the hashes that test present in the other layer. */
extern void bb_list_keep_common(const BbKind *kind, BbLayer *layer, const BbLayer *other);

/* What follows serves a layer in either form. */

BB_INLINE bool
bb_layer_contains(const BbKind *kind, const BbLayer *layer, BbWindow *window, BbHash hash)
{
	return layer->listed ? bb_list_contains(kind, layer, window, hash)
						 : kind->contains(layer, window, hash);
}

BB_INLINE void
bb_layer_probe(const BbKind *kind, const BbLayer *layer, const uint64_t *hashes, size_t count,
			   bool *found)
{
	if (layer->listed)
		bb_list_probe(kind, layer, hashes, count, found);
	else
		kind->probe(layer, hashes, count, found);
}

BB_INLINE size_t
bb_layer_insert(const BbKind *kind, BbLayer *layer, const uint64_t *hashes, size_t count,
				uint64_t most_keys)
{
	size_t taken = layer->listed ? bb_list_add(kind, layer, hashes, count) : 0;

	if (taken == count)
		return taken;
	return taken + kind->insert(layer, hashes + taken * kind->hash_words, count - taken, most_keys);
}

BB_INLINE double
bb_layer_rate(const BbKind *kind, const BbLayer *layer)
{
	return layer->listed ? (double) layer->keys * 0x1p-64 : kind->rate(kind, layer);
}

/* Insert all of these into a table, unless it jams. */
extern bool bb_table_takes_all(const BbKind *kind, BbLayer *layer, const uint64_t *hashes,
							   size_t count);

#endif
