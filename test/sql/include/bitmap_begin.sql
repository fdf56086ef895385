-- What the bitmap tests share, in a schema that bitmap_end.sql drops.
CREATE SCHEMA bitmap_test;
SET search_path = bitmap_test, public;

-- Every encoding of a chunk, the borders between them, and both ends of bigint.
CREATE TABLE members AS
SELECT DISTINCT name, id::bigint FROM (
	SELECT 'one', 70000
	UNION ALL SELECT 'ends', unnest('{-9223372036854775808,-1,0,65535,65536,9223372036854775807}'::bigint[])
	UNION ALL SELECT 'array', i * 655 FROM generate_series(-100, 200) i
	UNION ALL SELECT 'packed', i * 37 FROM generate_series(0, 2500) i
	UNION ALL SELECT 'packed to the limit', i * 16 FROM generate_series(0, 4095) i
	UNION ALL SELECT 'least bitset', i * 15 FROM generate_series(0, 4096) i
	UNION ALL SELECT 'bitset', hashint4(i) & 16383 FROM generate_series(1, 7000) i
	UNION ALL SELECT 'run', generate_series(64000, 70500)
	UNION ALL SELECT 'runs', i * 900 + j FROM generate_series(-20, 80) i, generate_series(0, 20) j
	UNION ALL SELECT 'many groups', i * 65536::bigint + i % 3 FROM generate_series(-300, 300) i
	UNION ALL SELECT 'scattered', hashint8extended(i, 0) FROM generate_series(1, 1000) i
) generated (name, id);

CREATE TABLE samples AS
SELECT name, ids, ids::bitmap AS b FROM (
	SELECT name, array_agg(id ORDER BY id) FROM members GROUP BY name
	UNION ALL SELECT 'empty', '{}'
) listed (name, ids);
ANALYZE members, samples;

-- An expression's value, or its SQLSTATE and all that the error says.
CREATE FUNCTION outcome(expression text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	result text;
	detail text;
	hint text;
BEGIN
	EXECUTE format('SELECT (%s)::text', expression) INTO result;
	RETURN coalesce(result, 'NULL');
EXCEPTION WHEN OTHERS THEN
	GET STACKED DIAGNOSTICS detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
	RETURN concat_ws(E'\n    ', SQLSTATE || ' ' || SQLERRM, nullif(detail, ''), nullif(hint, ''));
END $$;

-- Whether a query's plan has a line that matches. Whole plans differ between server versions.
CREATE FUNCTION plan_has(query text, pattern text, options text DEFAULT 'VERBOSE') RETURNS boolean
LANGUAGE plpgsql AS $$
DECLARE
	line text;
BEGIN
	FOR line IN EXECUTE format('EXPLAIN (%s) %s', options, query) LOOP
		IF line ~ pattern THEN
			RETURN true;
		END IF;
	END LOOP;
	RETURN false;
END $$;

-- How many buffers of a table's TOAST a query reads.
CREATE FUNCTION toast_reads(owner regclass, query text) RETURNS bigint LANGUAGE plpgsql
SET bitbloom.cache_size = 0 AS $$
DECLARE
	toast oid := (SELECT reltoastrelid FROM pg_class WHERE oid = owner);
	earlier bigint := pg_stat_get_xact_blocks_fetched(toast);
BEGIN
	EXECUTE query;
	RETURN pg_stat_get_xact_blocks_fetched(toast) - earlier;
END $$;

-- :parallel makes any table worth scanning with workers, and :serial none.
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
\set parallel 'SET max_parallel_workers_per_gather = 2'
\set serial 'SET max_parallel_workers_per_gather = 0'
:serial;
SET jit = off;
\pset format unaligned
\pset fieldsep '  '
\pset footer off
\pset null NULL
\set ECHO all
