-- bitmap: aggregates. SSPACE is the size of a small group, which lets many of them be hashed.

CREATE FUNCTION bitmap_fold_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bitmap_fold_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_keep_serialized'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_deserialize(bytea, internal) IS 'aggregate support: deserializes';

CREATE FUNCTION bitmap_fold_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bitmap_fold_final(internal) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_final(internal) IS 'aggregate support: the set';

CREATE FUNCTION bitmap_fold_cardinality(internal) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_cardinality'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_cardinality(internal) IS 'aggregate support: the count';

CREATE FUNCTION bitmap_and_final(internal) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_final'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_and_final(internal) IS 'aggregate support: the set, or null for no rows';

CREATE FUNCTION bitmap_and_final_cardinality(internal) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_and_final_cardinality(internal) IS
	'aggregate support: the count, or null for no rows';

CREATE FUNCTION bitmap_agg_step(internal, smallint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step2'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_agg_step(internal, smallint) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id smallint) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(smallint) IS 'the set of ids';

CREATE FUNCTION bitmap_agg_step(internal, integer) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step4'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_agg_step(internal, integer) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id integer) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(integer) IS 'the set of ids';

CREATE FUNCTION bitmap_agg_step(internal, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step8'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_agg_step(internal, bigint) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id bigint) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(bigint) IS 'the set of ids';

CREATE FUNCTION bitmap_agg_step(internal, numeric) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step_numeric'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_agg_step(internal, numeric) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id numeric) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(numeric) IS 'the set of ids, which must be whole numbers';

CREATE FUNCTION bitmap_and_step(internal, bitmap) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_and_step(internal, bitmap) IS 'aggregate support: adds a set';

CREATE AGGREGATE bitmap_and_agg(b bitmap) (
	SFUNC = bitmap_and_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_and_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_and_agg(bitmap) IS 'the intersection of the sets';

CREATE AGGREGATE bitmap_and_cardinality_agg(b bitmap) (
	SFUNC = bitmap_and_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_and_final_cardinality,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_and_cardinality_agg(bitmap) IS
	'what the planner fuses the count of bitmap_and_agg into';

CREATE FUNCTION bitmap_or_step(internal, bitmap) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_or_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_or_step(internal, bitmap) IS 'aggregate support: adds a set';

CREATE AGGREGATE bitmap_or_agg(b bitmap) (
	SFUNC = bitmap_or_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_or_agg(bitmap) IS 'the union of the sets';

CREATE AGGREGATE bitmap_or_cardinality_agg(b bitmap) (
	SFUNC = bitmap_or_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_fold_cardinality,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_or_cardinality_agg(bitmap) IS
	'what the planner fuses the count of bitmap_or_agg into';

CREATE FUNCTION bitmap_xor_step(internal, bitmap) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_xor_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_xor_step(internal, bitmap) IS 'aggregate support: adds a set';

CREATE AGGREGATE bitmap_xor_agg(b bitmap) (
	SFUNC = bitmap_xor_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_xor_agg(bitmap) IS 'the symmetric difference of the sets';

CREATE AGGREGATE bitmap_xor_cardinality_agg(b bitmap) (
	SFUNC = bitmap_xor_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_fold_cardinality,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_xor_cardinality_agg(bitmap) IS
	'what the planner fuses the count of bitmap_xor_agg into';

CREATE FUNCTION bitmap_at_least_step(internal, bitmap, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_at_least_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_at_least_step(internal, bitmap, bigint) IS
	'aggregate support: adds a set';

CREATE AGGREGATE bitmap_at_least_agg(b bitmap, k bigint) (
	SFUNC = bitmap_at_least_step, STYPE = internal, SSPACE = 512, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_at_least_agg(bitmap, bigint) IS
	'the ids that are in at least k of the sets';

CREATE FUNCTION bitmap_segment_step(internal, text, bitmap, text) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_segment_step(internal, text, bitmap, text) IS
	'aggregate support: adds a tagged set';

CREATE FUNCTION bitmap_segment_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_segment_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bitmap_segment_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_combine'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_segment_combine(internal, internal) IS 'aggregate support: combines';

CREATE FUNCTION bitmap_segment_final(internal) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_final'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_segment_final(internal) IS 'aggregate support: the set';

CREATE FUNCTION bitmap_segment_cardinality(internal) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_cardinality'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_segment_cardinality(internal) IS 'aggregate support: the count';

CREATE AGGREGATE bitmap_segment_agg(tag text, b bitmap, formula text) (
	SFUNC = bitmap_segment_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bitmap_segment_final,
	COMBINEFUNC = bitmap_segment_combine, SERIALFUNC = bitmap_segment_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_segment_agg(text, bitmap, text) IS 'the formula over tagged sets';

CREATE AGGREGATE bitmap_segment_cardinality_agg(tag text, b bitmap, formula text) (
	SFUNC = bitmap_segment_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bitmap_segment_cardinality,
	COMBINEFUNC = bitmap_segment_combine, SERIALFUNC = bitmap_segment_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_segment_cardinality_agg(text, bitmap, text) IS
	'what the planner fuses the count of bitmap_segment_agg into';

CREATE FUNCTION bitmap_segment_step(internal, text, bitmap, text, boolean) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_segment_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE SUPPORT bitbloom_aggregate_support;
COMMENT ON FUNCTION bitmap_segment_step(internal, text, bitmap, text, boolean) IS
	'aggregate support: adds a tagged set';

CREATE AGGREGATE bitmap_segment_agg(tag text, b bitmap, formula text, missing_ok boolean) (
	SFUNC = bitmap_segment_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bitmap_segment_final,
	COMBINEFUNC = bitmap_segment_combine, SERIALFUNC = bitmap_segment_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_segment_agg(text, bitmap, text, boolean) IS
	'the formula over tagged sets; with missing_ok, a tag that no row has is the empty set';

CREATE AGGREGATE bitmap_segment_cardinality_agg(tag text, b bitmap, formula text, missing_ok boolean) (
	SFUNC = bitmap_segment_step, STYPE = internal, SSPACE = 2048, FINALFUNC = bitmap_segment_cardinality,
	COMBINEFUNC = bitmap_segment_combine, SERIALFUNC = bitmap_segment_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_segment_cardinality_agg(text, bitmap, text, boolean) IS
	'what the planner fuses the count of bitmap_segment_agg into';
