-- Run on each shard, with psql's variables :first and :last set to its range of user ids.

-- A part is a range of 25,000 ids, named by the first of them.
CREATE TABLE events AS
SELECT user_id / 25000 * 25000 AS part, user_id,
       (ARRAY['sport', 'music', 'travel'])[1 + abs(hashint8(user_id * 4 + visit)) % 3] AS tag,
       md5(user_id || '/' || visit) AS details
FROM generate_series(:first::bigint, :last) user_id, generate_series(1, 2) visit;

CREATE TABLE audiences AS SELECT part, tag, bitmap_agg(user_id) AS members FROM events GROUP BY 1, 2;

ANALYZE;
