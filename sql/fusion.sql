-- Fusing an expression into one call changes no result.
\set ECHO none
\i test/support/plans.sql
\set ECHO all

CREATE TABLE sets (a bitmap, b bitmap, c bitmap);
INSERT INTO sets VALUES ('{1..10}', '{5..20}', '{7}'), ('{1..10}', '{5..30}', '{8,9}'),
	('{1}', '{}', NULL);
EXPLAIN (VERBOSE, COSTS OFF) SELECT bitmap_cardinality((a & b) - c), (a | 5) # int8range(1, 3)
FROM sets;
SELECT bitmap_cardinality((a & b) - c), (a | 50) # int8range(1, 3) AS mixed FROM sets;
EXPLAIN (VERBOSE, COSTS OFF) SELECT bitmap_cardinality(bitmap_or_agg(a)) FROM sets;

-- A grouped expression stays whole.
SELECT a & b AS both, bitmap_cardinality(a & b), count(*) FROM sets
GROUP BY ROLLUP (a & b) HAVING bitmap_cardinality(a & b) IS DISTINCT FROM 0 ORDER BY 1;
SELECT bitmap_cardinality(shared - c) FROM (SELECT a & b AS shared, c FROM sets) pairs
GROUP BY GROUPING SETS ((shared, c), (c)) ORDER BY 1;

-- An aggregate of the outer query, counted in a subquery and beside its own value.
SELECT (SELECT bitmap_cardinality(bitmap_or_agg(b))), bitmap_or_agg(b),
	bitmap_cardinality(bitmap_and_agg(a) FILTER (WHERE false)) AS over_nothing FROM sets;

-- An index on a fused expression is still found.
CREATE INDEX ON sets (bitmap_cardinality(a & b));
SET enable_seqscan = off;
SET enable_bitmapscan = off;
EXPLAIN (COSTS OFF) SELECT c FROM sets WHERE bitmap_cardinality(a & b) = 6;
RESET enable_seqscan;

-- More operands than a function can take.
SELECT 'SELECT bitmap_cardinality(a' || string_agg(' | ' || n, '') || ') FROM sets' AS query
FROM generate_series(101, 350) n \gset
:query;

DROP SCHEMA scratch CASCADE;
