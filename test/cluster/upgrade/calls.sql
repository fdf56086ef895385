-- Calls all that the catalog offers, with every mix of some sample arguments, and prints what goes
-- wrong. A call may refuse its arguments, but each must work with some.
SET jit = off;
CREATE TABLE samples AS SELECT n, small.b AS small_set, large.b AS large_set,
	(SELECT f FROM filters WHERE name = 'blocked 2000') AS blocked,
	(SELECT f FROM filters WHERE name = 'classic 20') AS classic,
	(SELECT f FROM filters WHERE name = 'cuckoo 20') AS cuckoo,
	(SELECT s FROM sketches ORDER BY epsilon LIMIT 1) AS sketch
	FROM generate_series(1, 3) n, sets small, sets large
	WHERE (small.name, large.name) = ('short arrays', 'packed');
ALTER TABLE samples SET (parallel_workers = 2);

-- Samples go by the argument's name if that is listed, and otherwise by its type.
CREATE TEMPORARY TABLE arguments (label text, expressions text[]);
INSERT INTO arguments VALUES
	('bitmap', '{large_set,"CASE WHEN n > 1 THEN small_set END"}'),
	('bloom', '{blocked,classic,"CASE WHEN n > 1 THEN cuckoo END"}'),
	('countmin', '{sketch,"CASE WHEN n > 1 THEN sketch END"}'),
	('smallint', '{n::smallint}'), ('integer', '{n}'), ('bigint', '{2::bigint}'), ('boolean', '{true}'),
	('smallint[]', '{ARRAY[n]::smallint[]}'), ('integer[]', '{ARRAY[n]}'), ('bigint[]', '{ARRAY[n]::bigint[]}'),
	('anycompatible', '{"nullif(n, 2)"}'), ('anycompatiblearray', '{"ARRAY[n, NULL]"}'),
	('anyrange', '{"int4range(1, 99)"}'), ('int8range', '{"int8range(1, 99)"}'),
	('int8multirange', '{small_set::int8multirange}'), ('"any"', '{small_set}'),
	('cstring', '{bitmap_out(large_set),bloom_out(blocked),countmin_out(sketch)}'),
	('bytea', ARRAY['large_set::bytea', 'blocked::bytea', 'sketch::bytea', $$bloom_to_guava(classic, 'long')$$]),
	('double precision', '{0.01::float8,1000::float8}'), ('capacity', '{1000::float8}'),
	('text', ARRAY[$$'1'::text$$]), ('format', ARRAY[$$'redis'::text$$]), ('funnel', ARRAY[$$'long'::text$$]),
	('kind', ARRAY(SELECT format('%L::text', unnest('{blocked,classic,counting,cuckoo,ribbon}'::text[]))));

-- The argument lists for a function, from this position on.
CREATE FUNCTION pg_temp.lists(called pg_proc, place integer DEFAULT 0) RETURNS SETOF text[]
LANGUAGE plpgsql AS $$
DECLARE
	type CONSTANT text := called.proargtypes[place]::regtype;
	choices CONSTANT text[] := (SELECT expressions FROM arguments
		WHERE label IN (called.proargnames[place + 1], type) ORDER BY label = type LIMIT 1);
BEGIN
	IF place = called.pronargs THEN
		RETURN NEXT '{}';
	ELSE
		ASSERT choices IS NOT NULL, 'no sample of ' || type;
		RETURN QUERY SELECT choice || rest
			FROM unnest(choices || format('CASE WHEN false THEN %s END', choices[1])) choice,
				pg_temp.lists(called, place + 1) rest;
	END IF;
END $$;

-- Runs the query, and gives its plan; NULL if it refuses its arguments.
CREATE FUNCTION pg_temp.attempt(query text, OUT plan text) LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) ' || query INTO plan;
EXCEPTION
	WHEN data_exception OR datatype_mismatch OR feature_not_supported OR undefined_object THEN
	WHEN OTHERS THEN RAISE WARNING '%: %', query, SQLERRM;
END $$;

-- Those that take "internal" are reached through aggregates, indexes and the planner.
CREATE TEMPORARY TABLE calls AS
	WITH functions AS (
		SELECT pg_proc AS called, oid, proname, prokind FROM pg_proc
		WHERE pronamespace = 'public'::regnamespace AND 'internal'::regtype <> ALL (proargtypes))
	SELECT oid::regprocedure::text AS name, prokind,
			format('%I(%s)', proname, array_to_string(list, ', ')) AS call
		FROM functions, pg_temp.lists(called) list
	UNION ALL SELECT pg_operator.oid::regoperator::text, 'f', format('(%s) %s (%s)', list[1], oprname, list[2])
		FROM functions JOIN pg_operator ON oprcode = functions.oid, pg_temp.lists(called) list;

-- The calls that never work in this form of query, with this text in the plan.
CREATE FUNCTION pg_temp.failures(kind "char", form text, wanted text) RETURNS SETOF text
LANGUAGE sql AS $$
	SELECT format('%s never gives %s in: %s', name, wanted, form) FROM calls WHERE prokind = kind GROUP BY name
	HAVING bool_or(strpos(pg_temp.attempt(format(form, call)), wanted) > 0 AND call !~ 'WHEN false') IS NOT TRUE
$$;

SELECT 'only ' || count(DISTINCT name) || ' things to call' FROM calls HAVING count(DISTINCT name) < 100;
SELECT pg_temp.failures('f', 'SELECT %s FROM samples', 'Scan');
SELECT pg_temp.failures('a', 'SELECT %s FROM samples', 'Aggregate');
-- Over no rows, a formula's tags are missing, which is an error.
SELECT failure FROM pg_temp.failures('a', 'SELECT %s FROM samples WHERE n < 0', 'Aggregate') failure
WHERE failure !~ '^bitmap_segment_';
SELECT pg_temp.failures('a', 'SELECT %s FROM samples GROUP BY n', 'Aggregate');
SELECT pg_temp.failures('a', 'SELECT %s OVER (ORDER BY n ROWS 1 PRECEDING) FROM samples', 'WindowAgg');
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET parallel_leader_participation = off;
SET cpu_operator_cost = 1000;
SELECT pg_temp.failures('a', 'SELECT %s FROM samples', '"Partial"');
DROP TABLE samples;
