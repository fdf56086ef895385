-- The membership scan with filters. The rate is so low that these keys give no false positive.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE DOMAIN code AS text;
CREATE TABLE facts AS SELECT n, n::bigint * 3 AS big, n / 2.0 AS amount, 'key ' || n AS label,
	('key ' || n)::varchar(20) AS short, ('key ' || n)::char(12) AS padded, ('key ' || n)::code AS coded,
	md5(n::text)::uuid AS token, ARRAY[n, 1] AS pair
	FROM generate_series(1, 10000) n;
INSERT INTO facts DEFAULT VALUES;
CREATE INDEX ON facts (n);
CREATE TABLE wanted AS SELECT * FROM facts WHERE n % 50 = 0;
ANALYZE facts, wanted;

CREATE FUNCTION compare_filter(key text, kind text, OUT rows bigint, OUT methods text)
LANGUAGE sql AS $$
	SELECT * FROM compare(
		format('SELECT n FROM facts WHERE %s <@ (SELECT bloom_agg(%1$s, 20000, 1e-9, %L) FROM wanted)',
			key, kind),
		format('SELECT n FROM facts WHERE %s IN (SELECT %1$s FROM wanted)', key))
$$;
SELECT key, result.* FROM unnest('{n,big,amount,label,short,padded,coded,token,pair}'::text[]) key,
	compare_filter(key, 'blocked') result;
SELECT kind, key, result.* FROM unnest('{classic,counting,cuckoo,ribbon}'::text[]) kind,
	unnest('{n,short}'::text[]) key, compare_filter(key, kind) result ORDER BY 1, 2;

-- False positives are the operator's own, for a stored filter, one of layers, and empty ones.
CREATE TABLE filters (name text, f bloom);
INSERT INTO filters VALUES ('null', NULL), ('empty', bloom_empty(10)),
	('shapeless', (SELECT bloom_agg(n) FROM wanted WHERE false)),
	('loose', (SELECT bloom_agg(n, NULL, 0.2) FROM wanted)),
	('layers', (SELECT bloom_agg(n, 5, 0.1) FROM wanted)),
	('stored', (SELECT bloom_agg(n, 200000) FROM wanted));
ANALYZE filters;
SELECT name, sign(rows) AS any_rows, methods FROM filters, compare(
	format('SELECT n FROM facts WHERE (SELECT f FROM filters WHERE name = %L) @> n', name),
	format('SELECT n FROM facts, filters WHERE name = %L AND (f @> n) IS TRUE', name));
SELECT methods FROM compare('SELECT name, n FROM filters JOIN facts ON f @> n WHERE name = ''loose''',
	'SELECT name, n FROM filters JOIN facts ON (f @> n) IS TRUE WHERE name = ''loose''');

-- Keys that are compressed or out of line.
CREATE TABLE essays (n integer, body text);
INSERT INTO essays SELECT n, repeat(n::text, 5000) FROM generate_series(1, 10) n;
ALTER TABLE essays ALTER body SET STORAGE external;
INSERT INTO essays TABLE essays;
SELECT * FROM compare(
	$$SELECT n FROM essays WHERE body <@ (SELECT bloom_agg(repeat('7', 5000), NULL, 1e-9))$$,
	'VALUES (7), (7)');

-- The errors are the operator's too.
\set VERBOSITY sqlstate
SELECT count(*) FROM facts WHERE token <@ (SELECT f FROM filters WHERE name = 'loose');
SELECT count(*) FROM facts WHERE label <@ (SELECT f FROM filters WHERE name = 'loose');
\set VERBOSITY default

-- Such an error shows the key, so a row that a policy hides is not tested.
CREATE ROLE regress_bitbloom_prober;
CREATE TABLE secrets AS SELECT * FROM (VALUES ('50', true), ('secret', false)) rows (key, open);
ALTER TABLE secrets ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON secrets USING (open);
GRANT SELECT ON secrets TO regress_bitbloom_prober;
SET ROLE regress_bitbloom_prober;
SELECT * FROM compare('SELECT key FROM secrets WHERE key <@ (SELECT bloom_agg(50))', 'SELECT 50');
RESET ROLE;
DROP OWNED BY regress_bitbloom_prober;
DROP ROLE regress_bitbloom_prober;

SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT key, result.* FROM unnest('{n,label,token}'::text[]) key, compare_filter(key, 'blocked') result;

DROP SCHEMA scratch CASCADE;
