-- What dump-1.0.sql was made from: this script ran on release 1.0, and pg_dump --no-owner wrote the
-- result. The tests do not run it.
CREATE EXTENSION bitbloom;

-- A short set is dumped as a list of ids, so its bytes are kept beside it.
CREATE TABLE sets (name text PRIMARY KEY, b bitmap, bytes bytea);
INSERT INTO sets SELECT name, b, CASE WHEN bitmap_cardinality(b) <= 1000 THEN b::bytea END FROM (
	SELECT 'empty', '{}'::bitmap
	UNION ALL SELECT 'single ids', '{-9223372036854775808,-70000,0,4294967296,9223372036854775807}'
	UNION ALL SELECT 'short arrays', '{1,2,64,70000}'
	UNION ALL SELECT 'long arrays', bitmap_agg(n * 997) FROM generate_series(1, 400) n
	UNION ALL SELECT 'packed', bitmap_agg(n * 32) FROM generate_series(1, 2000) n
	UNION ALL SELECT 'runs', '{-20..20,100..140000}'
	UNION ALL SELECT 'bitset', bitmap_agg(n) FROM generate_series(0, 65535) n WHERE hashint4(n) % 7 = 0
	UNION ALL SELECT 'groups', bitmap_agg(n * n * 70001::bigint) FROM generate_series(-1, 1100) n
	UNION ALL SELECT 'null', NULL) made (name, b);

-- Each filter holds the keys from 1 to "keys".
CREATE TABLE filters (name text PRIMARY KEY, keys integer, f bloom);
INSERT INTO filters
	SELECT kind || ' ' || keys, keys, bloom_agg(n, keys, 0.01, kind)
	FROM (VALUES ('blocked', 2000), ('classic', 2000), ('counting', 500), ('cuckoo', 1800),
		('ribbon', 2500)) kinds (kind, most), LATERAL (VALUES (20), (most)) sizes (keys),
		generate_series(1, keys) n GROUP BY kind, keys;
INSERT INTO filters VALUES ('empty', 0, bloom_empty(10)),
	('grown', 100, bloom_add_all(bloom_empty(10), ARRAY(SELECT generate_series(1, 100)))),
	('rotated', 3, bloom_add(bloom_rotate(bloom_add_all(bloom_empty(10), ARRAY[1, 2]), 3), 3));

CREATE TABLE typed AS SELECT bloom_agg('key ' || n) AS texts, bloom_agg(md5(n::text)::uuid) AS uuids,
	bloom_agg(n / 4.0) AS numbers, bloom_agg(date '2020-01-01' + n) AS dates,
	bloom_agg(ROW(n, 'key ' || n)) AS pairs, bloom_agg('key ' || n, 50, 0.01, 'classic') AS classic_texts
	FROM generate_series(1, 50) n;

CREATE TABLE sketches AS SELECT epsilon, countmin_agg(n % 100, n, epsilon, 0.05) AS s
	FROM unnest('{0.5,0.02}'::float8[]) epsilon, generate_series(1, 1000) n GROUP BY epsilon;

CREATE TABLE tags (
	id integer PRIMARY KEY,
	b bitmap DEFAULT '{1..3}'::bitmap | 9 CHECK (NOT b @> -1),
	f bloom DEFAULT bloom_add(bloom_empty(10), 5),
	s countmin DEFAULT countmin_add(countmin_empty(0.5, 0.5), 5, 2),
	size bigint GENERATED ALWAYS AS (bitmap_cardinality(b - int8range(0, 3))) STORED);
INSERT INTO tags SELECT n, ARRAY[n % 7, n % 11 + 2, 70000 * (n % 3)]::bitmap, NULL, NULL
	FROM generate_series(1, 100) n;
CREATE INDEX tags_gin ON tags USING gin (b);
CREATE INDEX tags_btree ON tags (b);
CREATE INDEX tags_hash ON tags USING hash (b);
CREATE INDEX tags_expression ON tags (bitmap_cardinality((b | 4) & int8range(0, 6)));
CREATE INDEX tags_partial ON tags (size) WHERE b && '{5,6}';

-- A dump puts each row straight into its partition, which checks the hash.
CREATE TABLE hashed (b bitmap) PARTITION BY HASH (b);
CREATE TABLE hashed_0 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE hashed_1 PARTITION OF hashed FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO hashed SELECT b FROM tags WHERE id <= 12;

CREATE VIEW segments AS SELECT
	bitmap_cardinality(bitmap_segment_agg(name, b, '(packed | "long arrays") & runs - bitset')) AS segment,
	bitmap_cardinality(bitmap_or_agg(b)) AS anywhere, bitmap_slice(bitmap_at_least_agg(b, 3), 0, 5) AS often
	FROM sets;
CREATE VIEW members AS SELECT id, bitmap_add(b, 5) AS b FROM tags
	WHERE id <@ (SELECT b FROM sets WHERE name = 'short arrays')
		AND id <@ (SELECT f FROM filters WHERE name = 'grown');
CREATE MATERIALIZED VIEW totals AS SELECT id % 2 AS odd, bitmap_agg(id) AS ids, bitmap_xor_agg(b) AS b,
	bloom_agg(id, 100, 0.01, 'cuckoo') AS f, countmin_agg(id % 10, id) AS s FROM tags GROUP BY 1;
