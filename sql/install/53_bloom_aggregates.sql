-- bloom: aggregates. SSPACE is the size of a small group, which lets many of them be hashed.

CREATE FUNCTION bloom_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_keep_serialized'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_deserialize(bytea, internal) IS 'aggregate support: deserializes';

CREATE FUNCTION bloom_agg_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bloom_agg_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bloom_agg_final(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_final(internal) IS 'aggregate support: the filter';

CREATE FUNCTION bloom_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible) IS 'aggregate support: adds a key';

CREATE AGGREGATE bloom_agg(key anycompatible) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 272, FINALFUNC = bloom_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible) IS 'a filter of the keys, sized to fit them';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, double precision) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, double precision) IS
	'aggregate support: adds a key';

CREATE AGGREGATE bloom_agg(key anycompatible, capacity double precision) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 272, FINALFUNC = bloom_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, double precision) IS
	'a filter of the keys, sized for the capacity';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, double precision, double precision)
	RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, double precision, double precision) IS
	'aggregate support: adds a key';

CREATE AGGREGATE bloom_agg(key anycompatible, capacity double precision, fpp double precision) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 272, FINALFUNC = bloom_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, double precision, double precision) IS
	'a filter of the keys, with this false-positive rate';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, double precision, double precision, text)
	RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible, double precision, double precision, text) IS
	'aggregate support: adds a key';

CREATE AGGREGATE bloom_agg(
	key anycompatible, capacity double precision, fpp double precision, kind text
) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 272, FINALFUNC = bloom_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible, double precision, double precision, text) IS
	'a filter of the keys, of this kind';

CREATE FUNCTION bloom_fold_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_fold_write'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_fold_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bloom_or_step(internal, bloom) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_or_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_or_step(internal, bloom) IS 'aggregate support: unites';

CREATE FUNCTION bloom_or_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_or_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_or_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bloom_or_final(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_fold_write'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_or_final(internal) IS 'aggregate support: the union';

CREATE AGGREGATE bloom_or_agg(filter bloom) (
	SFUNC = bloom_or_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bloom_or_final,
	COMBINEFUNC = bloom_or_combine, SERIALFUNC = bloom_fold_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_or_agg(bloom) IS 'holds every key that is in any of the filters';

CREATE FUNCTION bloom_and_step(internal, bloom) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_and_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bloom_and_step(internal, bloom) IS 'aggregate support: intersects';

CREATE FUNCTION bloom_and_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_and_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_and_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bloom_and_final(internal) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_and_final'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_and_final(internal) IS
	'aggregate support: the intersection, or null for no rows';

CREATE AGGREGATE bloom_and_agg(filter bloom) (
	SFUNC = bloom_and_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bloom_and_final,
	COMBINEFUNC = bloom_and_combine, SERIALFUNC = bloom_fold_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_and_agg(bloom) IS 'holds every key that is in all of the filters';
