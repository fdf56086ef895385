-- Two sources over one partitioned table: one by its unique id, and one by a text key that rows share.
\i test/sql/include/exact.sql
CREATE TABLE things (id bigint PRIMARY KEY, kind integer, labels text[], amount numeric) PARTITION BY HASH (id);
CREATE TABLE things_0 PARTITION OF things FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE things_1 PARTITION OF things FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE VIEW grouped AS SELECT 'k' || (id % 700)::text AS id, kind, labels, amount FROM things WHERE id % 7 > 0;
CREATE PROCEDURE track() LANGUAGE sql AS $$
	SELECT audience_track(source, 'id', '{kind,labels}', '{amount}') FROM unnest('{grouped,things}'::regclass[]) source
$$;
