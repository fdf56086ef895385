-- Queries of many shapes give the answers of plain SQL, with the scan and without.
\set ECHO none
\i test/sql/include/plans.sql
\set rows 12000
\i test/sql/include/shapes.sql
\set ECHO all

-- Rows that are not all-visible, and dead ones.
UPDATE facts SET label = label WHERE id % 1000 < 30;

CREATE FUNCTION methods_used(first_seed integer, last_seed integer) RETURNS SETOF text LANGUAGE sql AS $$
	SELECT DISTINCT method FROM generate_series(first_seed, last_seed) seed, shape(seed),
		compare(ours, plain), string_to_table(methods, ', ') method
	WHERE method ~ '^(parallel )?(index|ordered index|batched scan)$' ORDER BY 1
$$;
SET jit = off;
SELECT methods_used(1, 400);

SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT method FROM methods_used(401, 460) method WHERE method ~ 'parallel';

DROP SCHEMA scratch CASCADE;
