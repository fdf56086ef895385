SELECT n % 100, bloom_agg(id, 10), bitmap_agg(id) FROM facts WHERE n < 50 GROUP BY n ORDER BY n
SELECT bloom_agg(id), bitmap_cardinality(bitmap_agg(id)) FROM facts WHERE n = 7
SELECT bloom_agg(id, 100), bitmap_agg(id) FROM facts WHERE false
SELECT bloom_agg(DISTINCT id, 1e5, 0.01, 'counting'), bitmap_agg(DISTINCT id), countmin_agg(id) FROM facts
SELECT countmin_agg(DISTINCT n) FROM facts
SELECT bloom_agg(id ORDER BY n), bloom_agg(key), percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM facts
SELECT bloom_agg(id) FROM facts WHERE g IN (SELECT g FROM groups)
SELECT name, bloom_agg(id), countmin_agg(id) FROM facts LEFT JOIN groups USING (g) GROUP BY name ORDER BY name
SELECT bloom_or_agg(f) FROM (SELECT bloom_agg(id, 1e5) AS f FROM facts GROUP BY g) each
WITH ids AS MATERIALIZED (SELECT bloom_agg(id) AS f FROM facts WHERE g = 1) SELECT count(*) FROM facts, ids WHERE id <@ f
SELECT count(*) FROM facts WHERE id <@ (SELECT bitmap_agg(id) FROM facts WHERE g = 2)
SELECT count(*) FROM facts WHERE id <@ (SELECT a.ids | b.ids FROM parts a, parts b WHERE (a.part, a.tag, b.part, b.tag) = (1, 'tag1', 1, 'tag2'))
SELECT count(*) FROM facts WHERE id <@ bitmap_shift('{1..500}', extract(year FROM now())::integer * 0)
SELECT count(*) FROM facts JOIN parts ON part = n AND id <@ (ids | '{1..9000}')
SELECT sum(bitmap_cardinality((ids & '{1..9000}') - '{5}')), sum(bsi_sum(amounts & ids)) FROM parts
SELECT bitmap_agg(id) OVER (ORDER BY n), bloom_agg(id) OVER (ORDER BY n) FROM facts WHERE n < 20 ORDER BY n
SELECT bitmap_segment_agg(tag, ids, 'tag1 - none') FROM parts
SELECT bitmap_segment_agg(tag, ids, 'tag1') FROM parts WHERE tag = ''
SELECT bloom_agg(id, 1000 + g) FROM facts
PREPARE p (float8) AS SELECT bloom_agg(id, $1 + 1e5) FROM facts WHERE id > $1; EXECUTE p(1); EXECUTE p(2); EXECUTE p(3); EXECUTE p(4); EXECUTE p(5); EXECUTE p(6); EXECUTE p(1e5)
BEGIN; INSERT INTO parts (part, filter) SELECT g - 9, bloom_agg(id) FROM facts GROUP BY g; SELECT filter FROM parts WHERE part < 0 ORDER BY part; ROLLBACK
SET bitbloom.runtime_filters = on; SELECT count(*), sum(id) FROM facts JOIN groups USING (g) WHERE name LIKE '%1'
SET bitbloom.runtime_filters = on; SELECT count(*), sum(b.id) FROM facts a JOIN facts b USING (n) WHERE a.id < -39000
SET bitbloom.runtime_filters = on; SELECT count(*), sum(id) FROM facts JOIN whole.groups USING (g) WHERE name LIKE '%1'
SET bitbloom.runtime_filters = on; SELECT count(*) FROM whole.facts JOIN (SELECT max(id) AS id FROM facts GROUP BY g) most USING (id)
SELECT bloom_agg(id, (SELECT count(*) FROM facts)), countmin_agg(id, 1, (SELECT 0.1), 0.1) FROM facts
SELECT bloom_agg(DISTINCT id, 100), countmin_agg(id, 1, 0.1, 0.1) FROM facts WHERE g < 0
SELECT 1 FROM parts HAVING 5 <@ bitmap_segment_agg(tag, ids, 'tag1') OR bitmap_segment_agg(tag, ids, 'tag1') && '{1..9999}'
SELECT bitmap_segment_agg(tag, ids, 'tag1') & ARRAY[1, 2, 3], 'n=' || bitmap_cardinality(bitmap_segment_agg(tag, ids, 'tag2')) FROM parts WHERE part IN (SELECT g FROM groups)
SELECT own_agg(id) FROM facts
SELECT count(*) FROM facts WHERE id <@ (SELECT audience('whole.facts', 'g:1'))
LOAD 'bitbloom'; SELECT count(*), bitmap_agg(id) FROM facts WHERE id <@ audience('whole.facts', 'g:1 OR g:2')
LOAD 'bitbloom'; SELECT part, ids & audience('whole.facts', (SELECT 'g:1')), bsi_sum(audience_values('whole.facts', 'small') & ids) FROM parts ORDER BY part, tag
LOAD 'bitbloom'; SELECT id <@ audience('whole.facts', 'g:2') FROM facts WHERE n = 7
LOAD 'bitbloom'; SELECT bitmap_cardinality(audience('whole.facts') & bitmap_agg(id)) FROM facts WHERE g = 1
