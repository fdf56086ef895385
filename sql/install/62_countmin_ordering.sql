-- countmin: comparison of the bytes, and the operator classes.

CREATE FUNCTION countmin_eq(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_eq'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_eq(countmin, countmin) IS 'has the same bytes';

CREATE OPERATOR = (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (countmin, countmin) IS 'has the same bytes';

CREATE FUNCTION countmin_ne(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_ne'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_ne(countmin, countmin) IS 'has other bytes';

CREATE OPERATOR <> (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (countmin, countmin) IS 'has other bytes';

CREATE FUNCTION countmin_lt(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_lt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_lt(countmin, countmin) IS 'sorts before';

CREATE OPERATOR < (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (countmin, countmin) IS 'sorts before';

CREATE FUNCTION countmin_le(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_le'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_le(countmin, countmin) IS 'does not sort after';

CREATE OPERATOR <= (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (countmin, countmin) IS 'does not sort after';

CREATE FUNCTION countmin_gt(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_gt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_gt(countmin, countmin) IS 'sorts after';

CREATE OPERATOR > (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (countmin, countmin) IS 'sorts after';

CREATE FUNCTION countmin_ge(countmin, countmin) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_ge'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_ge(countmin, countmin) IS 'does not sort before';

CREATE OPERATOR >= (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (countmin, countmin) IS 'does not sort before';

CREATE FUNCTION countmin_cmp(countmin, countmin) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_cmp'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_cmp(countmin, countmin) IS 'compares as the binary forms would';

CREATE OPERATOR CLASS countmin_ops DEFAULT FOR TYPE countmin USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 countmin_cmp(countmin, countmin);
COMMENT ON OPERATOR CLASS countmin_ops USING btree IS 'by bytes, in order';
COMMENT ON OPERATOR FAMILY countmin_ops USING btree IS 'by bytes, in order';

CREATE FUNCTION countmin_hash(countmin) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_hash'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_hash(countmin) IS 'hash of the bytes';

CREATE FUNCTION countmin_hash_extended(countmin, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_sealed_hash_extended'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_hash_extended(countmin, bigint) IS 'seeded hash of the bytes';

CREATE OPERATOR CLASS countmin_ops DEFAULT FOR TYPE countmin USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 countmin_hash(countmin),
	FUNCTION 2 countmin_hash_extended(countmin, bigint);
COMMENT ON OPERATOR CLASS countmin_ops USING hash IS 'by bytes';
COMMENT ON OPERATOR FAMILY countmin_ops USING hash IS 'by bytes';
