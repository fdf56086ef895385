-- Text, bytes, Guava's form, and stored filters.
CREATE TEMP TABLE filters AS
SELECT kind, bloom_agg(i, NULL, 1e-4, kind) AS f
FROM unnest('{blocked,classic,counting,cuckoo,ribbon}'::text[]) kind, generate_series(1, 100000) i
GROUP BY kind;
SELECT kind, f::text::bloom::bytea = f::bytea AS text, f::bytea::bloom::text = f::text AS bytes,
	bloom_send(f) = f::bytea AS sent
FROM filters ORDER BY kind;

-- Probes of slices, of the cached value and of a compressed value all agree.
CREATE TEMP TABLE compressed (f bloom);
ALTER TABLE compressed ALTER f SET STORAGE extended;
INSERT INTO compressed SELECT bloom_agg(i, 1e6) FROM generate_series(1, 100) i;
SELECT pg_column_size(f) < 1e5 AS is_compressed, f @> 100 AS present, f @> 101 AS absent FROM compressed;
SELECT kind, f @> 100000 AS present, f @> 100001 AS absent,
	(SELECT count(*) FROM generate_series(90001, 110000) i WHERE f @> i) BETWEEN 10000 AND 10006 AS many
FROM filters ORDER BY kind;

-- One probe reads a few pages of a large filter.
CREATE TEMP TABLE large AS SELECT bloom_agg(i, 1e7) AS f, bloom_agg(i, 1e8) AS listed FROM generate_series(1, 1600000) i;
CREATE FUNCTION pg_temp.pages(query text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
	plan json;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, BUFFERS, FORMAT JSON) ' || query INTO plan;
	RETURN (plan #>> '{0,Plan,Local Hit Blocks}')::integer + (plan #>> '{0,Plan,Local Read Blocks}')::integer;
END $$;
SELECT pg_temp.pages('SELECT f @> 1 FROM large') BETWEEN 3 AND 19 AS probe,
	pg_temp.pages('SELECT listed @> 1 FROM large') BETWEEN 3 AND 40 AS listed,
	pg_temp.pages('SELECT bloom_cardinality(f) FROM large') BETWEEN 2 AND 10 AS header;

-- What Guava 31.1 writes for the longs 1 to 3, and for two strings.
SELECT bloom_to_guava(bloom_agg(i, 10, 0.01, 'classic'), 'LONG') FROM generate_series(1, 3) i;
SELECT bloom_to_guava(bloom_agg(key, 10, 0.01, 'classic'), 'string') AS strings
FROM (VALUES ('naïve'), ('tea ')) v (key) \gset
SELECT :'strings' AS bytes, f @> 'naïve' AS accented, f @> 'tea ' AS as_given, f @> 'tea' AS other,
	bloom_to_guava(f, 'string') = :'strings' AS round_trip
FROM bloom_from_guava(:'strings', 'string') f;

-- The integer funnel hashes four bytes, and still takes any number.
SELECT (bloom_info(f)).key_type, f @> 7::bigint AS narrow, f @> 5000000000 AS wide, f @> 8 AS absent,
	bloom_to_guava(f, 'integer')
FROM bloom_add_all(bloom_from_guava(bloom_to_guava(bloom_empty(10, 0.01, 'classic'), 'integer'), 'integer'),
	ARRAY[7, 5000000000]) f;

SELECT bloom_to_guava(bloom_agg(1, 10, 0.01, 'classic'), 'integer');
SELECT set_byte(bloom_empty(9)::bytea, 1, 3)::bloom;
\set VERBOSITY sqlstate
SELECT bloom_to_guava(bloom_empty(9), 'long');
SELECT bloom_to_guava(bloom_rotate(bloom_empty(9, 0.01, 'classic'), 2), 'long');
SELECT bloom_to_guava(bloom_empty(9, 0.01, 'classic'), 'short');
SELECT bloom_from_guava('\x0107', 'long');
SELECT bloom_from_guava('\x01077fffffff0000000000000000', 'long');
SELECT bloom_from_guava('\x0100000000010000000000000000', 'long');
SELECT bloom_from_guava('\x0207000000010000000000000000', 'long');
SELECT bloom_from_guava('\x0007000000010000000000000000', 'long');
SELECT ''::bloom;
SELECT '\x4'::bloom;
SELECT '\x'::bloom;
SELECT set_byte(bloom_empty(9)::bytea, 60, 1)::bloom;
SELECT (bloom_empty(9)::bytea || '\x00')::bloom;
SELECT countmin_empty()::bytea::bloom;
