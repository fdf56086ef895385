-- An expression is fused into one call, with the same result.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE triples AS
SELECT x.b AS a, y.b, z.b AS c FROM samples x, samples y, samples z
WHERE abs(hashtext(x.name || y.name || z.name)) % 8 = 0;

EXPLAIN (VERBOSE, COSTS OFF)
SELECT a & b, (a & b) - c, bitmap_cardinality(a | b), bitmap_cardinality(((a # b) & int8range(1, 9)) - 4)
FROM triples;
EXPLAIN (VERBOSE, COSTS OFF) SELECT bitmap_cardinality(bitmap_or_agg(a)) FROM triples;

-- The round trip through bytea keeps the inner operator from being fused.
SELECT format('(a %s b) %s c', x, y) AS expression, outcome(format($$
	SELECT bool_and(((a %1$s b) %2$s c) = ((a %1$s b)::bytea::bitmap %2$s c)
		AND (c %2$s (a %1$s b)) = (c %2$s (a %1$s b)::bytea::bitmap)
		AND bitmap_cardinality((a %1$s b) %2$s c) = bitmap_cardinality(((a %1$s b) %2$s c)::bytea::bitmap))
	FROM triples$$, x, y)) AS same
FROM unnest('{&,|,#,-}'::text[]) x, unnest('{&,|,#,-}'::text[]) y ORDER BY 1;

CREATE TABLE small (a bitmap, b bitmap, c bitmap);
INSERT INTO small VALUES ('{1..6}', '{4..9}', '{5}'), ('{4..6}', '{1..7}', '{6}'), ('{1}', '{2}', NULL);

-- Ranges, ids and NULLs as operands.
SELECT ((a | b) & int4range(3, NULL)) - 8 | 20, bitmap_cardinality((a & b) - c) FROM small;

-- More operands than one call can take.
SELECT outcome('SELECT a' || string_agg(' | ' || i, '') || ' FROM small LIMIT 1') FROM generate_series(7, 250) i;

-- A grouped expression stays whole, so it is NULL in the rows that leave it out.
SELECT a & b AS key, bitmap_cardinality(a & b), (a & b) - '{4}', count(*)
FROM small GROUP BY ROLLUP (a & b) ORDER BY 1, 4;
SELECT a & b AS key, c, (a & b) - c FROM small
GROUP BY GROUPING SETS ((a & b, c), (c)) HAVING bitmap_cardinality(a & b) IS DISTINCT FROM 0 ORDER BY 1, 2;
SELECT bitmap_cardinality(key), key | 9 FROM (SELECT a & b FROM small GROUP BY CUBE (a & b)) s (key) ORDER BY key;
SELECT bitmap_cardinality(a & b) AS n, count(*) FROM small GROUP BY ROLLUP (1) ORDER BY 1;

-- The counting twins of aggregates, also over no rows and beside the aggregate itself.
SELECT bitmap_cardinality(bitmap_or_agg(a)), bitmap_or_agg(a), bitmap_cardinality(bitmap_and_agg(b)),
	bitmap_cardinality(bitmap_xor_agg(a) FILTER (WHERE c IS NOT NULL)),
	bitmap_cardinality(bitmap_and_agg(a) FILTER (WHERE false)),
	bitmap_cardinality(bitmap_or_agg(a) FILTER (WHERE false))
FROM small;

-- Indexes on expressions are still found.
CREATE INDEX by_count ON small (bitmap_cardinality(a & b));
CREATE INDEX by_members ON small USING gin (((a & b) - c));
SET enable_seqscan = off;
SELECT plan_has(query, index), outcome(query) FROM (VALUES
	('SELECT count(*) FROM small WHERE bitmap_cardinality(a & b) = 3', 'by_count'),
	('SELECT count(*) FROM small WHERE bitmap_cardinality(a & b) = 3 GROUP BY c | 1 LIMIT 1', 'by_count'),
	('SELECT count(*) FROM small WHERE ((a & b) - c) @> 6', 'by_members')) v (query, index);
RESET enable_seqscan;

-- A view keeps what was written.
CREATE VIEW counted AS SELECT bitmap_cardinality((a & b) - c) FROM small;
SELECT pg_get_viewdef('counted') !~ 'evaluate' AS as_written;

-- A direct call checks its operands, and follows a formula that changes.
SELECT bitmap_evaluate(formula, a, b) FROM small, unnest('{x & y,x - y}'::text[]) formula WHERE c = '{5}';
SELECT outcome(call) FROM unnest(ARRAY[$$bitmap_evaluate('x & y', '{1}'::bitmap)$$,
	$$bitmap_evaluate('x', 'y'::text)$$, $$bitmap_evaluate('x', VARIADIC ARRAY['{1}'::bitmap])$$]) call;

-- Within a larger expression, a direct call keeps its meaning and its errors.
SELECT formula, outcome(format($$SELECT bitmap_evaluate(%L, a, b) - c FROM small WHERE c = '{5}'$$, formula))
FROM unnest(ARRAY['_ | _', 'x | y', '_ | _ | _', '__', '_) | (_']) formula;

\set ECHO none
\i test/sql/include/bitmap_end.sql
