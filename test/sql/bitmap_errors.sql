-- Errors name their cause under the right SQLSTATE.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

SELECT given, outcome(format('%L::bitmap', given)) FROM unnest(ARRAY[
	'', ' ', '{', '{1', '1}', '{1}}', '{4,five}', '{1,,2}', '1 2', '1;2', '{1.5}', '{1e3}', '{10-20}', '{1..}',
	'{1...3}', '{9..2}', '[1,2]', '{{1}}', '{-9223372036854775809}', '{1..9223372036854775808}',
	'{184467440737095516160}', '{-4000000000000000000..0}', '{0..2000000000000,3000000000000..5000000000000}',
	'{0..3400000000000}', '\x6', '\x62zz', '\x']) given;

-- Pasted text.
SELECT outcome(format('%L::bitmap', given)) FROM unnest(ARRAY[
	E'id\n1\n2', U&'\FEFF1,2', U&'1,\00A02', U&'{\22125}', '{1,' || repeat('€', 20)]) given;

SELECT label, outcome(format('decode(%L, ''hex'')::bitmap', hex)) FROM (VALUES
	('sound', '6201 0010 00 02 0100 0200 01'),
	('a later version', '6202'),
	('Roaring', '3a300000 00000000'),
	('ids out of order', '6201 0010 00 02 0200 0100 01'),
	('a wrong count', '6201 0010 00 03 0100 0200 01'),
	('a spare byte', '6201 0010 00 02 0100 0200 00 01'),
	('a run backwards', '6201 0050 00 0a 0a00 0100 0900220000'),
	('an unknown kind', '6201 0050 00 0a 0100 0a00 0900260000'),
	('a huge count of groups', '4201 0000 ffffffff' || repeat('01', 40))) v (label, hex);

-- Every cut of a short value but the one that leaves the empty set, and any change to a long one.
SELECT n AS accepted_length FROM CAST('{1,5,70000..70100}'::bitmap AS bytea) bytes, generate_series(0, length(bytes) - 1) n
WHERE outcome(format('%L::bytea::bitmap', substr(bytes, 1, n))) NOT LIKE '22P03%';
SELECT bool_and(outcome(format('%L::bytea::bitmap', set_bit(bytes, n, 1 - get_bit(bytes, n)))) LIKE '22P03%') AS refused
FROM samples, CAST(b AS bytea) bytes, generate_series(0, 8 * length(bytes) - 1, 29) n WHERE name = 'many groups';

SELECT call, outcome(call) FROM unnest(ARRAY[
	$$'{2147483648}'::bitmap::integer[]$$, $$'{1..200000000}'::bitmap::bigint[]$$,
	$$'{9223372036854775807}'::bitmap::int8multirange$$, $$int8range(NULL, 1)::bitmap$$,
	$$bitmap_import(decode(repeat('55', 2500001), 'hex'), 'bitset')::int8multirange$$,
	$$'{[1,2),[5,)}'::int8multirange::bitmap$$,
	$$bitmap_shift('{1,9223372036854775800}', 8)$$, $$bitmap_shift('{-1}', -9223372036854775808)$$,
	$$bitmap_slice('{1}', -2, 1)$$, $$bitmap_slice('{1}', 0, -1)$$, $$bitmap_split('{1}', 0)$$,
	$$bitmap_sample('{1}', -1)$$, $$bitmap_sample('{0..9999999999}', 5000000000)$$,
	$$bitmap_sample('{0..99999999999}', 300000000)$$, $$bitmap_sample('{0..9999999999}', 9850000000)$$,
	$$SELECT bitmap_at_least_agg(b, 0) FROM samples$$, $$SELECT bitmap_at_least_agg(b, NULL) FROM samples$$,
	$$SELECT bitmap_at_least_agg(b, length(name)) FROM samples$$,
	$$SELECT bitmap_segment_agg(name, b, NULL) FROM samples$$,
	$$SELECT bitmap_segment_agg(name, b, left(name, 1)) FROM samples$$]) call;

\set ECHO none
\i test/sql/include/bitmap_end.sql
