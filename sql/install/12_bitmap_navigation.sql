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

CREATE FUNCTION bitmap_next_in_partition(b bitmap, id bigint, modulus bigint, remainder bigint)
	RETURNS bigint
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_next_in_partition'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_next_in_partition(bitmap, bigint, bigint, bigint) IS
	'planner support: the nearest member at or after the id that a hash partition would hold';
