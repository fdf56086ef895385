-- Tables that are large enough for runtime filters, and a seeded generator of joins over them.
-- Every relation has the same columns: the keys k, b, t, n, d and u, and a value v.
LOAD 'bitbloom';
\ir draw.sql

CREATE FUNCTION row_of(key integer, other integer, v integer,
	OUT k integer, OUT b bigint, OUT t text, OUT n numeric, OUT d date, OUT u uuid, OUT w integer)
LANGUAGE sql IMMUTABLE AS $$
	SELECT key, other * 3000000000, 'key ' || key, round(other, v % 3), '2000-01-01'::date + key,
		md5(other::text)::uuid, v
$$;
CREATE TABLE facts (k, b, t, n, d, u, v) AS
SELECT (row_of(nullif(i / 12, 77) - 20, nullif(i * 7919 % 1201, 5), i)).* FROM generate_series(1, 12000) i;
CREATE INDEX facts_k ON facts (k, v);
CREATE INDEX facts_d ON facts (d);
CREATE INDEX facts_v ON facts (v);
CREATE TABLE dims (k, b, t, n, d, u, v) AS
SELECT (row_of(nullif(i, 33) - 30, i * 13 % 1300, i)).* FROM generate_series(1, 1100) i;
CREATE INDEX dims_k ON dims (k);
CREATE TABLE parts (LIKE facts) PARTITION BY RANGE (k);
CREATE TABLE parts_1 PARTITION OF parts FOR VALUES FROM (0) TO (300);
CREATE TABLE parts_2 PARTITION OF parts FOR VALUES FROM (300) TO (700) PARTITION BY HASH (k);
CREATE TABLE parts_2a PARTITION OF parts_2 FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE parts_2b PARTITION OF parts_2 FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TABLE parts_3 (v integer, u uuid, d date, n numeric, t text, b bigint, k integer);
ALTER TABLE parts ATTACH PARTITION parts_3 DEFAULT;
INSERT INTO parts TABLE facts;
CREATE INDEX ON parts_1 (k);
CREATE VIEW guarded WITH (security_barrier) AS SELECT * FROM facts WHERE v % 5 <> 0;
CREATE SEQUENCE calls;
VACUUM (FREEZE, ANALYZE) facts, dims, parts;

-- A side with few rows for each key. "turn" is a parameter that changes from one run to the next.
CREATE FUNCTION drawn_dimension(seed integer, name text) RETURNS text LANGUAGE sql AS $$
	SELECT format(draw(seed, name || 'shape', ARRAY[
		'SELECT * FROM dims WHERE %s', 'SELECT * FROM dims WHERE %s', 'SELECT * FROM dims WHERE %s',
		'SELECT k::smallint, b, t::varchar, n, d, u, v FROM dims WHERE %s',
		'SELECT * FROM facts WHERE v %% 7 = 0 AND %s',
		'(SELECT * FROM dims WHERE %s ORDER BY v LIMIT 40)']),
		draw(seed, name || 'rows', ARRAY['v % 10 = 3', 'v % 10 = 3', 'v BETWEEN 400 AND 420', 'v IN (25, 900)',
			'v % 10 <> 3', 'v < 0', 'v % 7 = turn', 'v / 30 = turn * 9', 'v > 0']))
$$;

CREATE FUNCTION drawn_join(seed integer, name text, large text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	small CONSTANT text := drawn_dimension(seed, name);
	clause CONSTANT text := draw(seed, name || 'on', ARRAY['f.k = s.k', 'f.k = s.k', 'f.k = s.k', 'f.k = s.k',
		'f.b = s.b', 'f.t = s.t', 'f.n = s.n', 'f.d = s.d', 'f.u = s.u', 'f.k = s.v::bigint', 'f.k = s.k + 1',
		'f.k = s.k AND f.t = s.t', 'f.t = s.t AND f.d = s.d', 'f.k = s.k AND f.v % 3 <> s.v % 3', 'f.v = s.v']);
	kind CONSTANT text := draw(seed, name || 'kind',
		ARRAY['', '', '', '', 'LEFT', 'RIGHT', 'FULL', 'semi', 'anti', 'semi of small', 'anti of small']);
	columns CONSTANT text := draw(seed, name || 'columns', ARRAY['f.*', 'f.*',
		's.k::integer, f.b, s.t::text, f.n, s.d, f.u, f.v',
		'coalesce(f.k, 13) AS k, f.b, f.t, f.n, f.d, f.u, coalesce(s.v, -1) AS v']);
	negation CONSTANT text := CASE WHEN kind ~ 'anti' THEN 'NOT' END;
BEGIN
	RETURN CASE
		WHEN kind ~ 'of small' THEN format('SELECT k::integer, b, t::text, n, d, u, v FROM (%s) s
			WHERE %s EXISTS (SELECT FROM (%s) f WHERE %s)', small, negation, large, clause)
		WHEN kind ~ 'semi|anti' THEN format('SELECT * FROM (%s) f
			WHERE %s EXISTS (SELECT FROM (%s) s WHERE %s)', large, negation, small, clause)
		ELSE format('SELECT %s FROM (%s) f %s JOIN (%s) s ON %s', columns, large, kind, small, clause) END;
END $$;

CREATE FUNCTION drawn_relation(seed integer, depth integer) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	keys CONSTANT text := 'k, b, t, n, d, u';
	step CONSTANT text := draw(seed, 'step' || depth, ARRAY['join', 'join', 'join', 'join', 'join', 'join',
		'SELECT * FROM (%1$s) r WHERE v %% 3 <> 0',
		'SELECT * FROM (%1$s) r WHERE v BETWEEN 1 AND 11500 ORDER BY v',
		'SELECT * FROM (%1$s) r ORDER BY v, %2$s LIMIT 9000',
		'SELECT * FROM (%1$s) r ORDER BY v, %2$s OFFSET 500',
		'SELECT %2$s, (rank() OVER (PARTITION BY k ORDER BY v))::integer AS v FROM (%1$s) r',
		'SELECT %2$s, (rank() OVER (PARTITION BY b ORDER BY v))::integer AS v FROM (%1$s) r',
		'SELECT %2$s, (rank() OVER (ORDER BY v))::integer AS v FROM (%1$s) r',
		'SELECT k, min(b) b, t, min(n) n, d, NULL::uuid u, count(*)::integer v FROM (%1$s) r GROUP BY k, t, d',
		'SELECT max(k) k, b, min(t) t, n, max(d) d, u, count(*)::integer v FROM (%1$s) r GROUP BY b, n, u',
		'SELECT k, b, min(t) t, min(n) n, min(d) d, NULL::uuid u, count(*)::integer v FROM (%1$s) r
			GROUP BY GROUPING SETS (k, b)',
		'SELECT DISTINCT ON (b) * FROM (%1$s) r ORDER BY b, v, %2$s',
		'SELECT DISTINCT ON (k) * FROM (%1$s) r ORDER BY k, v, %2$s',
		'SELECT * FROM (%1$s) r WHERE nextval(''calls'') > 0',
		'SELECT %2$s, v + 0 * nextval(''calls'')::integer AS v FROM (%1$s) r',
		'WITH c AS MATERIALIZED (%1$s) SELECT %2$s, (SELECT count(*) FROM c)::integer AS v FROM c',
		'(%1$s) UNION ALL SELECT * FROM parts WHERE v < 3000',
		'(%1$s) UNION SELECT * FROM dims',
		'(%1$s) EXCEPT SELECT * FROM facts WHERE v < 3000',
		'SELECT %2$s, generate_series(v, v + 1) AS v FROM (%1$s) r']);
BEGIN
	IF depth = 0 THEN
		RETURN 'SELECT * FROM ' || draw(seed, 'table', '{facts,facts,facts,facts,facts,parts,parts,guarded}'::text[]);
	ELSIF step = 'join' THEN
		RETURN drawn_join(seed, 'inner' || depth, drawn_relation(seed, depth - 1));
	END IF;
	RETURN format(step, drawn_relation(seed, depth - 1), keys);
END $$;

CREATE FUNCTION drawn_query(seed integer) RETURNS text LANGUAGE sql AS $$
	SELECT format(draw(seed, 'turns', ARRAY[replace(digest, 'turn', '2'), replace(digest, 'turn', '2'),
		format('SELECT array_agg((%s)) FROM generate_series(1, 3) turn', digest)]))
	FROM format('SELECT ROW(count(*), sum(hashtextextended(ROW(k, b, t, n::float8, d, u, v)::text, 0))) FROM (%s) result',
		replace(drawn_join(seed, 'top', drawn_relation(seed, draw(seed, 'depth', '{0,1,1,1,2,2,3}'::integer[]))),
			'%', '%%')) digest
$$;

-- The query's answer, and how often it called its volatile function.
CREATE FUNCTION answer(query text, filters boolean) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	before CONSTANT bigint := CASE WHEN query ~ 'nextval' THEN nextval('calls') END;
	result text;
BEGIN
	PERFORM set_config('bitbloom.runtime_filters', filters::text, true);
	EXECUTE format('SELECT (%s)::text', query) INTO result;
	RETURN concat(result, ' ', CASE WHEN query ~ 'nextval' THEN nextval('calls') - before END);
END $$;

-- It is an error if filters change the answer of the seed's query. For every fourth seed, gives whether
-- one removed rows.
CREATE FUNCTION check_join(seed integer) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	query CONSTANT text := drawn_query(seed);
	expected text;
	given text;
BEGIN
	PERFORM set_config(name, draw(seed, name, choices), true) FROM (VALUES
		('work_mem', '{64kB,4MB,4MB}'::text[]), ('enable_mergejoin', '{on,off,off,off}'),
		('enable_nestloop', '{on,off,off,off}'),
		('enable_seqscan', '{on,on,on,off}'), ('enable_hashagg', '{on,on,off}'),
		('enable_parallel_hash', '{on,on,off}'), ('parallel_leader_participation', '{on,on,off}'),
		('enable_partitionwise_aggregate', '{on,off}')) settings (name, choices);
	expected := answer(query, false);
	given := answer(query, true);
	ASSERT given = expected, format('seed %s gives %s for %s: %s', seed, given, expected, query);
	IF seed % 4 <> 0 THEN
		RETURN NULL;
	END IF;
	RETURN EXISTS (SELECT FROM plan_nodes(query) node WHERE (node -> 'Rows Removed by Runtime Filter')::numeric > 0);
END $$;
