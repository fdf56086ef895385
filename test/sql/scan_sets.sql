-- A set is computed and prepared once for as long as its inputs stand.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE users (id integer, digit integer) PARTITION BY LIST (digit);
SELECT format('CREATE TABLE users_%s PARTITION OF users FOR VALUES IN (%1$s)', n)
FROM generate_series(0, 9) n
\set ECHO none
\gexec
\set ECHO all
INSERT INTO users SELECT id, id % 10 FROM generate_series(1, 5000) id;
CREATE TABLE sets AS SELECT n, int8range(1, n * 100 + 1)::bitmap AS b FROM generate_series(1, 3) n;
ANALYZE users, sets;

CREATE SEQUENCE calls;
CREATE FUNCTION counted(b bitmap) RETURNS bitmap LANGUAGE plpgsql STABLE AS $$
BEGIN
	PERFORM nextval('calls');
	RETURN b;
END $$;

CREATE FUNCTION run(query text, scan text, OUT result text, OUT calls bigint) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_config('bitbloom.enable_scan', scan, true), setval('calls', 1);
	EXECUTE query INTO result;
	calls := nextval('calls') - 2;
END $$;
SELECT place, scan, result.* FROM (VALUES
	('where', $$SELECT count(*) FROM users WHERE id <@ counted((SELECT b FROM sets WHERE n = 1))$$),
	('function', $$SELECT count(*) FROM users WHERE bitmap_contains(counted('{1..100}'), id)$$),
	('filter', $$SELECT count(*) FILTER (WHERE id <@ counted('{1..100}')) FROM users$$),
	('output', $$SELECT sum((id <@ (counted('{1..100}') & (SELECT b FROM sets WHERE n = 2)))::integer) FROM users$$),
	('rescans', $$SELECT sum((SELECT count(*) FROM users WHERE id <@ counted('{1..100}') AND id > n)) FROM sets$$),
	('correlated', $$SELECT sum((SELECT count(*) FROM users WHERE id <@ counted(b))) FROM sets$$),
	('exists', $$SELECT count(*) FROM sets
		WHERE n = 9 OR EXISTS (SELECT FROM users WHERE id <@ counted('{1..100}') AND id = n * 50)$$),
	('grouped', $$SELECT count(*) FROM (SELECT NOT id <@ counted('{1..100}') FROM users
		GROUP BY ROLLUP (id <@ counted('{1..100}')) HAVING (id <@ counted('{1..100}')) IS NULL) totals$$)
	) queries (place, query), unnest('{on,off}'::text[]) scan, run(query, scan) result;

-- A set from a join is computed for each of its rows, and not for each partition.
SELECT * FROM run('SELECT count(*) FROM sets JOIN users ON id <@ counted(b)', 'on');

-- Outer columns at any depth, and a volatile set, keep their meaning.
SELECT result.* FROM (VALUES
	($$SELECT n FROM sets WHERE n = 9 OR EXISTS (SELECT FROM users WHERE id <@ (b - 100) AND id = n * 100)$$,
		'VALUES (2), (3)'),
	($$SELECT (SELECT count(*) FROM sets inner_sets WHERE inner_sets.n = 9 OR EXISTS (
		SELECT FROM users WHERE id <@ (sets.b - 100) AND id = inner_sets.n * 100)) FROM sets$$,
		'VALUES (0), (1), (2)'),
	($$WITH chosen AS MATERIALIZED (SELECT b FROM sets WHERE n = 1)
		SELECT count(*) FROM users WHERE id <@ ((TABLE chosen) - 7)$$, 'VALUES (99)'),
	($$SELECT (SELECT count(*) FROM users WHERE id <@ (bitmap_or_agg(b) - 7)) FROM sets$$, 'VALUES (299)'),
	($$SELECT count(*) FROM users WHERE id <@ ('{1}'::bitmap | nextval('calls') * 0)$$, 'VALUES (1)')
	) queries (query, plain), compare(query, plain) result;

-- One table serves all partitions, and a short scan prepares none.
CREATE TABLE large AS SELECT bitmap_agg(n * 40) AS b, bloom_agg(n * 40, 1000000) AS f FROM generate_series(0, 200000) n;
CREATE FUNCTION prepared_mb() RETURNS numeric LANGUAGE sql AS $$
	SELECT round(sum(total_bytes) / 1e6) FROM pg_backend_memory_contexts WHERE name = 'bitbloom prepared set'
$$;
INSERT INTO users SELECT id, id % 10 FROM generate_series(5001, 100000) id;
ANALYZE users;
SELECT count(*), prepared_mb() FROM users WHERE id <@ (SELECT b FROM large);
SELECT count(*) >= 2500 AS holds_all, prepared_mb() FROM users WHERE id <@ (SELECT f FROM large);
SELECT id, prepared_mb() FROM users WHERE id <@ (SELECT b FROM large) LIMIT 1;
SELECT id, prepared_mb() FROM users WHERE id <@ (SELECT f FROM large) LIMIT 1;

DROP SCHEMA scratch CASCADE;
