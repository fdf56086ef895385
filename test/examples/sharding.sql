CREATE FUNCTION shards_running(query text, remote_sql text) RETURNS bigint LANGUAGE sql
RETURN (SELECT count(*) FROM plan_of(query) line WHERE line ~ ('Remote SQL: .*' || remote_sql));

CREATE FUNCTION rows_received(query text) RETURNS numeric LANGUAGE sql
RETURN (SELECT sum(substring(line FROM 'rows=(\d+)')::bigint) FROM plan_of(query) line WHERE line ~ 'Foreign Scan');

CREATE TABLE local_events AS TABLE events;

SELECT same('bitmap_agg runs on the shards', $$SELECT shards_running('TABLE sport_fans', 'bitmap_agg\(')$$, 'SELECT 2');
SELECT same('bitmap_agg', 'SELECT unnest(users) FROM sport_fans', $$SELECT DISTINCT user_id FROM local_events WHERE tag = 'sport'$$);

SELECT same('bloom_agg runs on the shards', $$SELECT shards_running('TABLE sport_filter', 'bloom_agg\(')$$, 'SELECT 2');
SELECT same('bloom_agg', 'SELECT users::bytea FROM sport_filter',
            $$SELECT bloom_agg(user_id, 200000)::bytea FROM local_events WHERE tag = 'sport'$$);

SELECT same('segments are counted on the shards',
            $$SELECT shards_running('TABLE segment_size', 'bitmap_segment_cardinality_agg\(')$$, 'SELECT 2');
SELECT same('segment count', 'TABLE segment_size', $$
    SELECT count(*) FROM (SELECT user_id FROM local_events WHERE tag = 'sport'
                          INTERSECT SELECT user_id FROM local_events WHERE tag = 'music') s $$);

\set unpruned 'SELECT id, plan, details FROM events JOIN customers ON id = user_id'
SELECT same('the filter is sent to the shards', $$SELECT shards_running('TABLE customer_events', '<@\) \$1::public.bloom')$$, 'SELECT 2');
SELECT same('pruned join', 'TABLE customer_events', :'unpruned');
SELECT same('the shards prune', format('SELECT rows_received(%L) * 40 < rows_received(%L)', 'TABLE customer_events', :'unpruned'), 'SELECT true');

-- Values travel as text. A row also has 7 bytes of framing, and 4 for each column.
WITH filter AS (SELECT bloom_agg(id) AS f FROM customers),
sent AS (SELECT user_id <@ f AS passes, 15 + length(user_id::text || details) AS bytes FROM local_events, filter)
SELECT format('# rows and bytes sent: %s and %s without the filter; %s and %s with it, the filter included',
              rows_received(:'unpruned'), sum(bytes), rows_received('TABLE customer_events'),
              sum(bytes) FILTER (WHERE passes) + (SELECT 2 * length(f::text) FROM filter))
FROM sent;
