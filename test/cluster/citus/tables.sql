-- The same rows twice: in the schema "spread" they are distributed, and in "whole" they are not.
CREATE SCHEMA whole;
CREATE SCHEMA spread;
CREATE TYPE mood AS ENUM ('low', 'high');
CREATE TABLE whole.facts AS
SELECT i::bigint AS n, (hashint4(i) % 40000)::integer AS id, (i % 30000)::smallint AS small, i % 5 AS g,
	('tag' || i % 7)::varchar AS tag, md5((i % 9000)::text)::uuid AS key, (i % 1999 - 500) / 100.0::numeric(4,1) AS amount,
	(ARRAY['low', 'high'])[1 + i % 2]::mood AS mood, nullif(i % 3, 0) AS sometimes
FROM generate_series(1, 60000) i;
UPDATE whole.facts SET amount = round(amount, 2);
CREATE TABLE whole.parts AS
SELECT n % 24 AS part, tag, bitmap_agg(id) AS ids, bloom_agg(id, 50000) AS filter, countmin_agg(id) AS sketch,
	bsi_agg(id, amount) AS amounts
FROM whole.facts GROUP BY 1, 2;
CREATE TABLE whole.groups AS SELECT g, 'group ' || g AS name FROM generate_series(0, 3) g;

CREATE TABLE spread.facts (LIKE whole.facts);
CREATE TABLE spread.parts (LIKE whole.parts);
CREATE TABLE spread.groups (LIKE whole.groups);
SELECT create_distributed_table('spread.facts', 'n', shard_count => 8),
	create_distributed_table('spread.parts', 'part', shard_count => 8), create_reference_table('spread.groups');
INSERT INTO spread.facts TABLE whole.facts;
INSERT INTO spread.parts TABLE whole.parts;
INSERT INTO spread.groups TABLE whole.groups;
SELECT audience_track('whole.facts', 'id', '{g}', '{small}');
CREATE AGGREGATE own_agg(integer) (SFUNC = bitmap_agg_step, STYPE = internal, FINALFUNC = bitmap_fold_cardinality);
ANALYZE;
