-- What the planner calls for the operators of all types.

CREATE FUNCTION bitbloom_selectivity(internal, oid, internal, integer) RETURNS double precision
	AS 'MODULE_PATHNAME', 'bb_sql_selectivity'
	LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_selectivity(internal, oid, internal, integer) IS
	'restriction estimator for @>, <@ and &&';

CREATE FUNCTION bitbloom_join_selectivity(internal, oid, internal, smallint, internal)
	RETURNS double precision
	AS 'MODULE_PATHNAME', 'bb_sql_join_selectivity'
	LANGUAGE C STABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_join_selectivity(internal, oid, internal, smallint, internal) IS
	'join estimator for @>, <@ and &&';

CREATE FUNCTION bitbloom_membership_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_membership_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_membership_support(internal) IS
	'planner support: offers the membership scan';

CREATE FUNCTION bitmap_fusion_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fusion_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fusion_support(internal) IS
	'planner support: fuses an expression into one pass';

CREATE FUNCTION bitmap_unnest_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_unnest_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_unnest_support(internal) IS
	'planner support: estimates the rows of unnest';

CREATE FUNCTION bsi_fusion_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_fusion_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_fusion_support(internal) IS
	'planner support: fuses v & bitmap into the call around it';

CREATE FUNCTION bitmap_array_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_array_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_array_support(internal) IS
	'planner support: casts an array operand to a bitmap';

CREATE FUNCTION bitbloom_aggregate_support(internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_aggregate_support'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_aggregate_support(internal) IS
	'planner support: marks an aggregate that can be split for Citus';
