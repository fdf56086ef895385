-- bsi: aggregates. SSPACE is the size of a small group, which lets many of them be hashed.

CREATE FUNCTION bsi_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bsi_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bsi_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bsi_final(internal) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bsi_final(internal) IS 'aggregate support: the map';

CREATE FUNCTION bsi_agg_step(internal, bigint, smallint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_agg_step2'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bsi_agg_step(internal, bigint, smallint) IS 'aggregate support: adds a value';

CREATE AGGREGATE bsi_agg(id bigint, value smallint) (
	SFUNC = bsi_agg_step, STYPE = internal, SSPACE = 256, FINALFUNC = bsi_final,
	COMBINEFUNC = bsi_combine, SERIALFUNC = bsi_serialize, DESERIALFUNC = bitmap_fold_deserialize,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bsi_agg(bigint, smallint) IS 'the sum of the values of each id';

CREATE FUNCTION bsi_agg_step(internal, bigint, integer) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_agg_step4'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bsi_agg_step(internal, bigint, integer) IS 'aggregate support: adds a value';

CREATE AGGREGATE bsi_agg(id bigint, value integer) (
	SFUNC = bsi_agg_step, STYPE = internal, SSPACE = 256, FINALFUNC = bsi_final,
	COMBINEFUNC = bsi_combine, SERIALFUNC = bsi_serialize, DESERIALFUNC = bitmap_fold_deserialize,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bsi_agg(bigint, integer) IS 'the sum of the values of each id';

CREATE FUNCTION bsi_agg_step(internal, bigint, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_agg_step8'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bsi_agg_step(internal, bigint, bigint) IS 'aggregate support: adds a value';

CREATE AGGREGATE bsi_agg(id bigint, value bigint) (
	SFUNC = bsi_agg_step, STYPE = internal, SSPACE = 256, FINALFUNC = bsi_final,
	COMBINEFUNC = bsi_combine, SERIALFUNC = bsi_serialize, DESERIALFUNC = bitmap_fold_deserialize,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bsi_agg(bigint, bigint) IS 'the sum of the values of each id';

CREATE FUNCTION bsi_agg_step(internal, bigint, numeric) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_agg_step_numeric'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bsi_agg_step(internal, bigint, numeric) IS 'aggregate support: adds a value';

CREATE AGGREGATE bsi_agg(id bigint, value numeric) (
	SFUNC = bsi_agg_step, STYPE = internal, SSPACE = 256, FINALFUNC = bsi_final,
	COMBINEFUNC = bsi_combine, SERIALFUNC = bsi_serialize, DESERIALFUNC = bitmap_fold_deserialize,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bsi_agg(bigint, numeric) IS 'the sum of the values of each id';

CREATE FUNCTION bsi_sum_step(internal, bsi) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_sum_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bsi_sum_step(internal, bsi) IS 'aggregate support: adds a map';

CREATE AGGREGATE bsi_sum_agg(v bsi) (
	SFUNC = bsi_sum_step, STYPE = internal, SSPACE = 1024, FINALFUNC = bsi_final,
	COMBINEFUNC = bsi_combine, SERIALFUNC = bsi_serialize, DESERIALFUNC = bitmap_fold_deserialize,
	PARALLEL = SAFE
);
COMMENT ON AGGREGATE bsi_sum_agg(bsi) IS 'the sum of the maps, by id';
