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
\echo 2. Track the audiences of the table, change it, and count (sport OR travel) AND music.
SELECT audience_track('events', key => 'user_id', tags => '{tag}');
INSERT INTO events VALUES (-1, 'sport'), (-1, 'music');
SELECT bitmap_cardinality(audience('events', '(tag:sport OR tag:travel) AND tag:music')) AS "with audiences";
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
