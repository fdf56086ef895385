-- Queries with membership tests in shapes that are drawn from a seed, each with a twin in plain SQL.
-- The tables have :rows rows. The benchmark uses this too.

-- "spend" and "big" are permutations. Only "loose", "digit" and "label" have no index.
CREATE TABLE facts AS
SELECT id, (row_number() OVER (ORDER BY hashint4(id)))::integer AS spend,
	row_number() OVER (ORDER BY hashint4(-id)) AS big, (id * 500::bigint / :rows)::integer + 1 AS day,
	nullif(abs(hashint4(id + 7)) % :rows + 1, id / 50 * 50) AS loose, id % 10 AS digit, 'key ' || id AS label
FROM generate_series(1, :rows) id ORDER BY id;
ALTER TABLE facts ADD PRIMARY KEY (id);
CREATE INDEX ON facts (spend);
CREATE INDEX ON facts (big DESC);
CREATE INDEX ON facts (day);
CREATE INDEX ON facts (digit, loose);
CREATE INDEX ON facts ((id / 2));

CREATE TABLE ranged (LIKE facts) PARTITION BY RANGE (id);
CREATE TABLE hashed (LIKE facts) PARTITION BY HASH (id);
SELECT format('CREATE TABLE ranged_%s PARTITION OF ranged FOR VALUES FROM (%s) TO (%s)',
		n, n * (:rows / 8 + 1), (n + 1) * (:rows / 8 + 1)),
	format('CREATE TABLE hashed_%s PARTITION OF hashed FOR VALUES WITH (MODULUS 8, REMAINDER %1$s)', n)
FROM generate_series(0, 7) n \gexec
INSERT INTO ranged TABLE facts;
INSERT INTO hashed TABLE facts;
CREATE INDEX ON ranged (id);
CREATE INDEX ON ranged (spend);
CREATE INDEX ON hashed (id);

CREATE TABLE days AS SELECT day, day % 7 AS weekday FROM generate_series(1, 501) day;
ALTER TABLE days ADD PRIMARY KEY (day);

-- From one id to all, scattered and in one run.
CREATE TABLE sets AS
SELECT (row_number() OVER (ORDER BY size, scattered))::integer AS n, size,
	CASE WHEN scattered THEN bitmap_sample(int8range(1, :rows + 1)::bitmap, size, size)
		ELSE (int8range(1, size + 1)::bitmap) END AS b
FROM (SELECT DISTINCT greatest(round(:rows * share), least_size)::bigint
		FROM (VALUES (0, 1), (0, 5), (0.0001, 20), (0.001, 1), (0.01, 1), (0.1, 1), (0.5, 1), (1, 1))
			shares (share, least_size)) sizes (size),
	unnest('{true,false}'::boolean[]) scattered;
CREATE TABLE members AS SELECT n, unnest(b) AS id FROM sets;
CREATE INDEX ON members (n, id);
CREATE TABLE filters AS
SELECT n, bloom_agg(id, NULL, 1e-10) AS ids, bloom_agg('key ' || id, NULL, 1e-10) AS labels
FROM members GROUP BY n;
VACUUM (FREEZE, ANALYZE) facts, ranged, hashed, days, sets, members, filters;

\ir draw.sql

CREATE FUNCTION drawn_test(seed integer, name text, OUT ours text, OUT plain text)
LANGUAGE plpgsql AS $$
DECLARE
	numbers CONSTANT integer[] := ARRAY(SELECT n FROM sets ORDER BY n);
	number CONSTANT integer := draw(seed, name || 'set', numbers);
	other CONSTANT integer := draw(seed, name || 'other', numbers);
	stored CONSTANT text := '(SELECT b FROM sets WHERE n = %s)';
	listed CONSTANT text := 'SELECT id FROM members WHERE n = %s';
	key text := draw(seed, name || 'key',
		ARRAY['f.id', 'f.id', 'f.id', 'f.big', 'f.loose', 'f.day', 'f.id / 2', 'f.loose + 1']);
	form CONSTANT text := draw(seed, name || 'form',
		'{stored,stored,stored,constant,built,&,|,-,filter,labels}'::text[]);
	ids text := format(listed, number);
	set text := format(stored, number);
BEGIN
	IF form = 'constant' THEN
		SELECT format('%L::bitmap', b) INTO set FROM sets WHERE n = number AND size <= 2000;
		set := coalesce(set, format(stored, number));
	ELSIF form = 'built' THEN
		set := format('(SELECT bitmap_agg(id) FROM members WHERE n = %s)', number);
	ELSIF form = 'filter' THEN
		set := format('(SELECT ids FROM filters WHERE n = %s)', number);
	ELSIF form = 'labels' THEN
		key := 'f.label';
		set := format('(SELECT labels FROM filters WHERE n = %s)', number);
		ids := replace(ids, 'SELECT id', 'SELECT ''key '' || id');
	ELSIF form <> 'stored' THEN
		set := format('(%s %s %s)', set, form, format(stored, other));
		ids := concat_ws(CASE form WHEN '&' THEN ' INTERSECT ' WHEN '|' THEN ' UNION ' ELSE ' EXCEPT ' END,
			ids, format(listed, other));
	END IF;
	ours := format('(%s) <@ %s', key, set);
	plain := format('CASE WHEN %s IS NOT NULL THEN (%1$s) IN (%s) END', key, ids);
	IF draw(seed, name || 'not', '{f,f,f,f,f,t}'::boolean[]) THEN
		ours := 'NOT ' || ours;
		plain := 'NOT ' || plain;
	END IF;
END $$;

CREATE FUNCTION shape(seed integer, OUT ours text, OUT plain text) LANGUAGE plpgsql AS $$
DECLARE
	share CONSTANT numeric := draw(seed, 'share', '{0.0001,0.001,0.01,0.1,0.5,1}'::numeric[]);
	bound CONSTANT bigint := ceil(share * (SELECT max(id) FROM facts));
	other CONSTANT text := format(draw(seed, 'other', ARRAY['f.id <= %s', 'f.spend <= %s',
		'f.loose <= %s', 'f.big > %s', 'f.digit = 3']), bound);
	tests CONSTANT text := format(draw(seed, 'tests', ARRAY['%%1$s', '%%1$s', '%%1$s AND %s', '%s AND %%1$s',
		'%%1$s AND %%2$s', '%%1$s OR %%2$s', '%%1$s OR %s', '%s AND (%%1$s OR %%2$s)']), other);
	query CONSTANT text := format(draw(seed, 'query', ARRAY[
		'SELECT count(*) FROM %s f WHERE %s',
		'SELECT sum(spend), count(loose) FROM %s f WHERE %s',
		'SELECT max(id) FROM %s f WHERE %s',
		'SELECT digit, count(*) FROM %s f WHERE %s GROUP BY 1 ORDER BY 1',
		'SELECT count(*) FROM (SELECT label FROM %s f WHERE %s LIMIT 20) first_rows',
		'SELECT EXISTS (SELECT FROM %s f WHERE %s)',
		'SELECT id, spend FROM %s f WHERE %s ORDER BY id LIMIT 50',
		'SELECT big FROM %s f WHERE %s ORDER BY big LIMIT 50',
		'SELECT id, spend FROM %s f WHERE %s ORDER BY spend DESC LIMIT 50',
		'SELECT sum(place * spend) FROM (SELECT spend, row_number() OVER (ORDER BY id DESC) AS place FROM %s f WHERE %s) ranks',
		'SELECT weekday, sum(spend) FROM %s f JOIN days USING (day) WHERE %s GROUP BY 1 ORDER BY 1',
		'SELECT sum(twin.digit) FROM %s f JOIN facts twin ON twin.id = f.spend WHERE %s']),
		draw(seed, 'table', '{facts,facts,facts,facts,ranged,hashed}'::text[]), tests);
BEGIN
	SELECT format(query, a.ours, b.ours), format(query, a.plain, b.plain) INTO ours, plain
	FROM drawn_test(seed, 'a') a, drawn_test(seed, 'b') b;
END $$;
