-- bitmap: formulas' tags, stable splits and Venn regions.

CREATE FUNCTION bitmap_formula_tags(formula text) RETURNS text[]
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_formula_tags'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_formula_tags(text) IS
	'the distinct tags of a formula, in order of first use';

CREATE FUNCTION bitmap_bucket(b bitmap, low double precision, high double precision, salt text)
	RETURNS bitmap
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_bucket'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE;
COMMENT ON FUNCTION bitmap_bucket(bitmap, double precision, double precision, text) IS
	'the members whose hash with the salt, as a fraction, is at least low and below high';

CREATE FUNCTION bitmap_regions(sets bitmap[]) RETURNS TABLE (sources integer[], members bitmap)
	AS 'MODULE_PATHNAME', 'bb_sql_bitmap_regions'
	LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE ROWS 100;
COMMENT ON FUNCTION bitmap_regions(bitmap[]) IS 'the regions of the Venn diagram that have members';
