-- The membership scan: its methods, and the shapes of query that it serves or leaves alone.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

-- id has an index, and loose has none.
CREATE TABLE users AS
	SELECT id, nullif(id * 7 % 30011, 7)::bigint AS loose, id % 10 AS digit
	FROM generate_series(1, 30000) id;
INSERT INTO users VALUES (NULL, NULL, NULL);
CREATE UNIQUE INDEX users_id ON users (id);
CREATE TABLE sets (name text, b bitmap);
INSERT INTO sets VALUES ('few', '{-5,1,2,3,777,30000,30001}'), ('many', '{5000..25000}'),
	('empty', '{}'), ('null', NULL), ('outside', '{40000..50000}');
ANALYZE users, sets;

-- What EXPLAIN shows.
EXPLAIN (COSTS OFF) SELECT * FROM users WHERE id <@ '{1,2}'::bitmap AND digit = 1;
SELECT node -> 'Method' AS method, node -> 'Rows Removed by Membership' AS by_membership,
	node -> 'Rows Removed by Filter' AS by_filter
FROM plan_nodes($$SELECT * FROM users WHERE loose <@ '{1..100}'::bitmap AND digit < 5$$) node;

-- The method is chosen when the set is known.
SELECT name, key, result.* FROM sets, unnest('{id,loose}'::text[]) key, compare(format(
	'SELECT * FROM users WHERE %s <@ (SELECT b FROM sets WHERE name = %L)', key, name)) result
ORDER BY 1, 2;

-- Every way to write the test.
SELECT test, result.* FROM (VALUES ($$id <@ '{1,5}'::bitmap$$), ($$'{1,5}'::bitmap @> id$$),
	($$bitmap_contains('{1,5}'::bitmap, id)$$), ($$bitmap_contained_by(id, '{1,5}'::bitmap)$$),
	($$id <@ ((SELECT '{1..5}'::bitmap) - (SELECT '{2..4}'::bitmap))$$),
	($$id <@ (SELECT bitmap_agg(n) FROM generate_series(1, 5, 4) n)$$)) tests (test),
	compare('SELECT * FROM users WHERE ' || test, 'SELECT * FROM users WHERE id IN (1, 5)') result;

-- Sets of billions, and ids past the column's type.
SELECT b, result.* FROM (VALUES ('{29990..5000000000}', 'id >= 29990'),
	('{-5000000000..5000000000}', 'id IS NOT NULL'), ('{4294967297,-4294967295,2}', 'id = 2'),
	('{-9223372036854775808,3,9223372036854775807}', 'id = 3')) cases (b, plain),
	compare(format('SELECT * FROM users WHERE id <@ (SELECT %L::bitmap)', b),
		'SELECT * FROM users WHERE ' || plain) result;

-- A stored set too large to be worth reading for a few rows, and one of scattered ids.
CREATE TABLE tiny AS SELECT n::bigint FROM generate_series(1, 3) n;
INSERT INTO sets SELECT 'large', bitmap_agg(n * 3) FROM generate_series(1, 400000) n;
INSERT INTO sets SELECT 'scattered', bitmap_agg(n::bigint * n * n) FROM generate_series(1, 5000) n;
SELECT * FROM compare($$SELECT * FROM tiny WHERE n <@ (SELECT b FROM sets WHERE name = 'large')$$);
SELECT * FROM compare(
	$$SELECT * FROM users WHERE loose <@ (SELECT b FROM sets WHERE name = 'scattered')$$,
	$$SELECT * FROM users WHERE loose IN (SELECT n * n * n FROM generate_series(1, 40) n)$$);
DELETE FROM sets WHERE name IN ('large', 'scattered', 'outside');
UPDATE sets SET b = '{5000..6000}' WHERE name = 'many';
ANALYZE sets;

SELECT shape, result.* FROM (VALUES
	('not', $$SELECT * FROM users WHERE NOT loose <@ '{1..100}'$$),
	('or', $$SELECT * FROM users WHERE id <@ '{1..100}' OR digit = 3$$),
	('is null', $$SELECT * FROM users WHERE (loose <@ '{1..100}') IS NULL$$),
	('expression', $$SELECT * FROM users WHERE id + 1 <@ '{1..100}'$$),
	('sample', $$SELECT * FROM users TABLESAMPLE SYSTEM (100) WHERE id <@ '{1..9}'$$),
	('two tests', $$SELECT * FROM users WHERE id <@ '{1..20}' AND loose <@ '{1..100}'$$),
	('no columns', $$SELECT 1 FROM users WHERE loose <@ '{1..100}'$$),
	('system columns', $$SELECT ctid, tableoid, xmin, users FROM users WHERE loose <@ '{1..100}'$$),
	('order, limit', $$SELECT * FROM users WHERE id <@ '{1..90}' ORDER BY loose DESC LIMIT 5$$),
	('subplans', $$SELECT id, (SELECT max(n) FROM tiny WHERE n < digit) FROM users
		WHERE loose <@ '{1..900}' AND digit > (SELECT count(*) FROM tiny WHERE n < digit)$$),
	('join', $$SELECT name, id FROM sets JOIN users ON id <@ b$$),
	('left join', $$SELECT name, id FROM sets LEFT JOIN users ON loose <@ b$$),
	('right join', $$SELECT name, id FROM sets RIGHT JOIN users ON id <@ b$$),
	('above a left join', $$SELECT n, id FROM tiny LEFT JOIN users ON digit = n + 7
		WHERE id <@ '{1..50}' OR id IS NULL$$),
	('nullable set', $$SELECT n, id FROM tiny LEFT JOIN sets ON n = length(name) - 1
		LEFT JOIN users ON id <@ b$$),
	('full join', $$SELECT n, id FROM tiny
		FULL JOIN (SELECT * FROM users WHERE id <@ '{2..6}') some_users ON id = n$$),
	('semi-join', $$SELECT name FROM sets WHERE EXISTS (SELECT FROM users WHERE id <@ b)$$),
	('anti-join', $$SELECT name FROM sets WHERE NOT EXISTS (SELECT FROM users WHERE id <@ b)$$),
	('correlated', $$SELECT name, (SELECT sum(id) FROM users WHERE loose <@ b) FROM sets$$),
	('rescan after a limit', $$SELECT name, id FROM sets,
		LATERAL (SELECT id FROM users WHERE loose <@ b LIMIT 2) first_two$$),
	('recursion', $$WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL
		SELECT id FROM steps JOIN users ON loose = 7 * n + 7 WHERE id <@ '{1..40}') TABLE steps$$)
	) shapes (shape, query), compare(regexp_replace(query, '(<@ ''[^'']*'')', '\1::bitmap', 'g'),
		regexp_replace(query, '<@ (''[^'']*''|b)', '= ANY (\1::bitmap::bigint[])', 'g')) result;

-- One node can take both methods.
SELECT * FROM compare($$SELECT last, (SELECT count(*) FROM users WHERE id <@ b)
	FROM (SELECT last, int8range(1, last)::bitmap FROM unnest('{4,20000,9}'::int[]) last OFFSET 0)
	ranges (last, b)$$);

-- A set that depends on the row, or changes from call to call, is left to the ordinary plan.
SELECT methods($$SELECT * FROM users WHERE id <@ ('{1}'::bitmap | digit)$$) AS per_row,
	methods($$SELECT * FROM users WHERE id <@ ('{1}'::bitmap | random()::bigint)$$) AS volatile;

-- A generic plan serves sets of every size.
SET plan_cache_mode = force_generic_plan;
PREPARE members (bitmap) AS SELECT count(*), sum(id) FROM users WHERE id <@ $1;
EXECUTE members('{1,2,3}');
EXECUTE members('{1..20000}');
EXECUTE members(NULL);
SELECT methods($$EXECUTE members('{1}')$$), methods($$EXECUTE members('{1..20000}')$$);
DROP INDEX users_id;
SELECT methods($$EXECUTE members('{1}')$$);

-- A variable that changes between runs of one plan.
DO $$
DECLARE
	b bitmap := '{}';
BEGIN
	FOR n IN 1..8 LOOP
		b := b | n;
		ASSERT (SELECT count(*) FROM users WHERE id <@ b) = n;
	END LOOP;
END $$;

DROP SCHEMA scratch CASCADE;
