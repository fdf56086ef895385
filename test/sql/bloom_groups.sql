-- Filters with few keys: their size, aggregates over no rows, cardinality, and memory in GROUP BY.
CREATE SCHEMA bloom_groups;
SET search_path = bloom_groups, public;
SET max_parallel_workers_per_gather = 0;
CREATE VIEW kinds AS SELECT unnest('{blocked,classic,counting,cuckoo}'::text[]) AS kind;
CREATE TABLE events AS SELECT i AS id, i % 30 AS day, i % 7 AS few FROM generate_series(1, 300000) i;
ANALYZE events;

-- Each day takes what it holds, and their union is the planned table.
CREATE TABLE days AS SELECT kind, day, bloom_agg(id, 3e5, 0.01, kind) AS f FROM events, kinds GROUP BY 1, 2;
SELECT kind, max(pg_column_size(f)) / 10000 AS bytes_a_key, min(bloom_cardinality(f)) AS keys,
	octet_length(bloom_or_agg(f)::bytea) = (bloom_plan(3e5, 0.01, kind)).bytes AS planned,
	bloom_cardinality(bloom_or_agg(f)) BETWEEN 294000 AND 306000 AS counted
FROM days GROUP BY kind ORDER BY kind;
SELECT kind, (SELECT count(*) FROM events WHERE id <@ f) AS scanned, (SELECT count(*) FILTER (WHERE f @> id) FROM events WHERE id <= 30000) AS probed
FROM days WHERE day = 3 ORDER BY kind;
SELECT pg_column_size(bloom_add(bloom_empty(1e8), 1)) AS one_key, pg_column_size(bloom_rotate(bloom_add(bloom_empty(1e8), 1), 2)) AS rotated;

-- Any plan gives the same bytes, on either side of the end of the list.
CREATE VIEW built AS
SELECT kind, day % 10 AS part, bloom_agg(id, 1e5, 0.01, kind) FILTER (WHERE id < 2e4 * (day % 10 + 1)) AS f,
	countmin_agg(id % (1 + day % 10 * 500), few) AS s
FROM events, kinds GROUP BY 1, 2;
CREATE VIEW united AS SELECT kind, day / 4 AS part, bloom_or_agg(f) AS f FROM days WHERE kind <> 'cuckoo' GROUP BY 1, 2;
CREATE TABLE serial AS TABLE built;
CREATE TABLE serial_unions AS TABLE united;
SET max_parallel_workers_per_gather = 2;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
CREATE TABLE parallel AS TABLE built;
CREATE TABLE parallel_unions AS TABLE united;
SELECT count(*) AS same, count(DISTINCT get_byte(f::bytea, 1)) AS forms FROM serial NATURAL JOIN parallel;
SELECT count(*) AS same FROM serial_unions NATURAL JOIN parallel_unions;

-- A running union goes from a list to a table, and parts that overfill one get another layer.
SELECT kind, bool_and(running @> day + 30 AND running @> 30) AS holds, max(bloom_cardinality(running)) BETWEEN 294000 AND 306000 AS counted
FROM (SELECT kind, day, bloom_or_agg(f) OVER (PARTITION BY kind ORDER BY day) AS running FROM days) unions GROUP BY kind ORDER BY kind;
SELECT bool_and(running = (SELECT bloom_agg(i, 1e4) FROM generate_series(1, id) i)) AS same
FROM (SELECT id, bloom_agg(id, 1e4) OVER (ORDER BY id) AS running FROM generate_series(1, 1700) id) builds WHERE id % 20 = 0;
SELECT layers, estimated_fpp < 0.02 AS within_rate FROM bloom_info((SELECT bloom_or_agg(f)
	FROM (SELECT bloom_agg(id, 10000, 0.01, 'counting') AS f FROM events WHERE id <= 15000 GROUP BY id % 3) thirds));

-- Over no rows, parameters that are constant give the shape.
PREPARE none (float8) AS SELECT bloom_agg(id, 1000, $1, 'cuckoo') = bloom_empty(1000, $1, 'cuckoo') AS filter,
	countmin_agg(id, few, $1, NULL) = countmin_empty($1) AS sketch, countmin_agg(id) = countmin_empty() AS plain,
	bloom_agg(id, (SELECT count(*) FROM kinds)) = bloom_empty(4) AS subquery, (bloom_info(bloom_agg(id, day))).kind AS varying
FROM events WHERE id + few < 0;
SET plan_cache_mode = force_generic_plan;
EXECUTE none(0.1);
SET max_parallel_workers_per_gather = 0;
RESET plan_cache_mode;
EXECUTE none(0.1);
SELECT (bloom_agg(id, 10) FILTER (WHERE false) | bloom_agg(id)) = bloom_agg(id) AS adds_nothing FROM events;

-- Cardinality is near the truth, or refused.
CREATE TABLE parts AS SELECT n, bloom_agg(id) AS fitted, bloom_agg(id, 1e6) AS small
FROM generate_series(0, 2) n, generate_series((ARRAY[0, 15000, 17000])[n + 1], 19999 + n * 16000) id GROUP BY n;
SELECT bloom_cardinality(a.fitted & b.fitted) BETWEEN 4000 AND 6000 AS tables, bloom_cardinality(a.small & b.small) AS lists,
	bloom_cardinality(a.small & b.fitted) BETWEEN 4950 AND 5050 AS mixed, bloom_cardinality(a.small | b.small) AS either,
	(bloom_info(a.fitted | b.fitted)).estimated_keys AS layered
FROM parts a, parts b WHERE a.n = 0 AND b.n = 1;
SELECT (bloom_info(bloom_add_all(bloom_empty(10000), ARRAY(SELECT generate_series(1, 11400))) | bloom_agg(id, 10000))).estimated_keys AS grown
FROM generate_series(10001, 11400) id;
SELECT bloom_cardinality(bloom_add_all(bloom_rotate(small, 3), ARRAY(SELECT generate_series(1, 25000)))) AS generations,
	bloom_cardinality(small & (SELECT bloom_agg(-id) FROM events)) < 60 AS disjoint,
	(SELECT (bloom_info(bloom_or_agg(small & f))).estimated_keys FROM (SELECT bloom_agg(-id) AS f FROM events GROUP BY day) others) AS piled
FROM parts WHERE n = 0;
SELECT bloom_cardinality(bloom_add_all(bloom_empty(2e4, 0.01, 'cuckoo'), array_agg(id % 20000))) BETWEEN 19400 AND 20600 AS repeated
FROM events WHERE id <= 100000;
SELECT bloom_cardinality(bloom_or_agg(fitted)) FROM parts;
SELECT bloom_cardinality(bloom_and_agg(fitted)) FROM parts;
SELECT bloom_cardinality(bloom_and_agg(small)) FROM parts;

-- Hashed grouping spills groups that grow large, whatever it expected, and no others.
CREATE FUNCTION spills(aggregate text, groups text) RETURNS boolean LANGUAGE plpgsql SET enable_sort = off SET work_mem = '256kB' AS $$
DECLARE
	plan json;
BEGIN
	EXECUTE format('EXPLAIN (ANALYZE, FORMAT JSON) SELECT %s FROM events GROUP BY %s', aggregate, groups) INTO plan;
	RETURN (plan->0->'Plan'->>'HashAgg Batches')::integer > 1;
END $$;
SELECT aggregate, spills(aggregate, 'day') AS by_column, spills(aggregate, 'id % 30') AS by_expression,
	spills(aggregate, 'day * (id > 2000)::integer') AS after_a_large_one
FROM unnest('{"bloom_agg(id, 3e5)", bloom_agg(id), countmin_agg(id), "bloom_agg(few, 3e5)", countmin_agg(few), "bloom_agg(id % 99, 99)"}'::text[]) aggregate;

SET client_min_messages = warning;
DROP SCHEMA bloom_groups CASCADE;
