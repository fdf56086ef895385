-- Filters and sketches compare as their bytes do, however they are stored.
CREATE SCHEMA bloom_equality;
SET search_path = bloom_equality, public;
CREATE TABLE made (f bloom, s countmin);
CREATE TABLE compressed (LIKE made);
ALTER TABLE compressed ALTER f SET STORAGE extended, ALTER s SET STORAGE extended;
CREATE VIEW making AS
SELECT bloom_agg(key, size) AS f, countmin_agg(key, 1, 9 / size, 0.1) AS s
FROM generate_series(1, 3) key, unnest('{10,5000,300000}'::float8[]) size GROUP BY key, size
UNION ALL SELECT bloom_agg(1), countmin_agg(1) WHERE false;
INSERT INTO made TABLE making UNION ALL TABLE making;
INSERT INTO compressed TABLE making;
CREATE VIEW stored AS TABLE made UNION ALL TABLE compressed;

SELECT count(*) FILTER (WHERE a.f = b.f) AS equal_pairs,
	bool_and((a.f = b.f, a.f <> b.f, a.f < b.f, a.f <= b.f, a.f > b.f, a.f >= b.f)
		= (f_order = 0, f_order <> 0, f_order < 0, f_order <= 0, f_order > 0, f_order >= 0)) AS filters,
	bool_and((a.s = b.s, a.s <> b.s, a.s < b.s, a.s <= b.s, a.s > b.s, a.s >= b.s)
		= (s_order = 0, s_order <> 0, s_order < 0, s_order <= 0, s_order > 0, s_order >= 0)) AS sketches
FROM stored a, stored b,
	LATERAL (SELECT byteacmp(a.f::bytea, b.f::bytea), byteacmp(a.s::bytea, b.s::bytea) OFFSET 0) bytes (f_order, s_order);

-- Ten values, whether they are sorted or hashed.
CREATE VIEW groups AS
SELECT (SELECT count(*) FROM (SELECT f FROM stored GROUP BY f) g) AS filters,
	(SELECT count(*) FROM (SELECT DISTINCT s FROM stored) g) AS sketches,
	(SELECT count(*) FROM (TABLE made UNION TABLE compressed) g) AS united,
	(SELECT count(*) FROM made JOIN compressed USING (f, s)) AS joined;
SET enable_nestloop = off;
SET enable_sort = off;
TABLE groups;
RESET enable_sort;
SET enable_hashagg = off;
SET enable_hashjoin = off;
TABLE groups;
RESET enable_nestloop;
SELECT bool_and(amvalidate(oid)) AS valid, count(*) FROM pg_opclass WHERE opcname IN ('bloom_ops', 'countmin_ops');

-- Hash indexes and partitions depend on these.
SELECT bloom_hash(f), bloom_hash_extended(f, 0)::bit(32)::integer AS unseeded, bloom_hash_extended(f, 1),
	countmin_hash(countmin_empty())
FROM CAST('\x4601010001000000dc4604b0be3e3c86000000000000000000000000000000000a000000000000007b14ae47e17a843f'::bytea
	|| '\x010000000000000006010000000000000a0000000ad7233c' || decode(repeat('00', 72), 'hex') AS bloom) f;

-- Unequal values, hashes and statistics take only the first pages of 12 MB each.
CREATE TEMP TABLE large AS SELECT bloom_agg(i, 1e7) AS f FROM generate_series(1, 3200000) i GROUP BY i % 2;
CREATE FUNCTION pages(statement text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	toast oid := (SELECT reltoastrelid FROM pg_class WHERE oid = 'large'::regclass);
	before bigint := pg_stat_get_xact_blocks_fetched(toast);
BEGIN
	EXECUTE statement;
	RETURN pg_stat_get_xact_blocks_fetched(toast) - before;
END $$;
SELECT pages('SELECT a.f = b.f, a.f < b.f, bloom_hash(a.f) FROM large a, large b') BETWEEN 1 AND 30 AS compared,
	pages('ANALYZE large') AS analyzed, pages('SELECT md5(f::bytea) FROM large') > 3000 AS read_whole;

-- A sort frees what each comparison reads.
CREATE TABLE alike AS SELECT f FROM (SELECT bloom_agg(i) AS f FROM generate_series(1, 20000) i) one, generate_series(1, 300);
SELECT sum(total_bytes) < 1e6 AS is_flat
FROM (SELECT f FROM alike ORDER BY f OFFSET 299) last,
	LATERAL (SELECT total_bytes FROM pg_backend_memory_contexts
		WHERE (name LIKE 'TupleSort%' OR name = 'ExecutorState') AND f IS NOT NULL OFFSET 0) used;

-- Untyped operands resolve as they do without these operators.
SELECT 'a' = 'a' AS literals, 'a' < 'b' AS ordered, NULL = NULL AS nulls, '\x00'::bytea <> '\x01' AS bytes;

SET client_min_messages = warning;
DROP SCHEMA bloom_equality CASCADE;
