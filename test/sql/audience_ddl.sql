-- Tracked audiences under DDL: they stay exact, or it is refused, or reads say that they are out of date.
\set ECHO none
\i test/sql/include/bitmap_begin.sql
\set ECHO none
\i test/sql/include/exact.sql
\set ECHO all

CREATE TABLE things (id bigint, kind integer, labels text[], amount numeric, note text) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF things FOR VALUES FROM (0) TO (100);
CREATE SCHEMA other;
CREATE TABLE other.high PARTITION OF things FOR VALUES FROM (100) TO (300) PARTITION BY HASH (id);
CREATE TABLE other.high_0 PARTITION OF other.high FOR VALUES WITH (MODULUS 1, REMAINDER 0);
INSERT INTO things SELECT * FROM rows_between(1, 200);
CREATE TABLE loose AS SELECT *, 'x' AS note FROM rows_between(300, 350);
CREATE FUNCTION doubled(numeric) RETURNS numeric IMMUTABLE RETURN 2 * $1;
CREATE VIEW twice AS SELECT id::text, kind, labels, doubled(amount) AS amount FROM things;
CREATE TEMPORARY VIEW objects AS SELECT relname FROM pg_class WHERE relname ~ 'audience' AND relname <> 'audience_sources'
	UNION ALL SELECT tgname FROM pg_trigger WHERE tgname ~ 'audience';
SELECT audience_track(source, 'id', '{kind,labels}', '{amount}') FROM unnest('{things,twice}'::regclass[]) source;

-- What the statements do to each source, and whether a rebuild mends that. It is all rolled back.
CREATE FUNCTION after(statements text) RETURNS text LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
	source regclass;
	said text := '';
BEGIN
	EXECUTE statements;
	FOREACH source IN ARRAY ARRAY(SELECT s.source FROM audience_sources s ORDER BY s.source::oid) LOOP
		IF outcome(format('audience(%L)', source)) ~ '^55000.*audience_rebuild' THEN
			said := said || 'stale, then ';
			PERFORM audience_rebuild(source);
		END IF;
		said := said || exact(source) || '; ';
	END LOOP;
	RAISE SQLSTATE 'BB000';
EXCEPTION WHEN SQLSTATE 'BB000' THEN
	RETURN said;
WHEN OTHERS THEN
	RETURN said || 'refused with ' || SQLSTATE;
END $$;

SELECT statements, after(statements) FROM unnest(ARRAY[
	'CREATE TABLE new PARTITION OF things DEFAULT; INSERT INTO new SELECT * FROM rows_between(400, 410); TRUNCATE new',
	'CREATE TABLE IF NOT EXISTS low PARTITION OF things DEFAULT',
	'ALTER TABLE things ATTACH PARTITION loose DEFAULT; DELETE FROM loose WHERE id > 340',
	'ALTER TABLE things DETACH PARTITION other.high; DELETE FROM other.high',
	'DROP TABLE low', 'DROP TABLE other.high_0, other.high', 'DROP SCHEMA other CASCADE',
	'CREATE UNLOGGED TABLE new PARTITION OF things DEFAULT',
	'ALTER TABLE low DISABLE TRIGGER ALL; DELETE FROM low; ALTER TABLE low ENABLE TRIGGER ALL',
	'ALTER TABLE low DISABLE TRIGGER audience_rows; DELETE FROM low; ALTER TABLE low ENABLE ALWAYS TRIGGER audience_rows',
	'DROP TRIGGER audience_rows ON low; DELETE FROM low',
	'SET LOCAL session_replication_role = replica; DELETE FROM low; DROP TABLE other.high',
	'ALTER TABLE things ALTER kind TYPE bigint USING kind + 1', 'ALTER TABLE things DROP kind',
	'ALTER TABLE things ALTER note TYPE varchar(9), ADD extra float8 DEFAULT random(); DELETE FROM things WHERE id < 9',
	'ALTER TABLE things RENAME TO items; ALTER TABLE items SET SCHEMA other; ALTER VIEW twice RENAME TO double; DELETE FROM low',
	'CREATE OR REPLACE VIEW twice AS SELECT id::text, kind + 1 AS kind, labels, amount FROM things',
	'CREATE OR REPLACE FUNCTION doubled(numeric) RETURNS numeric IMMUTABLE RETURN $1',
	'DELETE FROM things_audience_sets', 'INSERT INTO things_audience_sets TABLE things_audience_sets', 'TRUNCATE _audience_keys',
	'TRUNCATE things_audience_sets, things, _audience_keys, twice_audience_sets; INSERT INTO things SELECT * FROM rows_between(1, 9)',
	'ALTER TABLE things_audience_changes ADD extra integer; DELETE FROM low',
	'DROP TABLE things_audience_sets', 'DROP VIEW twice', 'DROP VIEW twice_audience, twice',
	'CREATE SCHEMA third CREATE TABLE new PARTITION OF things DEFAULT; INSERT INTO things VALUES (400, 1)',
	'DROP TRIGGER audience_rows ON low; DELETE FROM low; DROP TABLE low',
	'ALTER TRIGGER audience_statements ON things RENAME TO other',
	'ALTER TABLE low DISABLE TRIGGER audience_statements; TRUNCATE low; SELECT audience_rebuild(''things''); INSERT INTO low VALUES (1, 1)',
	'CREATE TEMPORARY TABLE mine (id integer); CREATE OR REPLACE VIEW twice AS TABLE mine',
	'ALTER FUNCTION doubled STRICT', 'ALTER FUNCTION doubled COST 5',
	'CREATE OR REPLACE FUNCTION doubled(text) RETURNS text RETURN $1',
	'CREATE OR REPLACE RULE "_RETURN" AS ON SELECT TO twice DO INSTEAD SELECT id::text, kind, labels, amount FROM things WHERE id > 9',
	'ALTER TABLE things_audience_changes ALTER sign TYPE integer; DELETE FROM low; ALTER TABLE things_audience_changes ALTER sign TYPE smallint',
	'ALTER TABLE things_audience_changes SET UNLOGGED', 'ALTER TABLE things_audience_sets SET (autovacuum_enabled = on)',
	'CREATE INDEX ON things_audience_sets (hash) WHERE part > 0', 'ALTER TABLE IF EXISTS missing SET SCHEMA nowhere',
	'ALTER TABLE things OWNER TO pg_monitor; TRUNCATE things; ALTER TABLE things OWNER TO CURRENT_USER',
	'ALTER TABLE things_audience_sets OWNER TO pg_monitor; DELETE FROM low; ALTER TABLE things_audience_sets OWNER TO CURRENT_USER',
	'CREATE VIEW copied AS SELECT audience_definition(''things_audience_sets'', ''things_audience_changes'', NULL), id, kind AS tag_1,
		labels AS tag_2, amount AS measure_3 FROM things; DELETE FROM low WHERE id < 9; DROP VIEW copied',
	'DROP VIEW things_audience; CREATE TYPE things_audience AS ENUM (); SELECT audience_track(''things'', ''id'', ''{kind,labels}'', ''{amount}'')',
	'CREATE TABLE other.words (id text); DROP VIEW twice_audience; SELECT audience_track(''other.words'', ''id'');
		SELECT audience_track(''twice'', ''id'', ''{kind,labels}'', ''{amount}''); DROP TABLE other.high; DROP SCHEMA other CASCADE']) statements;

-- What nothing can catch, the check finds.
BEGIN;
UPDATE pg_trigger SET tgenabled = 'D' WHERE tgrelid = 'low'::regclass;
ALTER TABLE low SET (fillfactor = 90);
UPDATE low SET amount = amount + 1 WHERE id = 1;
UPDATE pg_trigger SET tgenabled = 'A' WHERE tgrelid = 'low'::regclass;
ALTER TABLE low SET (fillfactor = 91);
SELECT audience('things') IS NOT NULL AS readable, audience_check('things');
ROLLBACK;

ALTER TABLE things RENAME kind TO sort;
SELECT tags, audience('things', 'sort:1') = audience_ids('things', ARRAY(SELECT audience_keys('twice', audience('twice', 'kind:1')))) AS same
FROM audience_sources WHERE source = 'things'::regclass;
ALTER TABLE things RENAME sort TO kind;

-- Nothing is left behind.
CREATE FUNCTION left_after(statements text) RETURNS bigint LANGUAGE plpgsql SET client_min_messages = warning AS $$
DECLARE
	count bigint;
BEGIN
	EXECUTE statements;
	count := count(*) FROM objects;
	RAISE SQLSTATE 'BB000';
EXCEPTION WHEN SQLSTATE 'BB000' THEN
	RETURN count;
END $$;
SELECT statements, left_after(statements) FROM unnest(ARRAY[
	'SELECT audience_untrack(''things''), audience_untrack(''twice'')', 'DROP VIEW twice; DROP TABLE things', 'DROP TABLE things CASCADE',
	'ALTER TABLE things DROP kind CASCADE', 'DROP VIEW things_audience; DROP FUNCTION doubled CASCADE',
	'DROP VIEW twice, things_audience; CREATE OPERATOR ### (RIGHTARG = numeric, FUNCTION = doubled); CREATE VIEW v AS SELECT id, ### amount AS a FROM low;
		SELECT audience_track(''v'', ''id'', ''{a}''); DROP OPERATOR ### (NONE, numeric) CASCADE',
	'ALTER VIEW twice SET SCHEMA other; ALTER TABLE things SET SCHEMA other; DROP SCHEMA other CASCADE']) statements;

-- Rights. A view's functions run as its owner, whoever writes.
CREATE ROLE regress_owner;
CREATE ROLE regress_writer;
CREATE ROLE regress_reader;
GRANT ALL ON SCHEMA bitmap_test TO regress_owner, regress_writer, regress_reader;
CREATE FUNCTION who(integer) RETURNS text IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN current_user; END';
CREATE TABLE notes (id text, n integer);
CREATE OPERATOR ### (RIGHTARG = integer, FUNCTION = who);
CREATE VIEW signed AS SELECT id, ### 1 AS who FROM notes;
INSERT INTO notes VALUES ('a', 1);
ALTER TABLE notes OWNER TO regress_owner;
SELECT outcome($$audience_track('signed', 'id', '{who}')$$);
ALTER VIEW signed OWNER TO regress_owner;
ALTER DEFAULT PRIVILEGES IN SCHEMA bitmap_test GRANT SELECT ON TABLES TO regress_reader;
SELECT audience_track('signed', 'id', '{who}'), audience_track('notes', 'id', '{n}');
SELECT bool_or(has_table_privilege('regress_reader', oid, 'SELECT')) AS granted FROM pg_class WHERE relname ~ '_audience_(sets|changes|keys)' AND relkind = 'r';
GRANT INSERT ON notes TO regress_writer;
GRANT SELECT ON notes TO regress_reader;
SET ROLE regress_writer;
INSERT INTO notes VALUES ('b', 2);
SELECT call, outcome(call) FROM unnest(ARRAY[$$audience('notes')$$, $$audience_check('notes')$$, $$audience_track('notes', 'id', '{}')$$,
	$$audience_untrack('notes')$$, $$audience_merge('notes')$$, $$audience_rebuild('notes')$$, 'SELECT count(*) FROM audience_sources']) call;
SET ROLE regress_reader;
CREATE VIEW forged AS SELECT audience_definition('things_audience_sets', 'things_audience_changes', NULL), id, kind AS tag_1 FROM low;
SELECT ARRAY(SELECT source FROM audience_sources), audience('notes', 'n:2'), outcome($$audience('low')$$) ~ '^55000' AS ignored;
RESET ROLE;
SELECT * FROM audience_facets('signed', audience('signed'));
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
GRANT SELECT ON ALL TABLES IN SCHEMA bitmap_test TO regress_reader;
SET ROLE regress_reader;
SELECT outcome($$audience('notes')$$), (SELECT count(*) FROM notes_audience_sets) + (SELECT count(*) FROM notes_audience) AS rows_seen;
RESET ROLE;
ALTER TABLE notes DISABLE ROW LEVEL SECURITY;
SELECT count(*) AS guarded FROM pg_class WHERE relname ~ 'audience' AND relrowsecurity;

-- An owner never has two dictionaries in use, whose ids would disagree.
CREATE FUNCTION ids_after(statements text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	said text;
BEGIN
	EXECUTE statements;
	said := left(outcome($q$audience('notes')$q$), 5);
	PERFORM audience_rebuild('notes');
	INSERT INTO notes VALUES ('7', 1);
	said := said || ', then ' || (audience_ids('notes', '{7}') = audience_ids('twice', '{7}'));
	RAISE SQLSTATE 'BB000';
EXCEPTION WHEN SQLSTATE 'BB000' THEN
	RETURN said;
END $$;
SELECT ids_after('DROP VIEW signed; ALTER TABLE notes OWNER TO CURRENT_USER'), ids_after('REASSIGN OWNED BY regress_owner TO CURRENT_USER');

-- A new owner gets the sets and the dictionary.
ALTER TABLE notes OWNER TO regress_writer;
ALTER VIEW signed OWNER TO regress_writer;
DROP OWNED BY regress_owner;
INSERT INTO notes VALUES ('c', 2);
SELECT audience_keys('notes', audience('notes', 'n:2'));
DROP OWNED BY regress_writer, regress_reader;
DROP ROLE regress_owner, regress_writer, regress_reader;
SET client_min_messages = warning;
DROP SCHEMA other CASCADE;

\set ECHO none
\i test/sql/include/bitmap_end.sql
