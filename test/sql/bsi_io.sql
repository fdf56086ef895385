-- bsi: text, bytes, equality and errors. Format version 1 and the hash are frozen.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

SELECT text, outcome(format('%L::bsi', text)) FROM unnest(ARRAY['{}', ' { } ', '{2:-3,1:10,1:10}', '1:2', '{1:10.25,2:-3,3:.5,}',
	'{"1": 1.50, "2": null, "3": "+7"}', E'1:5\r\n\r\n2 : 6\r\n', '{1:1e3,2:25E-2}', '{1:0.000000000000000000000001,2:0}',
	'{-9223372036854775808:9223372036854775807,9223372036854775807:-9223372036854775808}',
	'{1:9223372036854775807,1:9223372036854775807,1:-9223372036854775807}', '{1:-0.00}',
	'', '{1}', '{1:}', '{1:1,234}', '{1:2 3:4}', '{1:2', '{1:2}x', '{1.5:2}', '{1:1e}', '{1:$5}', U&'{1:\22125}',
	'{9223372036854775808:1}', '{1:9223372036854775808}', '{1:1e19}', '{1:1e-20000}', '{1:NaN}', '{1:-Infinity}',
	'{1:9223372036854775807,2:0.5}', '{1:9223372036854775807,1:1}', '\x4e02', '\x6201']) text;

CREATE TABLE vectors (label text, v bsi, hex text);
INSERT INTO vectors VALUES
	('empty', '{}', '4e010000160000007abc0231e786fcda1800000000006201'),
	('only zeros', '{7:0}', '4e01000016000000a1b0504337d3df351e00000000006201000000010700'),
	('a tail with signs and a scale', '{1:0.5,2:-0.3,70000:0}', '4e0101001a000000dffbcd2b00e0a3e02a00000004830201020162010111000301000200701100010102'),
	('the ends of bigint', '{1:9223372036854775807,2:-9223372036854775808}', '4e010000560000004527d280d9b698ae6100000040bf020303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303030303036201001000020100020001'),
	('a whole stripe and a tail', (SELECT bsi_agg(id, CASE id WHEN 3 THEN -2 ELSE id / 32768 * 2 END) FROM generate_series(0, 65537) id),
		'4e01000019000000e64abe6027809ece35000000040300000362010151008280040000ffff000001000001ffff22000001004000006201025100828002030003000080ffff00010200001000000000200000ff7f420000');
SELECT label, v::bytea = decode(hex, 'hex') AS written, decode(hex, 'hex')::bsi = v AS read, bsi_hash_extended(v, 1) FROM vectors;

-- Every change of one byte, and every cut, is refused.
SELECT array_agg(DISTINCT left(outcome(format('%L::bytea::bsi', damaged)), 5)) AS errors
FROM vectors, generate_series(0, length(v::bytea) - 1) i,
	unnest(ARRAY[set_byte(v::bytea, i, get_byte(v::bytea, i) # 1), substr(v::bytea, 1, i)]) damaged;

-- Text turns to hex past 1,000 items, and both read back to the same bytes.
SELECT n, left(v::text, 10), v::text::bsi::bytea = v::bytea AS same, bsi_send(v) = v::bytea AS sent
FROM generate_series(1000, 1001) n, LATERAL (SELECT bsi_agg(id, round(id / 8.0 - 1, 3)) FROM generate_series(1, n) id) maps (v);

-- Equality, order and hash go by the numbers, whatever the scale.
CREATE TABLE maps AS SELECT v,
	ARRAY(SELECT unnest(ARRAY[id, value]) FROM unnest(v)) AS list
FROM unnest(ARRAY['{}', '{1:0}', '{1:0.00}', '{1:10}', '{1:10.0}', '{1:1}', '{1:-1}', '{2:1}', '{1:1,2:1}', '{1:1e-30}',
	'{1:9223372036854775807}', '{1:-9223372036854775808}']::bsi[]) v;
SELECT bool_and((a.v < b.v, a.v <= b.v, a.v = b.v, a.v <> b.v, a.v >= b.v, a.v > b.v, bsi_hash(a.v) = bsi_hash(b.v))
	= (a.list < b.list, a.list <= b.list, a.list = b.list, a.list <> b.list, a.list >= b.list, a.list > b.list, a.list = b.list)) AS as_lists
FROM maps a, maps b;
SELECT count(DISTINCT v) FROM maps;

SELECT call, outcome(call) FROM unnest(ARRAY[$$bsi_agg(1, 'NaN'::numeric)$$, $$bsi_agg(1, '-infinity'::numeric)$$,
	$$bsi_agg(1, 1e19)$$, $$bsi_agg(1, 10 / 3.0 * 1000)$$, $$bsi_agg(1, 1e-300)$$ || ' = ''{1:1e-300}''', $$bsi_agg(1, 1e300)$$,
	$$'{1:-1}'::bsi - '{1:-9223372036854775808}'$$, $$'{}'::bsi - '{1:-9223372036854775808}'$$,
	$$'{1:922337203685477581}'::bsi + '{2:0.1}'$$, $$bsi_top('{1:1}', -1)$$, $$bsi_percentile('{}', 50)$$,
	$$bsi_percentile('{}', 'NaN')$$]) call;
SELECT bsi_sum(v), bsi_avg(v), bsi_min(v), bsi_max(v), bsi_percentile(v, 0.5), bsi_get(v, 1), bsi_top(v, 1), bsi_where(v, '(,)'), bsi_ids(v)
FROM (SELECT bsi_agg(id, value) FROM (VALUES (1, NULL), (NULL, 1)) nulls (id, value)) empty (v);

\set ECHO none
\i test/sql/include/bitmap_end.sql
