-- A large value whose table cannot be read later, or by a worker, is read in time.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE stage (b bitmap);
CREATE FUNCTION staged(n integer) RETURNS bitmap LANGUAGE plpgsql AS $$
BEGIN
	TRUNCATE stage;
	INSERT INTO stage SELECT bitmap_agg(i * 9 + n) FROM generate_series(1, 100000) i;
	RETURN (SELECT b FROM stage);
END $$;
SELECT pg_column_size(staged(0)) > 100000 AS is_large;

SELECT bitmap_cardinality(bitmap_or_agg(staged(n))) FROM generate_series(0, 2) n;
SELECT bitmap_cardinality(bitmap_and_agg(staged(n * 9))) FROM generate_series(0, 2) n;
SELECT bitmap_cardinality(bitmap_at_least_agg(staged(n * 9), 2)) FROM generate_series(0, 2) n;
SELECT bitmap_cardinality(bitmap_segment_agg('t' || n, staged(n * 9), 't0 - t2')) FROM generate_series(0, 2) n;
SELECT bitmap_cardinality(bitmap_xor_agg(staged(n)) OVER (ORDER BY n)) FROM generate_series(0, 2) n;
SELECT count(*), sum(id), count(CASE WHEN id = 9 THEN staged(1) END) FROM (SELECT unnest(staged(0))) ids (id);
SELECT count(*), count(staged(1)) FROM (SELECT bitmap_split(staged(0), 40000)) pages;

CREATE TABLE wide AS SELECT generate_series(1, 30000) AS id;
ANALYZE wide;
CREATE TEMP TABLE picked AS
SELECT bitmap_agg(i * 70) AS b, bloom_agg(i * 70, NULL, 1e-9) AS f, countmin_agg(i * 70) AS s
FROM generate_series(1, 3000) i;
SELECT pg_column_size(b) > 3000 AND pg_column_size(f) > 3000 AS are_out_of_line FROM picked;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
SET parallel_leader_participation = off;

SELECT test, (SELECT max(node ->> 'Workers Launched') FROM plan_nodes(query) node) AS workers, rows
FROM unnest(ARRAY['id <@ (SELECT b FROM picked)', 'id <@ (SELECT f FROM picked)',
	'bitmap_next((SELECT b FROM picked), id) = id',
	'id % 70 = 0 AND countmin_estimate((SELECT s FROM picked), id) > 0']) test,
	concat('SELECT id FROM wide WHERE ', test, ' ORDER BY id') query,
	compare(query, 'SELECT id FROM wide WHERE id % 70 = 0');

-- A variable keeps the pointer, and a generic plan hands it to the workers.
SET plan_cache_mode = force_generic_plan;
DO $$
DECLARE
	members bitmap := (SELECT b FROM picked);
	found_rows bigint;
BEGIN
	found_rows := (SELECT count(*) FROM wide WHERE id <@ members);
	ASSERT found_rows = 428;
	FOR n IN 1..2 LOOP
		PERFORM count(*) FROM wide WHERE id <@ members;
		EXECUTE 'CREATE TABLE copied AS SELECT id FROM wide WHERE id <@ $1' USING members;
		ASSERT (SELECT count(*) FROM copied) = 428;
		DROP TABLE copied;
	END LOOP;
END $$;

DROP SCHEMA scratch CASCADE;
