-- For the pg_regress files that look at plans. They end with "DROP SCHEMA scratch CASCADE".
SET client_min_messages = warning;
CREATE SCHEMA scratch;
GRANT USAGE ON SCHEMA scratch TO PUBLIC;
SET search_path = scratch, public;
SET max_parallel_workers_per_gather = 0;

-- Runs the statement, and gives the nodes of its plan.
CREATE FUNCTION plan_nodes(statement text) RETURNS SETOF jsonb LANGUAGE plpgsql AS $$
DECLARE
	plan jsonb;
BEGIN
	EXECUTE 'EXPLAIN (ANALYZE, TIMING OFF, FORMAT JSON) ' || statement INTO plan;
	RETURN QUERY SELECT jsonb_path_query(plan, 'strict $.** ? (exists (@."Node Type"))');
END $$;

-- Runs the statement, and gives the methods of its membership scans.
CREATE FUNCTION methods(statement text) RETURNS text LANGUAGE sql AS $$
	SELECT coalesce(string_agg(DISTINCT concat(CASE WHEN node @> '{"Parallel Aware": true}'
		THEN 'parallel ' END, node ->> 'Method'), ', '), 'no scan')
	FROM plan_nodes(statement) node WHERE node ? 'Method'
$$;

-- The query's rows and methods. It is an error if the query gives other rows with the scan turned
-- off, or if the same question in plain SQL does.
CREATE FUNCTION compare(query text, plain text, OUT rows bigint, OUT methods text)
LANGUAGE plpgsql AS $$
DECLARE
	digest CONSTANT text :=
		'SELECT count(*), sum(hashtextextended(result::text, 0)) FROM (%s) result';
	with_scan record;
	without_scan record;
	expected record;
BEGIN
	EXECUTE format(digest, query) INTO with_scan;
	methods := methods(format(digest, query));
	SET LOCAL bitbloom.enable_scan = off;
	EXECUTE format(digest, query) INTO without_scan;
	ASSERT methods(format(digest, query)) = 'no scan';
	SET LOCAL bitbloom.enable_scan = on;
	EXECUTE format(digest, plain) INTO expected;
	ASSERT with_scan::text = expected::text AND without_scan::text = expected::text,
		format('%s: %s with the scan, %s without, %s expected',
			query, with_scan, without_scan, expected);
	rows := expected.count;
END $$;

-- The same, for a query whose sets are constants or columns. Plain SQL has arrays in their place.
CREATE FUNCTION compare(query text, OUT rows bigint, OUT methods text) LANGUAGE sql AS $$
	SELECT * FROM compare(query, regexp_replace(query,
		'<@ (''[^'']*''|[\w.]+|\(SELECT [^()]*\))', '= ANY ((\1)::bitmap::bigint[])', 'g'))
$$;
