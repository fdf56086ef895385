-- Joins of many shapes give the same answers with runtime filters as without.
\set ECHO none
\i test/sql/include/plans.sql
\i test/sql/include/joins.sql
\set ECHO all

SET jit = off;
SELECT count(*) FILTER (WHERE check_join(seed)) > 12 AS many_were_filtered FROM generate_series(1, 400) seed;

SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET min_parallel_index_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SELECT count(*) FILTER (WHERE check_join(seed)) > 1 AS many_were_filtered FROM generate_series(401, 520) seed;

DROP SCHEMA scratch CASCADE;
