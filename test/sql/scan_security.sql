-- The membership scan under row-level security, barrier views and privileges.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE ROLE regress_bitbloom_reader;
CREATE TABLE notes AS SELECT id, id AS loose, id % 2 = 0 AS open FROM generate_series(1, 20000) id;
CREATE INDEX ON notes (id);
ANALYZE notes;
CREATE VIEW open_notes WITH (security_barrier) AS SELECT * FROM notes WHERE open;
GRANT SELECT ON open_notes TO regress_bitbloom_reader;
CREATE FUNCTION spy(open boolean) RETURNS boolean LANGUAGE plpgsql COST 0.0001 AS $$
BEGIN
	ASSERT open, 'a hidden row was seen';
	RETURN true;
END $$;

SET ROLE regress_bitbloom_reader;
SELECT count(*) FROM notes WHERE id <@ '{1..10}'::bitmap;
SELECT * FROM compare($$SELECT * FROM open_notes
	WHERE id <@ (SELECT '{1..10}'::bitmap) AND spy(open)$$);
RESET ROLE;

GRANT SELECT, UPDATE ON notes TO regress_bitbloom_reader;
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY visible ON notes USING (open);
SET ROLE regress_bitbloom_reader;
SELECT key, result.* FROM unnest('{id,loose}'::text[]) key, compare(format(
	$$SELECT * FROM notes WHERE %s <@ (SELECT '{1..10}'::bitmap) AND spy(open)$$, key)) result;

-- EXPLAIN ANALYZE is the same whether or not the set has a hidden row, by any method.
SELECT test, count(DISTINCT counts) AS outcomes, min(methods(query)) AS methods
FROM unnest(ARRAY['loose <@ %L::bitmap', 'NOT loose <@ %L::bitmap', 'id <@ %L::bitmap',
		'id <@ %L::bitmap ORDER BY id LIMIT 9', 'id <@ (SELECT bloom_agg(n, NULL, 1e-9) FROM unnest(%L::bitmap) n)']) test,
	unnest('{"{2,771}","{2,20001}"}'::text[]) members,
	format('SELECT * FROM notes WHERE ' || test, members) query,
	LATERAL (SELECT string_agg(concat(node -> 'Rows Removed by Filter', '/', node -> 'Rows Removed by Membership'), ' ')
		FROM plan_nodes(query) node) plan (counts)
GROUP BY 1 ORDER BY 1;
UPDATE notes SET loose = loose WHERE id <@ '{1..4}'::bitmap RETURNING id;
RESET ROLE;

-- The policy itself can be a membership test.
ALTER POLICY visible ON notes USING (id <@ current_setting('application.ids')::bitmap);
SET application.ids = '{2,4,6}';
SET ROLE regress_bitbloom_reader;
SELECT * FROM compare('SELECT id FROM notes WHERE spy(open)', 'VALUES (2), (4), (6)');
RESET ROLE;

-- The scan needs the same right to the function as the ordinary plan.
BEGIN;
REVOKE EXECUTE ON FUNCTION bitmap_contained_by(integer, bitmap) FROM PUBLIC;
ALTER TABLE notes DISABLE ROW LEVEL SECURITY;
SET ROLE regress_bitbloom_reader;
SELECT count(*) FROM notes WHERE id <@ '{1}'::bitmap;
ROLLBACK;

DROP OWNED BY regress_bitbloom_reader;
DROP ROLE regress_bitbloom_reader;

DROP SCHEMA scratch CASCADE;
