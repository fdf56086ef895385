-- Text, binary forms and casts.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

-- Any order, repeats, white space, signs, and braces or none.
SELECT given, given::bitmap FROM unnest(ARRAY[
	'{}', ' { } ', '7', '8,-2', ' {6 , 4,6,+5 } ', '{007,-0}', '{3..3}', '{-12 .. -3,-7..1}',
	'{20..29,1..9}', '{1..5,6..10}', '{65530..65545}', '{2,4294967298}',
	'{9223372036854775807,0,-9223372036854775808}',
	'{9223372036854775798..9223372036854775807,-9223372036854775808..-9223372036854775799}']) given;
SELECT E'{3,\r\n\t1,\r\n\t2}\r\n'::bitmap AS pasted;

-- Lists as clients and people send them.
SELECT to_json(given) AS given, outcome(format('%L::bitmap', given)) FROM unnest(ARRAY[
	'{"2","1"}', '{ "-3" , "4..6" }', '{1,NULL,2}', '{null}', '1,2,3,', '{1,2,}', E'3\n1', E'3\r\n1\r\n\r\n',
	E'\n\n 3 \r\r"1"\nNULL\n5..6', E'1,\n2,\n3', E'1\n,2', E'{\n1\n2\n}', E'1\n2,\n', E'1,234\n',
	E'1,234\n5,678', E'1\n5,678', '1 2', '1,,2', '{,}', 'NULL', '{"NULL"}', '{"1}', '{nulls}', E'\n', '[1,5]',
	E'id\n1', U&'\FEFF1', U&'1\00A0000', U&'\+01F600']) given;
SELECT given, outcome(format('%L::jsonb::bitmap', given)) FROM unnest(ARRAY[
	'[3, 1, 3]', '[]', '[null, 2.0, 1e3]', '[-9223372036854775808, 9223372036854775807]',
	'[9223372036854775808]', '[1.5]', '["1"]', '[[1]]', '{"a": 1}', '5', 'null']) given;
SELECT bool_and(to_jsonb(ids)::bitmap = b AND array_to_string(ids || 0::bigint, E'\r\n')::bitmap = (b | 0)
	AND ids::text[]::text::bitmap = b) AS same
FROM samples;

-- Up to 1,000 items print as a list. A short run counts for each id, and a long one once.
SELECT n, length, left(b::text, 2) AS starts, b::text::bitmap = b AS reads_back
FROM (VALUES (1000, 1), (1001, 1), (111, 9), (112, 9), (1000, 10), (1001, 10)) sizes (n, length),
	LATERAL (SELECT bitmap_agg(i * 20 + j) FROM generate_series(1, n) i, generate_series(1, length) j) s (b);

SET bytea_output = escape;
SELECT name, b::text::bitmap::bigint[] = ids AS text, b::bytea::bitmap::bigint[] = ids AS bytes,
	(E' \\X' || upper(encode(b::bytea, 'hex')) || E'\n')::bitmap = b AS hex,
	bitmap_send(b) = b::bytea AS sent, array_to_string(ids || 0::bigint, ',')::bitmap = (b | 0) AS list,
	ARRAY(SELECT unnest(b)) = ids AS rows
FROM samples ORDER BY name;
RESET bytea_output;

-- More ranges than the parser holds at once.
SELECT string_agg(format('%s..%s', i * 5, i * 5 + 1), ',' ORDER BY i DESC)::bitmap
	= (bitmap_agg(i * 5) | bitmap_agg(i * 5 + 1)) AS same
FROM generate_series(1, 70000) i;

-- Binary COPY goes through the receive function.
CREATE TABLE copied (LIKE samples);
SELECT current_setting('data_directory') || '/bitmap_io.copy' AS file \gset
COPY samples TO :'file' (FORMAT binary);
COPY copied FROM :'file' (FORMAT binary);
COPY (SELECT WHERE false) TO :'file';
SELECT count(*), bool_and(b::bigint[] = ids) AS same FROM copied;

-- Arrays of any width and shape; NULL elements are skipped.
SELECT '{-32768,NULL,32767}'::smallint[]::bitmap, '{{4,NULL},{-4,4}}'::integer[]::bitmap,
	'[0:1]={5000000000,1}'::bigint[]::bitmap, '{}'::integer[]::bitmap, '{NULL}'::bigint[]::bitmap;
SELECT array_agg(nullif(i, i / 3 * 3))::bitmap FROM generate_series(1, 19) i;
SELECT array_agg(i ORDER BY -i)::bitmap FROM generate_series(1, 600000) i;
SELECT '{-2147483648,2147483647}'::bitmap::integer[], '{}'::bitmap::integer[], '{}'::bitmap::bigint[];

-- Casts to bitmap apply on assignment, and none is implicit.
CREATE TABLE assigned (b bitmap);
INSERT INTO assigned VALUES (ARRAY[2::smallint]), (ARRAY[4]), (ARRAY[8::bigint]),
	(int8range(1, 4)), (int8multirange(int8range(1, 2), int8range(5, 7))) RETURNING b;
SELECT castsource::regtype, casttarget::regtype, castcontext FROM pg_cast
WHERE 'bitmap'::regtype IN (castsource, casttarget)
ORDER BY castsource::regtype::text, casttarget::regtype::text;

-- Consecutive ids take next to no room however they arrive, and scattered ones about 8 bytes each.
SELECT pg_column_size(bitmap_agg(i)) < 200 AS small FROM generate_series(400000, 1, -1) i;
SELECT length(b::bytea) < 8.5 * cardinality(ids) AS small FROM samples WHERE name = 'scattered';

\set ECHO none
\i test/sql/include/bitmap_end.sql
