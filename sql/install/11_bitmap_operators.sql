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
COMMENT ON FUNCTION bitmap_add(bitmap, bigint) IS
	'with the id added, to the empty set if it is null; unchanged for a null id';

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
