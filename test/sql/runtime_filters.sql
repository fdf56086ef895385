-- Where runtime filters go, and where they must not.
\set ECHO none
\i test/sql/include/plans.sql
\i test/sql/include/joins.sql
\set ECHO all
SET enable_mergejoin = off;
SET enable_nestloop = off;

-- What became of the query's filters, at each table. It is an error if they change its answer.
CREATE FUNCTION filters(query text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	digest CONSTANT text := format('SELECT ROW(count(*), sum(hashtextextended(result::text, 0))) FROM (%s) result', query);
BEGIN
	ASSERT answer(digest, false) = answer(digest, true), query;
	RETURN (SELECT string_agg(DISTINCT concat_ws(' ', regexp_replace(line, '^#\d+ |_\d(?=\.)|, \d+ kB', '', 'g'),
		'by ' || nullif(node ->> 'Method', 'batched scan')), '; ')
		FROM plan_nodes(digest) node, jsonb_array_elements_text(node -> 'Runtime Filter') line);
END $$;

-- Kinds of key, and of join.
SELECT clause, filters(format('SELECT f.v FROM facts f JOIN dims s ON %s WHERE s.v %% 10 = 3', clause))
FROM unnest(ARRAY['f.k = s.k', 'f.b = s.k', 'f.d = s.d', 'f.t = s.t', 'f.n = s.n', 'f.u = s.u',
	'f.t = s.t AND f.u = s.u', 'f.k + 1 = s.k']) clause;
SELECT kind, filters(format('SELECT f.v, s.v FROM facts f %s JOIN (SELECT * FROM dims WHERE v %% 10 = 3) s USING (b)', kind))
FROM unnest('{INNER,LEFT,RIGHT,FULL}'::text[]) kind;
SELECT test, filters(format('SELECT v FROM facts f WHERE %s (SELECT FROM dims s WHERE s.b = f.b AND v %% 10 = 3)', test))
FROM unnest('{EXISTS,NOT EXISTS}'::text[]) test;

-- What it passes, and what it stops at.
SELECT below, filters(format('SELECT f.* FROM (%s) f JOIN dims s USING (b) WHERE s.v %% 100 = 3', query)) FROM (VALUES
	('sort', 'SELECT * FROM facts ORDER BY u'),
	('union all', 'SELECT b FROM facts UNION ALL SELECT b FROM facts WHERE v > 5'),
	('equal column', 'SELECT one.b FROM facts one JOIN facts other USING (b)'),
	('group by key', 'SELECT b, count(*) FROM facts GROUP BY b, v / 2'),
	('window by key', 'SELECT b, rank() OVER (PARTITION BY b ORDER BY v) FROM facts'),
	('shared CTE', 'WITH c AS MATERIALIZED (TABLE facts) SELECT b, (SELECT count(*) FROM c) FROM c'),
	('other window', 'SELECT b, rank() OVER (ORDER BY v) FROM facts'),
	('distinct on', 'SELECT DISTINCT ON (v / 2) b FROM facts ORDER BY v / 2, v'),
	('grouping sets', 'SELECT b, count(*) FROM facts GROUP BY GROUPING SETS ((b, v), (v), ())'),
	('limit', 'SELECT * FROM facts ORDER BY u, v LIMIT 11000'),
	('offset', 'SELECT * FROM facts ORDER BY u, v OFFSET 1000'),
	('coalesce', 'SELECT coalesce(other.b, 117000000000) b FROM facts LEFT JOIN facts other USING (v)'),
	('nullable side', 'SELECT other.b FROM facts LEFT JOIN facts other USING (v) ORDER BY facts.u'),
	('volatile', $$SELECT * FROM facts WHERE nextval('calls') > 0$$),
	('row locks', 'SELECT * FROM facts FOR SHARE'),
	('barrier', 'TABLE guarded')) queries (below, query);

-- Indexes, partitions, a dear build side, and filters that give up.
SELECT filters('SELECT f.u FROM facts f JOIN dims s USING (k) WHERE s.v IN (100, 200)');
SELECT filters('SELECT f.u FROM parts f JOIN dims s USING (k) WHERE s.v = 400');
SELECT filters('SELECT s.v, total FROM dims s LEFT JOIN (SELECT b, sum(v) total FROM facts GROUP BY b) f USING (b)
	WHERE s.v > 0 AND s.t < ''key 5''');
SELECT filters('SELECT s.v, total FROM (SELECT * FROM dims WHERE t < ''key 5'') s
	FULL JOIN (SELECT b, sum(v) total FROM facts GROUP BY b) f USING (b)');
SELECT filters('SELECT f.u FROM facts f JOIN dims s USING (t) WHERE s.v > 0');
CREATE TABLE wide AS SELECT i::text AS t FROM generate_series(1, 60000) i;
ANALYZE wide;
SET work_mem = '64kB';
SELECT filters('SELECT t FROM wide JOIN wide other USING (t) WHERE length(other.t) = 5');
RESET work_mem;

-- A join that runs again, with other keys.
SELECT filters('SELECT (SELECT count(*) FROM facts f JOIN dims s USING (b) WHERE s.v % 100 = turn) FROM generate_series(1, 3) turn');
SELECT filters('SELECT (SELECT count(*) FROM (SELECT * FROM facts ORDER BY u) f JOIN dims s USING (b)
	WHERE s.v % 100 = turn) FROM generate_series(1, 3) turn');

-- After a run in which no row passed, the server asks for one before it has built anew.
SELECT filters('SELECT (SELECT count(*) FROM facts f JOIN dims s USING (b) WHERE s.v = turn)
	FROM unnest(ARRAY[3, 93, 4, 93]) turn');

-- Rows keep their order, also under a LIMIT.
SELECT filters('SELECT f.u FROM facts f JOIN dims s USING (k) WHERE s.v IN (100, 200) LIMIT 3 OFFSET 11');

-- A key that is stored out of line is not fetched for a filter.
CREATE TABLE pages (n integer, t text);
ALTER TABLE pages ALTER t SET STORAGE EXTERNAL;
INSERT INTO pages SELECT n, repeat(n::text, CASE WHEN n % 100 = 0 THEN 1000 ELSE 1 END) FROM generate_series(1, 12000) n;
ANALYZE pages;
SELECT filters(query), node -> 'Actual Rows' >= '120' AS all_passed
FROM format('SELECT n FROM pages WHERE t IN (SELECT repeat(v::text, 1000) FROM dims WHERE v = 500)') query,
	LATERAL (SELECT set_config('bitbloom.runtime_filters', 'on', true)) setting (state),
	plan_nodes(query || ' /* ' || state || ' */') node
WHERE node ? 'Runtime Filter';

-- The server builds nothing for an empty probe side, so neither may a filter that wants to be early.
SELECT filters('SELECT f.u FROM facts f JOIN dims s USING (k) WHERE f.t < '''' AND 1 / (s.v - 500) = 1');

-- Nor may a filter meet a row or a value that the plain plan does not.
CREATE TABLE hashed (k integer) PARTITION BY HASH ((1000 / k));
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT k FROM facts WHERE k > 0;
CREATE TABLE unsigned (k oid) PARTITION BY RANGE (k);
CREATE TABLE unsigned_0 PARTITION OF unsigned FOR VALUES FROM (0) TO (100);
CREATE TABLE unsigned_1 PARTITION OF unsigned DEFAULT;
INSERT INTO unsigned SELECT k FROM facts;
CREATE TABLE odd AS SELECT k, 1e100000 AS huge, t COLLATE "C" AS c, t COLLATE "POSIX" AS posix FROM dims WHERE v < 50;
ANALYZE hashed, unsigned, odd;
SELECT count(filters(query)) > 0 AS some_were_filtered FROM unnest(ARRAY[
	'SELECT x FROM (SELECT k, 1000 / (count(*) - 1) x
		FROM (SELECT k FROM facts WHERE v < 12000 UNION ALL SELECT k FROM dims WHERE k IN (1, 2, 3)) u GROUP BY k) g
		JOIN dims USING (k) WHERE v % 100 = 3',
	'SELECT v FROM dims JOIN (SELECT k FROM facts GROUP BY k HAVING count(*) < 0) g ON g.k = 1000 / (v - 953)
		WHERE v % 10 < 6',
	$$SELECT f.v FROM parts f JOIN dims s ON f.k = 1000 / s.k WHERE s.v % 10 = 0 AND f.t || '' < 'a'$$,
	'SELECT k FROM hashed JOIN dims USING (k) WHERE v % 10 = 0',
	'SELECT f.k FROM unsigned f JOIN dims s ON f.k::integer = s.k WHERE v IN (25, 80)',
	$$SELECT v FROM parts JOIN odd USING (k) WHERE t || '' < 'a' AND huge * huge > 0$$,
	$$SELECT v FROM parts JOIN odd USING (k) WHERE t || '' < 'a' AND c || posix LIKE 'x%'$$,
	$$SELECT v FROM parts JOIN odd USING (k) WHERE t || '' < 'a' AND lower(c || posix) = 'x' COLLATE "C"$$,
	$$SELECT v FROM (SELECT b FROM facts, LATERAL (SELECT nextval('calls'), v OFFSET 0) calls OFFSET 0) f
		JOIN dims USING (b) WHERE v % 100 = 3$$]) query;

-- Prepared statements follow the setting, and with it off a plan has nothing of ours.
PREPARE total AS SELECT sum(f.v) FROM facts f JOIN dims s USING (b) WHERE s.v % 100 = 3;
CREATE FUNCTION our_nodes() RETURNS bigint LANGUAGE sql AS $$
	SELECT count(*) FROM plan_nodes('EXECUTE total') node WHERE node ? 'Custom Plan Provider'
$$;
SELECT our_nodes();
SET bitbloom.runtime_filters = on;
SELECT our_nodes();

-- Cursors, and statements that write.
BEGIN;
DECLARE rows SCROLL CURSOR FOR SELECT f.v FROM facts f JOIN dims s USING (b) WHERE s.v % 1000 = 3;
MOVE FORWARD ALL rows;
\echo :ROW_COUNT
MOVE BACKWARD ALL rows;
\echo :ROW_COUNT
UPDATE facts f SET v = -1 FROM dims s WHERE s.b = f.b AND s.v % 1000 = 3;
\echo :ROW_COUNT
DELETE FROM facts f USING dims s WHERE s.b = f.b AND s.v % 1000 = 3;
\echo :ROW_COUNT
ROLLBACK;
SELECT count(*) FROM facts WHERE b = ANY (ARRAY(SELECT b FROM dims WHERE v % 1000 = 3));

-- The rows that a policy hides count against the policy, whichever keys the filter has.
CREATE ROLE regress_filter_reader;
GRANT SELECT ON facts, dims TO regress_filter_reader;
ALTER TABLE facts ENABLE ROW LEVEL SECURITY;
CREATE POLICY low ON facts USING (v % 12000 < 6000);
SET ROLE regress_filter_reader;
SELECT keys, node -> 'Rows Removed by Filter' AS hidden, node -> 'Method' AS method
FROM unnest(ARRAY['(100, 101)', '(900, 901)']) keys,
	plan_nodes('SELECT f.u FROM facts f JOIN dims s USING (k) WHERE s.v IN ' || keys) node
WHERE node ? 'Runtime Filter';
RESET ROLE;
DROP OWNED BY regress_filter_reader;
DROP ROLE regress_filter_reader;

-- With and without Parallel Hash, each process has every key.
SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
INSERT INTO wide SELECT generate_series(60001, 300000);
ANALYZE wide;
SELECT filters('SELECT t FROM wide JOIN wide other USING (t) WHERE other.t LIKE ''%77''') IS NOT NULL AS placed;
SET enable_parallel_hash = off;
SELECT filters('SELECT t FROM wide JOIN wide other USING (t) WHERE other.t LIKE ''%77''') IS NOT NULL AS placed;

DROP SCHEMA scratch CASCADE;
