-- The btree, hash and GIN operator classes.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

SELECT amname, opcdefault, amvalidate(c.oid) FROM pg_opclass c JOIN pg_am a ON a.oid = opcmethod
WHERE opcintype = 'bitmap'::regtype ORDER BY 1;

-- One set is one value, however it was built.
CREATE TABLE ways (b bitmap);
INSERT INTO ways VALUES ('{5..60}'), (int8range(5, 61)), ('{0..99}'::bitmap - '{0..4,61..99}'),
	(bitmap_shift('{65536..65591}', -65531)), ((SELECT bitmap_agg(i) FROM generate_series(60, 5, -1) i));
SELECT count(DISTINCT b), count(DISTINCT bitmap_hash(b)) FROM ways;
SELECT bool_and(bitmap_hash(b)::bit(32) = bitmap_hash_extended(b, 0)::bit(32)) AS seed_0_agrees,
	count(DISTINCT bitmap_hash_extended(b, 1)) = count(*) AS differ
FROM samples;
SELECT array_agg(name ORDER BY b) = array_agg(name ORDER BY ids) AS sorts_as_arrays FROM samples;

CREATE TABLE sets AS
SELECT n, ids, ids::bitmap AS b FROM generate_series(0, 2999) n, LATERAL (SELECT CASE WHEN n % 500 <> 1 THEN ARRAY(
	SELECT DISTINCT (hashint4(n % 2000 * 7 + i) % 1500)::bigint FROM generate_series(1, n % 5) i ORDER BY 1) END) s (ids);
ANALYZE sets;
SET enable_sort = off;
SELECT count(*) = (SELECT count(*) FROM (SELECT DISTINCT ids FROM sets) s) AS hashed FROM (SELECT b FROM sets UNION SELECT b FROM sets) u;
RESET enable_sort;

-- Whether the index is used, and finds the rows that the arrays do.
CREATE FUNCTION check_index(operator text, operand text, OUT uses_index boolean, OUT same boolean, OUT matches integer)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
	query text := format('SELECT ARRAY(SELECT n FROM sets WHERE b %s %s ORDER BY n)', operator, operand);
	by_index integer[];
	by_array integer[];
BEGIN
	EXECUTE query INTO by_index;
	EXECUTE format('SELECT ARRAY(SELECT n FROM sets WHERE ids %s %L ORDER BY n)', operator,
		outcome(format('(%s)::text::bitmap::bigint[]', operand))) INTO by_array;
	uses_index := plan_has(query, 'Index Cond');
	same := by_index = by_array;
	matches := cardinality(by_index);
END $$;

CREATE INDEX tried ON sets (b);
SELECT operator, c.* FROM unnest('{<,<=,=,>=,>}'::text[]) operator,
	check_index(operator, (SELECT quote_literal(b) FROM sets WHERE n = 3)) c;
DROP INDEX tried;
CREATE INDEX tried ON sets USING hash (b);
SELECT c.* FROM sets, check_index('=', quote_literal(b)) c WHERE n IN (0, 3);
DROP INDEX tried;

CREATE TABLE uniques (b bitmap PRIMARY KEY);
INSERT INTO uniques TABLE ways ON CONFLICT DO NOTHING RETURNING b;

-- Past 1,000 ids a search goes another way. The last rows stay in the pending list at first.
CREATE INDEX tried ON sets USING gin (b);
INSERT INTO sets SELECT n, b::bigint[], b FROM (VALUES (-1, '{2001..4000}'::bitmap), (-2, '{2001,2003..4000}'),
	(-3, '{-9223372036854775808,-7,9223372036854775807}'), (-4, '{}')) v (n, b);
CREATE VIEW searches AS
SELECT operator, operand, c.* FROM (VALUES ('@>', '(-7)::smallint'), ('@>', '2002'), ('@>', '9223372036854775807'),
	('@>', '4294969298'), ('@>', $$'{}'$$), ('@>', $$'{2001,2003}'$$), ('@>', $$'{2001..3000}'$$), ('@>', $$'{2001..4000}'$$),
	('&&', $$'{}'$$), ('&&', $$'{-7,2002}'$$), ('&&', $$'{1..1000}'$$), ('&&', $$'{-900..-100,500..900}'$$),
	('&&', $$'{5000..6500,9223372036854775807}'$$), ('&&', $$'{1600..2000,4001..5000}'$$)) v (operator, operand),
	check_index(operator, operand) c;
TABLE searches;
SELECT gin_clean_pending_list('tried') > 0 AS cleaned;
SELECT bool_and(uses_index AND same) AS same FROM searches;

SET enable_seqscan = off;
SELECT plan_has(query, 'Index Cond'), outcome(query) FROM unnest(ARRAY[
	$$SELECT count(*) FROM sets WHERE 2002 <@ b$$, $$SELECT count(*) FROM sets WHERE '{2001}' <@ b$$,
	$$SELECT count(*) FROM sets WHERE b && '{1501..4000000000}'$$,
	$$SELECT count(*) FROM sets WHERE b @> '{0..4000000000}'::bitmap$$]) query;
INSERT INTO sets (b) VALUES ('{0..10000000}');
\echo :LAST_ERROR_SQLSTATE

\set ECHO none
\i test/sql/include/bitmap_end.sql
