/*
 * A layer is one table of fixed size, and a kind is what knows its contents. Everything else about
 * a filter, such as growth, generations, unions and the binary form, is the same for all kinds.
 */
#ifndef BB_FILTER_LAYER_H
#define BB_FILTER_LAYER_H

#include "core/key/hash.h"
#include "core/base/window.h"

/* Layers of one shape put a key in the same place. */
typedef struct BbShape
{
	uint64_t cells;	 /* blocks in each line, words of "classic", or buckets */
	uint64_t narrow; /* "ribbon": the blocks that have one column less */
	uint32_t width;	 /* places that a key takes in each line, or bits in a fingerprint */
	uint32_t lines;	 /* "blocked" and "counting": the blocks that a key touches; else 1 */
} BbShape;

/* An intersection leaves more places in use than the common keys need. */
typedef enum BbOrigin
{
	BB_OF_KEYS,
	BB_OF_TWO, /* its keys are the estimate of what two plain layers had in common */
	BB_OF_MANY /* there were more, or it has changed since */
} BbOrigin;

typedef struct BbLayer
{
	BbShape shape;
	uint8_t *data;	   /* NULL until the table is in memory */
	size_t offset;	   /* of the table, in the value that the layer was read from */
	uint64_t capacity; /* the keys and the rate that it is sized for */
	float rate;
	uint32_t age;	  /* rotations since it was made */
	uint64_t keys;	  /* held against the capacity; never more than the distinct keys */
	uint64_t filled;  /* places that are in use */
	bool grown;		  /* it has only keys that the layers before it in its generation lacked */
	bool stale;		  /* the table has changed since filled was counted */
	uint64_t united;  /* hashes that a union has put in it since then */
	bool jammed;	  /* it has refused a key */
	void *allocation; /* that data lies in, if the layer owns it */

	/* Its data is a list of as many hashes as are filled; see list.h. */
	bool listed;
	uint64_t ordered;
	uint64_t room;
	uint32_t *starts; /* or NULL: for each of as many ranges of hashes, where the list reaches it */

	BbOrigin origin;
	uint32_t largest_operand; /* in keys; 0 for BB_OF_KEYS */
} BbLayer;

typedef struct BbKind BbKind;

struct BbKind
{
	const char *name;
	uint8_t code;		 /* in the binary form */
	uint8_t hash_words;	 /* 1 for XXH3, 2 for MurmurHash3 */
	uint8_t place_bits;	 /* where keys share places, the size of one; else 0 */
	uint8_t most_copies; /* adds of one key after which another changes nothing */
	bool keeps_rate;	 /* by adding layers */
	bool wants_order;	 /* its bytes depend on the order of the keys, unless they come sorted */

	/* For the kinds that blocks.h serves. */
	const struct BbBlockRules *blocks;

	BbShape (*plan)(const BbKind *kind, double keys, double rate);
	bool (*is_shape)(const BbKind *kind, const BbShape *shape);
	uint64_t (*size)(const BbShape *shape);
	uint64_t (*places)(const BbShape *shape);
	uint32_t (*hashes)(const BbShape *shape);

	/* Estimates that do not read the table: its distinct keys, and its false-positive rate. */
	double (*keys)(const BbKind *kind, const BbLayer *layer);
	double (*rate)(const BbKind *kind, const BbLayer *layer);

	/* Reads the table through the window, or from layer->data if that is NULL. */
	bool (*contains)(const BbLayer *layer, BbWindow *window, BbHash hash);

	/* Sets found for the hashes that test present, and leaves it alone for the others. */
	void (*probe)(const BbLayer *layer, const uint64_t *hashes, size_t count, bool *found);

	/* From here on, NULL means that the kind cannot do it or has no need to. */
	bool (*is_consistent)(const BbLayer *layer);

	/* Stops when the layer has most_keys or jams, and gives how many hashes it took. */
	size_t (*insert)(BbLayer *layer, const uint64_t *hashes, size_t count, uint64_t most_keys);

	/* Fills an empty table for good, from distinct hashes in ascending order. */
	void (*build)(BbLayer *layer, const uint64_t *hashes, size_t count);

	/* Where repeats take room: the capacity that these hashes, which ascend, are likely to fit. */
	uint64_t (*capacity_for)(const uint64_t *hashes, size_t count);

	/* The hash must test present. */
	void (*remove)(BbLayer *layer, BbHash hash);

	/* For layers of one shape. False, with nothing changed, if the keys do not fit. */
	bool (*merge)(BbLayer *layer, const BbLayer *other);

	/* The other layer has the same width and lines, and no more cells. */
	void (*intersect)(BbLayer *layer, const BbLayer *other);
	bool intersects_any_size;
};

extern const BbKind bb_kind_blocked;
extern const BbKind bb_kind_classic;
extern const BbKind bb_kind_counting;
extern const BbKind bb_kind_cuckoo;
extern const BbKind bb_kind_ribbon;

/* NULL for an unknown code. */
extern const BbKind *bb_kind_of_code(uint8_t code);

/* In any letter case; BB_BAD_PARAMETER for an unknown name. */
extern const BbKind *bb_kind_named(const char *name);

BB_INLINE size_t
bb_hash_size(const BbKind *kind)
{
	return kind->hash_words * sizeof(uint64_t);
}

/* Of its table, or of its list. */
BB_INLINE uint64_t
bb_layer_size(const BbKind *kind, const BbLayer *layer)
{
	return layer->listed ? layer->filled * bb_hash_size(kind) : kind->size(&layer->shape);
}

/* Give a layer a table of its own, which starts on a cache line: a copy, or zeros for NULL. */
extern void bb_layer_allocate(const BbKind *kind, BbLayer *layer, const BbSource *source,
							  size_t offset);
extern BbLayer bb_layer_copy(const BbKind *kind, const BbLayer *layer);

/* For kinds with place_bits: the places that are in use in either of two tables of one shape. */
extern uint64_t bb_layer_count_filled(const BbKind *kind, const BbLayer *a, const BbLayer *b);

/* Bring a stale layer's filled up to date, and its keys into line with that. */
extern void bb_layer_measure(const BbKind *kind, BbLayer *layer);

/* After a union or an intersection, bring its keys back to what it holds against its capacity. */
extern void bb_layer_before_adding(const BbKind *kind, BbLayer *layer);

/* The merge of kinds whose places are bits. */
extern void bb_layer_or(BbLayer *layer, const BbLayer *other, uint64_t size);

/* Linear counting: the keys that fill so many places, if each key fills any one with this chance.
 */
extern double bb_linear_count(uint64_t filled, uint64_t places, double chance);

/*
 * What is left of a rate for the table, since absent keys can also share a present key's whole
 * 64-bit hash. That shows only in the largest filters, at rates near 1e-10.
 */
BB_INLINE double
bb_rate_of_table(double keys, double rate)
{
	return BB_MAX(rate - keys * 0x1p-64, rate / 2);
}

BB_INLINE bool
bb_shape_equal(const BbShape *a, const BbShape *b)
{
	return a->cells == b->cells && a->narrow == b->narrow && a->width == b->width &&
		   a->lines == b->lines;
}

BB_INLINE const uint8_t *
bb_layer_read(const BbLayer *layer, BbWindow *window, size_t at, size_t length)
{
	return window == NULL ? layer->data + at : bb_window_read(window, layer->offset + at, length);
}

#endif
