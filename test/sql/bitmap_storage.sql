-- A value reads the same however the server keeps it.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE originals AS
SELECT 'large' AS name, array_agg(id ORDER BY id) AS ids FROM (
	SELECT i * 3 FROM generate_series(0, 150000) i
	UNION ALL SELECT 1000000 + i * 40 FROM generate_series(0, 150000) i
	UNION ALL SELECT i::bigint << 30 FROM generate_series(1, 5000) i) s (id)
UNION ALL SELECT 'repetitive', array_agg(i * 2) FROM generate_series(0, 30000) i
UNION ALL SELECT 'tiny', '{3,6,1000040}';

-- The leading byte leaves a short header's payload unaligned.
CREATE TABLE kept (pad boolean DEFAULT true, name text, way text, b bitmap);
INSERT INTO kept (name, way, b) SELECT name, 'default', ids FROM originals;
ALTER TABLE kept ALTER b SET STORAGE extended;
INSERT INTO kept (name, way, b) SELECT name, 'extended', ids FROM originals;
SELECT name, way, pg_column_compression(b), pg_column_size(b) = length(b::bytea) + 1 AS short_header,
	toast_reads('kept', format('SELECT bitmap_hash(b) FROM kept WHERE (name, way) = (%L, %L)', name, way)) > 0 AS out_of_line
FROM kept ORDER BY 1, 2;

CREATE VIEW compared AS
SELECT name, way, b::bigint[] = ids AS members, b = fresh AND bitmap_hash(b) = bitmap_hash(fresh) AS equal,
	b::text = fresh::text AS text, bitmap_cardinality(b) = n AS count,
	bitmap_nth(b, n / 2) = ids[n / 2] AND bitmap_rank(b, ids[n - 1]) = n - 1 AND bitmap_max(b) = ids[n] AS places,
	b @> ids[n / 3] AND NOT b @> 1 AS contains, (b # fresh) = '{}' AND bitmap_cardinality(b & b) = n AS combined,
	(SELECT sum(id) FROM unnest(b) id) = (SELECT sum(id) FROM unnest(ids) id) AS rows,
	(SELECT bitmap_or_agg(page) FROM bitmap_split(b, 20000) page) = fresh AS pages,
	bitmap_shift(b, 5) = bitmap_shift(fresh, 5) AND bitmap_sample(b, 99) = bitmap_sample(fresh, 99) AS derived,
	bitmap_export(b, 'roaring64') = bitmap_export(fresh, 'roaring64') AS exported
FROM kept JOIN originals USING (name), bitmap_from_array(ids) fresh, cardinality(ids) n ORDER BY 1, 2;
TABLE compared;
SET bitbloom.cache_size = 0;
TABLE compared;
RESET bitbloom.cache_size;

SELECT bitmap_and_agg(b), bitmap_xor_agg(b), bitmap_at_least_agg(b, 5), count(DISTINCT b),
	bitmap_cardinality(bitmap_or_agg(b)) = (SELECT count(DISTINCT id) FROM originals, unnest(ids) id) AS united
FROM kept;

-- A question about one place reads a small part of a large value.
DELETE FROM kept WHERE (name, way) <> ('large', 'default');
SELECT call, toast_reads('kept', format('SELECT %s FROM kept', call))
	BETWEEN 1 AND toast_reads('kept', 'SELECT bitmap_hash(b) FROM kept') / 3 AS reads_little
FROM unnest(ARRAY['bitmap_cardinality(b)', 'b @> 3000000', 'bitmap_rank(b, 3000000)', 'bitmap_max(b)',
	'bitmap_slice(b, 200000, 50)', 'b & ''{3000000}''', 'b & int8range(3000000, 3000100)']) call;

-- An update is seen at once, and a NULL id leaves the value.
UPDATE kept SET b = bitmap_add(b, NULL);
UPDATE kept SET b = b | 1;
SELECT b @> 1, bitmap_cardinality(b) - cardinality(ids) AS added FROM kept JOIN originals USING (name);

\set ECHO none
\i test/sql/include/bitmap_end.sql
