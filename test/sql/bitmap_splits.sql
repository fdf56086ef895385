-- Stable splits and Venn regions.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

-- An id's side is frozen. These come from the definition in docs/format.md, computed in Python.
SELECT salt, bitmap_bucket('{-9223372036854775808,-65537,-1..29,4294967296,9223372036854775807}', low, high, salt)
	= members::bitmap AS same
FROM (VALUES
	('trial', 0, 0.25, '{-65537,1,2,5,7,8,11,13,20,22,27}'),
	('', 0.5, 0.75, '{2,4,5,20,23,24,28,4294967296}'),
	('größe', 0.9, 1, '{16,19,9223372036854775807}')
) vectors (salt, low, high, members);
SELECT count(*) = 9982 AND sum(id) = 499463620 AS same FROM unnest(bitmap_bucket('{1..100000}', 0, 0.1, 'trial')) id;

-- Buckets divide a set, whatever its encoding, and an id's side does not depend on the other members.
SELECT name, (low | high) = b AND NOT low && high AS divides,
	low = (SELECT bitmap_or_agg(bitmap_bucket(ARRAY[id]::bitmap, 0, 0.3, 'x')) FROM unnest(ids) id) AS stable
FROM samples, bitmap_bucket(b, 0, 0.3, 'x') low, bitmap_bucket(b, 0.3, 1, 'x') high ORDER BY name;

-- Shares are even, and salts independent, also for ids in steps: each cell is within 4 deviations of 10,000.
SELECT step, bool_and(abs(bitmap_cardinality(bitmap_bucket(bitmap_bucket(b, i / 4.0, (i + 1) / 4.0, 'a'), j / 4.0, (j + 1) / 4.0, 'b')) - 10000) < 400) AS even
FROM (SELECT step, bitmap_agg(n * step) AS b FROM unnest('{1,1000,4194304,1099511627776}'::bigint[]) step,
		generate_series(1, 160000) n GROUP BY step) sets, generate_series(0, 3) i, generate_series(0, 3) j
GROUP BY step ORDER BY step;
SELECT bounds, outcome(format('bitmap_bucket(''{1..20}'', %s, ''x'')', bounds))
FROM unnest(ARRAY['0, 1', '0.5, 0.5', '0, 10', '-0.1, 0.5', '0.6, 0.5', '0, ''NaN''']) bounds;

SELECT * FROM bitmap_regions(ARRAY['{1,2,3}', NULL, '{2,3,4}', '{}', '{3,9}']::bitmap[]);
SELECT * FROM bitmap_regions('[5:6][0:0]={{"{1..5000000000}"},{"{7,4000000000..6000000000}"}}');
SELECT count(*) FROM bitmap_regions('{}');

-- So many edges in one chunk that it is swept in several ranges.
SELECT cardinality(sources), members = b AS same
FROM (SELECT bitmap_agg(i) FROM generate_series(1, 65535, 2) i) odd (b), bitmap_regions(array_fill(b, '{200}'));

-- Against plain SQL: every encoding, and more sets than a word has bits.
CREATE TABLE numbered AS
SELECT (row_number() OVER (ORDER BY copy, name))::integer AS n, b FROM (
	SELECT copy, name, bitmap_bucket(b, 0, 1.0 / copy, name || copy) AS b FROM samples, generate_series(1, 7) copy) thinned;
SELECT most, count(*) > 20 AS many, bool_and(got IS NOT DISTINCT FROM wanted) AS same
FROM unnest('{12,64,84}'::integer[]) most, LATERAL (
	SELECT got.members, wanted.members FROM bitmap_regions(ARRAY(SELECT b FROM numbered WHERE n <= most ORDER BY n)) got
	FULL JOIN (SELECT sources, bitmap_agg(id) AS members
		FROM (SELECT id, array_agg(n ORDER BY n) AS sources FROM numbered, unnest(b) id WHERE n <= most GROUP BY id) ids
		GROUP BY sources) wanted USING (sources)) regions (got, wanted)
GROUP BY most ORDER BY most;

\set ECHO none
\i test/sql/include/bitmap_end.sql
