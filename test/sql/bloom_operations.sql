-- Planning, changing and combining filters.
CREATE FUNCTION pg_temp.filter(first integer, last integer, capacity float8 = NULL, fpp float8 = 1e-6,
	kind text = NULL) RETURNS bloom LANGUAGE sql
AS 'SELECT bloom_agg(i, capacity, fpp, kind) FROM generate_series(first, last) i';
CREATE FUNCTION pg_temp.keys(f bloom) RETURNS bitmap LANGUAGE sql
AS 'SELECT bitmap_agg(i) FROM generate_series(1, 10000) i WHERE f @> i';
CREATE TEMP VIEW kinds AS SELECT unnest('{blocked,classic,counting,cuckoo,ribbon}'::text[]) AS name;

-- Plans. For classic, the textbook gives 95,850,584 bits and 7 hashes.
SELECT kind, bits, hashes, bytes, round(bits_per_key::numeric, 2) AS bits_per_key, shards
FROM kinds, bloom_plan(1e7, 0.01, upper(name));
SELECT bits, hashes, shards FROM bloom_plan(1e10, 0.001);
SELECT kind, bytes <= 1e6 AS fits, bytes > 0.9e6 AS uses_budget,
	bytes = (bloom_plan(capacity, fpp, kind)).bytes AS as_planned
FROM kinds, bloom_plan_for_size(3e5, 1e6, name);
SELECT fpp FROM bloom_plan_for_size(10, 1e6);
SELECT kind, key_type, capacity, fpp, layers, bits, hashes, bytes, round(fill_ratio::numeric, 2) AS fill,
	estimated_keys, round(estimated_fpp::numeric, 4) AS estimated_fpp
FROM kinds, bloom_info(pg_temp.filter(1, 10000, NULL, 0.01, name));

-- Adding, with growth. NULLs change nothing.
SELECT name, pg_temp.keys(f), (bloom_info(f)).layers
FROM kinds, bloom_add(bloom_add_all(bloom_empty(CASE name WHEN 'classic' THEN 2000 ELSE 100 END, 1e-9, name),
	ARRAY(SELECT nullif(i, 500) FROM generate_series(1, 1000) i)), 2000) f
WHERE name <> 'ribbon';
SELECT pg_temp.keys(bloom_add(f, NULL::integer)) AS add, pg_temp.keys(bloom_add_all(f, NULL::integer[])) AS add_all,
	pg_temp.keys(bloom_remove(f, NULL::integer)) AS remove, bloom_remove(NULL, 1) IS NULL AS null_filter,
	f @> NULL::integer IS NULL AS null_probe
FROM pg_temp.filter(1, 2, 9, 1e-6, 'cuckoo') f;

-- A NULL filter cannot take a key, and stays NULL when there is none.
SELECT bloom_add(NULL, 1);
SELECT bloom_add_all(NULL, ARRAY[NULL, 1]);
SELECT num_nulls(bloom_add(NULL, NULL::integer), bloom_add_all(NULL, NULL::integer[]),
	bloom_add_all(NULL, '{}'::integer[]), bloom_add_all(NULL, '{NULL}'::integer[])) AS of_four;

-- A NULL parameter is its default, if it has one.
SELECT bloom_empty(9, NULL, NULL)::text = bloom_empty(9, 0.01, 'blocked')::text AS empty,
	bloom_plan(9, NULL, NULL) = bloom_plan(9, 0.01, 'blocked') AS plan,
	bloom_plan_for_size(9, 200, NULL) = bloom_plan_for_size(9, 200, 'blocked') AS for_size,
	num_nulls(bloom_empty(NULL), bloom_plan(NULL), bloom_plan_for_size(NULL, 200), bloom_plan_for_size(9, NULL))
		AS of_four;

-- A removal takes back one add. With DISTINCT, an aggregate adds each key once.
SELECT name, pg_temp.keys(bloom_remove(f, 1)) AS once, pg_temp.keys(bloom_remove(bloom_remove(f, 1), 1)) AS twice,
	pg_temp.keys(bloom_remove(f, 2)) AS aggregated, bloom_remove(f, 9)::text = f::text AS absent
FROM (SELECT name, bloom_add(bloom_agg(DISTINCT i % 3 + 1, 100, 1e-6, name), 1) AS f
	FROM unnest('{counting,cuckoo}'::text[]) name, generate_series(1, 9) i GROUP BY name) s
ORDER BY name;
SELECT (bloom_info(bloom_add_all(bloom_empty(500, 0.001, name), array_fill(3, '{5000}')))).layers
FROM unnest('{counting,cuckoo}'::text[]) name;

-- Unions of one shape and of two, and intersections.
SELECT name, pg_temp.keys(alike) AS alike, (bloom_info(alike)).layers, pg_temp.keys(unlike) AS unlike,
	(bloom_info(unlike)).layers
FROM kinds,
	bloom_or(pg_temp.filter(1, 300, 900, 1e-9, name), pg_temp.filter(201, 600, 900, 1e-9, name)) alike,
	bloom_or(pg_temp.filter(1, 50, NULL, 1e-8, name), pg_temp.filter(900, 7000, NULL, 1e-9, name)) unlike;
SELECT pg_temp.keys(pg_temp.filter(1, 400) & pg_temp.filter(301, 8000)) AS blocked,
	pg_temp.keys(pg_temp.filter(1, 400, 900, 1e-6, 'classic') & pg_temp.filter(301, 800, 900, 1e-6, 'classic'))
		AS classic,
	(bloom_info(bloom_empty(9) | pg_temp.filter(1, 2, 9, 0.01))).key_type;

-- A window of three generations.
WITH RECURSIVE minutes (minute, f) AS (
	SELECT 1, bloom_add(bloom_empty(10, 1e-9), 1)
	UNION ALL
	SELECT minute + 1, bloom_add(bloom_rotate(f, 3), minute + 1) FROM minutes WHERE minute < 5)
SELECT minute, pg_temp.keys(f), pg_temp.keys(bloom_rotate(f, 1)) AS cleared FROM minutes;

-- A variable that changes between probes is not mistaken for its former value.
DO $$
DECLARE
	f bloom := bloom_empty(1000, 1e-9);
BEGIN
	FOR i IN 1..200 LOOP
		FOR added IN 0..1 LOOP
			ASSERT (f @> i) = (added = 1);
			f := bloom_add(f, i);
		END LOOP;
	END LOOP;
END $$;

-- What cannot be done.
SELECT pg_temp.filter(1, 9) | pg_temp.filter(1, 9, NULL, 0.01, 'cuckoo');
SELECT bloom_or_agg(pg_temp.filter(i * 1000, i * 1000 + 999, NULL, 0.001)) FROM generate_series(1, 20) i;
SELECT bloom_remove(pg_temp.filter(1, 9), 1);
\set VERBOSITY sqlstate
SELECT pg_temp.filter(1, 9) | bloom_add(bloom_empty(9), 'a');
SELECT pg_temp.filter(1, 9) & pg_temp.filter(1, 9, NULL, 0.01);
SELECT pg_temp.filter(1, 9) & pg_temp.filter(1, 900, 9);
SELECT bloom_empty(9, 0.01, 'classic') & bloom_empty(900, 0.01, 'classic');
SELECT bloom_empty(9, 0.01, 'classic') & bloom_empty(9);
SELECT bloom_empty(9, 0.01, 'counting') & bloom_empty(9, 0.01, 'counting');
SELECT bloom_and_agg(bloom_empty(9, 0.01, 'cuckoo'));
SELECT bloom_add(pg_temp.filter(1, 9, NULL, 0.01, 'ribbon'), 1);
SELECT bloom_rotate(pg_temp.filter(1, 9, NULL, 0.01, 'ribbon'), 2);
SELECT bloom_empty(9, 0.01, 'ribbon');
SELECT bloom_rotate(bloom_empty(9), 0);
SELECT bloom_rotate(bloom_empty(9), 5000);
SELECT bloom_empty(9, 1e-11);
SELECT bloom_empty(9, 0.51);
SELECT bloom_empty(9, 'NaN');
SELECT bloom_empty(-1);
SELECT bloom_empty('NaN');
SELECT bloom_empty('Infinity');
SELECT bloom_empty(1e9);
SELECT bloom_plan(1e300);
SELECT bloom_plan_for_size(1e6, 1000);
SELECT bloom_plan_for_size(1e6, 'NaN');
