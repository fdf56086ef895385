\echo Making 4 million events of 20 million possible users, and 500,000 customers ...
SET jit = off;
SET work_mem = '64MB';
CREATE UNLOGGED TABLE events AS
SELECT abs(hashint4(i)) % 20000000 AS user_id,
       (ARRAY['sport', 'music', 'travel', 'cooking'])[1 + i % 4] AS tag
FROM generate_series(1, 4000000) i;
CREATE UNLOGGED TABLE customers AS
SELECT i * 40 AS id, i % 100 AS spent FROM generate_series(1, 500000) i;
VACUUM ANALYZE events, customers;
\timing on

\echo
\echo 1. Build a filter for each tag with GROUP BY.
CREATE TABLE seen AS SELECT tag, bloom_agg(user_id, 1e6) AS users FROM events GROUP BY tag;
SELECT tag, bloom_cardinality(users) AS about, pg_size_pretty(pg_column_size(users)::bigint) AS size,
       users @> 19 AS "has user 19"
FROM seen ORDER BY tag;

\echo
\echo 2. Store an audience for each tag, and count the segment (sport | travel) & music.
CREATE TABLE audiences AS SELECT tag, bitmap_agg(user_id) AS users FROM events GROUP BY tag;
SELECT bitmap_cardinality(bitmap_segment_agg(tag, users, '(sport | travel) & music')) AS "with bitmaps"
FROM audiences;
SELECT count(*) AS "in plain SQL"
FROM (SELECT user_id FROM events WHERE tag IN ('sport', 'travel')
      INTERSECT SELECT user_id FROM events WHERE tag = 'music') segment;

\echo
\echo 3. Prune a join with a membership test.
SELECT sum(spent) AS pruned
FROM events JOIN customers ON user_id = id AND user_id <@ (SELECT bloom_agg(id) FROM customers);
SELECT sum(spent) AS "plain join" FROM events JOIN customers ON user_id = id;

\echo
\echo 4. Speed up a join with no change to its SQL.
SELECT sum(spent) AS "as it is" FROM events JOIN customers ON user_id = id WHERE spent >= 90;
SET bitbloom.runtime_filters = on;
SELECT sum(spent) AS "with runtime filters" FROM events JOIN customers ON user_id = id WHERE spent >= 90;
