-- Rows in an index's order, several tests, and the choice between the scan and an index scan.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE users AS
SELECT id, id / 3 AS family, id * 7919 % 30011 AS spend, id % 4 AS tenant, 40000 - id AS ticket
FROM generate_series(1, 30000) id;
INSERT INTO users DEFAULT VALUES;
CREATE UNIQUE INDEX by_id ON users (id);
CREATE INDEX by_family ON users (family DESC, id);
CREATE INDEX by_spend ON users (spend);
CREATE INDEX by_ticket ON users (tenant, ticket);
CREATE INDEX by_half ON users ((id / 2));
CREATE TABLE sets (name text, b bitmap);
INSERT INTO sets VALUES ('few', '{-5,2,3,777,10001,29999,5000000000}'), ('all', '{0..50000}'),
	('mixed', '{1..40,45,100,103,106,400..2000,9990..10010,25000}'), ('empty', '{}'), ('null', NULL);
ANALYZE users, sets;

-- The rows come out numbered, so that their order is compared too.
CREATE FUNCTION in_order(query text, name text, OUT rows bigint, OUT methods text) LANGUAGE sql AS $$
	SELECT * FROM compare(format('SELECT row_number() OVER (), * FROM (%s) ordered',
		replace(query, '$1', format('(SELECT b FROM sets WHERE name = %L)', name))),
		format('SELECT row_number() OVER (), * FROM (%s) ordered',
		replace(query, '<@ $1', format('IN (SELECT unnest(b) FROM sets WHERE name = %L)', name))))
$$;
SELECT query, sum(rows) AS rows, string_agg(DISTINCT nullif(methods, 'none'), ', ') AS methods FROM (VALUES
	('SELECT * FROM users WHERE id <@ $1 ORDER BY id LIMIT 100'),
	('SELECT id FROM users WHERE id <@ $1 ORDER BY id DESC LIMIT 2000'),
	('SELECT * FROM users WHERE id <@ $1 AND id > 103 AND 20000 > id ORDER BY id LIMIT 9'),
	('SELECT * FROM users WHERE family <@ $1 ORDER BY family DESC, id LIMIT 200'),
	('SELECT * FROM users WHERE family <@ $1 ORDER BY family, id DESC LIMIT 200'),
	('SELECT * FROM users WHERE tenant = 3 AND ticket <@ $1 ORDER BY ticket LIMIT 9'),
	('SELECT id / 2 FROM users WHERE id / 2 <@ $1 ORDER BY id / 2 LIMIT 9'),
	('SELECT min(id), max(id) FROM users WHERE id <@ $1')) queries (query), sets, in_order(query, name)
GROUP BY 1 ORDER BY 1;

-- It streams: a first page reads little of the index, however large the set is.
CREATE FUNCTION entries_read(index regclass, query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	before CONSTANT bigint := pg_stat_get_xact_tuples_returned(index);
BEGIN
	EXECUTE query;
	RETURN pg_stat_get_xact_tuples_returned(index) - before;
END $$;
SELECT name, entries_read('by_id', format('SELECT * FROM users
	WHERE id <@ (SELECT b FROM sets WHERE name = %L) ORDER BY id DESC LIMIT 5', name)) < 40 AS little
FROM sets ORDER BY 1;

-- A cursor goes back and forth, and past both ends.
DO $$
DECLARE
	b CONSTANT bitmap := '{1..12,45,100,103,106,400..420,25000}';
	query CONSTANT text := format('SELECT id FROM users WHERE id <@ %L::bitmap ORDER BY id', b);
	ids CONSTANT bigint[] := b::bigint[];
	rows refcursor;
	place integer := 0;
	step integer;
	id integer;
BEGIN
	ASSERT methods(query) = 'ordered index';
	OPEN rows SCROLL FOR EXECUTE query;
	FOR turn IN 1..2000 LOOP
		step := hashint4(turn) % 25;
		CONTINUE WHEN step = 0;
		FETCH RELATIVE step FROM rows INTO id;
		place := least(greatest(place + step, 0), cardinality(ids) + 1);
		ASSERT id IS NOT DISTINCT FROM ids[place], format('move %s gave %s', turn, id);
	END LOOP;
END $$;

-- The smallest set drives its index, wherever it is written. So do an OR, and an expression.
SELECT test, rows, methods, entries_read(index::regclass, query) AS entries FROM (VALUES
	('by_id', $$family <@ (SELECT '{0..50000}'::bitmap) AND id <@ (SELECT '{5,7}'::bitmap)$$, 'id IN (5, 7)'),
	('by_family', $$family <@ (SELECT '{2}'::bitmap) AND id <@ (SELECT '{1..20000}'::bitmap)$$, 'family = 2'),
	('by_id', $$id <@ (SELECT '{5}'::bitmap) OR id <@ (SELECT NULL::bitmap) OR id <@ '{9}'::bitmap$$, 'id IN (5, 9)'),
	('by_half', $$id / 2 <@ (SELECT '{5}'::bitmap)$$, 'id IN (10, 11)')) tests (index, test, plain),
	concat('SELECT * FROM users WHERE ', test) query, compare(query, 'SELECT * FROM users WHERE ' || plain);

-- With an index on another column, the plan depends on the set's size.
CREATE FUNCTION ran(query text) RETURNS text LANGUAGE sql AS $$
	SELECT string_agg(coalesce(node ->> 'Method', node ->> 'Index Name', node ->> 'Node Type'), ', ')
	FROM plan_nodes(query) node
	WHERE node ->> 'Relation Name' = 'users' AND (node -> 'Actual Loops')::numeric > 0
$$;
SELECT query, name, rows, ran(replace(query, '$1', format('(SELECT b FROM sets WHERE name = %L)', name)))
FROM (VALUES ('SELECT id FROM users WHERE id <@ $1 ORDER BY spend LIMIT 5'),
	('SELECT id + 1 FROM users WHERE spend < 300 AND id <@ $1 ORDER BY id + 1')) queries (query),
	unnest('{few,all}'::text[]) name, in_order(query, name)
ORDER BY 1, 2;

-- So it does if the index leaves ties, but not under a cursor, which may name its row.
SELECT name, rows, ran(replace(query, '$1', format('(SELECT b FROM sets WHERE name = %L)', name)))
FROM (VALUES ('SELECT id FROM users WHERE id <@ $1 ORDER BY spend DESC, ticket LIMIT 5')) queries (query),
	unnest('{few,all}'::text[]) name, in_order(query, name)
ORDER BY 1;
BEGIN;
DECLARE cheapest CURSOR FOR
SELECT * FROM users WHERE id <@ (SELECT b FROM sets WHERE name = 'all') ORDER BY spend LIMIT 50;
FETCH cheapest;
UPDATE users SET tenant = tenant WHERE CURRENT OF cheapest RETURNING id;
ROLLBACK;

-- A later page starts where the one before ended.
CREATE INDEX by_page ON users (ticket, spend);
SELECT rows, methods, entries_read('by_page', replace(query, '$1', $$(SELECT b FROM sets WHERE name = 'all')$$)) < 40 AS little
FROM (VALUES ('SELECT * FROM users WHERE ticket <@ $1 AND (ticket, spend) > (30000, 0) ORDER BY ticket, spend LIMIT 5'),
	('SELECT * FROM users WHERE ticket <@ $1 AND (ticket, spend) < (30000, 40000) ORDER BY ticket DESC, spend DESC LIMIT 5')) queries (query),
	in_order(query, 'all');
DROP INDEX by_page;

-- It chooses again on each rescan, and under a statement that writes.
SELECT * FROM compare($$SELECT name, (SELECT id FROM users WHERE id <@ b ORDER BY spend LIMIT 1) FROM sets$$,
	$$SELECT name, (SELECT id FROM users WHERE id = ANY (b::bigint[]) ORDER BY spend LIMIT 1) FROM sets$$);
SELECT * FROM compare($$SELECT name, (SELECT id FROM users WHERE family <@ b ORDER BY spend LIMIT 1) FROM sets$$,
	$$SELECT name, (SELECT id FROM users WHERE family = ANY (b::bigint[]) ORDER BY spend LIMIT 1) FROM sets$$);
SELECT ran($$UPDATE users SET tenant = 9 WHERE spend < 600 AND id <@ (SELECT b FROM sets WHERE name = 'all')$$);
SELECT count(*) FILTER (WHERE tenant = 9) = count(*) FILTER (WHERE spend < 600) AS updated FROM users;

-- A member of an Append that has no index still lets the others' indexes serve a join.
CREATE TABLE parts (id integer, class integer) PARTITION BY RANGE (id);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES FROM (0) TO (30000);
CREATE TABLE parts_2 PARTITION OF parts DEFAULT PARTITION BY RANGE (id);
CREATE TABLE parts_2a PARTITION OF parts_2 FOR VALUES FROM (30000) TO (30010);
CREATE TABLE parts_2b PARTITION OF parts_2 DEFAULT;
INSERT INTO parts SELECT id, id % 5 FROM generate_series(1, 30020) id;
CREATE INDEX by_part ON parts_1 (id);
CREATE VIEW united AS TABLE parts_1 UNION ALL TABLE parts_2a;
ANALYZE parts;
SELECT source, entries_read('by_part', format('SELECT * FROM sets JOIN %s ON id = length(name)
	WHERE class <@ (SELECT ''{0..3}''::bitmap)', source)) BETWEEN 5 AND 20 AS uses_index
FROM unnest('{parts,united}'::text[]) source;

DROP SCHEMA scratch CASCADE;
