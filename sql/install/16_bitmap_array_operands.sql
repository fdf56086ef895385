-- bitmap: an array as the right operand. The types are polymorphic, because an operator on bigint[]
-- would capture '{1}' <@ an_array, or make id <@ '{1}' ambiguous.

CREATE FUNCTION bitmap_and_array(bitmap, anyarray) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_and_array(bitmap, anyarray) IS 'intersection with an array';

CREATE OPERATOR & (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_and_array);
COMMENT ON OPERATOR & (bitmap, anyarray) IS 'intersection with an array';

CREATE FUNCTION bitmap_or_array(bitmap, anyarray) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_or_array(bitmap, anyarray) IS 'union with an array';

CREATE OPERATOR | (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_or_array);
COMMENT ON OPERATOR | (bitmap, anyarray) IS 'union with an array';

CREATE FUNCTION bitmap_xor_array(bitmap, anyarray) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_xor_array(bitmap, anyarray) IS 'symmetric difference with an array';

CREATE OPERATOR # (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_xor_array);
COMMENT ON OPERATOR # (bitmap, anyarray) IS 'symmetric difference with an array';

-- Here anyarray would capture jsonb's '{}' - ARRAY['a']::varchar[].
CREATE FUNCTION bitmap_and_not_array(bitmap, bigint[]) RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_and_not_array(bitmap, bigint[]) IS 'without the ids of an array';

CREATE OPERATOR - (LEFTARG = bitmap, RIGHTARG = bigint[], FUNCTION = bitmap_and_not_array);
COMMENT ON OPERATOR - (bitmap, bigint[]) IS 'without the ids of an array';

CREATE FUNCTION bitmap_contains_array(bitmap, anyarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_contains_array(bitmap, anyarray) IS 'holds every id of the array';

CREATE OPERATOR @> (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_contains_array);
COMMENT ON OPERATOR @> (bitmap, anyarray) IS 'holds every id of the array';

CREATE FUNCTION bitmap_contained_by_array(bitmap, anyarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_contained_by_array(bitmap, anyarray) IS 'has no member that the array lacks';

CREATE OPERATOR <@ (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_contained_by_array);
COMMENT ON OPERATOR <@ (bitmap, anyarray) IS 'has no member that the array lacks';

CREATE FUNCTION bitmap_overlaps_array(bitmap, anyarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_overlaps_array(bitmap, anyarray) IS 'holds an id of the array';

CREATE OPERATOR && (LEFTARG = bitmap, RIGHTARG = anyarray, FUNCTION = bitmap_overlaps_array);
COMMENT ON OPERATOR && (bitmap, anyarray) IS 'holds an id of the array';

CREATE FUNCTION bitmap_contained_by_array(anycompatiblenonarray, anyarray) RETURNS boolean
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_with_array'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE SUPPORT bitmap_array_support;
COMMENT ON FUNCTION bitmap_contained_by_array(anycompatiblenonarray, anyarray) IS 'is one of the ids of the array';

CREATE OPERATOR <@ (LEFTARG = anycompatiblenonarray, RIGHTARG = anyarray, FUNCTION = bitmap_contained_by_array);
COMMENT ON OPERATOR <@ (anycompatiblenonarray, anyarray) IS 'is one of the ids of the array';
