-- bsi: the type and its casts.

CREATE TYPE bsi;

CREATE FUNCTION bsi_in(cstring) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_in'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_in(cstring) IS 'text input';

CREATE FUNCTION bsi_out(bsi) RETURNS cstring
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_out'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_out(bsi) IS 'text output';

CREATE FUNCTION bsi_recv(internal) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_recv'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_recv(internal) IS 'binary input';

CREATE FUNCTION bsi_send(bsi) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_send'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_send(bsi) IS 'binary output';

-- Left uncompressed out of line, a large value can be read in slices.
CREATE TYPE bsi (
	INPUT = bsi_in, OUTPUT = bsi_out, RECEIVE = bsi_recv, SEND = bsi_send,
	STORAGE = external
);
COMMENT ON TYPE bsi IS 'bit-sliced index: an exact number for each id';

CREATE FUNCTION bsi_from_bytea(bytea) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_from_bytea'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_from_bytea(bytea) IS
	'the value with this binary form, which is checked';

CREATE CAST (bytea AS bsi) WITH FUNCTION bsi_from_bytea(bytea);
COMMENT ON CAST (bytea AS bsi) IS 'from the binary form';

CREATE CAST (bsi AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (bsi AS bytea) IS 'to the binary form';
