-- bloom: describing a filter, or one that could be built.

CREATE FUNCTION bloom_cardinality(filter bloom) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_cardinality(bloom) IS 'distinct keys, estimated';

CREATE FUNCTION bloom_info(
	filter bloom,
	OUT kind text, OUT key_type text, OUT capacity bigint, OUT fpp double precision,
	OUT layers integer, OUT bits bigint, OUT hashes integer, OUT bytes bigint,
	OUT fill_ratio double precision, OUT estimated_keys bigint,
	OUT estimated_fpp double precision
)
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_info'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_info(bloom) IS 'shape, size and estimates';

CREATE FUNCTION bloom_plan(
	capacity double precision, fpp double precision DEFAULT 0.01, kind text DEFAULT 'blocked',
	OUT kind text, OUT capacity bigint, OUT fpp double precision, OUT bits bigint,
	OUT hashes integer, OUT bytes bigint, OUT bits_per_key double precision, OUT shards bigint
)
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_plan'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_plan(double precision, double precision, text) IS 'what would be built';

CREATE FUNCTION bloom_plan_for_size(
	capacity double precision, bytes double precision, kind text DEFAULT 'blocked',
	OUT kind text, OUT capacity bigint, OUT fpp double precision, OUT bits bigint,
	OUT hashes integer, OUT bytes bigint, OUT bits_per_key double precision, OUT shards bigint
)
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_plan_for_size'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_plan_for_size(double precision, double precision, text) IS
	'the plan with the best rate that fits the budget';
