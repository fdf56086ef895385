-- bitmap: the type and its casts.

CREATE TYPE bitmap;

CREATE FUNCTION bitmap_in(cstring) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_in'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_in(cstring) IS 'text input';

CREATE FUNCTION bitmap_out(bitmap) RETURNS cstring
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_out'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_out(bitmap) IS 'text output';

CREATE FUNCTION bitmap_recv(internal) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_recv'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_recv(internal) IS 'binary input';

CREATE FUNCTION bitmap_send(bitmap) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_send'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_send(bitmap) IS 'binary output';

CREATE FUNCTION bitmap_analyze(internal) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_analyze'
	LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_analyze(internal) IS 'gathers statistics on members';

-- Left uncompressed out of line, a large value can be read in slices. As the preferred type, it keeps
-- id <@ '{1,2}' unambiguous beside another extension's operators.
CREATE TYPE bitmap (
	INPUT = bitmap_in, OUTPUT = bitmap_out, RECEIVE = bitmap_recv, SEND = bitmap_send,
	ANALYZE = bitmap_analyze, STORAGE = external, PREFERRED = true
);
COMMENT ON TYPE bitmap IS 'exact compressed set of bigint';

CREATE FUNCTION bitmap_from_bytea(bytea) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_bytea'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_bytea(bytea) IS
	'the bitmap with this binary form, which is checked';

CREATE CAST (bytea AS bitmap) WITH FUNCTION bitmap_from_bytea(bytea);
COMMENT ON CAST (bytea AS bitmap) IS 'from the binary form';

CREATE CAST (bitmap AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (bitmap AS bytea) IS 'to the binary form';

CREATE FUNCTION bitmap_from_array(smallint[]) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_array2'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_array(smallint[]) IS 'the elements that are not null';

CREATE CAST (smallint[] AS bitmap) WITH FUNCTION bitmap_from_array(smallint[]) AS ASSIGNMENT;
COMMENT ON CAST (smallint[] AS bitmap) IS 'the elements that are not null';

CREATE FUNCTION bitmap_from_array(integer[]) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_array4'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_array(integer[]) IS 'the elements that are not null';

CREATE CAST (integer[] AS bitmap) WITH FUNCTION bitmap_from_array(integer[]) AS ASSIGNMENT;
COMMENT ON CAST (integer[] AS bitmap) IS 'the elements that are not null';

CREATE FUNCTION bitmap_from_array(bigint[]) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_array8'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_array(bigint[]) IS 'the elements that are not null';

CREATE CAST (bigint[] AS bitmap) WITH FUNCTION bitmap_from_array(bigint[]) AS ASSIGNMENT;
COMMENT ON CAST (bigint[] AS bitmap) IS 'the elements that are not null';

CREATE FUNCTION bitmap_from_jsonb(jsonb) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_jsonb'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_jsonb(jsonb) IS 'the whole numbers of an array';

CREATE CAST (jsonb AS bitmap) WITH FUNCTION bitmap_from_jsonb(jsonb) AS ASSIGNMENT;
COMMENT ON CAST (jsonb AS bitmap) IS 'the whole numbers of an array';

CREATE FUNCTION bitmap_to_integer_array(bitmap) RETURNS integer[]
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_to_array4'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_to_integer_array(bitmap) IS 'the members, ascending';

CREATE CAST (bitmap AS integer[]) WITH FUNCTION bitmap_to_integer_array(bitmap);
COMMENT ON CAST (bitmap AS integer[]) IS 'the members, ascending';

CREATE FUNCTION bitmap_to_bigint_array(bitmap) RETURNS bigint[]
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_to_array8'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_to_bigint_array(bitmap) IS 'the members, ascending';

CREATE CAST (bitmap AS bigint[]) WITH FUNCTION bitmap_to_bigint_array(bitmap);
COMMENT ON CAST (bitmap AS bigint[]) IS 'the members, ascending';

CREATE FUNCTION bitmap_from_range(int8range) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_range'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_range(int8range) IS 'the ids in the range';

CREATE CAST (int8range AS bitmap) WITH FUNCTION bitmap_from_range(int8range) AS ASSIGNMENT;
COMMENT ON CAST (int8range AS bitmap) IS 'the ids in the range';

CREATE FUNCTION bitmap_from_multirange(int8multirange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_from_multirange'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_from_multirange(int8multirange) IS 'the ids in the ranges';

CREATE CAST (int8multirange AS bitmap) WITH FUNCTION bitmap_from_multirange(int8multirange) AS ASSIGNMENT;
COMMENT ON CAST (int8multirange AS bitmap) IS 'the ids in the ranges';

CREATE FUNCTION bitmap_to_multirange(bitmap) RETURNS int8multirange
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_to_multirange'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_to_multirange(bitmap) IS 'the runs of members';

CREATE CAST (bitmap AS int8multirange) WITH FUNCTION bitmap_to_multirange(bitmap);
COMMENT ON CAST (bitmap AS int8multirange) IS 'the runs of members';

CREATE FUNCTION bitmap_import(bytes bytea, format text) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_import'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_import(bytea, text) IS 'reads another system''s bytes';

CREATE FUNCTION bitmap_export(b bitmap, format text) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_export'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_export(bitmap, text) IS 'writes another system''s bytes';
