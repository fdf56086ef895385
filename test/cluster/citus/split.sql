SELECT bitmap_agg(id), bitmap_agg(small), bitmap_agg(n), bitmap_agg(n::numeric), bitmap_agg(sometimes) FROM facts
SELECT g, bitmap_agg(id), count(*), avg(id) FROM facts GROUP BY g ORDER BY g
SELECT g FROM facts GROUP BY g HAVING bitmap_agg(id) @> 7 OR g = 1 ORDER BY bitmap_cardinality(bitmap_agg(id)), g
SELECT bitmap_agg(id) FILTER (WHERE g = 1) & bitmap_agg(id) FILTER (WHERE g = 2) FROM facts
SELECT bloom_agg(id), bloom_agg(tag, 100), bloom_agg(key, 1e4, 0.001), bloom_agg(small, 1e6), bloom_agg(mood) FROM facts
SELECT bloom_agg(ROW(g, tag)), bloom_agg(ARRAY[id, g]), bloom_agg(amount) FROM facts
SELECT bloom_agg(n, 1e5, NULL, 'classic'), bloom_agg(id, 1e5, 0.01, 'counting'), bloom_agg(n, NULL, NULL, 'cuckoo'), bloom_agg(key, NULL, NULL, 'ribbon') FROM facts
SELECT countmin_agg(tag), countmin_agg(id, g), countmin_agg(key, 2, 0.01, 0.1) FROM facts
SELECT bsi_agg(id, amount), bsi_agg(id, small), bsi_agg(g, n) FROM facts
SELECT bsi_agg(1, CASE WHEN n = 60000 THEN 1 WHEN n % 2 = 0 THEN 9e18 WHEN n < 59999 THEN -9e18 END::bigint) FROM facts
SELECT bitmap_or_agg(ids), bitmap_xor_agg(ids), bitmap_and_agg(ids | 5), bitmap_at_least_agg(ids, 3) FROM parts
SELECT bitmap_cardinality(bitmap_or_agg(ids)), bitmap_cardinality(bitmap_and_agg(ids)) FROM parts
SELECT bitmap_segment_agg(tag, ids, 'tag1 AND NOT tag2'), bitmap_cardinality(bitmap_segment_agg(tag, ids, 'tag3 - none', true)) FROM parts
SELECT bloom_or_agg(filter), bloom_and_agg(filter), countmin_sum_agg(sketch), bsi_sum_agg(amounts) FROM parts
SELECT bitmap_agg(id), bloom_agg(id), bloom_agg(id, 100 * 2, 0.1), countmin_agg(id, 1, 0.1, 0.1), bsi_agg(id, g) FROM facts WHERE g < 0
SELECT bitmap_and_agg(ids), bloom_and_agg(filter), bitmap_segment_agg(tag, ids, 'tag1', true) FROM parts WHERE tag = ''
SELECT name, bloom_agg(id, 1e5) FROM facts JOIN groups USING (g) GROUP BY name ORDER BY name
SELECT bitmap_agg(n) FROM facts WHERE id <@ ('{1..900}'::bitmap | ARRAY[1000, 2000])
