/*
 * The layout of a bitmap value; docs/format.md has it in full.
 *
 *	long form	header | payloads | directories | index
 *	short form	header | payloads | directory
 *
 * Chunks are stored in key order, in groups of up to BB_GROUP_CHUNKS. A group's directory is a
 * column of keys and a column of descriptors, each as narrow as the group allows, so that scattered
 * ids pay only for their own bits. The index has a fixed-size entry for each group, with a running
 * count. The payloads come first so that a writer never has to move them.
 */
#ifndef BB_FORMAT_H
#define BB_FORMAT_H

#include "core/base/envelope.h"

#define BB_LONG_LETTER 'B'
#define BB_SHORT_LETTER 'b'

/* The short form: one group, and no checksum. The empty set is its first two bytes. */
#define BB_MAX_SHORT_SIZE ((size_t) 1996)
#define BB_EMPTY_SIZE 2

/* The long form's header. */
#define BB_HEADER_GROUPS 4		 /* 4 bytes */
#define BB_HEADER_CARDINALITY 16 /* 8 bytes */
#define BB_HEADER_SIZE 24

/* An index entry. Its first 8 bytes are the group's shape, then the 48 bits of its first key. */
#define BB_INDEX_PAYLOADS 8	  /* 4 bytes: where the group's payloads start */
#define BB_INDEX_DIRECTORY 12 /* 4 bytes */
#define BB_INDEX_BEFORE 16	  /* 8 bytes: how many ids the earlier groups hold */
#define BB_INDEX_ENTRY_SIZE 24

#define BB_GROUP_CHUNKS 128
#define BB_MAX_KEY_WIDTH 6

/* A shape is two bytes: the number of chunks less one; the two widths, four bits each. */
#define BB_SHAPE(chunks, key_width, descriptor_width)                                              \
	(((chunks) -1) | (key_width) << 8 | (descriptor_width) << 12)

/*
 * In a group of arrays, a descriptor of 1 or 2 bytes is the running count less one, and there is
 * none if each holds one id. Otherwise it is 5 bytes: the count less one, the kind, and where the
 * payload ends.
 */
#define BB_FULL_DESCRIPTOR 5
#define BB_DESCRIPTOR_KIND_SHIFT 16
#define BB_DESCRIPTOR_KIND_MASK 7
#define BB_DESCRIPTOR_END_SHIFT 19

/* What a chunk that is one run costs. */
#define BB_RUN_CHUNK_COST (1 + BB_FULL_DESCRIPTOR + 4)

#endif
