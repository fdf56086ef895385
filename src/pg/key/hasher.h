/*
 * Hashing the keys of one SQL type. A hasher is aimed at the key type of a filter or sketch, which
 * checks that its keys fit there and decides how they are converted.
 */
#ifndef BB_HASHER_H
#define BB_HASHER_H

#include "pg/key/encoding.h"

#include "core/key/hash.h"

typedef enum BbScheme
{
	BB_SCHEME_NONE, /* the hasher is not aimed */
	BB_SCHEME_XXH3,
	BB_SCHEME_MURMUR,
	BB_SCHEME_PUBLIC /* bitbloom_hash: XXH3 with another seed */
} BbScheme;

/* The commonest keys are hashed where they lie. */
typedef enum BbShortcut
{
	BB_SHORTCUT_NONE,
	BB_SHORTCUT_INTEGER,
	BB_SHORTCUT_MURMUR_INTEGER,
	BB_SHORTCUT_TEXT,
	BB_SHORTCUT_UUID
} BbShortcut;

typedef struct BbHasher
{
	BbKeyType target;
	BbScheme scheme;
	BbShortcut shortcut;
	int unused_bits;		 /* of a Datum that holds one of its integers */
	bool has_other_readings; /* see bb_hash_other_readings */
	bool row_is_checked;	 /* the encoder's current fields have been fitted to the target */
	BbEncoder encoder;
	MemoryContext scratch; /* made when it is first needed */
} BbHasher;

/* In the current memory context. 0A000 for a type or collation that keys cannot have. */
extern void bb_hasher_init(BbHasher *hasher, Oid type, Oid collation);

/*
 * Make the call site's fn_extra: zeroed memory of this size that starts with a hasher for the given
 * argument, or for its elements.
 */
extern void *bb_hasher_attach(FunctionCallInfo fcinfo, int number, bool elements, size_t size);

/* The key type that a filter takes on when this is its first key. */
extern BbKeyType bb_hasher_key_type(BbHasher *hasher, Datum key);

extern void bb_hasher_aim_anew(BbHasher *hasher, const BbKeyType *target, BbScheme scheme);
extern BbHash bb_hash_any_key(BbHasher *hasher, Datum key);

/* Fills an array of hashes, which take two words each for BB_SCHEME_MURMUR. */
extern void bb_hash_keys(BbHasher *hasher, const Datum *keys, size_t count, uint64_t *hashes);

/*
 * An equal key may have been added under another hash: in "classic", a string with or without its
 * trailing spaces; among floats, text as a real or as a double; among bytea, text as its own bytes;
 * and a nested row with fields of other families. For a hasher with has_other_readings that has
 * hashed the key, this lists them, in room for BB_MOST_READINGS, and gives their count. 42804 for a
 * char in "classic", whose readings are endless.
 */
extern int bb_hash_other_readings(BbHasher *hasher, Datum key, BbHash *hashes);

/*
 * For an aimed hasher that has hashed a key without error: true only if, memory aside, no other key
 * of the same SQL type can raise one, in any of its readings. Anonymous records must all come from
 * one ROW expression.
 */
extern bool bb_hasher_cannot_fail(const BbHasher *hasher);

static inline BbHasher *
bb_hasher_of(FunctionCallInfo fcinfo, int number)
{
	if (likely(fcinfo->flinfo->fn_extra != NULL))
		return fcinfo->flinfo->fn_extra;
	return bb_hasher_attach(fcinfo, number, false, sizeof(BbHasher));
}

/* The target must be set. 42804 if the keys do not fit it; for rows, that comes when hashing. */
static inline void
bb_hasher_aim(BbHasher *hasher, const BbKeyType *target, BbScheme scheme)
{
	if (unlikely(hasher->scheme != scheme || !bb_key_type_equal(&hasher->target, target)))
		bb_hasher_aim_anew(hasher, target, scheme);
}

/* As bb_hasher_aim, for adding this key: a target that has had no key takes on its type. */
static inline void
bb_hasher_aim_to_add(BbHasher *hasher, BbKeyType *target, BbScheme scheme, Datum key)
{
	if (unlikely(!bb_key_type_is_set(target)))
		*target = bb_hasher_key_type(hasher, key);
	bb_hasher_aim(hasher, target, scheme);
}

BB_INLINE uint64_t
bb_integer_of_key(const BbHasher *hasher, Datum key)
{
	return (uint64_t) ((int64_t) (key << hasher->unused_bits) >> hasher->unused_bits);
}

/* The hasher must be aimed. It leaves nothing allocated in the caller's context. */
BB_INLINE BbHash
bb_hash_key(BbHasher *hasher, Datum key)
{
	if (likely(hasher->shortcut == BB_SHORTCUT_INTEGER))
		return (BbHash){bb_hash_word(bb_integer_of_key(hasher, key)), 0};
	return bb_hash_any_key(hasher, key);
}

/* The key's hash and then its other ones, in room for 1 + BB_MOST_READINGS. Gives their count. */
static inline int
bb_hash_all_readings(BbHasher *hasher, Datum key, BbHash *hashes)
{
	hashes[0] = bb_hash_key(hasher, key);
	return 1 + (hasher->has_other_readings ? bb_hash_other_readings(hasher, key, hashes + 1) : 0);
}

#endif
