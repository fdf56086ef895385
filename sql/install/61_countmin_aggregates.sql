-- countmin: aggregates.

CREATE FUNCTION countmin_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION countmin_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_keep_serialized'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_deserialize(bytea, internal) IS 'aggregate support: deserializes';

CREATE FUNCTION countmin_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION countmin_final(internal) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_final(internal) IS 'aggregate support: the sketch';

CREATE FUNCTION countmin_agg_final(internal) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_agg_final(internal) IS
	'aggregate support: the sketch, which has its shape even over no rows';

CREATE FUNCTION countmin_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible) IS 'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(key anycompatible) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_agg_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible) IS 'a sketch of how often each key occurs';

CREATE FUNCTION countmin_agg_step(internal, anycompatible, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible, bigint) IS
	'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(key anycompatible, weight bigint) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_agg_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible, bigint) IS 'a sketch of each key''s total weight';

CREATE FUNCTION countmin_agg_step(
	internal, anycompatible, bigint, double precision, double precision
) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible, bigint, double precision, double precision) IS
	'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(
	key anycompatible, weight bigint, epsilon double precision, delta double precision
) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_agg_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible, bigint, double precision, double precision) IS
	'a sketch with these error bounds';

CREATE FUNCTION countmin_sum_step(internal, countmin) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_sum_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION countmin_sum_step(internal, countmin) IS 'aggregate support: merges';

CREATE AGGREGATE countmin_sum_agg(sketch countmin) (
	SFUNC = countmin_sum_step, STYPE = internal, SSPACE = 110000, FINALFUNC = countmin_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_sum_agg(countmin) IS 'the merge of sketches of one shape';
