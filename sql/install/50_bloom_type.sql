-- bloom: the type, its casts and Guava's form.

CREATE TYPE bloom;

CREATE FUNCTION bloom_in(cstring) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_in'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_in(cstring) IS 'text input';

CREATE FUNCTION bloom_out(bloom) RETURNS cstring
	AS 'MODULE_PATHNAME', 'bb_sql_hex_out'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_out(bloom) IS 'text output';

CREATE FUNCTION bloom_recv(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_recv'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_recv(internal) IS 'binary input';

CREATE FUNCTION bloom_send(bloom) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_send'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_send(bloom) IS 'binary output';

-- Left uncompressed out of line, a large value can be read in slices.
CREATE TYPE bloom (
	INPUT = bloom_in, OUTPUT = bloom_out, RECEIVE = bloom_recv, SEND = bloom_send,
	STORAGE = external
);
COMMENT ON TYPE bloom IS
	'filter over keys of any type: it never loses one, and admits a few others';

CREATE FUNCTION bloom_from_bytea(bytea) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_from_bytea'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_from_bytea(bytea) IS 'the value with this binary form, which is checked';

CREATE CAST (bytea AS bloom) WITH FUNCTION bloom_from_bytea(bytea);
COMMENT ON CAST (bytea AS bloom) IS 'from the binary form';

CREATE CAST (bloom AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (bloom AS bytea) IS 'to the binary form';

CREATE FUNCTION bloom_to_guava(filter bloom, funnel text) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_to_guava'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_to_guava(bloom, text) IS
	'a classic filter as Guava''s BloomFilter.writeTo would write it';

CREATE FUNCTION bloom_from_guava(bytes bytea, funnel text) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_from_guava'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_from_guava(bytea, text) IS
	'a classic filter from the bytes of Guava''s BloomFilter.writeTo';
