-- Questions about dump-1.0.sql. answers-1.0.out is what release 1.0 said, with psql -XAtq, and is
-- never changed. Filters that are built here are asked only for their own keys.
BEGIN;
SET LOCAL jit = off;

SELECT 'set', name, md5(b::bytea), bitmap_cardinality(b), bitmap_min(b), bitmap_max(b),
	bitmap_rank(b, 40000), bitmap_nth(b, 3), (SELECT sum(id) FROM unnest(b) id), bytes::bitmap = b
	FROM (SELECT name, coalesce(bytes::bitmap, b) AS b, bytes FROM sets) stored ORDER BY name;

-- Indexes and partitions on disk rely on these staying as they are.
SELECT 'order and hash', name, bitmap_hash(b), bitmap_hash_extended(b, 7) FROM sets ORDER BY b;
SELECT 'partition', tableoid::regclass, count(*) FROM hashed GROUP BY 2 ORDER BY 3, 2;
SELECT 'shard', bitbloom_hash(1), bitbloom_hash('key'::text), bitbloom_hash(1.5), bitbloom_hash(ROW(1, true));

SELECT 'pairs', x.name, sum(bitmap_cardinality(x.b & y.b)), sum(bitmap_cardinality(x.b # y.b)),
	count(*) FILTER (WHERE x.b @> y.b) FROM sets x, sets y GROUP BY 2 ORDER BY 2;

-- The same false positives show that the same bits are probed.
SELECT 'filter', name, md5(f::bytea), bool_and(f @> n) FILTER (WHERE n <= keys),
	sum(n) FILTER (WHERE n > keys AND f @> n)
	FROM filters, generate_series(1, 5000) n GROUP BY name ORDER BY name;
SELECT 'added to', name, bool_and(more @> n)
	FROM filters, bloom_add(f, keys + 1) more, generate_series(1, keys + 1) n
	WHERE name NOT LIKE 'ribbon%' GROUP BY name ORDER BY name;
SELECT 'joined with a new one', name, bool_and(united @> n)
	FROM filters, bloom_or(f, (SELECT bloom_agg(keys + n, keys, 0.01, split_part(name, ' ', 1))
		FROM generate_series(1, 5) n)) united, generate_series(1, keys + 5) n
	WHERE name LIKE '% %' GROUP BY name ORDER BY name;
SELECT 'removed from', name, bloom_remove(f, 7) @> 7, bloom_remove(f, 7) @> 8
	FROM filters WHERE name ~ 'counting|cuckoo' ORDER BY name;
SELECT 'key types', n <= 50, count(*) FILTER (WHERE texts @> ('key ' || n)),
	count(*) FILTER (WHERE uuids @> md5(n::text)::uuid), count(*) FILTER (WHERE numbers @> (n / 4.0)),
	count(*) FILTER (WHERE dates @> (date '2020-01-01' + n)),
	count(*) FILTER (WHERE pairs @> ROW(n, 'key ' || n)),
	count(*) FILTER (WHERE classic_texts @> ('key ' || n))
	FROM typed, generate_series(1, 2000) n GROUP BY 2 ORDER BY 2;
SELECT 'sketch', epsilon, md5(s::bytea), countmin_estimate(s, 7), countmin_estimate(s, 1000),
	countmin_estimate(countmin_add(s + s, 7, 5), 7) FROM sketches ORDER BY epsilon;

SELECT 'view', * FROM segments;
SELECT 'view', * FROM members ORDER BY id;
PREPARE totals AS SELECT 'materialized view', odd, bitmap_cardinality(ids), b,
	(SELECT bool_and(f @> id) FROM unnest(ids) id), countmin_estimate(s, 2 + odd) FROM totals ORDER BY odd;
EXECUTE totals;

INSERT INTO tags VALUES (101) RETURNING 'defaults', b, f @> 5, countmin_estimate(s, 5), size;
UPDATE tags SET b = b | 5 WHERE id % 10 = 0;
REFRESH MATERIALIZED VIEW totals;
EXECUTE totals;
DEALLOCATE totals;

-- Each row's set is put in the condition. The index must then find the rows that the table has.
CREATE FUNCTION pg_temp.search(index text, condition text, OUT hits bigint) LANGUAGE plpgsql AS $$
DECLARE
	query text;
	plan text;
	by_index integer[];
	by_table integer[];
BEGIN
	hits := 0;
	SET LOCAL enable_indexscan = off;
	FOR query IN SELECT format('SELECT array_agg(id ORDER BY id) FROM tags WHERE ' || condition, b) FROM tags LOOP
		SET LOCAL enable_seqscan = on;
		SET LOCAL enable_bitmapscan = off;
		EXECUTE query INTO by_table;
		SET LOCAL enable_seqscan = off;
		SET LOCAL enable_bitmapscan = on;
		EXECUTE query INTO by_index;
		EXECUTE 'EXPLAIN (FORMAT JSON) ' || query INTO plan;
		ASSERT strpos(plan, index) > 0 AND by_index IS NOT DISTINCT FROM by_table, query;
		hits := hits + coalesce(cardinality(by_index), 0);
	END LOOP;
END $$;
SELECT 'index', *, pg_temp.search(index, condition) FROM (VALUES
	('tags_gin', 'b @> %L::bitmap'), ('tags_gin', 'b && %L::bitmap'), ('tags_gin', 'b @> bitmap_max(%L)'),
	('tags_btree', 'b < %L'), ('tags_partial', 'b && ''{5,6}'' AND size = bitmap_cardinality(%L)'),
	('tags_expression', 'bitmap_cardinality((b | 4) & int8range(0, 6)) = bitmap_cardinality(%L)'))
	searches (index, condition);
DROP INDEX tags_btree;
SELECT 'index', 'tags_hash', pg_temp.search('tags_hash', 'b = %L');
ROLLBACK;
