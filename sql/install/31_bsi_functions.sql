-- bsi: operators and questions. The planner turns f(v & bitmap) into f_within(v, bitmap).

CREATE FUNCTION bsi_add(bsi, bsi) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_add'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_add(bsi, bsi) IS 'implements +';

CREATE OPERATOR + (LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_add, COMMUTATOR = +);
COMMENT ON OPERATOR + (bsi, bsi) IS 'the sum for each id of either';

CREATE FUNCTION bsi_subtract(bsi, bsi) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_subtract'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_subtract(bsi, bsi) IS 'implements -';

CREATE OPERATOR - (LEFTARG = bsi, RIGHTARG = bsi, FUNCTION = bsi_subtract);
COMMENT ON OPERATOR - (bsi, bsi) IS 'the difference for each id of either';

CREATE FUNCTION bsi_and(bsi, bitmap) RETURNS bsi
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_and'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_and(bsi, bitmap) IS 'implements &';

CREATE OPERATOR & (LEFTARG = bsi, RIGHTARG = bitmap, FUNCTION = bsi_and);
COMMENT ON OPERATOR & (bsi, bitmap) IS 'the map for those ids only';

CREATE FUNCTION bsi_ids(v bsi) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_ids'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_ids(bsi) IS 'the ids';

CREATE FUNCTION bsi_ids_within(bsi, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_ids'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_ids_within(bsi, bitmap) IS 'what the planner fuses bsi_ids and & into';

CREATE FUNCTION bsi_get(v bsi, id bigint) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_get'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_get(bsi, bigint) IS 'the id''s value, or null';

CREATE FUNCTION bsi_get_within(bsi, bigint, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_get'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_get_within(bsi, bigint, bitmap) IS
	'what the planner fuses bsi_get and & into';

CREATE FUNCTION bsi_where(v bsi, range numrange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_where'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_where(bsi, numrange) IS 'the ids whose value is in the range';

CREATE FUNCTION bsi_where_within(bsi, numrange, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_where'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_where_within(bsi, numrange, bitmap) IS
	'what the planner fuses bsi_where and & into';

CREATE FUNCTION bsi_sum(v bsi) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_sum'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_sum(bsi) IS 'the sum of the values';

CREATE FUNCTION bsi_sum_within(bsi, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_sum'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_sum_within(bsi, bitmap) IS 'what the planner fuses bsi_sum and & into';

CREATE FUNCTION bsi_avg(v bsi) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_avg'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_avg(bsi) IS 'the mean of the values';

CREATE FUNCTION bsi_avg_within(bsi, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_avg'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_avg_within(bsi, bitmap) IS 'what the planner fuses bsi_avg and & into';

CREATE FUNCTION bsi_min(v bsi) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_min'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_min(bsi) IS 'the least value';

CREATE FUNCTION bsi_min_within(bsi, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_min'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_min_within(bsi, bitmap) IS 'what the planner fuses bsi_min and & into';

CREATE FUNCTION bsi_max(v bsi) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_max'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_max(bsi) IS 'the greatest value';

CREATE FUNCTION bsi_max_within(bsi, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_max'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_max_within(bsi, bitmap) IS 'what the planner fuses bsi_max and & into';

CREATE FUNCTION bsi_percentile(v bsi, fraction double precision) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_percentile'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_percentile(bsi, double precision) IS
	'the first value at or past this fraction of all, in order';

CREATE FUNCTION bsi_percentile_within(bsi, double precision, bitmap) RETURNS numeric
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_percentile'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_percentile_within(bsi, double precision, bitmap) IS
	'what the planner fuses bsi_percentile and & into';

CREATE FUNCTION bsi_top(v bsi, n bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_top'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_top(bsi, bigint) IS 'the n ids with the greatest values';

CREATE FUNCTION bsi_top_within(bsi, bigint, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_top'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_top_within(bsi, bigint, bitmap) IS
	'what the planner fuses bsi_top and & into';

CREATE FUNCTION bsi_bottom(v bsi, n bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_bottom'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION bsi_bottom(bsi, bigint) IS 'the n ids with the least values';

CREATE FUNCTION bsi_bottom_within(bsi, bigint, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_bottom'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_bottom_within(bsi, bigint, bitmap) IS
	'what the planner fuses bsi_bottom and & into';

CREATE FUNCTION unnest(v bsi) RETURNS TABLE (id bigint, value numeric)
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_unnest'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bsi_fusion_support;
COMMENT ON FUNCTION unnest(bsi) IS 'the ids and their values, by id';

CREATE FUNCTION bsi_unnest_within(bsi, bitmap) RETURNS TABLE (id bigint, value numeric)
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_unnest'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_unnest_within(bsi, bitmap) IS 'what the planner fuses unnest and & into';

CREATE FUNCTION bsi_where_cardinality(bsi, numrange) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_where_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_where_cardinality(bsi, numrange) IS
	'what the planner fuses the count of bsi_where into';

CREATE FUNCTION bsi_where_cardinality(bsi, numrange, bitmap) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bsi_where_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bsi_where_cardinality(bsi, numrange, bitmap) IS
	'what the planner fuses the count of bsi_where into';
