-- bsi against plain SQL, on seeded data with negative values, mixed scales, repeated ids and the ends of bigint.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE facts AS
SELECT name, id, value FROM (
	SELECT 'dense', i::bigint, (hashint4(i) & 1023)::numeric FROM generate_series(1, 70000) i
	UNION ALL SELECT 'repeats', hashint4(i) % 3000, trim_scale(round(hashint4(-i) % 100000 / 1000.0, i / 5000)) FROM generate_series(1, 19000) i
	UNION ALL SELECT 'scattered', hashint8extended(i, 1), hashint8extended(i, 2) >> i % 64 FROM generate_series(1, 2000) i
	UNION ALL SELECT 'ties', i * 7, i % 3 - 1 FROM generate_series(-20, 20) i
	UNION ALL SELECT 'ends', id, -1 - id FROM members WHERE name = 'ends'
	UNION ALL SELECT 'cancelling', i % 1500, (CASE WHEN i < 6000 THEN 1 ELSE -1 END) * 9223372036854775807 FROM generate_series(0, 11999) i
) generated (name, id, value);
ANALYZE facts;
CREATE TABLE totals AS SELECT name, id, sum(value) AS value FROM facts GROUP BY name, id;
CREATE TABLE maps AS SELECT name, bsi_agg(id, value) AS v FROM facts GROUP BY name;
CREATE TABLE segments AS
SELECT name, part, v, CASE part WHEN 'all' THEN '{-70000..70000}' | bsi_ids(v) WHEN 'some' THEN bitmap_bucket(bsi_ids(v), 0, 0.4, 'x') | 0 ELSE '{}' END AS s
FROM maps, unnest('{all,some,none}'::text[]) part;
CREATE TABLE chosen AS SELECT name, part, id, value FROM segments JOIN totals USING (name) WHERE s @> id;
CREATE INDEX ON chosen (name, part);
ANALYZE segments, chosen;

-- Names the segments for which a call, with @ for the map, and an aggregate over their rows disagree.
-- It tries v & s fused and built, and the whole map alone.
CREATE FUNCTION wrong(call text, plain text) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
	names text[];
BEGIN
	EXECUTE format('SELECT array_agg(name || '' '' || part) FROM (SELECT *, v & s AS built FROM segments OFFSET 0) segments,
		LATERAL (SELECT %s FROM chosen WHERE (name, part) = (segments.name, segments.part)) plain (wanted)
		WHERE %s IS DISTINCT FROM wanted OR %s IS DISTINCT FROM wanted OR (part = ''all'' AND %s IS DISTINCT FROM wanted)',
		plain, replace(call, '@', 'v & s'), replace(call, '@', 'built'), replace(call, '@', 'v')) INTO names;
	RETURN names;
END $$;

SELECT call, wrong(call, plain) FROM (VALUES
	('bsi_ids(@)', 'bitmap_agg(id)'), ('bsi_sum(@)', 'sum(value)'), ('bsi_avg(@)', 'avg(value)'),
	('bsi_min(@)', 'min(value)'), ('bsi_max(@)', 'max(value)'),
	('bsi_get(@, 0)', 'min(value) FILTER (WHERE id = 0)'), ('bsi_get(@, 7)', 'min(value) FILTER (WHERE id = 7)'),
	('(SELECT sum(id * value) FROM unnest(@))', 'sum(id * value)'),
	('bsi_sum(@ & ''{1..500}'' & ''{100..900}'')', 'sum(value) FILTER (WHERE id BETWEEN 100 AND 500)'),
	('bitmap_cardinality(bsi_where(@, ''(0,)''))', 'count(*) FILTER (WHERE value > 0)')
) calls (call, plain);
SELECT array_agg(fraction) FILTER (WHERE wrong(format('bsi_percentile(@, %s)', fraction),
	format('percentile_disc(%s) WITHIN GROUP (ORDER BY value)', fraction)) IS NOT NULL) AS wrong_percentiles
FROM unnest('{0,0.01,0.5,0.7,1}'::float8[]) fraction;
SELECT array_agg(n) FILTER (WHERE wrong(format('bsi_%s(@, %s)', side, n),
	format('coalesce((array_agg(id ORDER BY value %s, id))[:%s], ''{}'')::bitmap', direction, n)) IS NOT NULL) AS wrong_ranks
FROM unnest('{0,20,3000}'::integer[]) n, (VALUES ('top', 'DESC'), ('bottom', 'ASC')) sides (side, direction);
SELECT array_agg(range) FILTER (WHERE wrong(format('bsi_where(@, %L)', range),
	format('bitmap_agg(id) FILTER (WHERE value <@ %L::numrange)', range)) IS NOT NULL) AS wrong_ranges
FROM unnest(ARRAY['empty', '[-1,1)', '(-1,1]', '(-0.0005,10.12345)', '[-10.5,-0.99999]', '(9223372036854775806,1e40)',
	'[-1e400,-9223372036854775808]', '(9223372036854775807,)', '[-Infinity,1e-400]', '(100,NaN)']) range;

-- Sums by id, with every kind of operand, as operators and as an aggregate.
SELECT a.name, b.name, left(outcome(format('(SELECT v FROM maps WHERE name = %L) - (SELECT v FROM maps WHERE name = %L)', a.name, b.name)), 5)
FROM maps a, maps b WHERE (a.name, b.name) IN (('scattered', 'repeats'), ('cancelling', 'ends')) ORDER BY 1;
SELECT a.name, b.name, a.v + b.v = sum AND a.v - b.v = difference AS same
FROM maps a, maps b, LATERAL (
	SELECT bsi_agg(id, value), bsi_agg(id, CASE name WHEN a.name THEN value ELSE -value END) FROM totals WHERE name IN (a.name, b.name)) plain (sum, difference)
WHERE (a.name, b.name) IN (('dense', 'repeats'), ('repeats', 'ties'), ('ties', 'dense'), ('scattered', 'dense'), ('cancelling', 'repeats'))
ORDER BY 1, 2;
CREATE TABLE pieces WITH (parallel_workers = 2, fillfactor = 10) AS
SELECT name, bsi_agg(id, value) AS v FROM facts WHERE name IN ('dense', 'repeats', 'ties') GROUP BY name, scale(value), id % 5, least(id, 1000) / 20;
CREATE VIEW summed AS SELECT bsi_sum_agg(v)::bytea = (SELECT bsi_agg(id, value)::bytea FROM facts WHERE name IN ('dense', 'repeats', 'ties')) AS same FROM pieces;
TABLE summed;

-- The same bytes under any plan, and from each type of value.
:parallel;
SELECT plan_has('TABLE summed', 'Partial'), same FROM summed;
CREATE VIEW again AS SELECT name, bsi_agg(id, value) AS v FROM facts GROUP BY name;
SELECT plan_has('TABLE again', 'Partial'), bool_and(maps.v::bytea = again.v::bytea) AS same FROM maps JOIN again USING (name);
:serial;
SELECT bsi_agg(id::smallint, value::smallint) = v AND bsi_agg(id::integer, value::integer) = v AND bsi_agg(id, value::bigint) = v AS same
FROM facts JOIN maps USING (name) WHERE name = 'ties' GROUP BY v;
SELECT n, bsi_agg(n % 2, value) OVER (ORDER BY n), bsi_agg(n % 2, value) OVER (ORDER BY n ROWS 1 PRECEDING)
FROM unnest('{1,2.5,-4,0.25}'::numeric[]) WITH ORDINALITY rows (value, n);
SELECT bool_and(bsi_sum(running) = wanted) AS same FROM (
	SELECT bsi_sum_agg(v) OVER earlier AS running, sum(bsi_sum(v)) OVER earlier AS wanted
	FROM maps WHERE name IN ('cancelling', 'dense', 'repeats', 'ties') WINDOW earlier AS (ORDER BY name)) windows;

-- A call on the same large value is not repeated for each row, and follows it when that changes.
SELECT toast_reads('maps', $$SELECT sum(i / bsi_sum(v + v)) FROM maps, generate_series(1, 300) i WHERE name = 'dense'$$)
	< 10 * toast_reads('maps', $$SELECT bsi_sum(v + v) FROM maps WHERE name = 'dense'$$) AS once;
SELECT bool_and(bitmap_cardinality(bsi_top(v, i / 4)) = least(i / 4, ids) AND bsi_max(v) = most) AS same
FROM (SELECT name, count(*) AS ids, max(value) AS most, i FROM totals, generate_series(1, 12) i GROUP BY name, i ORDER BY name, i) rows
	JOIN maps USING (name);

-- Inside a call, & builds nothing; unless the query groups by it.
SELECT call, plan_has(format('SELECT %s FROM segments', call), fused) FROM (VALUES
	('bsi_top(v & s, 3)', 'bsi_top_within\(v, .*, s\)'), ('unnest(v & s)', 'bsi_unnest_within\(v, s\)'),
	('bsi_sum(v & s & bsi_ids(v))', 'bsi_sum_within\(v, bitmap_and'),
	('bitmap_cardinality(bsi_where(v & s, ''(1,)''))', 'bsi_where_cardinality\(v, .*, s\)')) calls (call, fused);
SELECT bsi_sum(v & a & b) FROM (VALUES ('{1:10,2:20}'::bsi, '{1,2}'::bitmap, '{2}'::bitmap), (NULL, NULL, NULL)) t (v, a, b)
GROUP BY GROUPING SETS ((v, a, b), (v, a, b, bitmap_and(a, b))) ORDER BY 1;
SELECT count(bsi_sum(v & s)) OVER (), count(*) FROM segments WHERE (name, part) = ('ties', 'all') GROUP BY ROLLUP (v & s);

\set ECHO none
\i test/sql/include/bitmap_end.sql
