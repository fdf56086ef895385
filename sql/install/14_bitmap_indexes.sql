-- bitmap: comparison, and the operator classes.

CREATE FUNCTION bitmap_eq(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_eq'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_eq(bitmap, bitmap) IS 'has the same members';

CREATE OPERATOR = (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bitmap, bitmap) IS 'has the same members';

CREATE FUNCTION bitmap_ne(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_ne'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_ne(bitmap, bitmap) IS 'has other members';

CREATE OPERATOR <> (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bitmap, bitmap) IS 'has other members';

CREATE FUNCTION bitmap_lt(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_lt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_lt(bitmap, bitmap) IS 'sorts before';

CREATE OPERATOR < (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bitmap, bitmap) IS 'sorts before';

CREATE FUNCTION bitmap_le(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_le'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_le(bitmap, bitmap) IS 'does not sort after';

CREATE OPERATOR <= (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bitmap, bitmap) IS 'does not sort after';

CREATE FUNCTION bitmap_gt(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gt(bitmap, bitmap) IS 'sorts after';

CREATE OPERATOR > (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bitmap, bitmap) IS 'sorts after';

CREATE FUNCTION bitmap_ge(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_ge'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_ge(bitmap, bitmap) IS 'does not sort before';

CREATE OPERATOR >= (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bitmap, bitmap) IS 'does not sort before';

CREATE FUNCTION bitmap_cmp(bitmap, bitmap) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_cmp'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_cmp(bitmap, bitmap) IS 'compares as the sorted arrays of members would';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 bitmap_cmp(bitmap, bitmap);
COMMENT ON OPERATOR CLASS bitmap_ops USING btree IS 'by members, in order';
COMMENT ON OPERATOR FAMILY bitmap_ops USING btree IS 'by members, in order';

CREATE FUNCTION bitmap_hash(bitmap) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_hash'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_hash(bitmap) IS 'hash of the members';

CREATE FUNCTION bitmap_hash_extended(bitmap, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_hash_extended'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_hash_extended(bitmap, bigint) IS 'seeded hash of the members';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 bitmap_hash(bitmap),
	FUNCTION 2 bitmap_hash_extended(bitmap, bigint);
COMMENT ON OPERATOR CLASS bitmap_ops USING hash IS 'by members';
COMMENT ON OPERATOR FAMILY bitmap_ops USING hash IS 'by members';

CREATE FUNCTION bitmap_gin_extract_value(bitmap, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_extract_value'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_extract_value(bitmap, internal, internal) IS
	'GIN support: the entries of a row';

CREATE FUNCTION bitmap_gin_extract_query(bitmap, internal, smallint, internal, internal, internal, internal)
	RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_extract_query'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_extract_query(bitmap, internal, smallint, internal, internal, internal, internal) IS
	'GIN support: the keys of a search';

CREATE FUNCTION bitmap_gin_compare_partial(bigint, bigint, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_compare_partial'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_compare_partial(bigint, bigint, smallint, internal) IS
	'GIN support: matches an entry against a large set';

CREATE FUNCTION bitmap_gin_consistent(internal, smallint, bitmap, integer, internal, internal, internal)
	RETURNS "char"
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_consistent'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_consistent(internal, smallint, bitmap, integer, internal, internal, internal) IS
	'GIN support: whether a row matches';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING gin AS
	STORAGE bigint,
	OPERATOR 1 &&,
	OPERATOR 2 @> (bitmap, smallint),
	OPERATOR 3 @>,
	OPERATOR 4 @> (bitmap, integer),
	OPERATOR 8 @> (bitmap, bigint),
	FUNCTION 1 btint8cmp(bigint, bigint),
	FUNCTION 2 bitmap_gin_extract_value(bitmap, internal, internal),
	FUNCTION 3 bitmap_gin_extract_query(bitmap, internal, smallint, internal, internal, internal, internal),
	FUNCTION 5 bitmap_gin_compare_partial(bigint, bigint, smallint, internal),
	FUNCTION 6 bitmap_gin_consistent(internal, smallint, bitmap, integer, internal, internal, internal);
COMMENT ON OPERATOR CLASS bitmap_ops USING gin IS 'an entry for each member';
COMMENT ON OPERATOR FAMILY bitmap_ops USING gin IS 'an entry for each member';
