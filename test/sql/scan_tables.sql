-- The membership scan on every kind of column, index and table.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE DOMAIN audience AS bitmap;
CREATE TABLE things (gone text, label text, small smallint, big bigint, checked positive,
	shared integer) WITH (fillfactor = 70, autovacuum_enabled = off);
INSERT INTO things SELECT 'x', nullif(repeat('y', n % 5), ''), n - 10000, n * 10000000000, n, n % 4
	FROM generate_series(1, 20000) n;
INSERT INTO things DEFAULT VALUES;
ALTER TABLE things DROP gone, ADD added integer DEFAULT 42;
INSERT INTO things (small, added) VALUES (-32768, 43), (32767, NULL);
ANALYZE things;

CREATE VIEW tests (test) AS VALUES
	($$small <@ (SELECT '{-70000,-32768,-3..3,32767,65537}'::bitmap)$$),
	($$small <@ (SELECT '{-90000..-32700}'::bitmap)$$),
	($$big <@ (SELECT '{1,10000000000,50000000000}'::bitmap)$$),
	($$checked <@ (SELECT '{-1..5}'::audience)$$),
	($$added <@ (SELECT '{42}'::bitmap)$$),
	($$added <@ (SELECT '{43}'::bitmap)$$),
	($$shared <@ (SELECT '{1,2}'::bitmap)$$);
CREATE VIEW results AS
	SELECT test, result.* FROM tests, compare('SELECT * FROM things WHERE ' || test) result;
TABLE results;

-- An id with many rows makes the search give way to the scan.
CREATE INDEX ON things (small DESC);
CREATE INDEX ON things (big NULLS FIRST, label) INCLUDE (small);
CREATE INDEX ON things (checked);
CREATE INDEX ON things (added DESC NULLS LAST, small);
CREATE INDEX ON things (shared);
TABLE results;

-- Chains of heap-only rows, dead index entries and empty pages; then the same after VACUUM.
UPDATE things SET shared = shared WHERE small BETWEEN -5 AND 5;
UPDATE things SET shared = shared WHERE small BETWEEN -5 AND 5;
SELECT count(*) > 0 AS moved FROM things WHERE small = 0 AND xmin::text <> (
	SELECT xmin::text FROM things WHERE small = 100);
UPDATE things SET small = 2 WHERE small IN (1, 500);
DELETE FROM things WHERE small = 3 OR small BETWEEN 2000 AND 4000;
TABLE results;
VACUUM things;
TABLE results;

-- Indexes that cannot serve, and a partial one that can only when the query implies it.
CREATE TABLE odd AS SELECT n, n % 2 = 0 AS even FROM generate_series(1, 20000) n;
CREATE INDEX ON odd USING hash (n);
CREATE INDEX ON odd USING brin (n);
CREATE INDEX ON odd ((n + 1));
CREATE INDEX ON odd ((n % 2), n);
CREATE INDEX ON odd (n) WHERE even;
ANALYZE odd;
SELECT * FROM compare($$SELECT * FROM odd WHERE n <@ (SELECT '{1..6}'::bitmap)$$);
SELECT * FROM compare($$SELECT * FROM odd WHERE n <@ (SELECT '{1..6}'::bitmap) AND even$$);
SET enable_indexscan = off;
SELECT * FROM compare($$SELECT * FROM odd WHERE n <@ (SELECT '{1..6}'::bitmap) AND even$$);
RESET enable_indexscan;

-- Children keep the column in different places, and only one has an index.
CREATE TABLE parent (id integer);
CREATE TABLE child (before text, id integer);
ALTER TABLE child INHERIT parent;
INSERT INTO parent SELECT generate_series(1, 5000);
INSERT INTO child SELECT 'z', generate_series(4999, 20000);
CREATE INDEX ON child (id);
CREATE MATERIALIZED VIEW snapshot AS TABLE parent;
CREATE TEMPORARY TABLE passing AS TABLE parent;
CREATE TABLE vacant (id integer PRIMARY KEY);
CREATE VIEW united AS TABLE snapshot UNION ALL TABLE passing;
ANALYZE parent, child, snapshot, passing;
SELECT source, result.*
FROM unnest('{parent,ONLY parent,snapshot,passing,vacant,united}'::text[]) source,
	compare(format($$SELECT * FROM %s WHERE id <@ (SELECT '{4998..5001}'::bitmap)$$, source)) result;

DROP SCHEMA scratch CASCADE;
