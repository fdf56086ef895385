-- Members by id and by position, against the sorted array.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

SELECT name, bitmap_min(b) IS NOT DISTINCT FROM ids[1] AS min, bitmap_max(b) IS NOT DISTINCT FROM ids[n] AS max,
	bitmap_cardinality(b) = n AS count,
	ARRAY(SELECT bitmap_nth(b, i) FROM generate_series(1, n) i) = ids AS nth,
	num_nulls(bitmap_nth(b, 0), bitmap_nth(b, n + 1), bitmap_nth(b, -9223372036854775808)) = 3 AS outside
FROM samples, cardinality(ids) n ORDER BY name;

-- width_bucket counts the elements that are at most the id.
SELECT bool_and(bitmap_rank(b, id) = rank) AS rank,
	bool_and(bitmap_prev(b, id) IS NOT DISTINCT FROM ids[rank]) AS prev,
	bool_and(bitmap_next(b, id) IS NOT DISTINCT FROM CASE ids[rank] WHEN id THEN id ELSE ids[rank + 1] END) AS next
FROM samples, (SELECT id FROM members WHERE id % 53 = 0 OR name = 'ends'
		UNION SELECT id - 1 FROM members WHERE id % 256 = 0 AND name <> 'ends') probes,
	width_bucket(id, ids) rank;

SELECT bool_and(bitmap_slice(b, skip, take)::bigint[] = ids[skip + 1 : skip + take]) AS ascending,
	bool_and(bitmap_slice(b, skip, take, true)::bigint[] = ids[n - skip - take + 1 : n - skip]) AS descending
FROM samples, cardinality(ids) n, unnest('{0,1,5,300,4096,9000}'::integer[]) skip,
	unnest('{0,1,2,129,5000}'::integer[]) take;
SELECT bitmap_slice('{-7,2,9}', 1, 9223372036854775807), bitmap_slice('{-7,2,9}', 9223372036854775807, 1),
	bitmap_slice('{-7,2,9}', skip => 0, take => 2, descending => true);

SELECT size, bool_and(page::bigint[] = ids[(n - 1) * size + 1 : n * size]) AS pages,
	sum(bitmap_cardinality(page)) = (SELECT count(*) FROM members) AS complete, bool_and(page <> '{}') AS none_empty
FROM samples, unnest('{100,4096,100000}'::integer[]) size, bitmap_split(b, size) WITH ORDINALITY p (page, n)
GROUP BY size ORDER BY size;
SELECT bitmap_split('{1..5}', 2), bitmap_split('{1..5}', 9223372036854775807);

SELECT delta, bool_and(bitmap_shift(b, delta)::bytea = ARRAY(SELECT unnest(ids) + delta)::bitmap::bytea) AS same
FROM samples, unnest('{0,1,-1,63,64,65535,65536,-70001,5000000000}'::bigint[]) delta
WHERE name <> 'ends' GROUP BY delta ORDER BY delta;
SELECT bitmap_shift('{0}', 9223372036854775807), bitmap_shift('{0,9223372036854775807}', -9223372036854775808);

SELECT bool_and(drawn <@ b AND bitmap_cardinality(drawn) = least(n, cardinality(ids))) AS sampled
FROM samples, unnest('{0,1,50,3000,100000}'::integer[]) n, bitmap_sample(b, n, n) drawn;

-- Each of 20 members is drawn about as often, whether fewer or more than half are taken.
SELECT n, count(*) AS members, max(abs(times - 4000 * n / 20)) < 120 AS even FROM (
	SELECT n, id, count(*) AS times FROM unnest('{5,15}'::integer[]) n, generate_series(1, 4000) seed,
		unnest(bitmap_sample('{-70000,1..18,5000000000}', n, seed)) id GROUP BY 1, 2) s
GROUP BY n ORDER BY n;

-- Runs stay runs: visiting these ids one by one would take hours.
CREATE TABLE vast AS SELECT '{0..99999999999}'::bitmap AS b;
SELECT bitmap_slice(b, 90000000000, 2), bitmap_slice(b, 5, 80000000000, true), bitmap_shift(b, -3),
	bitmap_rank(b, 77777777777), bitmap_nth(b, 5000000000), bitmap_cardinality(bitmap_sample(b, 10)),
	b::int8multirange
FROM vast;
SELECT bitmap_split(b, 60000000000) FROM vast;
SELECT unnest(b) FROM vast LIMIT 2;

\set ECHO none
\i test/sql/include/bitmap_end.sql
