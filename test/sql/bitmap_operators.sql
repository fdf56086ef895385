-- Set operators and tests, on every pair of samples, against plain SQL.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE pairs AS
SELECT l.b AS a, r.b, l.ids AS a_ids, r.ids AS b_ids, plain.*
FROM samples l, samples r, LATERAL (
	SELECT coalesce(array_agg(id ORDER BY id) FILTER (WHERE x = y), '{}') AS in_both,
		coalesce(array_agg(id ORDER BY id), '{}') AS in_either,
		coalesce(array_agg(id ORDER BY id) FILTER (WHERE x IS NULL OR y IS NULL), '{}') AS in_one,
		coalesce(array_agg(id ORDER BY id) FILTER (WHERE y IS NULL), '{}') AS in_left
	FROM unnest(l.ids) x FULL JOIN unnest(r.ids) y ON x = y, coalesce(x, y) id) plain;

-- Comparing bytes also shows that a result is encoded as if it had been built directly.
SELECT count(*), bool_and((a & b)::bytea = in_both::bitmap::bytea) AS "&",
	bool_and((a | b)::bytea = in_either::bitmap::bytea) AS "|",
	bool_and((a # b)::bytea = in_one::bitmap::bytea) AS "#",
	bool_and((a - b)::bytea = in_left::bitmap::bytea) AS "-"
FROM pairs;
SELECT bool_and(bitmap_cardinality(a & b) = cardinality(in_both)) AS "&",
	bool_and(bitmap_cardinality(a | b) = cardinality(in_either)) AS "|",
	bool_and(bitmap_cardinality(a # b) = cardinality(in_one)) AS "#",
	bool_and(bitmap_cardinality(a - b) = cardinality(in_left)) AS "-",
	bool_and(bitmap_jaccard(a, b)
		= coalesce(cardinality(in_both)::float8 / nullif(cardinality(in_either), 0), 1)) AS jaccard
FROM pairs;
SELECT bool_and((a <@ b) = (in_left = '{}')) AS "<@", bool_and((b @> a) = (in_left = '{}')) AS "@>",
	bool_and((a && b) = (in_both <> '{}')) AS "&&", bool_and((a | b) @> a) AS holds_part
FROM pairs;
SELECT bool_and((a = b) = (a_ids = b_ids)) AS "=", bool_and((a <> b) = (a_ids <> b_ids)) AS "<>",
	bool_and((a < b) = (a_ids < b_ids)) AS "<", bool_and((a <= b) = (a_ids <= b_ids)) AS "<=",
	bool_and((a > b) = (a_ids > b_ids)) AS ">", bool_and((a >= b) = (a_ids >= b_ids)) AS ">=",
	bool_and((a < (a | b)) = (a_ids < in_either)) AS common_start,
	bool_and(((a - b) < a) = (in_left < a_ids)) AS part
FROM pairs;

-- Single ids: some of each sample's members, in every sample.
SELECT count(*) FILTER (WHERE held) > 100 AND count(*) FILTER (WHERE NOT held) > 100 AS both_occur,
	bool_and((b @> id) = held AND (id <@ b) = held) AS contains,
	bool_and(bitmap_cardinality(b | id) = cardinality(ids) + (NOT held)::int AND bitmap_add(b, id) @> id) AS added,
	bool_and((b - id)::bigint[] = array_remove(ids, id) AND bitmap_remove(b, id) = (b - id)) AS removed
FROM samples, (SELECT id FROM members WHERE id % 211 = 0 OR name = 'ends') probes,
	LATERAL (SELECT id = ANY (ids)) h (held);

-- No width needs a cast, a wide id is not cut to 32 bits, and an untyped operand is a bitmap.
SELECT b @> (-6)::smallint, b @> -6, b @> -6::bigint, (-6)::smallint <@ b, b @> 4294967290 AS wide,
	b @> '-6' AS untyped, b | 2::smallint, b - (-6)::smallint, b - '-6'
FROM CAST('{-6}' AS bitmap) b;
PREPARE holds AS SELECT '{10,11}'::bitmap @> $1;
EXECUTE holds('11');

-- Operators are strict, but the functions keep the set for a NULL id.
SELECT b | NULL::bigint, b - NULL::bigint, b & NULL, bitmap_add(b, NULL), bitmap_remove(b, NULL),
	bitmap_add(NULL, 1)
FROM CAST('{8}' AS bitmap) b;

-- One chunk against many, in each place; and every chunk of the 32-bit range at once.
SELECT bool_and((b & ARRAY[id]::bitmap)::bigint[] = ARRAY[id]) AS found
FROM samples JOIN members USING (name) WHERE name = 'many groups';
SELECT bitmap_cardinality(b | '{-1}'), b # '{1..4294967294}', '{77}' | b FROM CAST('{0..4294967295}' AS bitmap) b;

-- Built-in operators keep their meaning for untyped operands.
SELECT '[2,20)' - int8range(2, 5), '12' - 2::bigint, '12' | 1::bigint, '{1,2}' @> ARRAY[2], '6' # 3;

\set ECHO none
\i test/sql/include/bitmap_end.sql
