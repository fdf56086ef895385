-- bsi: comparison of the ids and numbers, and the operator classes.

CREATE FUNCTION bsi_eq(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_eq'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_eq(bsi, bsi) IS 'has the same ids and numbers';

CREATE OPERATOR = (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bsi, bsi) IS 'has the same ids and numbers';

CREATE FUNCTION bsi_ne(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_ne'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_ne(bsi, bsi) IS 'has other ids or numbers';

CREATE OPERATOR <> (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bsi, bsi) IS 'has other ids or numbers';

CREATE FUNCTION bsi_lt(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_lt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_lt(bsi, bsi) IS 'sorts before';

CREATE OPERATOR < (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bsi, bsi) IS 'sorts before';

CREATE FUNCTION bsi_le(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_le'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_le(bsi, bsi) IS 'does not sort after';

CREATE OPERATOR <= (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bsi, bsi) IS 'does not sort after';

CREATE FUNCTION bsi_gt(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_gt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_gt(bsi, bsi) IS 'sorts after';

CREATE OPERATOR > (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bsi, bsi) IS 'sorts after';

CREATE FUNCTION bsi_ge(bsi, bsi) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_ge'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_ge(bsi, bsi) IS 'does not sort before';

CREATE OPERATOR >= (
	LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bsi, bsi) IS 'does not sort before';

CREATE FUNCTION bsi_cmp(bsi, bsi) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_cmp'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_cmp(bsi, bsi) IS 'compares as the lists of pairs would';

CREATE OPERATOR CLASS bsi_ops DEFAULT FOR TYPE bsi USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 bsi_cmp(bsi, bsi);
COMMENT ON OPERATOR CLASS bsi_ops USING btree IS 'by pairs, in order';
COMMENT ON OPERATOR FAMILY bsi_ops USING btree IS 'by pairs, in order';

CREATE FUNCTION bsi_hash(bsi) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_hash'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_hash(bsi) IS 'hash of the pairs';

CREATE FUNCTION bsi_hash_extended(bsi, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_hash_extended'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_hash_extended(bsi, bigint) IS 'seeded hash of the pairs';

CREATE OPERATOR CLASS bsi_ops DEFAULT FOR TYPE bsi USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 bsi_hash(bsi),
	FUNCTION 2 bsi_hash_extended(bsi, bigint);
COMMENT ON OPERATOR CLASS bsi_ops USING hash IS 'by pairs';
COMMENT ON OPERATOR FAMILY bsi_ops USING hash IS 'by pairs';
