-- A string is the same key in every database encoding.
\set home :DBNAME
SELECT bloom_agg('café'::text, 9, 1e-9) AS blocked, bloom_agg('café'::text, 9, 1e-9, 'classic') AS classic,
	bitbloom_hash(ROW('café')) AS hash \gset
CREATE DATABASE bloom_latin1 TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C';
CREATE DATABASE bloom_ascii TEMPLATE template0 ENCODING 'SQL_ASCII' LOCALE 'C';

\c bloom_latin1
CREATE EXTENSION bitbloom;
SELECT :'blocked'::bloom @> key AS blocked, :'classic'::bloom @> (key || '  ') AS classic,
	bitbloom_hash(ROW(key)) = :hash AS hash
FROM (VALUES (E'caf\xE9'), ('cafe')) v (key);

-- Here bytes are taken as they are, and need not be UTF-8.
\c bloom_ascii
CREATE EXTENSION bitbloom;
SELECT :'blocked'::bloom @> key AS blocked, :'classic'::bloom @> (key || '  ') AS classic,
	bitbloom_hash(ROW(key)) = :hash AS hash
FROM (VALUES (E'caf\xC3\xA9'), (E'caf\xE9')) v (key);

\c :home
DROP DATABASE bloom_latin1;
DROP DATABASE bloom_ascii;

-- Without ICU there are no nondeterministic collations, and so nothing to refuse.
DO $$
BEGIN
	SET LOCAL client_min_messages = warning;
	BEGIN
		CREATE COLLATION pg_temp.caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
	EXCEPTION WHEN feature_not_supported THEN
		RETURN;
	END;
	BEGIN
		PERFORM bloom_agg('a'::text COLLATE pg_temp.caseless);
		RAISE 'a string was accepted';
	EXCEPTION WHEN feature_not_supported THEN
	END;
	BEGIN
		PERFORM bloom_agg(ROW('a'::text COLLATE pg_temp.caseless));
		RAISE 'a field was accepted';
	EXCEPTION WHEN feature_not_supported THEN
	END;
END $$;
