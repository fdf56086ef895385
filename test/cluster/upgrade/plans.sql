-- The planner's support must find its way in a catalog that lacks later objects. This prints nothing
-- unless a plan or an answer is wrong.
BEGIN;
\i test/sql/include/plans.sql
CREATE TABLE users AS SELECT id, id AS loose, ARRAY[id % 10, 100 + id % 1000]::bitmap AS b
	FROM generate_series(1, 30000) id;
CREATE INDEX ON users (id);
CREATE TABLE parts (id integer) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10000);
CREATE TABLE high PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT id FROM users;
ANALYZE users, parts, sets, filters, sketches;

SELECT 'no scan: ' || query FROM unnest(ARRAY[
	$$SELECT * FROM users WHERE id <@ (SELECT '{1,5}'::bitmap)$$,
	$$SELECT * FROM users WHERE loose <@ (SELECT b FROM sets WHERE name = 'packed')$$,
	$$SELECT * FROM parts WHERE id <@ (SELECT b FROM sets WHERE name = 'bitset')$$]) query, compare(query)
	WHERE methods = 'no scan' OR rows = 0;
SELECT 'no scan with a filter' FROM compare(
	$$SELECT * FROM users WHERE loose <@ (SELECT f FROM filters WHERE name = 'blocked 2000')$$,
	$$SELECT * FROM users WHERE (loose <@ (SELECT f FROM filters WHERE name = 'blocked 2000')) IS TRUE$$)
	WHERE methods = 'no scan' OR rows < 2000;
SELECT 'a partition is not skipped' WHERE NOT EXISTS (
	SELECT FROM plan_nodes($$SELECT * FROM parts WHERE id <@ (SELECT '{1..9}'::bitmap)$$) node
	WHERE node ->> 'Relation Name' = 'high' AND (node -> 'Actual Loops')::numeric = 0);

-- Each expression is fused into the function beside it, and gives what it does unfused.
CREATE FUNCTION is_fused(expression text, fused text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	source CONSTANT text := 'FROM sets, (SELECT b AS other FROM sets WHERE name = ''packed'') packed';
	query CONSTANT text := format('SELECT bitmap_cardinality(%s) %s', expression, source);
	plan text;
BEGIN
	EXECUTE 'EXPLAIN (VERBOSE, FORMAT JSON) ' || query INTO plan;
	PERFORM compare(query,
		format('SELECT bitmap_cardinality(result) FROM (SELECT %s %s OFFSET 0) s (result)', expression, source));
	RETURN strpos(plan, fused) > 0;
END $$;
SELECT 'not fused: ' || expression FROM (VALUES
	('((b | other) - 5) & int8range(0, 50000)', 'bitmap_evaluate_cardinality'),
	('bitmap_shift((b & other) | 5, 1)', 'bitmap_evaluate('),
	('bitmap_or_agg(b)', 'bitmap_or_cardinality_agg'), ('bitmap_and_agg(b)', 'bitmap_and_cardinality_agg'),
	('bitmap_xor_agg(b)', 'bitmap_xor_cardinality_agg'),
	($$bitmap_segment_agg(name, b, 'runs - packed')$$, 'bitmap_segment_cardinality_agg'))
	cases (expression, fused) WHERE NOT is_fused(expression, fused);

SELECT format('%s rows estimated for: %s', node -> 'Plan Rows', query) FROM unnest(ARRAY[
	'SELECT * FROM users WHERE b @> 3', $$SELECT * FROM users WHERE b && '{3,4}'$$,
	$$SELECT * FROM users WHERE id <@ '{1..9000}'::bitmap$$, $$SELECT * FROM unnest('{1..5000}'::bitmap)$$]) query,
	LATERAL (SELECT plan_nodes(query) LIMIT 1) top (node)
	WHERE (node -> 'Plan Rows')::numeric / (node -> 'Actual Rows')::numeric NOT BETWEEN 0.5 AND 2;
SELECT 'a join is wrong' FROM compare('SELECT id, name FROM tags, sets WHERE id <@ sets.b') WHERE rows = 0;
ROLLBACK;
