-- Tracked audiences stay exact through every kind of write.
\set ECHO none
\i test/sql/include/bitmap_begin.sql
\set ECHO none
\i test/sql/include/exact.sql
\set ECHO all

-- One source has a row for each key, and one has many, by text. A partition has its columns in another order.
CREATE TABLE owners (id bigint PRIMARY KEY);
INSERT INTO owners SELECT generate_series(0, 99);
CREATE TABLE things (id bigint PRIMARY KEY, kind integer, labels text[], amount numeric,
	owner bigint DEFAULT 0 REFERENCES owners ON DELETE CASCADE, note text) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF things FOR VALUES FROM (MINVALUE) TO (1000);
CREATE TABLE high (note text, gone integer, amount numeric, owner bigint, labels text[], kind integer, id bigint NOT NULL);
ALTER TABLE high DROP gone;
ALTER TABLE things ATTACH PARTITION high DEFAULT;
CREATE VIEW grouped AS SELECT 'k' || (id % 300)::text AS id, kind, labels, amount FROM things WHERE id % 7 > 0;
INSERT INTO things SELECT * FROM rows_between(1, 2000);
SELECT audience_track(source, 'id', '{kind,labels}', '{amount}') FROM unnest('{things,grouped,low}'::regclass[]) source;

CREATE FUNCTION after(statement text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE statement;
	RETURN exact('things') AND exact('grouped') AND exact('low');
END $$;

SELECT statement, after(statement) FROM unnest(ARRAY[
	'INSERT INTO things SELECT * FROM rows_between(2001, 2010)',
	'INSERT INTO things SELECT * FROM rows_between(-700, -1)',
	'UPDATE things SET kind = kind + 1, amount = trim_scale(amount) WHERE id % 50 = 0',
	'UPDATE things SET labels = labels || ''{d}'', amount = NULL WHERE id % 3 = 0',
	'UPDATE things SET note = ''untracked'', owner = abs(id) % 100',
	'UPDATE things SET id = id + 5000 WHERE id % 40 = 1',
	'INSERT INTO things SELECT * FROM rows_between(1990, 2020) ON CONFLICT (id) DO UPDATE SET kind = 1',
	'INSERT INTO high (id, kind, amount) SELECT id, kind, amount FROM rows_between(9000, 9600)',
	'DELETE FROM low WHERE id % 9 = 0',
	'DELETE FROM owners WHERE id BETWEEN 1 AND 30',
	'WITH gone AS (DELETE FROM things WHERE id % 11 = 0 RETURNING *) INSERT INTO things (id, kind) SELECT id + 20000, 2 FROM gone',
	'SELECT audience_merge(''things''), audience_merge(''grouped'')',
	'TRUNCATE high',
	'INSERT INTO things SELECT * FROM rows_between(1000, 1600)',
	'TRUNCATE high, things',
	'INSERT INTO things SELECT * FROM rows_between(900, 1100)']) statement;
SELECT current_setting('server_version_num')::integer < 150000 OR after('MERGE INTO things USING rows_between(1090, 1110) new ON things.id = new.id
	WHEN MATCHED AND new.kind = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = 11 WHEN NOT MATCHED THEN INSERT VALUES (new.id, 3)') AS merged;
COPY things (id, kind, labels) FROM stdin;
1	1	{a}
7000	2	{b,NULL}
\.
SELECT after('SELECT');

-- An update of other columns leaves nothing to merge.
SELECT audience_merge('things');
UPDATE things SET note = 'again', kind = kind;
SELECT pending FROM audience_sources WHERE source = 'things'::regclass;

-- Savepoints, a statement that fails midway, and a cursor that is older than the writes.
BEGIN;
DECLARE earlier CURSOR FOR SELECT exact('things'), bitmap_max(audience('things'));
INSERT INTO things SELECT * FROM rows_between(10000, 10600);
SAVEPOINT one;
DELETE FROM things WHERE id % 2 = 0;
SELECT audience_merge('things'), audience_merge('grouped');
ROLLBACK TO one;
\set VERBOSITY sqlstate
INSERT INTO things (id, owner) SELECT i, i / 20700 * 500 FROM generate_series(20000, 20700) i;
\set VERBOSITY default
ROLLBACK TO one;
UPDATE things SET kind = 1 WHERE id > 10590;
RELEASE one;
FETCH earlier;
SELECT after('SELECT');
COMMIT;

-- A trigger of the user's that changes a row, writes to the table again and catches errors.
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	NEW.kind := 3;
	IF TG_WHEN = 'AFTER' AND NEW.id % 100 = 0 THEN
		UPDATE things SET amount = 99 WHERE id = NEW.id + 1;
		PERFORM 1 / (NEW.id % 200);
	END IF;
	RETURN NEW;
EXCEPTION WHEN division_by_zero THEN
	RETURN NEW;
END $$;
CREATE TRIGGER a_before BEFORE UPDATE OF note ON things FOR EACH ROW EXECUTE FUNCTION meddle();
CREATE TRIGGER a_after AFTER UPDATE OF note ON things FOR EACH ROW EXECUTE FUNCTION meddle();
SELECT after('UPDATE things SET note = ''meddled''');

-- Triggers that write during TRUNCATE, or merge in the middle of a statement.
CREATE FUNCTION refill() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	DELETE FROM things WHERE id % 4 = 0;
	INSERT INTO things SELECT * FROM rows_between(995, 1005) ON CONFLICT DO NOTHING;
	RETURN NULL;
END $$;
CREATE FUNCTION adjust() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
	UPDATE things SET amount = amount + 2 WHERE id = NEW.id;
	PERFORM audience_merge('things');
	RETURN NULL;
END $$;
CREATE TRIGGER adjust AFTER INSERT ON things FOR EACH ROW WHEN (NEW.id = 777777) EXECUTE FUNCTION adjust();
SELECT after('INSERT INTO things (id, amount) VALUES (777777, 5)');
BEGIN;
CREATE TRIGGER a_refill AFTER TRUNCATE ON things EXECUTE FUNCTION refill();
CREATE TRIGGER z_refill BEFORE TRUNCATE ON low EXECUTE FUNCTION refill();
CREATE TRIGGER refill AFTER TRUNCATE ON high EXECUTE FUNCTION refill();
SELECT statement, after(statement) FROM unnest(ARRAY['TRUNCATE low', 'TRUNCATE high', 'TRUNCATE things', 'TRUNCATE high, things']) statement;
ROLLBACK;

-- A view's functions run in subtransactions, which keep no memory and take no ids.
BEGIN;
DO $$
BEGIN
	FOR i IN 1..300 LOOP
		INSERT INTO things VALUES (30000 + i, 1);
	END LOOP;
END $$;
SELECT count(*) < 100 AS few FROM pg_backend_memory_contexts WHERE name = 'CurTransactionContext';
SELECT bool_and(xmin = pg_current_xact_id()::xid) AS own FROM grouped_audience_changes WHERE writer = pg_current_xact_id()::text::bigint;
ROLLBACK;

-- Single commits fold in by themselves.
DO $$
BEGIN
	FOR i IN 1..900 LOOP
		UPDATE things SET kind = i % 4, amount = i WHERE id = 900 + i % 200;
		COMMIT;
	END LOOP;
END $$;
SELECT bool_and(pending < 1200) AS folded, after('SELECT') FROM audience_sources;

-- A build that passes its memory, and so leaves layers on the way.
SET maintenance_work_mem = '1MB';
CREATE TABLE large AS SELECT * FROM rows_between(1, 200000) ORDER BY hashint8(id);
SELECT audience_track('large', 'id', '{kind,labels}', '{amount}');
UPDATE large SET kind = 1, amount = 12 WHERE id % 90 = 0;
DELETE FROM large WHERE id % 1001 = 0;
SELECT audience('large', 'kind:1 OR amount > 15') = bitmap_agg(id) FILTER (WHERE kind = 1 OR amount > 15)
	AND audience_values('large', 'amount') = bsi_agg(id, amount) AND audience_check('large')
	AND (SELECT count FROM audience_facets('large', '{1..150000}') WHERE value = '2') = count(*) FILTER (WHERE kind = 2 AND id <= 150000) AS same
FROM large;

\set ECHO none
\i test/sql/include/bitmap_end.sql
