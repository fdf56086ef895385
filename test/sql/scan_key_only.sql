-- A search that needs only the key skips the table where its pages are all-visible.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

-- A temporary table, since no other connection's snapshot can then hold its VACUUM back.
CREATE TEMP TABLE users AS SELECT id % 7 AS digit, id FROM generate_series(1, 60000) id;
CREATE INDEX ON users (id);
VACUUM ANALYZE users;
SELECT bitmap_agg(n * 1000) AS few FROM generate_series(1, 50) n \gset

CREATE FUNCTION heap_pages(query text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	before CONSTANT bigint := pg_stat_get_xact_blocks_fetched('users'::regclass);
BEGIN
	EXECUTE format(query, (SELECT bitmap_agg(n * 1000) FROM generate_series(1, 50) n));
	RETURN pg_stat_get_xact_blocks_fetched('users'::regclass) - before;
END $$;

SELECT heap_pages('SELECT sum(id) FROM users WHERE id <@ %L::bitmap') < 5 AS key_alone_reads_few,
	heap_pages('SELECT sum(digit) FROM users WHERE id <@ %L::bitmap') >= 50 AS column_reads_each;

-- Other columns count wherever they are needed: in the output, a condition, a join or the whole row.
SELECT result.* FROM (VALUES ('SELECT id FROM users WHERE %s'), ('SELECT count(*) FROM users WHERE %s AND id > 9000'),
	('SELECT id FROM users WHERE %s AND digit = 3'), ('SELECT users FROM users WHERE %s'),
	('SELECT id, ctid FROM users WHERE %s'), ('SELECT id FROM users WHERE %s ORDER BY digit, id LIMIT 3'),
	('SELECT n FROM users JOIN generate_series(1, 2) n ON n = digit WHERE %s')) queries (query),
	compare(format(query, format('id <@ (SELECT %L::bitmap)', :'few'))) result;

-- Changed pages are fetched again, and a cursor still knows which row it is on.
DELETE FROM users WHERE id = 2000;
UPDATE users SET id = 3001 WHERE id = 3000;
SELECT * FROM compare(format('SELECT id FROM users WHERE id <@ (SELECT %L::bitmap)', :'few'));
BEGIN;
DECLARE found SCROLL CURSOR FOR SELECT id FROM users WHERE id <@ '{10000,20000,30000}'::bitmap;
FETCH LAST FROM found;
FETCH PRIOR FROM found;
DELETE FROM users WHERE CURRENT OF found RETURNING id;
COMMIT;

-- It does so too when the index points at an earlier version of the row, which VACUUM has removed.
DELETE FROM users WHERE id = 40001;
VACUUM (INDEX_CLEANUP ON) users;
UPDATE users SET digit = 9 WHERE id = 40000;
VACUUM (INDEX_CLEANUP ON) users;
BEGIN;
DECLARE found CURSOR FOR SELECT id FROM users WHERE id <@ '{40000,50000}'::bitmap;
FETCH found;
DELETE FROM users WHERE CURRENT OF found RETURNING id;
COMMIT;

-- Under SERIALIZABLE a page that the search relies on is locked, though it is not read.
BEGIN;
CREATE TABLE frozen (id integer);
COPY frozen FROM PROGRAM 'seq 20000' (FREEZE);
CREATE INDEX ON frozen (id);
COMMIT;
ANALYZE frozen;
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT count(*) FROM frozen WHERE id <@ '{100,10000}'::bitmap;
SELECT locktype, count(*) FROM pg_locks WHERE mode = 'SIReadLock' AND relation = 'frozen'::regclass GROUP BY 1;
COMMIT;

DROP TABLE users, frozen;
DROP SCHEMA scratch CASCADE;
