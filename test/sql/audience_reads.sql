-- Tracked audiences: formulas, facets, measures and keys.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TYPE tier AS ENUM ('free', 'pro', 'team');
CREATE DOMAIN words AS varchar(20)[];
CREATE TABLE "Odd; 'people'" (id integer, city text, age smallint, likes words, vip boolean, tier tier, joined date,
	size numeric, code char(4), "Mixed ""Case""" text, spend numeric, note text);
INSERT INTO "Odd; 'people'" VALUES
	(1, 'New York', 30, '{golf,jazz,golf}', true, 'pro', '2026-01-05', 1.0, 'ab', 'x', 150.5),
	(2, 'O''Fallon', 40, '{{jazz},{NULL}}', false, 'free', '2025-12-31', 1.00, 'ab  ', 'y', 20),
	(3, 'new-york', -25, '{}', NULL, 'team', NULL, 2, 'c', NULL, NULL),
	(4, NULL, 34, NULL, false, NULL, '2026-03-01', NULL, NULL, NULL, 100), (NULL, 'Nowhere', 1, '{}', true, 'pro', NULL, 9, 'z', 'z', 1);
SELECT audience_track('"Odd; ''people''"', 'ID', '{city,age,likes,vip,tier,joined,size,code,"Mixed \"Case\"",age}', '{spend,age}');
ALTER TABLE "Odd; 'people'" RENAME TO people;
SELECT source, key, tags, measures, size > 0 AS sized, pending, problem FROM audience_sources;

SELECT formula, outcome(format('audience(''people'', %L)', formula)) FROM unnest(ARRAY[
	'city:"New York"', $$city = 'O''Fallon'$$, 'city:new-york', 'CITY == new-york', 'age:30..34', 'age : -30 .. 30', 'age>30', 'age >= 30',
	'age<-1', 'age:40..30', 'likes:golf', 'likes >= h', 'vip', 'vip:no', 'NOT vip', 'tier > free', 'joined >= 2026-01-01',
	'joined:"Jan 5, 2026"', 'size:1', 'code:ab', '"Mixed ""Case""":y', 'spend > 100', 'spend:20..100', 'spend = 150.50', 'spend < 1e2',
	'NOT (likes:jazz OR age < 0) AND NOT spend > 100', '(vip | tier:team) - city:new-york', 'NOT vip OR NOT age:30',
	'city:"new yrok"', 'city:Nowhere', 'note:x', '"CITY":x', 'city', 'age:old', 'spend > lots', 'tier:gold', '', 'city:', 'city != x',
	'city:New York', 'age:1,2', 'vip AND NOT', 'city >= “O”', U&'city>=\00A0O', 'city > null', 'city >= "“"', U&'tier:pro\00A0AND vip',
	'age IN (1, 2)', 'age between 1 and 2', 'city IS NULL', 'vip NOT vip', $$city:E'\n'$$]) formula;
SELECT audience('people'), audience('people', NULL), audience('people', 'city:Paris OR vip', true),
	outcome($$audience('people', U&'city:new-york\00A0', true)$$);
SELECT audience('people', 'tier:gold', true);
SELECT audience('people', 'age > 2.5');
SELECT plan_has($$SELECT bitmap_cardinality(audience('people', 'vip'))$$, 'audience_cardinality'),
	bitmap_cardinality(audience('people', 'NOT vip')), bitmap_cardinality(audience('people'));

SELECT * FROM audience_facets('people', '{1,2,99}');
SELECT * FROM audience_facets('people', audience('people'), top => 1) WHERE tag IN ('likes', 'vip');
SELECT count(*), outcome($$SELECT audience_facets('people', '{1}', -1)$$) FROM audience_facets('people', NULL);
SELECT audience_values('people', 'spend'), audience_values('people', 'Age'), outcome($$audience_values('people', 'city')$$);
SELECT ARRAY(SELECT audience_keys('people', '{0..2}')), audience_ids('people', '{4,5,NULL}'), audience_ids('people', ARRAY[1, 9]);

-- Formulas from another table are computed once each, and again after any change.
CREATE FUNCTION is_in(id integer, formula text) RETURNS boolean STABLE LANGUAGE plpgsql AS $$ BEGIN RETURN id <@ audience('people', formula); END $$;
BEGIN;
SELECT count(*) FILTER (WHERE i % 5 <@ audience('people', f)) AS direct, count(*) FILTER (WHERE is_in(i % 5, f)) AS wrapped
FROM generate_series(1, 1000) i, LATERAL (SELECT (ARRAY['vip', 'age > 30'])[1 + i % 2]) formulas (f);
SELECT idx_scan < 1000 AS few_reads FROM pg_stat_xact_user_tables WHERE relname ~ '_audience_sets$';
DO $$
BEGIN
	FOR i IN 1..4 LOOP
		BEGIN
			UPDATE people SET vip = true WHERE id = i;
			ASSERT is_in(i, 'vip') AND is_in(i, 'vip') AND is_in(i, 'vip');
			RAISE SQLSTATE 'BB000';
		EXCEPTION WHEN SQLSTATE 'BB000' THEN
			ASSERT is_in(i, 'vip') = (i = 1);
		END;
	END LOOP;
END $$;
INSERT INTO people (id, city) VALUES (8, 'a\b''c');
SELECT audience('people', format('city:%L', 'a\b''c'));
ROLLBACK;

-- Values that have been seen stay known until a rebuild.
INSERT INTO people (id, city) VALUES (5, 'Oslo');
DELETE FROM people WHERE city IN ('Oslo', 'New York');
SELECT pending, audience('people', 'city:Oslo OR city:"New York"') FROM audience_sources;
SELECT audience_merge('people');
SELECT pending, audience('people', 'city:Oslo OR city:"New York"'), audience_values('people', 'spend') FROM audience_sources;
SELECT audience_rebuild('people');
SELECT left(outcome($$audience('people', 'city:Oslo')$$), 5);

-- No value of a measure fails a write. Reading it fails for just as long as the value is there.
CREATE FUNCTION spend_with(first numeric, second numeric) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	said text;
BEGIN
	INSERT INTO people (id, spend) VALUES (7, first), (7, second);
	PERFORM audience_merge('people');
	said := concat_ws(' ', left(outcome($q$audience('people', 'spend > 50')$q$), 5), audience_check('people'));
	DELETE FROM people WHERE id = 7;
	RETURN concat_ws(' ', said, audience_values('people', 'spend'));
END $$;
SELECT first, second, spend_with(first, second) FROM (VALUES ('NaN'::numeric, 1), (1e30, 1), (9223372036854775807, 9223372036854775807),
	(9223372036854775807, 0.5), (-9223372036854775808, 9223372036854775807)) pairs (first, second);

-- Text and uuid keys: one owner's sources agree, and each shows only its own.
CREATE TABLE visits (n serial, who text, page text);
CREATE TABLE accounts (who uuid, plan text);
INSERT INTO visits (who, page) VALUES ('ann', 'a'), ('ann', 'a'), (repeat(md5('x'), 300), 'b'), ('', 'b'), (md5('1')::uuid, 'a'),
	(repeat(md5('x'), 299), 'b');
INSERT INTO accounts VALUES (md5('1')::uuid, 'pro'), (md5('2')::uuid, 'pro');
SELECT audience_track('visits', 'who', '{page}'), audience_track('accounts', 'who', '{plan}');
SELECT left(key, 40), length(key) FROM audience_keys('visits', '{1..100}') key;
SELECT audience('visits', 'page:a') & audience('accounts', 'plan:pro'), audience_ids('accounts', ARRAY[upper(md5('2'))]),
	audience_ids('visits', ARRAY[md5('2')::uuid]);
DELETE FROM visits WHERE n = 1;
INSERT INTO visits (who, page) VALUES ('new', 'a');
SELECT lastval(), audience('visits', 'page:a');
SELECT audience_track('visits', 'who', '{page,n}'), audience_untrack('accounts');
SELECT audience('visits', 'page:a'), outcome($$audience('accounts')$$);

-- A view's expression that fails on a new row does not fail the write.
CREATE TABLE profiles (id bigint, data jsonb, deleted boolean);
CREATE VIEW ages AS SELECT id, (data->>'age')::integer AS age FROM profiles WHERE NOT deleted;
SELECT audience_track('ages', 'id', '{age}');
INSERT INTO profiles VALUES (1, '{"age": 30}', false), (2, '{"age": "?"}', true);
SELECT audience('ages', 'age:30');
UPDATE profiles SET deleted = false;
SELECT outcome($$audience('ages')$$), audience_check('ages'), outcome($$audience_rebuild('ages')$$);
UPDATE profiles SET data = '{"age": 31}' WHERE id = 2;
SELECT audience_rebuild('ages');
SELECT audience('ages', 'age > 30');
CREATE TABLE lists (id integer, a text[], b text[]);
CREATE VIEW paired AS SELECT id, ARRAY[a, b] AS pair FROM lists;
SELECT audience_track('paired', 'id', '{pair}');
INSERT INTO lists VALUES (1, '{x}', '{y,z}');
SELECT problem FROM audience_sources WHERE source = 'paired'::regclass;

-- What cannot be tracked.
CREATE TABLE many AS SELECT i AS id, i AS n, i::float8 AS f, '{}'::json AS j, i / 3.0 AS third FROM generate_series(1, 50001) i;
CREATE VIEW joined AS SELECT id FROM many JOIN profiles USING (id);
CREATE VIEW recent AS SELECT id FROM people WHERE joined > now();
CREATE VIEW placed AS SELECT id, ctid::text AS place FROM many;
CREATE TEMPORARY TABLE fleeting (id integer);
CREATE TABLE elder (id integer);
CREATE TABLE heir () INHERITS (elder);
SELECT arguments, outcome(format('audience_track(%s)', arguments)) FROM unnest(ARRAY[
	$$'many', 'id', '{n}'$$, $$'many', 'id', measures => '{third}'$$, $$'many', 'f', '{}'$$, $$'many', 'id', '{j}'$$, $$'many', 'id', '{}', '{f}'$$, $$'many', 'id', '{nope}'$$,
	$$'many', NULL, '{}'$$, $$'many', 'id', '{NULL}'$$, $$'joined', 'id', '{}'$$, $$'recent', 'id', '{}'$$, $$'placed', 'id', '{place}'$$,
	$$'fleeting', 'id', '{}'$$, $$'elder', 'id', '{}'$$, $$'visits_n_seq', 'id', '{}'$$, $$'visits_audience_changes', 'id', '{}'$$]) arguments;

-- A source that has since outgrown the limit can still be mended.
CREATE TABLE grown (id integer, n integer);
SELECT audience_track('grown', 'id', '{n}');
INSERT INTO grown SELECT id, n FROM many;
SELECT audience_rebuild('grown');
SELECT audience('grown', 'n:50001');

\set ECHO none
\i test/sql/include/bitmap_end.sql
