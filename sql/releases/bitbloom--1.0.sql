\echo Use "CREATE EXTENSION bitbloom" to load this file. \quit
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

-- Left uncompressed out of line, a large value can be read in slices.
CREATE TYPE bitmap (
	INPUT = bitmap_in, OUTPUT = bitmap_out, RECEIVE = bitmap_recv, SEND = bitmap_send,
	ANALYZE = bitmap_analyze, STORAGE = external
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
-- bitmap: set operators and tests.

CREATE FUNCTION bitmap_and(bitmap, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_and(bitmap, bitmap) IS 'intersection';

CREATE OPERATOR & (LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_and, COMMUTATOR = &);
COMMENT ON OPERATOR & (bitmap, bitmap) IS 'intersection';

CREATE FUNCTION bitmap_or(bitmap, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_or'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_or(bitmap, bitmap) IS 'union';

CREATE OPERATOR | (LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_or, COMMUTATOR = |);
COMMENT ON OPERATOR | (bitmap, bitmap) IS 'union';

CREATE FUNCTION bitmap_xor(bitmap, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_xor'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_xor(bitmap, bitmap) IS 'symmetric difference';

CREATE OPERATOR # (LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_xor, COMMUTATOR = #);
COMMENT ON OPERATOR # (bitmap, bitmap) IS 'symmetric difference';

CREATE FUNCTION bitmap_and_not(bitmap, bitmap) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_not'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_and_not(bitmap, bitmap) IS 'difference';

CREATE OPERATOR - (LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_and_not);
COMMENT ON OPERATOR - (bitmap, bitmap) IS 'difference';

-- anyrange, because an operator on int8range would capture '[1,10)' - int8range(1, 2).

CREATE FUNCTION bitmap_and(bitmap, anyrange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_range'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_and(bitmap, anyrange) IS 'intersection with a range';

CREATE OPERATOR & (LEFTARG = bitmap, RIGHTARG = anyrange, FUNCTION = bitmap_and);
COMMENT ON OPERATOR & (bitmap, anyrange) IS 'intersection with a range';

CREATE FUNCTION bitmap_or(bitmap, anyrange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_or_range'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_or(bitmap, anyrange) IS 'union with a range';

CREATE OPERATOR | (LEFTARG = bitmap, RIGHTARG = anyrange, FUNCTION = bitmap_or);
COMMENT ON OPERATOR | (bitmap, anyrange) IS 'union with a range';

CREATE FUNCTION bitmap_xor(bitmap, anyrange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_xor_range'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_xor(bitmap, anyrange) IS 'symmetric difference with a range';

CREATE OPERATOR # (LEFTARG = bitmap, RIGHTARG = anyrange, FUNCTION = bitmap_xor);
COMMENT ON OPERATOR # (bitmap, anyrange) IS 'symmetric difference with a range';

CREATE FUNCTION bitmap_and_not(bitmap, anyrange) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_not_range'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_and_not(bitmap, anyrange) IS 'difference with a range';

CREATE OPERATOR - (LEFTARG = bitmap, RIGHTARG = anyrange, FUNCTION = bitmap_and_not);
COMMENT ON OPERATOR - (bitmap, anyrange) IS 'difference with a range';

CREATE FUNCTION bitmap_or(bitmap, bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_or_id'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_or(bitmap, bigint) IS 'with the id added';

CREATE OPERATOR | (LEFTARG = bitmap, RIGHTARG = bigint, FUNCTION = bitmap_or);
COMMENT ON OPERATOR | (bitmap, bigint) IS 'with the id added';

CREATE FUNCTION bitmap_and_not(bitmap, bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_not_id'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_and_not(bitmap, bigint) IS 'with the id removed';

CREATE OPERATOR - (LEFTARG = bitmap, RIGHTARG = bigint, FUNCTION = bitmap_and_not);
COMMENT ON OPERATOR - (bitmap, bigint) IS 'with the id removed';

CREATE FUNCTION bitmap_add(b bitmap, id bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_add'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_add(bitmap, bigint) IS 'with the id added; unchanged for a null id';

CREATE FUNCTION bitmap_remove(b bitmap, id bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_remove'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_remove(bitmap, bigint) IS 'with the id removed; unchanged for a null id';

CREATE FUNCTION bitmap_cardinality(b bitmap) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_cardinality(bitmap) IS 'how many members';

CREATE FUNCTION bitmap_jaccard(a bitmap, b bitmap) RETURNS double precision
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_jaccard'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_jaccard(bitmap, bitmap) IS 'members in both over members in either';

CREATE FUNCTION bitmap_evaluate(formula text, VARIADIC operands "any") RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_evaluate'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_fusion_support;
COMMENT ON FUNCTION bitmap_evaluate(text, VARIADIC "any") IS
	'what the planner fuses an expression into';

CREATE FUNCTION bitmap_evaluate_cardinality(formula text, VARIADIC operands "any") RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_evaluate_cardinality'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_evaluate_cardinality(text, VARIADIC "any") IS
	'what the planner fuses the count of an expression into';

CREATE FUNCTION bitmap_contains(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_contains'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_contains(bitmap, bitmap) IS 'holds every member of the other';

CREATE FUNCTION bitmap_contained_by(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_contained_by'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_contained_by(bitmap, bitmap) IS 'has no member that the other lacks';

CREATE FUNCTION bitmap_overlaps(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_overlaps'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_overlaps(bitmap, bitmap) IS 'has a member in common';

CREATE OPERATOR @> (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_contains,
	COMMUTATOR = <@,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR @> (bitmap, bitmap) IS 'contains';

CREATE OPERATOR <@ (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_contained_by,
	COMMUTATOR = @>,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR <@ (bitmap, bitmap) IS 'is contained by';

CREATE OPERATOR && (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_overlaps,
	COMMUTATOR = &&,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR && (bitmap, bitmap) IS 'overlaps';

-- All three widths: otherwise smallint is ambiguous, and a cast hides the column from the planner.

CREATE FUNCTION bitmap_contains(bitmap, smallint) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_contains_id2'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contains(bitmap, smallint) IS 'holds the id';

CREATE FUNCTION bitmap_contained_by(smallint, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_id_contained_by2'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contained_by(smallint, bitmap) IS 'is a member';

CREATE OPERATOR @> (
	LEFTARG = bitmap, RIGHTARG = smallint, FUNCTION = bitmap_contains,
	COMMUTATOR = <@,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR @> (bitmap, smallint) IS 'holds the id';

CREATE OPERATOR <@ (
	LEFTARG = smallint, RIGHTARG = bitmap, FUNCTION = bitmap_contained_by,
	COMMUTATOR = @>,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR <@ (smallint, bitmap) IS 'is a member';

CREATE FUNCTION bitmap_contains(bitmap, integer) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_contains_id4'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contains(bitmap, integer) IS 'holds the id';

CREATE FUNCTION bitmap_contained_by(integer, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_id_contained_by4'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contained_by(integer, bitmap) IS 'is a member';

CREATE OPERATOR @> (
	LEFTARG = bitmap, RIGHTARG = integer, FUNCTION = bitmap_contains,
	COMMUTATOR = <@,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR @> (bitmap, integer) IS 'holds the id';

CREATE OPERATOR <@ (
	LEFTARG = integer, RIGHTARG = bitmap, FUNCTION = bitmap_contained_by,
	COMMUTATOR = @>,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR <@ (integer, bitmap) IS 'is a member';

CREATE FUNCTION bitmap_contains(bitmap, bigint) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_contains_id8'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contains(bitmap, bigint) IS 'holds the id';

CREATE FUNCTION bitmap_contained_by(bigint, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_id_contained_by8'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bitmap_contained_by(bigint, bitmap) IS 'is a member';

CREATE OPERATOR @> (
	LEFTARG = bitmap, RIGHTARG = bigint, FUNCTION = bitmap_contains,
	COMMUTATOR = <@,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR @> (bitmap, bigint) IS 'holds the id';

CREATE OPERATOR <@ (
	LEFTARG = bigint, RIGHTARG = bitmap, FUNCTION = bitmap_contained_by,
	COMMUTATOR = @>,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR <@ (bigint, bitmap) IS 'is a member';
-- bitmap: members by id and by position.

CREATE FUNCTION bitmap_min(b bitmap) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_min'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_min(bitmap) IS 'the least member';

CREATE FUNCTION bitmap_max(b bitmap) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_max'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_max(bitmap) IS 'the greatest member';

CREATE FUNCTION bitmap_next(b bitmap, id bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_next'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_next(bitmap, bigint) IS 'the nearest member at or after the id';

CREATE FUNCTION bitmap_prev(b bitmap, id bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_prev'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_prev(bitmap, bigint) IS 'the nearest member at or before the id';

CREATE FUNCTION bitmap_rank(b bitmap, id bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_rank'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_rank(bitmap, bigint) IS 'how many members are at most the id';

CREATE FUNCTION bitmap_nth(b bitmap, n bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_nth'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_nth(bitmap, bigint) IS 'the n-th smallest member, from 1';

CREATE FUNCTION bitmap_slice(b bitmap, skip bigint, take bigint, descending boolean DEFAULT false)
	RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_slice'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_slice(bitmap, bigint, bigint, boolean) IS 'one page of members';

CREATE FUNCTION bitmap_split(b bitmap, size bigint) RETURNS SETOF bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_split'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION bitmap_split(bitmap, bigint) IS 'all pages of this size, in order';

CREATE FUNCTION bitmap_sample(b bitmap, n bigint, seed bigint DEFAULT 0) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_sample'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_sample(bitmap, bigint, bigint) IS
	'n uniformly drawn members; the same for the same seed';

CREATE FUNCTION bitmap_shift(b bitmap, delta bigint) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_shift'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_shift(bitmap, bigint) IS 'every id moved by delta';

CREATE FUNCTION unnest(bitmap) RETURNS SETOF bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_unnest'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_unnest_support;
COMMENT ON FUNCTION unnest(bitmap) IS 'the members, ascending';
-- bitmap: aggregates. SSPACE is the size of a small group, which lets many of them be hashed.

CREATE FUNCTION bitmap_fold_serialize(internal) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_serialize'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_fold_serialize(internal) IS 'aggregate support: serializes';

CREATE FUNCTION bitmap_fold_deserialize(bytea, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_fold_deserialize'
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_agg_step(internal, smallint) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id smallint) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(smallint) IS 'the set of ids';

CREATE FUNCTION bitmap_agg_step(internal, integer) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step4'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_agg_step(internal, integer) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id integer) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(integer) IS 'the set of ids';

CREATE FUNCTION bitmap_agg_step(internal, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_agg_step8'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_agg_step(internal, bigint) IS 'aggregate support: adds an id';

CREATE AGGREGATE bitmap_agg(id bigint) (
	SFUNC = bitmap_agg_step, STYPE = internal, SSPACE = 160, FINALFUNC = bitmap_fold_final,
	COMBINEFUNC = bitmap_fold_combine, SERIALFUNC = bitmap_fold_serialize,
	DESERIALFUNC = bitmap_fold_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bitmap_agg(bigint) IS 'the set of ids';

CREATE FUNCTION bitmap_and_step(internal, bitmap) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_and_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
-- bitmap: comparison, and the operator classes.

CREATE FUNCTION bitmap_eq(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_eq'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_eq(bitmap, bitmap) IS 'has the same members';

CREATE OPERATOR = (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_eq,
	COMMUTATOR = =, NEGATOR = <>, RESTRICT = eqsel, JOIN = eqjoinsel, HASHES, MERGES
);
COMMENT ON OPERATOR = (bitmap, bitmap) IS 'has the same members';

CREATE FUNCTION bitmap_ne(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_ne'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_ne(bitmap, bitmap) IS 'has other members';

CREATE OPERATOR <> (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_ne,
	COMMUTATOR = <>, NEGATOR = =, RESTRICT = neqsel, JOIN = neqjoinsel
);
COMMENT ON OPERATOR <> (bitmap, bitmap) IS 'has other members';

CREATE FUNCTION bitmap_lt(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_lt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_lt(bitmap, bitmap) IS 'sorts before';

CREATE OPERATOR < (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_lt,
	COMMUTATOR = >, NEGATOR = >=, RESTRICT = scalarltsel, JOIN = scalarltjoinsel
);
COMMENT ON OPERATOR < (bitmap, bitmap) IS 'sorts before';

CREATE FUNCTION bitmap_le(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_le'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_le(bitmap, bitmap) IS 'does not sort after';

CREATE OPERATOR <= (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_le,
	COMMUTATOR = >=, NEGATOR = >, RESTRICT = scalarlesel, JOIN = scalarlejoinsel
);
COMMENT ON OPERATOR <= (bitmap, bitmap) IS 'does not sort after';

CREATE FUNCTION bitmap_gt(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gt'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gt(bitmap, bitmap) IS 'sorts after';

CREATE OPERATOR > (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_gt,
	COMMUTATOR = <, NEGATOR = <=, RESTRICT = scalargtsel, JOIN = scalargtjoinsel
);
COMMENT ON OPERATOR > (bitmap, bitmap) IS 'sorts after';

CREATE FUNCTION bitmap_ge(bitmap, bitmap) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_ge'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_ge(bitmap, bitmap) IS 'does not sort before';

CREATE OPERATOR >= (
	LEFTARG = bitmap, RIGHTARG = bitmap, FUNCTION = bitmap_ge,
	COMMUTATOR = <=, NEGATOR = <, RESTRICT = scalargesel, JOIN = scalargejoinsel
);
COMMENT ON OPERATOR >= (bitmap, bitmap) IS 'does not sort before';

CREATE FUNCTION bitmap_cmp(bitmap, bitmap) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_cmp'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_cmp(bitmap, bitmap) IS 'compares as the sorted arrays of members would';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING btree AS
	OPERATOR 1 <, OPERATOR 2 <=, OPERATOR 3 =, OPERATOR 4 >=, OPERATOR 5 >,
	FUNCTION 1 bitmap_cmp(bitmap, bitmap);
COMMENT ON OPERATOR CLASS bitmap_ops USING btree IS 'by members, in order';
COMMENT ON OPERATOR FAMILY bitmap_ops USING btree IS 'by members, in order';

CREATE FUNCTION bitmap_hash(bitmap) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_hash'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_hash(bitmap) IS 'hash of the members';

CREATE FUNCTION bitmap_hash_extended(bitmap, bigint) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_hash_extended'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_hash_extended(bitmap, bigint) IS 'seeded hash of the members';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING hash AS
	OPERATOR 1 =,
	FUNCTION 1 bitmap_hash(bitmap),
	FUNCTION 2 bitmap_hash_extended(bitmap, bigint);
COMMENT ON OPERATOR CLASS bitmap_ops USING hash IS 'by members';
COMMENT ON OPERATOR FAMILY bitmap_ops USING hash IS 'by members';

CREATE FUNCTION bitmap_gin_extract_value(bitmap, internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_extract_value'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_extract_value(bitmap, internal, internal) IS
	'GIN support: the entries of a row';

CREATE FUNCTION bitmap_gin_extract_query(bitmap, internal, smallint, internal, internal, internal, internal)
	RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_extract_query'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_extract_query(bitmap, internal, smallint, internal, internal, internal, internal) IS
	'GIN support: the keys of a search';

CREATE FUNCTION bitmap_gin_compare_partial(bigint, bigint, smallint, internal) RETURNS integer
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_compare_partial'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_compare_partial(bigint, bigint, smallint, internal) IS
	'GIN support: matches an entry against a large set';

CREATE FUNCTION bitmap_gin_consistent(internal, smallint, bitmap, integer, internal, internal, internal)
	RETURNS "char"
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_gin_consistent'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_gin_consistent(internal, smallint, bitmap, integer, internal, internal, internal) IS
	'GIN support: whether a row matches';

CREATE OPERATOR CLASS bitmap_ops DEFAULT FOR TYPE bitmap USING gin AS
	STORAGE bigint,
	OPERATOR 1 &&,
	OPERATOR 2 @> (bitmap, smallint),
	OPERATOR 3 @>,
	OPERATOR 4 @> (bitmap, integer),
	OPERATOR 8 @> (bitmap, bigint),
	FUNCTION 1 btint8cmp(bigint, bigint),
	FUNCTION 2 bitmap_gin_extract_value,
	FUNCTION 3 bitmap_gin_extract_query,
	FUNCTION 5 bitmap_gin_compare_partial,
	FUNCTION 6 bitmap_gin_consistent;
COMMENT ON OPERATOR CLASS bitmap_ops USING gin IS 'an entry for each member';
COMMENT ON OPERATOR FAMILY bitmap_ops USING gin IS 'an entry for each member';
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
-- bloom: making, changing, probing and combining filters.
--
-- Keys are anycompatible, with no sibling for any one type: anyelement would refuse an untyped
-- literal, and a sibling would capture literals or take other types by an implicit cast.

CREATE FUNCTION bloom_empty(
	capacity double precision, fpp double precision DEFAULT 0.01, kind text DEFAULT 'blocked'
) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_empty'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_empty(double precision, double precision, text) IS
	'an empty filter; its first key sets its key type';

CREATE FUNCTION bloom_add(filter bloom, key anycompatible) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_add'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_add(bloom, anycompatible) IS
	'with the key added; unchanged for a null key';

CREATE FUNCTION bloom_add_all(filter bloom, keys anycompatiblearray) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_add_all'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_add_all(bloom, anycompatiblearray) IS
	'with the keys that are not null added';

CREATE FUNCTION bloom_remove(filter bloom, key anycompatible) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_remove'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_remove(bloom, anycompatible) IS
	'with one earlier add taken back; for counting and cuckoo';

CREATE FUNCTION bloom_rotate(filter bloom, keep bigint) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_rotate'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_rotate(bloom, bigint) IS
	'with a new generation, and only the newest so many';

CREATE FUNCTION bloom_contains(bloom, anycompatible) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_contains'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bloom_contains(bloom, anycompatible) IS 'implements @>';

CREATE FUNCTION bloom_contained_by(anycompatible, bloom) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_contained_by'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitbloom_membership_support;
COMMENT ON FUNCTION bloom_contained_by(anycompatible, bloom) IS 'implements <@';

CREATE OPERATOR @> (
	LEFTARG = bloom, RIGHTARG = anycompatible, FUNCTION = bloom_contains, COMMUTATOR = <@,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR @> (bloom, anycompatible) IS 'probably contains';

CREATE OPERATOR <@ (
	LEFTARG = anycompatible, RIGHTARG = bloom, FUNCTION = bloom_contained_by, COMMUTATOR = @>,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity
);
COMMENT ON OPERATOR <@ (anycompatible, bloom) IS 'is probably contained by';

CREATE FUNCTION bloom_or(bloom, bloom) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_or'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_or(bloom, bloom) IS 'implements |';

CREATE OPERATOR | (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_or
);
COMMENT ON OPERATOR | (bloom, bloom) IS 'holds every key that is in either';

CREATE FUNCTION bloom_and(bloom, bloom) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_and'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_and(bloom, bloom) IS 'implements &';

CREATE OPERATOR & (
	LEFTARG = bloom, RIGHTARG = bloom, FUNCTION = bloom_and
);
COMMENT ON OPERATOR & (bloom, bloom) IS 'holds every key that is in both';

CREATE FUNCTION bitbloom_hash(key anycompatible) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_hash'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitbloom_hash(anycompatible) IS
	'a stable, non-negative hash that is independent of the filters'' own';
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
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_plan(double precision, double precision, text) IS 'what would be built';

CREATE FUNCTION bloom_plan_for_size(
	capacity double precision, bytes double precision, kind text DEFAULT 'blocked',
	OUT kind text, OUT capacity bigint, OUT fpp double precision, OUT bits bigint,
	OUT hashes integer, OUT bytes bigint, OUT bits_per_key double precision, OUT shards bigint
)
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_plan_for_size'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bloom_plan_for_size(double precision, double precision, text) IS
	'the plan with the best rate that fits the budget';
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_agg_step(internal, anycompatible) IS 'aggregate support: adds a key';

CREATE AGGREGATE bloom_agg(key anycompatible) (
	SFUNC = bloom_agg_step, STYPE = internal, SSPACE = 272, FINALFUNC = bloom_agg_final,
	COMBINEFUNC = bloom_agg_combine, SERIALFUNC = bloom_agg_serialize,
	DESERIALFUNC = bloom_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE bloom_agg(anycompatible) IS 'a filter of the keys, sized to fit them';

CREATE FUNCTION bloom_agg_step(internal, anycompatible, double precision) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION bloom_or_step(internal, bloom) IS 'aggregate support: unites';

CREATE FUNCTION bloom_or_combine(internal, internal) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_or_step'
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
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
-- countmin: the type, its casts and its functions.

CREATE TYPE countmin;

CREATE FUNCTION countmin_in(cstring) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_in'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_in(cstring) IS 'text input';

CREATE FUNCTION countmin_out(countmin) RETURNS cstring
	AS 'MODULE_PATHNAME', 'bb_sql_hex_out'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_out(countmin) IS 'text output';

CREATE FUNCTION countmin_recv(internal) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_recv'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_recv(internal) IS 'binary input';

CREATE FUNCTION countmin_send(countmin) RETURNS bytea
	AS 'MODULE_PATHNAME', 'bb_sql_send'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_send(countmin) IS 'binary output';

-- Left uncompressed out of line, a large value can be read in slices.
CREATE TYPE countmin (
	INPUT = countmin_in, OUTPUT = countmin_out, RECEIVE = countmin_recv, SEND = countmin_send,
	STORAGE = external
);
COMMENT ON TYPE countmin IS 'count-min sketch: how often each key occurred, never too low';

CREATE FUNCTION countmin_from_bytea(bytea) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_from_bytea'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_from_bytea(bytea) IS
	'the value with this binary form, which is checked';

CREATE CAST (bytea AS countmin) WITH FUNCTION countmin_from_bytea(bytea);
COMMENT ON CAST (bytea AS countmin) IS 'from the binary form';

CREATE CAST (countmin AS bytea) WITHOUT FUNCTION;
COMMENT ON CAST (countmin AS bytea) IS 'to the binary form';

CREATE FUNCTION countmin_empty(
	epsilon double precision DEFAULT 0.001, delta double precision DEFAULT 0.01
) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_empty'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_empty(double precision, double precision) IS
	'an empty sketch; its first key sets its key type';

CREATE FUNCTION countmin_add(sketch countmin, key anycompatible, weight bigint DEFAULT 1)
	RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_add'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_add(countmin, anycompatible, bigint) IS
	'with the key counted; unchanged for a null key or weight';

CREATE FUNCTION countmin_estimate(sketch countmin, key anycompatible) RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_estimate'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_estimate(countmin, anycompatible) IS
	'the key''s total weight, or a little more';

CREATE FUNCTION countmin_sum(countmin, countmin) RETURNS countmin
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_sum'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION countmin_sum(countmin, countmin) IS 'implements +';

CREATE OPERATOR + (
	LEFTARG = countmin, RIGHTARG = countmin, FUNCTION = countmin_sum, COMMUTATOR = +
);
COMMENT ON OPERATOR + (countmin, countmin) IS 'the merge of sketches of one shape';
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

CREATE FUNCTION countmin_agg_step(internal, anycompatible) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible) IS 'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(key anycompatible) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible) IS 'a sketch of how often each key occurs';

CREATE FUNCTION countmin_agg_step(internal, anycompatible, bigint) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible, bigint) IS
	'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(key anycompatible, weight bigint) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible, bigint) IS 'a sketch of each key''s total weight';

CREATE FUNCTION countmin_agg_step(
	internal, anycompatible, bigint, double precision, double precision
) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_agg_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_agg_step(internal, anycompatible, bigint, double precision, double precision) IS
	'aggregate support: counts a key';

CREATE AGGREGATE countmin_agg(
	key anycompatible, weight bigint, epsilon double precision, delta double precision
) (
	SFUNC = countmin_agg_step, STYPE = internal, SSPACE = 4096, FINALFUNC = countmin_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_agg(anycompatible, bigint, double precision, double precision) IS
	'a sketch with these error bounds';

CREATE FUNCTION countmin_sum_step(internal, countmin) RETURNS internal
	AS 'MODULE_PATHNAME', 'bb_sql_countmin_sum_step'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
COMMENT ON FUNCTION countmin_sum_step(internal, countmin) IS 'aggregate support: merges';

CREATE AGGREGATE countmin_sum_agg(sketch countmin) (
	SFUNC = countmin_sum_step, STYPE = internal, SSPACE = 110000, FINALFUNC = countmin_final,
	COMBINEFUNC = countmin_combine, SERIALFUNC = countmin_serialize,
	DESERIALFUNC = countmin_deserialize, PARALLEL = SAFE
);
COMMENT ON AGGREGATE countmin_sum_agg(countmin) IS 'the merge of sketches of one shape';
