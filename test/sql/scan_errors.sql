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

-- A guard that costs less than the set did stays in front.
CREATE FUNCTION is_numeral(text) RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$BEGIN RETURN $1 ~ '^\d+$'; END$$;
CREATE FUNCTION evens() RETURNS bitmap LANGUAGE plpgsql STABLE AS $$BEGIN RETURN '{2,4,6}'; END$$;
CREATE FUNCTION filter() RETURNS bloom LANGUAGE plpgsql STABLE AS $$BEGIN RETURN (TABLE filters); END$$;
SELECT result.* FROM (VALUES
	('is_numeral(value) AND value::integer <@ evens()', 'n IN (2, 4, 6)'),
	('is_numeral(value) AND value <@ filter()', 'n % 500 = 2'),
	($$ltrim(btrim(value), '0123456789') = ''
		AND value::integer <@ ((SELECT '{2}'::bitmap) | (SELECT '{4}'::bitmap))$$, 'n IN (2, 4)')) cases (ours, plain),
	compare('SELECT n FROM attributes WHERE ' || ours, 'SELECT n FROM attributes WHERE ' || plain) result;

-- Other ways to stop before a bad row.
WITH found AS MATERIALIZED (SELECT * FROM attributes WHERE value::integer <@ '{2}'::bitmap)
SELECT EXISTS (SELECT FROM found);
SELECT count(*) FROM (VALUES (2), (3)) bounds (most)
WHERE EXISTS (SELECT FROM attributes WHERE value::integer <@ '{2}'::bitmap AND n <= most);

-- The errors that the plain plan does raise are still there.
\set VERBOSITY sqlstate
SELECT count(*) FROM attributes WHERE value <@ (TABLE filters);
SELECT count(*) FROM attributes WHERE n > 0 AND is_number <@ (TABLE filters);
SELECT count(*) FROM attributes WHERE n > 0 AND n <@ (TABLE sets);
\set VERBOSITY default

-- A computed set in a grouping set's key, in a pulled-up function call, and from a CTE that writes.
SELECT counts.* FROM sets, LATERAL (SELECT count(*) FROM attributes
	GROUP BY ROLLUP (n <@ (b & b)) HAVING n <@ (b & b)) counts;
SELECT (n <@ (evens() & evens())) IS NOT DISTINCT FROM (n = ANY ((evens() & evens())::integer[])) AS same
FROM attributes GROUP BY ROLLUP (n, evens() & evens()) HAVING n = 2;
SELECT count(*) FROM (SELECT * FROM attributes, generate_series(1, (n <@ evens())::integer)) rows;
CREATE TABLE numbered (number integer, b bitmap);
WITH added AS (INSERT INTO numbered VALUES (9, '{2,3}') RETURNING b)
SELECT n FROM attributes WHERE n <@ (TABLE added);
WITH changed AS (UPDATE numbered SET number = 7 RETURNING b)
SELECT n FROM attributes WHERE n <@ (TABLE changed);

DROP SCHEMA scratch CASCADE;
