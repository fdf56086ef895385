-- countmin: the type, its casts and its functions.

CREATE TYPE countmin;

CREATE FUNCTION countmin_in(cstring) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_in'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_in(cstring) IS 'text input';

CREATE FUNCTION countmin_out(countmin) RETURNS cstring
	AS 'MODULE_PATHNAME', 'bb_sql_hex_out'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_out(countmin) IS 'text output';

CREATE FUNCTION countmin_recv(internal) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_recv'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_recv(internal) IS 'binary input';

CREATE FUNCTION countmin_send(countmin) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_send'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_send(countmin) IS 'binary output';

-- Left uncompressed out of line, a large value can be read in slices.
CREATE TYPE countmin (
	INPUT = countmin_in, OUTPUT = countmin_out, RECEIVE = countmin_recv, SEND = countmin_send,
	STORAGE = external
);
COMMENT ON TYPE countmin IS 'count-min sketch: how often each key occurred, never too low';

CREATE FUNCTION countmin_from_bytea(bytea) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_from_bytea'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_from_bytea(bytea) IS
	'the value with this binary form, which is checked';

CREATE CAST (bytea AS countmin) WITH FUNCTION countmin_from_bytea(bytea);
COMMENT ON CAST (bytea AS countmin) IS 'from the binary form';

CREATE CAST (countmin AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (countmin AS bytea) IS 'to the binary form';

CREATE FUNCTION countmin_empty(
	epsilon double precision DEFAULT 0.001, delta double precision DEFAULT 0.01
) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_empty'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_empty(double precision, double precision) IS
	'an empty sketch; its first key sets its key type';

CREATE FUNCTION countmin_add(sketch countmin, key anycompatible, weight bigint DEFAULT 1)
	RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_add'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_add(countmin, anycompatible, bigint) IS
	'with the key counted; unchanged for a null key or weight';

CREATE FUNCTION countmin_estimate(sketch countmin, key anycompatible) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_estimate'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_estimate(countmin, anycompatible) IS
	'the key''s total weight, or a little more';

CREATE FUNCTION countmin_sum(countmin, countmin) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_sum'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_sum(countmin, countmin) IS 'implements +';

CREATE OPERATOR + (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_sum, COMMUTATOR = +
);
COMMENT ON OPERATOR + (countmin, countmin) IS 'the merge of sketches of one shape';
