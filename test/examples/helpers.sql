-- Whether two queries give the same rows, and at least one, as a line of the test report.
CREATE FUNCTION same(name text, got text, wanted text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    rows_of constant text := 'SELECT array_agg(r::text ORDER BY r::text) FROM (%s) r';
    got_rows text[];
    wanted_rows text[];
BEGIN
    EXECUTE format(rows_of, got) INTO got_rows;
    EXECUTE format(rows_of, wanted) INTO wanted_rows;
    RETURN format('%s %s: %s', CASE WHEN got_rows = wanted_rows THEN 'ok' ELSE 'not ok' END, current_database(), name);
END $$;

CREATE FUNCTION plan_of(query text) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY EXECUTE 'EXPLAIN (ANALYZE, VERBOSE, COSTS OFF, TIMING OFF) ' || query;
END $$;
