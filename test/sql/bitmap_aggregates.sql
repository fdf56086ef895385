-- Aggregates: alone, in parallel, as window functions, and spilling.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

-- No rows, and only NULLs.
SELECT bitmap_agg(i), bitmap_or_agg(b), bitmap_and_agg(b), bitmap_xor_agg(b), bitmap_at_least_agg(b, 2)
FROM (VALUES (1, '{1}'::bitmap)) v (i, b) WHERE i = 0;
SELECT bitmap_agg(i), bitmap_or_agg(b), bitmap_and_agg(b), bitmap_xor_agg(b), bitmap_at_least_agg(b, 2)
FROM (VALUES (NULL::integer, NULL::bitmap)) v (i, b);

-- A NULL set is skipped, but an empty one counts.
SELECT bitmap_and_agg(b) FILTER (WHERE n < 4), bitmap_and_agg(b)
FROM (VALUES (1, NULL), (2, '{3,4}'::bitmap), (3, NULL), (4, '{}'), (5, '{3}')) v (n, b);
SELECT bitmap_agg(i::smallint), bitmap_agg(i), bitmap_agg(i * 4294967296), bitmap_agg(DISTINCT i ORDER BY i)
FROM unnest('{2,-2,NULL,2}'::integer[]) i;

-- A numeric id must be whole.
SELECT given, outcome(format('SELECT bitmap_agg(id) FROM unnest(%L::numeric[]) id', given))
FROM unnest(ARRAY['{2.000,NULL,-1,1e10}', '{-9223372036854775808,9223372036854775807}',
	'{9223372036854775808}', '{1.5}', '{1e-30}', '{NaN}', '{-Infinity}']) given;

-- Small, scattered and dense sets take different ways into a fold.
CREATE TABLE facts AS
SELECT DISTINCT n % 3 AS part, n, (CASE n % 4
	WHEN 0 THEN hashint4(n * 10000 + i) & 8191
	WHEN 1 THEN (hashint4(n + i) & 63)::bigint << 40
	ELSE hashint4(n * i) % 40 END)::bigint AS id
FROM generate_series(1, 600) n, generate_series(1, CASE WHEN n % 20 = 0 THEN 5000 ELSE n % 50 + 1 END) i
UNION SELECT n % 3, n, -70000 FROM generate_series(1, 600) n;
CREATE TABLE sets WITH (fillfactor = 10) AS SELECT part, n, bitmap_agg(id) AS b FROM facts GROUP BY 1, 2;
CREATE TABLE tallies AS SELECT part, id, count(*) AS times FROM facts GROUP BY 1, 2;
ANALYZE facts, sets, tallies;
CREATE FUNCTION plain(wanted integer, least_times bigint, odd boolean = false) RETURNS bigint[]
LANGUAGE sql STABLE PARALLEL SAFE AS $$
	SELECT ARRAY(SELECT id FROM tallies
		WHERE part = wanted AND times >= least_times AND (NOT odd OR times % 2 = 1) ORDER BY id) $$;
CREATE VIEW of_ids AS
SELECT part, bitmap_agg(id)::bigint[] = plain(part, 1) AS same FROM facts GROUP BY part ORDER BY part;
CREATE VIEW of_sets AS
SELECT part, bitmap_or_agg(b)::bigint[] = plain(part, 1) AS "or",
	bitmap_and_agg(b)::bigint[] = plain(part, count(*)) AS "and",
	bitmap_xor_agg(b)::bigint[] = plain(part, 1, true) AS xor,
	bitmap_cardinality(bitmap_xor_agg(b)) = cardinality(plain(part, 1, true)) AS counted,
	bitmap_at_least_agg(b, 1)::bigint[] = plain(part, 1) AS k1,
	bitmap_at_least_agg(b, 2)::bigint[] = plain(part, 2) AS k2,
	bitmap_at_least_agg(b, 7)::bigint[] = plain(part, 7) AS k7,
	bitmap_at_least_agg(b, 24)::bigint[] = plain(part, 24) AS k24,
	bitmap_at_least_agg(b, 200) AS k200, bitmap_at_least_agg(b, 201) AS k201,
	bitmap_at_least_agg(b, 9223372036854775807) AS k_most
FROM sets GROUP BY part ORDER BY part;
TABLE of_ids;
TABLE of_sets;

:parallel;
SELECT plan_has('TABLE of_ids', 'Partial'), plan_has('TABLE of_sets', 'Partial');
TABLE of_ids;
TABLE of_sets;

-- Workers that see no row, or only NULLs, leave the result alone.
SELECT bitmap_and_agg(b) FILTER (WHERE n = 2) = (SELECT b FROM sets WHERE n = 2) AS one_row,
	bitmap_and_agg(b) FILTER (WHERE n < 0), bitmap_agg(nullif(n, 300))
FROM sets;
:serial;

-- A window takes a result after each row, and goes on.
SELECT n, bitmap_agg(n) OVER growing, bitmap_or_agg(b) OVER growing, bitmap_xor_agg(b) OVER growing,
	bitmap_at_least_agg(b, 2) OVER growing, bitmap_and_agg(b) OVER sliding
FROM (VALUES (1, '{1,2}'::bitmap), (2, '{2,3}'), (3, NULL), (4, NULL), (5, '{1..3}')) v (n, b)
WINDOW growing AS (ORDER BY n), sliding AS (ORDER BY n ROWS 1 PRECEDING);
SELECT bool_and(running::bigint[] = ARRAY(
	SELECT id FROM facts f WHERE f.n BETWEEN s.n - 30 AND s.n GROUP BY id HAVING count(*) >= 3 ORDER BY id)) AS same
FROM (SELECT n, bitmap_at_least_agg(b, 3) OVER (ORDER BY n ROWS 30 PRECEDING) FROM sets WHERE n < 100) s (n, running)
WHERE n % 10 = 0;

-- A million small groups go to disk.
SET work_mem = '4MB';
SET enable_sort = off;
CREATE VIEW grouped AS
SELECT i % 1000000 AS key, bitmap_agg(i) AS b FROM (SELECT generate_series(0, 1099999)) s (i) GROUP BY 1;
SELECT plan_has($$CREATE TABLE spilt AS SELECT count(*), bool_and(b = CASE WHEN key < 100000
		THEN ARRAY[key, key + 1000000] ELSE ARRAY[key] END::bitmap) AS same FROM grouped$$,
	'Memory Usage: \d{1,4}kB +Disk Usage: [1-9]', 'ANALYZE, TIMING OFF') AS spills_within_10mb;
TABLE spilt;

\set ECHO none
\i test/sql/include/bitmap_end.sql
