-- Values of every type, inline and out of line, with indexes; and a view that uses them all.
CREATE TABLE sample (id integer PRIMARY KEY, b bitmap, f bloom, s countmin, v bsi);
CREATE INDEX sample_gin ON sample USING gin (b);
CREATE INDEX sample_hash ON sample USING hash (b);
CREATE INDEX sample_btree ON sample (b) WHERE id < 10;
CREATE INDEX sample_fused ON sample (bitmap_cardinality(b & int8range(0, 100)));

INSERT INTO sample SELECT size, bitmap_agg(n * n::bigint), bloom_agg('key ' || n), countmin_agg(n % 7),
		bsi_agg(n * n::bigint, n % 100 - 9.5)
	FROM unnest('{1,5,100,30000}'::integer[]) size, generate_series(1, size) n GROUP BY size;
INSERT INTO sample SELECT 40000 + place, NULL, bloom_agg('key ' || n, NULL, 0.01, kind)
	FROM unnest('{classic,counting,cuckoo,ribbon}'::text[]) WITH ORDINALITY kinds (kind, place),
		generate_series(1, 3000) n GROUP BY place;
INSERT INTO sample VALUES (0, '{}', bloom_empty(10), countmin_empty()),
	(2, '{-9223372036854775808,50..5000,9223372036854775807}', NULL, NULL);

CREATE VIEW summary AS SELECT
	(SELECT md5(string_agg(concat(id, md5(b::bytea), md5(f::bytea), md5(s::bytea), md5(v::bytea)), '' ORDER BY id))
		FROM sample) AS bytes,
	(SELECT count(*) FROM sample WHERE b @> 64) AS by_gin,
	(SELECT count(*) FROM sample WHERE b = '{1,4,9,16,25}') AS by_hash,
	(SELECT count(*) FROM sample WHERE b > '{1}' AND id < 10) AS by_btree,
	(SELECT count(*) FROM sample WHERE bitmap_cardinality(b & int8range(0, 100)) = 9) AS by_count,
	(SELECT count(*) FROM sample WHERE id <@ '{1..100}'::bitmap) AS by_scan,
	(SELECT count(*) FROM sample WHERE f @> 'key 1'::text) AS by_filter,
	(SELECT countmin_estimate(s, 1) FROM sample WHERE id = 100) AS by_sketch;
