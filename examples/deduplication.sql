-- "Have I seen this before?", four ways.

CREATE TABLE crawled (url text PRIMARY KEY);
INSERT INTO crawled SELECT 'https://example.com/' || i FROM generate_series(1, 50000) i;
CREATE TABLE discovered AS SELECT 'https://example.com/' || i AS url FROM generate_series(48001, 68000) i;

-- 1. New URLs, exactly. A "no" from the filter is sure; only a "maybe" costs an index look-up.
CREATE TABLE crawled_filter AS SELECT bloom_agg(url, 200000) AS urls FROM crawled;

CREATE TABLE fresh AS
SELECT DISTINCT url FROM discovered
WHERE CASE WHEN url <@ (SELECT urls FROM crawled_filter)
           THEN NOT EXISTS (SELECT FROM crawled WHERE crawled.url = discovered.url OFFSET 0)
           ELSE true END;

-- Add a batch at a time, since each update rewrites the filter. Every writer of crawled must do so.
-- Another one may have found the same URLs meanwhile; a common order keeps the two from deadlocking.
BEGIN;
INSERT INTO crawled SELECT url FROM fresh ORDER BY url ON CONFLICT DO NOTHING;
UPDATE crawled_filter SET urls = bloom_add_all(urls, ARRAY(TABLE fresh));
COMMIT;

-- 2. A small filter for each user, so as never to recommend an article twice. It grows if need be.
CREATE TABLE readers (id int PRIMARY KEY, seen bloom NOT NULL DEFAULT bloom_empty(200));
INSERT INTO readers VALUES (1), (2);
UPDATE readers SET seen = bloom_add_all(seen, ARRAY['intro', 'joins']) WHERE id = 1;
UPDATE readers SET seen = bloom_add(seen, 'vacuum') WHERE id = 1;

CREATE VIEW recommendations AS
SELECT id, article FROM readers, unnest(ARRAY['intro', 'joins', 'vacuum', 'toast']) article
WHERE NOT seen @> article;

TABLE recommendations;

-- 3. Keys that expire, against repeated alerts. Rotated once a minute, it remembers an alert for
-- two to three minutes.
CREATE TABLE recent_alerts AS SELECT bloom_empty(1000, 1e-6) AS seen;

-- True if the alert is new. The test and the add are one update, so only one of two callers wins.
-- Callers with new alerts wait for each other's commits, so keep those transactions short.
CREATE FUNCTION is_new_alert(alert text) RETURNS boolean LANGUAGE sql AS $$
    WITH added AS (UPDATE recent_alerts SET seen = bloom_add(seen, alert) WHERE NOT seen @> alert RETURNING 1)
    SELECT EXISTS (TABLE added)
$$;

SELECT is_new_alert('disk full'), is_new_alert('disk full');
UPDATE recent_alerts SET seen = bloom_rotate(seen, 3);

-- 4. Unique visitors, estimated. Every day gets the capacity of the whole month, so that the days
-- can be merged.
CREATE TABLE hits AS
SELECT i % 30 AS day, md5((abs(hashint4(i)) % 40000)::text)::uuid AS visitor FROM generate_series(1, 100000) i;
CREATE TABLE daily_visitors AS SELECT day, bloom_agg(visitor, 50000) AS visitors FROM hits GROUP BY day;

CREATE VIEW monthly_visitors AS SELECT bloom_cardinality(bloom_or_agg(visitors)) AS about FROM daily_visitors;

TABLE monthly_visitors;
