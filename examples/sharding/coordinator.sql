-- Run on the coordinator, with psql's variables :shard_1 and :shard_2 set to the shards' hosts.

CREATE EXTENSION postgres_fdw;

-- "extensions" is what lets our functions, operators and aggregates run on the shards. The planner
-- prices a row sent whatever its size, and these rows can be large, so the price is raised.
CREATE SERVER shard_1 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'shard_1', dbname 'postgres', extensions 'bitbloom', fetch_size '10000', fdw_tuple_cost '1');
CREATE SERVER shard_2 FOREIGN DATA WRAPPER postgres_fdw
    OPTIONS (host :'shard_2', dbname 'postgres', extensions 'bitbloom', fetch_size '10000', fdw_tuple_cost '1');
CREATE USER MAPPING FOR CURRENT_USER SERVER shard_1;
CREATE USER MAPPING FOR CURRENT_USER SERVER shard_2;

-- Only whole aggregates are sent to a shard, so queries group by the partition key and then merge.
-- That key is therefore a coarse range of ids, not the id itself.
CREATE TABLE events (part bigint, user_id bigint, tag text, details text) PARTITION BY RANGE (part);
CREATE FOREIGN TABLE events_1 PARTITION OF events FOR VALUES FROM (0) TO (100000)
    SERVER shard_1 OPTIONS (table_name 'events');
CREATE FOREIGN TABLE events_2 PARTITION OF events FOR VALUES FROM (100000) TO (200000)
    SERVER shard_2 OPTIONS (table_name 'events');

CREATE TABLE audiences (part bigint, tag text, members bitmap) PARTITION BY RANGE (part);
CREATE FOREIGN TABLE audiences_1 PARTITION OF audiences FOR VALUES FROM (0) TO (100000)
    SERVER shard_1 OPTIONS (table_name 'audiences');
CREATE FOREIGN TABLE audiences_2 PARTITION OF audiences FOR VALUES FROM (100000) TO (200000)
    SERVER shard_2 OPTIONS (table_name 'audiences');

CREATE TABLE customers AS SELECT i * 97::bigint AS id, i % 10 AS plan FROM generate_series(1, 2000) i;
ANALYZE events, audiences, customers;

-- This takes effect in new connections.
ALTER DATABASE :"DBNAME" SET enable_partitionwise_aggregate = on;

CREATE VIEW sport_fans AS
SELECT bitmap_or_agg(users) AS users
FROM (SELECT bitmap_agg(user_id) AS users FROM events WHERE tag = 'sport' GROUP BY part) parts;

-- Each part's filter has the capacity of the whole, so that they can be merged.
CREATE VIEW sport_filter AS
SELECT bloom_or_agg(users) AS users
FROM (SELECT bloom_agg(user_id, 200000) AS users FROM events WHERE tag = 'sport' GROUP BY part) parts;

-- Parts share no ids, so their counts add up. Only one number for each comes back. A part may lack
-- a tag, which missing_ok allows.
CREATE VIEW segment_size AS
SELECT sum(users) AS users
FROM (SELECT bitmap_cardinality(bitmap_segment_agg(tag, members, 'sport & music', true)) AS users
      FROM audiences GROUP BY part) parts;

-- The filter is built here and sent as a parameter; the shards send back only rows that pass it.
CREATE VIEW customer_events AS
SELECT id, plan, details
FROM events JOIN customers ON id = user_id
WHERE user_id <@ (SELECT bloom_agg(id) FROM customers);
