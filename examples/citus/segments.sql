-- Sets, filters and totals over a table that Citus distributes. Run it on the coordinator.
-- The SQL is that of one server: each shard sends its part of an aggregate, not its rows.

CREATE TABLE events (user_id bigint, tag text, spend numeric(9,2));
SELECT create_distributed_table('events', 'user_id', shard_count => 8);
INSERT INTO events
SELECT i * 7 % 60000, (ARRAY['sport', 'music', 'travel'])[1 + i % 7 % 3], i % 5000 / 100.0
FROM generate_series(1, 100000) i;

-- Build on the shards, and keep the results on the coordinator.
CREATE TABLE tags AS
SELECT tag, bitmap_agg(user_id) AS users, bloom_agg(user_id, 60000) AS seen, bsi_agg(user_id, spend) AS spend
FROM events GROUP BY tag;

-- Segments and their totals then need no shard.
CREATE TABLE segment AS SELECT bitmap_segment_agg(tag, users, 'sport AND NOT music') AS users FROM tags;
SELECT bitmap_cardinality(users), bsi_sum((SELECT bsi_sum_agg(spend) FROM tags) & users) FROM segment;

-- A set goes the other way once, and prunes each shard's scan.
SELECT count(*) FROM events WHERE user_id <@ (SELECT users FROM segment);
