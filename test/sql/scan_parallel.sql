-- The membership scan in parallel plans.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE facts AS SELECT id, id AS loose FROM generate_series(1, 100000) id;
CREATE INDEX ON facts (id);
CREATE TABLE parts (id integer) PARTITION BY RANGE (id);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES FROM (0) TO (20000);
CREATE TABLE parts_2 PARTITION OF parts FOR VALUES FROM (20000) TO (200000);
INSERT INTO parts SELECT id FROM facts;
CREATE TABLE sets (name text, b bitmap);
INSERT INTO sets VALUES ('few', '{1,2,39999}'), ('null', NULL), ('run', '{1..2100}');
INSERT INTO sets SELECT 'stored', bitmap_agg(n * 3) FROM generate_series(1, 100000) n;
ANALYZE facts, parts, sets;

SET max_parallel_workers_per_gather = 2;
SET min_parallel_table_scan_size = 0;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;

-- With no page cost, the share of each worker is what counts.
SET seq_page_cost = 0;

CREATE VIEW results AS SELECT name, source, result.* FROM sets,
	unnest('{facts WHERE id,facts WHERE loose,parts WHERE id}'::text[]) source,
	compare(
		format('SELECT * FROM %s <@ (SELECT b FROM sets WHERE name = %L)', source, name),
		format('SELECT * FROM %s IN (SELECT unnest(b) FROM sets WHERE name = %L)', source, name)) result
	ORDER BY 1, 2;
TABLE results;

-- The workers alone, and the leader alone.
SET parallel_leader_participation = off;
TABLE results;
RESET parallel_leader_participation;
SET max_parallel_workers = 0;
TABLE results;
RESET max_parallel_workers;

-- A set that turns out to be small is not worth starting a worker for.
SELECT name, node -> 'Workers Launched' AS workers FROM sets, plan_nodes(format(
	'SELECT sum(loose) FROM facts WHERE id <@ (SELECT b FROM sets WHERE name = %L)', name)) node
WHERE node ? 'Workers Launched' AND node::text ~ 'Membership' ORDER BY 1;

-- The Gather is run again for each outer row.
SET enable_material = off;
SELECT key, result.*, (SELECT max((node -> 'Actual Loops')::numeric) FROM plan_nodes(query) node
		WHERE node ->> 'Node Type' = 'Gather') AS gathers
FROM unnest('{id,loose}'::text[]) key,
	format($$SELECT * FROM (VALUES (1), (2), (3)) turns LEFT JOIN (SELECT count(*), sum(id)
		FROM facts WHERE %s <@ (SELECT bitmap_agg(n) FROM generate_series(1, 2100) n)) totals ON true$$, key) query,
	compare(query) result;
RESET enable_material;

-- Stopping early, and a parallel plan that a loop fetches from and so runs in one process.
SELECT count(*) FROM (SELECT FROM facts WHERE loose <@ '{1..30000}'::bitmap LIMIT 10) first_ten;
DO $$
DECLARE
	total bigint := 0;
	member integer;
BEGIN
	FOR member IN SELECT id FROM facts WHERE loose <@ '{1..1000}'::bitmap LOOP
		total := total + member;
	END LOOP;
	ASSERT total = 500500;
END $$;

-- A Gather starts again with another set, with and without workers in turn.
SET min_parallel_index_scan_size = 0;
SELECT name, (SELECT count(loose) FROM facts WHERE id <@ (SELECT b FROM sets WHERE name = turns.name))
FROM unnest('{few,stored,few,"null",run}'::text[]) turns (name);

DROP SCHEMA scratch CASCADE;
