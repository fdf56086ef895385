-- The per-connection cache. Reads are counted in chunks of the TOAST table.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

-- Each set takes about 500 kB, or 250 chunks.
CREATE TABLE sets (id integer, b bitmap) WITH (autovacuum_enabled = off);
CREATE TABLE model AS SELECT bitmap_agg(n * 8) AS b FROM generate_series(0, 499999) n;
INSERT INTO sets SELECT id, bitmap_shift(b, id) FROM model, generate_series(1, 6) id;

CREATE FUNCTION chunks_read() RETURNS bigint LANGUAGE sql AS $$
	SELECT pg_stat_get_xact_tuples_fetched(reltoastrelid) FROM pg_class
	WHERE oid = 'sets'::regclass
$$;
CREATE FUNCTION cached() RETURNS integer LANGUAGE sql AS $$
	SELECT (total_bytes / 500000)::integer FROM pg_backend_memory_contexts
	WHERE name = 'bitbloom cache'
$$;

-- The query's result, how many whole sets its reads come to, and how many are then cached.
CREATE FUNCTION run(query text, OUT result text, OUT sets_read integer, OUT cached integer)
LANGUAGE plpgsql AS $$
DECLARE
	before CONSTANT bigint := chunks_read();
BEGIN
	EXECUTE query INTO result;
	sets_read := round((chunks_read() - before) / 250.0);
	cached := cached();
END $$;
\set pass 'SELECT * FROM run($$SELECT bitmap_max(bitmap_shift(b, 1)) FROM sets WHERE id = 1$$)'
\set probe 'SELECT * FROM run($$SELECT b @> 2000001 FROM sets WHERE id = 1$$)'
\set join 'SELECT * FROM run($$SELECT count(*) FILTER (WHERE b @> n * 79) FROM sets, generate_series(1, 50000) n WHERE id = 1$$)'

SET bitbloom.cache_size = 0;
RESET bitbloom.cache_size;

-- One probe never loads a value, however many statements make one.
:probe;
SELECT 'DO $$ BEGIN PERFORM b @> 9 FROM sets WHERE id = 2; END $$' FROM generate_series(1, 40)
\set ECHO none
\gexec
\set ECHO all
SELECT cached();

-- A value is admitted when it is used again, and then not read.
:pass;
:pass;
:pass;
:probe;

-- Changes are seen, and so is taking them back.
BEGIN;
UPDATE sets SET b = b | 5000000 WHERE id = 1;
:pass;
:pass;
SAVEPOINT changed;
UPDATE sets SET b = b | 6000000 WHERE id = 1;
:pass;
ROLLBACK TO changed;
:pass;
ROLLBACK;
:pass;
VACUUM FULL sets;
:pass;
TRUNCATE sets;
INSERT INTO sets SELECT id, bitmap_shift(b, 100 + id) FROM model, generate_series(1, 6) id;
SET bitbloom.cache_size = 0;
SELECT cached();
RESET bitbloom.cache_size;
:pass;
:pass;

-- Roles that share a connection share its cache. Set 1 is cached, and hidden from this role. It gets
-- its own set, and even when that is cached, it first reads a chunk through its own row's pointer.
CREATE ROLE regress_bitbloom_stranger;
GRANT SELECT ON sets TO regress_bitbloom_stranger;
ALTER TABLE sets ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON sets USING (id = 2);
SET ROLE regress_bitbloom_stranger;
\set visible 'SELECT id, bitmap_max(bitmap_shift(b, 1)) FROM sets'
:visible;
:visible;
BEGIN;
SELECT chunks_read() AS before \gset
:visible;
SELECT chunks_read() - :before AS chunks_read;
COMMIT;
RESET ROLE;
SELECT cached();
DROP OWNED BY regress_bitbloom_stranger;
DROP ROLE regress_bitbloom_stranger;

-- It stays within its size, and a cycle over more than fits keeps what it has.
SET bitbloom.cache_size = 0;
SET bitbloom.cache_size = '1600kB';
\set cycle 'SELECT * FROM run($$SELECT sum(bitmap_max(bitmap_shift(b, 1))) FROM sets$$)'
:cycle;
:cycle;
:cycle;
:cycle;
SET bitbloom.cache_size = '600kB';
SELECT cached();

-- With the cache off, a statement still loads its set only once, and keeps nothing.
SET bitbloom.cache_size = 0;
SET work_mem = '64kB';
:pass;
:pass;
:join;

-- While a cursor holds a set, other statements still give theirs back.
BEGIN;
DECLARE probes CURSOR FOR SELECT b @> n FROM sets, generate_series(1, 1000) n WHERE id = 2;
MOVE 500 IN probes;
SELECT cached();
:join;
CLOSE probes;
SELECT cached();
COMMIT;

-- So does a statement that fails.
SELECT count(*) FILTER (WHERE b @> n / (n - 900)) FROM sets, generate_series(1, 1000) n WHERE id = 1;
SELECT cached();

-- An index outlives all statements, so its functions borrow nothing.
RESET work_mem;
CREATE INDEX ON sets USING hash (b);
INSERT INTO sets SELECT 7, b FROM sets, generate_series(1, 4) WHERE id = 1;
SELECT cached();

-- A value that the server has compressed is cached too.
RESET bitbloom.cache_size;
ALTER TABLE sets ALTER b SET STORAGE extended;
TRUNCATE sets;
INSERT INTO sets SELECT 1, bitmap_shift(b, 1) FROM model;
SELECT pg_column_compression(b), pg_column_size(b) > 2000 AS out_of_line FROM sets;
SET bitbloom.cache_size = 0;
RESET bitbloom.cache_size;
:join;
:pass;

DROP SCHEMA scratch CASCADE;
