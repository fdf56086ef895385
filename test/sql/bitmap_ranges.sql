-- Ranges as operands, and the range and multirange casts.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE spans AS
SELECT int8range(lower, upper) AS r FROM unnest('{-70000,0,1,65535,65536}'::bigint[]) lower,
	unnest('{-1,1,2,65536,65537,70000}'::bigint[]) upper WHERE lower <= upper;

SELECT bool_and((b & r)::bigint[] = inside) AS "&", bool_and(bitmap_cardinality(b & r) = cardinality(inside)) AS counted,
	bool_and((b - r)::bigint[] = ARRAY(SELECT id FROM unnest(ids) id WHERE NOT id <@ r)) AS "-"
FROM samples, (TABLE spans UNION VALUES (int8range(NULL, NULL)), (int8range(NULL, 3)), (int8range(65536, NULL))) s,
	LATERAL (SELECT ARRAY(SELECT id FROM unnest(ids) id WHERE id <@ r)) i (inside);

CREATE TABLE listed AS SELECT r, bitmap_agg(id) AS whole
FROM spans LEFT JOIN generate_series(lower(r), upper(r) - 1) id ON true GROUP BY r;
SELECT bool_and((b | r) = (b | whole)) AS "|", bool_and((b # r) = (b # whole)) AS "#",
	bool_and(r::bitmap = whole) AS "cast"
FROM samples, listed;

-- Either width, any bounds, and range types of the user's own, which need not be canonical.
CREATE TYPE own_range AS RANGE (subtype = bigint);
CREATE DOMAIN user_id AS integer;
CREATE TYPE user_range AS RANGE (subtype = user_id);
SELECT operand, outcome($$'{-9223372036854775808,-4,0,4,9223372036854775807}'::bitmap $$ || operand)
FROM unnest(ARRAY[$$& int4range(-4, 4, '(]')$$, '& int4range(0, NULL)', '- int4range(NULL, 4)', '- int8range(4, 4)',
	'| int8range(7, 7)', '# int4range(-1, 2)', $$& own_range(-4, 4, '()')$$, $$& own_range(4, 9223372036854775807, '[]')$$,
	$$& own_range(9223372036854775807, NULL, '()')$$, $$& own_range(NULL, -9223372036854775808, '()')$$,
	'& user_range(-4, 1)', '& numrange(1, 2)', $$- 'empty'::daterange$$, '| int8range(5, NULL)',
	'# int4range(NULL, 5)']) operand;

SELECT '{-3,1..4,65530..131080}'::bitmap::int8multirange, '{}'::bitmap::int8multirange,
	'{[1,3),[8,30]}'::int8multirange::bitmap, '{}'::int8multirange::bitmap;
SELECT bool_and(ROW(b::int8multirange)::record *= ROW(runs)::record AND runs::bitmap = b) AS same
FROM samples JOIN (SELECT name, range_agg(int8range(id, id + 1)) FROM members WHERE name <> 'ends' GROUP BY name) m (name, runs)
	USING (name)
WHERE name <> 'ends';

\set ECHO none
\i test/sql/include/bitmap_end.sql
