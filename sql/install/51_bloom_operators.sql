-- bloom: making, changing, probing and combining filters.
--
-- Keys are anycompatible, with no sibling for any one type: anyelement would refuse an untyped
-- literal, and a sibling would capture literals or take other types by an implicit cast.

CREATE FUNCTION bloom_empty(
	capacity double precision, fpp double precision DEFAULT 0.01, kind text DEFAULT 'blocked'
) RETURNS bloom
	AS 'MODULE_PATHNAME', 'bb_sql_bloom_empty'
	LANGUAGE C IMMUTABLE PARALLEL SAFE;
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
