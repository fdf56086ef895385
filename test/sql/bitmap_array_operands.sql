-- An array as the right operand, as drivers send lists.
\set VERBOSITY sqlstate
CREATE TEMPORARY TABLE pairs AS
SELECT a::bitmap, a::integer[] AS left_ids, b::integer[] AS ids
FROM unnest(ARRAY['{}', '{1,2}', '{-3,2,9}', NULL]) a, unnest(ARRAY['{}', '{2}', '{9,2,2,1,-3}', NULL]) b;

SELECT bool_and((a @> ids, a <@ ids::smallint[], a && ids::bigint[], 2::smallint <@ ids, 9::bigint <@ ids::smallint[])
		IS NOT DISTINCT FROM (left_ids @> ids, left_ids <@ ids, left_ids && ids, 2 = ANY (ids), 9 = ANY (ids))) AS tests,
	bool_and((a & ids, a | ids, a # ids, a - ids)
		IS NOT DISTINCT FROM (a & ids::bitmap, a | ids::bitmap, a # ids::bitmap, a - ids::bitmap)) AS sets
FROM pairs;

-- They are fused and use indexes, also in a generic plan.
CREATE DOMAIN pg_temp.user_id AS bigint;
CREATE TEMPORARY TABLE people AS SELECT i::pg_temp.user_id AS id, i::bigint AS plain FROM generate_series(1, 20000) i;
CREATE INDEX ON people (plain);
ANALYZE people;
EXPLAIN (COSTS OFF) SELECT * FROM pairs WHERE bitmap_cardinality((a & ids) - ARRAY[1]) > 0;
EXPLAIN (COSTS OFF) SELECT * FROM people WHERE plain <@ '{5,7}'::smallint[];
SET plan_cache_mode = force_generic_plan;
PREPARE among (integer[]) AS SELECT plain FROM people WHERE id <@ $1 ORDER BY 1;
EXECUTE among('{7,NULL,5,99999}');

-- A call that the planner never sees.
CREATE AGGREGATE pg_temp.all_ids(anyarray) (SFUNC = bitmap_or_array, STYPE = bitmap, INITCOND = '{}');
SELECT pg_temp.all_ids(ids) FROM pairs;

-- Untyped literals keep their meanings.
SELECT '{1}' <@ ARRAY[1], ARRAY[1] <@ '{1}', '{1}' && ARRAY[1], '{1,2}' @> ARRAY[1], 3 <@ '{1..5}', '{1..5}'::bitmap @> '{2..3}',
	int4range(1, 2) <@ '[1,5)', '{"a":1}' - ARRAY['a']::varchar[], bitmap_overlaps('{1}', '{1}');

SELECT a & ARRAY['1'] FROM pairs;
SELECT 'a'::text <@ ARRAY['a'];
SELECT 1.5 <@ ARRAY[1];
