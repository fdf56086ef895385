-- Building filters: sizes, groups, windows, parallel plans and parameters.
CREATE SCHEMA bloom_aggregates;
SET search_path = bloom_aggregates, public;
CREATE VIEW kinds AS SELECT unnest('{blocked,classic,counting,cuckoo,ribbon}'::text[]) AS kind;
CREATE TABLE events AS
SELECT nullif(i % 40000, 77) AS id, CASE WHEN i % 1000 < 3 THEN i % 1000 ELSE 3 END AS site, kind
FROM generate_series(1, 60000) i, kinds;
ANALYZE events;

-- Sized to fit the distinct keys, with none lost. Only cuckoo exceeds its plan, to hold repeats.
SET max_parallel_workers_per_gather = 0;
CREATE VIEW building AS
SELECT kind, site, bloom_agg(id, NULL, NULL, kind) AS fitted, bloom_agg(id, 4e4, 1e-6, kind) AS sized,
	bloom_agg(id::text) AS texts, bloom_agg(id, 30) AS overfilled
FROM events GROUP BY kind, site;
CREATE TABLE serial AS TABLE building;
SELECT kind, bool_and(info.capacity = keys) AS fits, bool_and(info.bytes = plan.bytes) AS as_planned,
	bool_and(octet_length(sized::bytea) <= (bloom_plan(4e4, 1e-6, kind)).bytes) AS within_plan,
	bool_and(abs(bloom_cardinality(sized) - keys) <= 0.02 * keys) AS counted
FROM serial JOIN (SELECT site, count(DISTINCT id) AS keys FROM events GROUP BY site) truth USING (site),
	LATERAL (SELECT capacity, bytes FROM bloom_info(fitted)) info,
	LATERAL (SELECT bytes FROM bloom_plan(keys, 0.01, kind)) plan
GROUP BY kind ORDER BY kind;
SELECT count(*) AS lost FROM events JOIN serial USING (kind, site)
WHERE NOT (fitted @> id AND sized @> id AND texts @> id::text AND overfilled @> id);

-- A parallel plan gives the same bytes, unless the filter is overfilled.
SET max_parallel_workers_per_gather = 3;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT bloom_agg(id) FROM events;
CREATE TABLE parallel AS TABLE building;
SELECT count(*) AS groups,
	bool_and((s.fitted, s.sized, s.texts)::text = (p.fitted, p.sized, p.texts)::text) AS same
FROM serial s JOIN parallel p USING (kind, site);
SELECT count(*) AS lost FROM events JOIN parallel USING (kind, site) WHERE NOT overfilled @> id;

-- Folds of parts with a common capacity, and of mixed sizes.
CREATE TABLE parts AS
SELECT bloom_agg(i, 6000) AS common, bloom_agg(i / 200, 100 + i % 200 % 7 * 100) AS mixed
FROM generate_series(1, 6000) i GROUP BY i % 200;
INSERT INTO parts VALUES (NULL, NULL);
ANALYZE parts;
EXPLAIN (COSTS OFF) SELECT bloom_or_agg(common), bloom_and_agg(mixed) FROM parts;
SELECT bloom_or_agg(common) AS united, bloom_and_agg(mixed) AS shared FROM parts \gset
SET max_parallel_workers_per_gather = 0;
SELECT bloom_or_agg(common)::text = :'united' AS same_union,
	bloom_and_agg(mixed)::text = :'shared' AS same_intersection
FROM parts;
SELECT :'united' = bloom_agg(i, 6000)::text AS as_if_whole,
	bool_and(:'shared'::bloom @> i) FILTER (WHERE i < 30) AS keeps_shared
FROM generate_series(1, 6000) i;

-- Where keys can be removed every row counts, so a key stays until its last row has gone.
CREATE TABLE carts AS SELECT item, copy FROM generate_series(1, 300) item, generate_series(1, 1 + item % 3) copy;
CREATE FUNCTION without(f bloom, keys integer[]) RETURNS bloom LANGUAGE plpgsql AS $$
BEGIN
	FOR i IN 1..cardinality(keys) LOOP
		f := bloom_remove(f, keys[i]);
	END LOOP;
	RETURN f;
END $$;
SELECT kind, capacity, (bloom_info(f)).layers,
	ARRAY(SELECT i FROM generate_series(1, 300) i WHERE rest @> i)
		= ARRAY(SELECT DISTINCT item FROM carts WHERE copy > 1 ORDER BY item) AS exact,
	f::text = backwards::text AS any_order, f::text = last_frame::text AS as_window
FROM unnest('{counting,cuckoo}'::text[]) kind, unnest('{NULL,40,1000}'::integer[]) capacity,
	LATERAL (SELECT bloom_agg(item, capacity, 1e-9, kind) AS f,
		bloom_agg(item, capacity, 1e-9, kind ORDER BY copy, -item) AS backwards FROM carts) plain,
	LATERAL (SELECT bloom_agg(item, capacity, 1e-9, kind) OVER (ORDER BY copy) AS last_frame
		FROM carts ORDER BY copy DESC LIMIT 1) windowed,
	without(f, ARRAY(SELECT item FROM carts WHERE copy = 1)) rest
ORDER BY kind, capacity;

-- Each frame of a window has what a plain aggregate of it has.
SELECT kind, bool_and(running::text = (SELECT bloom_agg(k, 1500, 0.01, kind)::text
	FROM generate_series(1, i) k)) AS same
FROM (SELECT kind, i, bloom_agg(i, 1500, 0.01, kind) OVER (PARTITION BY kind ORDER BY i) AS running
	FROM kinds, generate_series(1, 1400) i) frames
WHERE i % 97 = 1 GROUP BY kind ORDER BY kind;
SELECT n, ARRAY(SELECT k FROM generate_series(1, 6) k WHERE either @> k) AS either,
	ARRAY(SELECT k FROM generate_series(1, 6) k WHERE every @> k) AS every
FROM (SELECT n, bloom_or_agg(f) OVER w AS either, bloom_and_agg(f) OVER w AS every
	FROM (SELECT n, bloom_agg(n + k, n * 100, 1e-6) AS f
		FROM generate_series(1, 4) n, generate_series(0, 2) k GROUP BY n) s
	WINDOW w AS (ORDER BY n ROWS 2 PRECEDING)) frames;

-- Many small groups spill to disk.
SET work_mem = '64kB';
SET enable_sort = off;
SELECT count(*) FILTER (WHERE f @> (2 * n) AND f @> (2 * n + 1)) AS groups
FROM (SELECT i / 2 AS n, bloom_agg(i) AS f FROM generate_series(0, 39999) i GROUP BY 1) s;
RESET work_mem;

-- No rows, or none with a key.
SELECT bloom_agg(i) AS shapeless, bloom_or_agg(NULL::bloom) AS also,
	bloom_and_agg(NULL::bloom) IS NULL AS and_is_null
FROM (VALUES (NULL::integer)) v (i) \gset
SELECT :'shapeless' = :'also' AS same, :'and_is_null' AS and_is_null, :'shapeless'::bloom @> 1 AS holds;
SELECT * FROM bloom_info(:'shapeless');
SELECT kind, (:'shapeless' | f)::text = f::text AS union_is_other, (f & :'shapeless') @> 1 AS intersection_holds
FROM (SELECT kind, bloom_agg(1, 9, 0.01, kind) AS f FROM kinds GROUP BY kind) s ORDER BY kind;
SELECT bloom_add(:'shapeless', 1);

-- Parameters: NULL is the default, and a change is refused.
SELECT bloom_agg(i, NULL, fpp, kind)::text = bloom_agg(i)::text AS same
FROM (VALUES (1, NULL, NULL), (2, 0.01, 'blocked'), (3, 0.01, ' BLOCKED ')) v (i, fpp, kind);
SELECT (bloom_info(bloom_agg(1, 0))).capacity AS zero, (bloom_info(bloom_agg(1, 2.1))).capacity AS fraction;
SELECT bloom_agg(id, site) FROM events;
SELECT bloom_agg(id, 0.001) FROM events;
\set VERBOSITY sqlstate
SELECT bloom_agg(i, nullif(i, 2)) FROM generate_series(1, 2) i;
SELECT bloom_agg(i, 9, 0.1 / i) FROM generate_series(1, 2) i;
SELECT bloom_agg(1, 9, 0.1, kind) FROM kinds;
SELECT bloom_agg(1, 9, 0.1, 'quotient');
SELECT bloom_agg(1, 1e10);

SET client_min_messages = warning;
DROP SCHEMA bloom_aggregates CASCADE;
