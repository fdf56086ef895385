-- Row estimates are within a factor of two on evenly spread data.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE FUNCTION accuracy(query text, OUT actual numeric, OUT verdict text) LANGUAGE sql AS $$
	SELECT round(rows), CASE WHEN planned BETWEEN rows / 2 AND greatest(rows * 2, 1) THEN 'close'
		ELSE 'planned ' || planned END
	FROM (SELECT (node -> 'Actual Rows')::numeric, (node -> 'Plan Rows')::numeric
		FROM plan_nodes(query) node LIMIT 1) top (rows, planned)
$$;

-- No table is larger than ANALYZE's sample, so the statistics are the same in every run.
CREATE TABLE facts AS SELECT id, id % 1000 AS repeated, id * 1000::bigint AS spread,
	CASE WHEN id % 2 = 0 THEN id END AS half_null, CASE WHEN id % 2 = 0 THEN 0 ELSE id END AS skewed
	FROM generate_series(1, 30000) id;
CREATE TABLE posts AS SELECT post, (SELECT bitmap_agg(abs(hashint4(post * 10 + n)) % 500)
		FROM generate_series(1, 10) n) | CASE WHEN post % 2 = 0 THEN 1000 ELSE 1001 END AS tags
	FROM generate_series(1, 5000) post;
INSERT INTO posts SELECT 0, NULL FROM generate_series(1, 1000);
CREATE TABLE audiences AS SELECT bitmap_agg(id) AS b FROM facts WHERE id % 5 = 0 GROUP BY id % 100;
ANALYZE facts, posts, audiences;

SELECT test, result.* FROM (VALUES ($$id <@ '{1..3000}'$$), ($$id <@ '{5,50,500,5000}'$$),
	($$id <@ '{29001..5000000000}'$$), ($$id <@ '{40000..50000}'$$), ($$id <@ '{}'$$),
	($$NOT id <@ '{1..27000}'$$), ($$repeated <@ '{1..50}'$$), ($$spread <@ '{1..3000000}'$$),
	($$half_null <@ '{1..9000}'$$), ($$skewed <@ '{0}'$$), ($$skewed <@ '{1,3,5,7}'$$)) tests (test),
	accuracy('SELECT * FROM facts WHERE ' || test || '::bitmap') result;
SELECT step, result.* FROM unnest('{2,10,100,1000}'::integer[]) step,
	accuracy(format('SELECT * FROM facts WHERE id <@ %L::bitmap',
		(SELECT bitmap_agg(id) FROM facts WHERE hashint4(id) % step = 0))) result;

-- A filter passes its keys, and others at its rate.
SELECT keys, fpp, verdict FROM (VALUES (0, 0.01), (300, 0.0001), (300, 0.1), (9000, 0.01)) filters (keys, fpp),
	accuracy(format('SELECT * FROM facts WHERE id <@ %L::bloom',
		(SELECT bloom_agg(id, NULL, fpp) FROM facts WHERE id <= keys)));

SELECT test, result.* FROM (VALUES ('tags @> 7'), ('tags @> 1000'), ('1001::smallint <@ tags'),
	($$tags && '{1,2,3}'$$), ($$'{1..100}' && tags$$), ($$tags @> '{7,1000}'::bitmap$$),
	($$'{7,1000}'::bitmap <@ tags$$), ($$tags @> ANY ('{1,2,3}'::integer[])$$),
	($$tags && '{}'$$)) tests (test),
	accuracy('SELECT * FROM posts WHERE ' || test) result;

SELECT query, result.* FROM (VALUES ('SELECT * FROM facts JOIN audiences ON id <@ b'),
	('SELECT * FROM facts WHERE EXISTS (SELECT FROM audiences WHERE b @> id)'),
	($$SELECT * FROM unnest('{1..777}'::bitmap)$$), ($$SELECT unnest('{1..777}'::bitmap)$$),
	('SELECT unnest(b) FROM audiences'), ('SELECT * FROM posts, unnest(tags)')) queries (query),
	accuracy(query) result;

-- A subquery's set is estimated from its rows, or from the column that it is stored in.
CREATE TABLE dimension AS SELECT id, id % 10 AS class FROM generate_series(0, 999) id;
ANALYZE dimension;
SELECT test, result.* FROM (VALUES
	('repeated <@ (SELECT bitmap_agg(id) FROM dimension WHERE class < 5)'),
	('repeated <@ (SELECT bloom_agg(id) FROM dimension WHERE class = 5)'),
	('id <@ (SELECT bitmap_agg(repeated) FROM facts)'),
	('id <@ (SELECT bitmap_agg(id) FILTER (WHERE class = 1) FROM dimension)'),
	('id <@ (SELECT bitmap_agg(n) FROM generate_series(1, 9000) n)'),
	('id <@ (SELECT b FROM audiences LIMIT 1)'),
	('bitmap_contains((SELECT b FROM audiences LIMIT 1), id)'),
	('id <@ (SELECT bitmap_or_agg(b) FROM audiences)'),
	('id <@ (SELECT bitmap_slice(b, 20, 10) FROM audiences LIMIT 1)'),
	($$id <@ ((SELECT bitmap_or_agg(b) FROM audiences) & '{1..15000}' | (SELECT b FROM audiences LIMIT 1))$$)
	) tests (test), accuracy('SELECT * FROM facts WHERE ' || test) result;

-- A test that repeats a join counts once: in the join's estimate, and in the scan's.
SELECT class, accuracy(query) AS joined, (SELECT (node -> 'Plan Rows')::numeric / (node -> 'Actual Rows')::numeric
		FROM plan_nodes(query) node WHERE node ? 'Membership') BETWEEN 0.5 AND 2 AS scan_is_close
FROM unnest(ARRAY['class = 1', 'class < 5', 'true']) class,
	format('SELECT * FROM facts JOIN dimension ON dimension.id = repeated WHERE %s
		AND repeated <@ (SELECT bitmap_agg(id) FROM dimension WHERE class = 1)', class) query;

-- ANALYZE copes with columns of nothing, of empty sets and of huge ones, and with expressions.
CREATE TABLE edges AS SELECT NULL::bitmap AS nothing, '{}'::bitmap AS empty,
	int8range(n, 1000000000)::bitmap AS huge FROM generate_series(1, 3) n;
CREATE INDEX ON edges ((empty | 4));
ANALYZE edges;
SELECT test, result.* FROM unnest(ARRAY['nothing @> 1', 'empty @> 1', 'huge @> 5000',
	'(empty | 4) @> 4']) test, accuracy('SELECT * FROM edges WHERE ' || test) result;

-- The estimators can be attached to any operator, so they assume nothing about its operands.
CREATE OPERATOR === (LEFTARG = text, RIGHTARG = text, FUNCTION = texteq,
	RESTRICT = bitbloom_selectivity, JOIN = bitbloom_join_selectivity);
SELECT count(*) FROM pg_am a JOIN pg_am b ON a.amname::text === b.amname::text
WHERE a.amname::text === 'heap';

DROP SCHEMA scratch CASCADE;
