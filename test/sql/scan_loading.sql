-- The scan needs no preloading: a membership test gets it even when planning that very query is
-- what loads the library. Each case has a new connection.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE users AS SELECT generate_series(1, 30000) AS id;
CREATE TABLE sets AS SELECT bitmap_agg(id) AS b, bloom_agg(id) AS f FROM users WHERE id <= 5000;
CREATE VIEW members AS SELECT * FROM users WHERE id <@ '{1..5000}'::bitmap;
ANALYZE users, sets;

-- The library defines its settings as it loads.
CREATE FUNCTION loaded() RETURNS boolean LANGUAGE sql AS $$
	SELECT EXISTS (SELECT FROM pg_settings WHERE name = 'bitbloom.enable_scan')
$$;
CREATE FUNCTION first_query(query text, OUT loaded_before boolean, OUT methods text,
	OUT loaded_after boolean) LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
	loaded_before := loaded();
	methods := methods(query);
	loaded_after := loaded();
END $$;

-- A literal loads it while the query is parsed. The others call nothing of ours until planning.
\connect
SELECT * FROM scratch.first_query($$SELECT * FROM users WHERE id <@ '{1..5000}'::bitmap$$);
\connect
SELECT * FROM scratch.first_query('SELECT * FROM users WHERE id <@ (SELECT b FROM sets)');
\connect
SELECT * FROM scratch.first_query('SELECT * FROM users WHERE (SELECT f FROM sets) @> id');
\connect
SELECT * FROM scratch.first_query('TABLE members');

-- A function call has no estimator, which leaves only the support function to load it.
\connect
SELECT * FROM scratch.first_query('SELECT * FROM users WHERE bitmap_contains((SELECT b FROM sets), id)');
\connect
SELECT * FROM scratch.first_query('SELECT * FROM users WHERE bloom_contains((SELECT f FROM sets), id)');

SET client_min_messages = warning;
DROP SCHEMA scratch CASCADE;
