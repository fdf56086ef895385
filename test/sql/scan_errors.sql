-- The scan raises no error that the plain plan does not.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE attributes AS
SELECT n, n % 2 = 0 AS is_number, CASE WHEN n % 2 = 0 THEN n::text ELSE 'x' END AS value
FROM generate_series(2, 3000) n;
CREATE TABLE sets AS SELECT * FROM (VALUES ('{2}'::bitmap), ('{4}')) rows (b);
CREATE TABLE filters AS SELECT bloom_agg(n, NULL, 1e-9) AS f FROM generate_series(2, 3000, 500) n;
ANALYZE attributes, sets, filters;

-- A condition guards the key, the key's type or the set; or the query stops before a bad row.
SELECT guard, result.* FROM (VALUES
	('text key', 'is_number AND value <@ (TABLE filters)', 'n % 500 = 2'),
	('negated', 'is_number AND NOT value <@ (TABLE filters)', 'is_number AND n % 500 <> 2'),
	('under OR', 'NOT is_number OR value <@ (TABLE filters)', 'NOT is_number OR n % 500 = 2'),
	('cast', $$is_number AND value::integer <@ '{4,6}'::bitmap$$, 'n IN (4, 6)'),
	('division', $$n <> 7 AND 70 / (n - 7) <@ '{70}'::bitmap$$, 'n = 8'),
	('row', $$is_number AND (SELECT bloom_agg(ROW(4, 4), NULL, 1e-9)) @> ROW(n, value::integer)$$, 'n = 4'),
	('test before test', $$n <@ '{4,6}'::bitmap AND value::integer <@ '{6}'::bitmap$$, 'n = 6'),
	('key type', 'n < 0 AND is_number <@ (TABLE filters)', 'false'),
	('set', 'n < 0 AND n <@ (TABLE sets)', 'false'),
	('set under OR', 'n > 0 OR n <@ (TABLE sets)', 'true'),
	('computed set', $$n < 0 AND n <@ current_setting('jit')::bitmap$$, 'false'),
	('limit', 'value <@ (TABLE filters) LIMIT 1', 'n = 2'),
	('limit, cast', $$value::integer <@ '{2}'::bitmap LIMIT 1$$, 'n = 2')) cases (guard, ours, plain),
	compare('SELECT n FROM attributes WHERE ' || ours, 'SELECT n FROM attributes WHERE ' || plain) result;

SELECT EXISTS (SELECT FROM attributes WHERE value <@ (TABLE filters));
BEGIN;
DECLARE first_row CURSOR FOR SELECT n FROM attributes WHERE value <@ (TABLE filters);
FETCH first_row;
COMMIT;

-- A caller can also stop a query that was planned to run to its end.
DO $$
DECLARE
	first_found integer;
BEGIN
	SELECT n INTO first_found FROM attributes WHERE value <@ (TABLE filters);
	ASSERT first_found = 2;
END $$;

-- The errors that the plain plan does raise are still there.
\set VERBOSITY sqlstate
SELECT count(*) FROM attributes WHERE value <@ (TABLE filters);
SELECT count(*) FROM attributes WHERE n > 0 AND is_number <@ (TABLE filters);
SELECT count(*) FROM attributes WHERE n > 0 AND n <@ (TABLE sets);
\set VERBOSITY default

DROP SCHEMA scratch CASCADE;
