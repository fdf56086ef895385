-- Count-min sketches, against exact counts.
CREATE TABLE countmin_sales AS
SELECT nullif(20000 / (1 + i % 2000) + i % 2 * (i % 5000), 10) AS item, i % 7 AS amount, i % 3 AS shop
FROM generate_series(1, 100000) i;
ANALYZE countmin_sales;
SET max_parallel_workers_per_gather = 0;
CREATE TEMP TABLE sketches AS
SELECT countmin_agg(item) AS counts, countmin_agg(item, amount, 0.01, 0.001) AS amounts,
	count(item) AS rows, sum(amount) FILTER (WHERE item IS NOT NULL) AS total
FROM countmin_sales;
SELECT bool_and(countmin_estimate(counts, item) >= times) AS never_low,
	avg((countmin_estimate(counts, item) > times + 0.001 * rows)::integer) <= 0.01 AS seldom_high,
	bool_and(countmin_estimate(amounts, item) BETWEEN sum AND sum + 0.01 * total) AS weighted
FROM sketches, (SELECT item, count(*) AS times, sum(amount) FROM countmin_sales GROUP BY item) truth;

-- Sums and parallel plans give the very same sketch.
CREATE TABLE countmin_shops AS SELECT countmin_agg(item) AS s FROM countmin_sales GROUP BY shop;
SET max_parallel_workers_per_gather = 3;
SET parallel_setup_cost = 0;
SET parallel_tuple_cost = 0;
SET min_parallel_table_scan_size = 0;
EXPLAIN (COSTS OFF) SELECT countmin_agg(item) FROM countmin_sales;
SELECT md5(countmin_agg(item)::bytea) AS parallel FROM countmin_sales \gset
SELECT md5(countmin_sum_agg(s)::bytea) AS summed FROM countmin_shops \gset
SELECT md5(counts::bytea) = :'parallel' AS parallel, md5(counts::bytea) = :'summed' AS summed,
	counts::text::countmin::bytea::countmin::text = counts::text AS round_trip
FROM sketches;
DROP TABLE countmin_sales, countmin_shops;

-- Windows, weights past 32 bits, and the rules for keys.
SELECT i, countmin_estimate(countmin_agg(i % 2, i) OVER (ORDER BY i), 1) AS odd_sum FROM generate_series(1, 5) i;
SELECT countmin_estimate(s + s, 'k') AS doubled, countmin_estimate(s, 'other') AS absent
FROM countmin_add(countmin_add(countmin_empty(), 'k', 4000000000), 'k ') s;
SELECT countmin_estimate(countmin_agg(2.0), '2') AS number, countmin_estimate(countmin_agg(0.1::real), '0.1') AS real,
	countmin_estimate(countmin_agg(ROW(1, 'a'), 3), ROW(1::bigint, 'a')) AS row;
SELECT countmin_estimate(countmin_add(countmin_add(s, NULL::integer), 1, NULL), 1) AS unchanged
FROM countmin_add(countmin_empty(0.1, 0.1), 1) s;

-- A NULL weight skips its row, a NULL bound is the default, and a NULL sketch cannot take a key.
SELECT countmin_estimate(countmin_agg(1, w), 1) = sum(w) AS as_sum,
	countmin_agg(1, w, NULL, NULL)::text = countmin_add(countmin_empty(NULL, NULL), 1, 4)::text AS defaults,
	countmin_empty(NULL, NULL)::text = countmin_empty(0.001, 0.01)::text AS empty,
	num_nulls(countmin_add(NULL, NULL::integer), countmin_add(NULL, 1, NULL)) AS of_two
FROM (VALUES (NULL), (4), (NULL)) v (w);
SELECT countmin_add(NULL, 1);

-- No rows.
SELECT countmin_agg(i, 1, i, 0.1) AS shapeless FROM generate_series(1, 0) i \gset
SELECT countmin_estimate(:'shapeless', 1) AS estimate, countmin_sum_agg(NULL::countmin)::text = :'shapeless' AS same,
	countmin_estimate(:'shapeless' + countmin_agg(1) + :'shapeless', 1) AS combined;
SELECT countmin_add(:'shapeless', 1);

SELECT countmin_empty() + countmin_empty(0.1);
\set VERBOSITY sqlstate
SELECT countmin_agg(1) + countmin_agg(true);
SELECT countmin_estimate(countmin_agg(1), true);
SELECT countmin_agg(i, 5000000000000000000) FROM generate_series(1, 2) i;
SELECT s + s FROM countmin_add(countmin_empty(), 1, 5000000000000000000) s;
SELECT countmin_agg(1, -1);
SELECT countmin_agg(i, 1, 0.1 / i, 0.1) FROM generate_series(1, 2) i;
SELECT countmin_empty(0);
SELECT countmin_empty(0.1, 1);
SELECT countmin_empty('NaN');
SELECT countmin_empty(1e-9);
SELECT 'x'::countmin;
SELECT set_byte(countmin_empty()::bytea, 50, 1)::countmin;
