-- The formats of other systems. "make interop" checks them against the systems themselves.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

SELECT format, count(*), bool_and(bitmap_import(bitmap_export(b & r, format), format)::bytea = (b & r)::bytea) AS same
FROM samples, (VALUES ('roaring_uint32', int8range(0, 4294967296)), ('roaring_int32', int8range(-2147483648, 2147483648)),
	('roaring64', int8range(NULL, NULL)), ('redis', int8range(0, 1000000)), ('bitset', int8range(0, 1000000))) f (format, r)
GROUP BY format ORDER BY format;

-- Negative ids come last, as Roaring's order is unsigned.
SELECT b, format, bitmap_export(b, format) FROM (VALUES ('{}'::bitmap, 'roaring_uint32'), ('{}', 'roaring64'), ('{}', 'redis'),
	('{-3,5}', 'roaring_int32'), ('{5,4294967293}', 'roaring_uint32'), ('{-3,5}', 'roaring64'),
	('{16..47}', 'Roaring_UInt32'), ('{1,8,23}', 'REDIS'), ('{1,8,23}', 'bitset')) v (b, format);

-- Roaring turns from an array to a bitset past 4,096 ids, whatever the encoding here.
SELECT n, length(bitmap_export(b, 'roaring_uint32')), substr(bitmap_export(b, 'roaring_uint32'), 17, 4) AS starts
FROM generate_series(4095, 4097) n, LATERAL (SELECT bitmap_agg(i * 2) FROM generate_series(1, n) i) s (b);

-- A run container whose count is in an array's range, beside one that is not a run.
SELECT bitmap_import(bitmap_export(b, 'roaring_int32'), 'roaring_int32') = b AS same
FROM (SELECT bitmap_agg(i * 3) | '{-9..-1,20000..20002}' FROM generate_series(1, 2100) i) s (b);

SELECT label, outcome(format('bitmap_import(decode(%L, ''hex''), %L)', hex, format)) FROM (VALUES
	('signed', '3a300000 01000000 ffff0000 10000000 f0ff', 'roaring_int32'),
	('unsigned', '3a300000 01000000 ffff0000 10000000 f0ff', 'roaring_uint32'),
	('runs that touch', '3b300000 01 00000900 0200 00000400 05000400', 'roaring_uint32'),
	('an empty bucket', '0100000000000000 07000000 3a300000 00000000', 'roaring64'),
	('zeros at the end', '41 0000', 'redis'), ('zeros at the end', '41 0000', 'bitset'), ('no bytes', '', 'bitset'),
	('no bytes', '', 'roaring_uint32'),
	('no cookie', '00000000 00000000', 'roaring_uint32'),
	('a byte too many', '0000000000000000 00', 'roaring64'),
	('keys out of order', '3a300000 02000000 02000000 01000000 18000000 1a000000 0100 0100', 'roaring_uint32'),
	('ids out of order', '3a300000 01000000 00000100 10000000 0200 0100', 'roaring_uint32'),
	('a wrong offset', '3a300000 01000000 00000000 11000000 0100', 'roaring_uint32'),
	('a wrong count of runs', '3b300000 01 00000900 0100 00000400', 'roaring_uint32'),
	('a wrong count of bits', '3a300000 01000000 00000010 10000000' || repeat('ff', 8192), 'roaring_uint32'),
	('runs that overlap', '3b300000 01 00000900 0200 00000400 04000400', 'roaring_uint32'),
	('a run past the end', '3b300000 01 00000100 0100 ffff0100', 'roaring_uint32'),
	('buckets out of order', '0200000000000000 01000000 3a30000000000000 01000000 3a30000000000000', 'roaring64'),
	('a huge count', '3a300000 ffffffff', 'roaring_int32'), ('a huge count', 'ffffffffffffffff', 'roaring64'),
	('an unknown format', '', 'roaring')) v (label, hex, format);

SELECT count(*), bool_and(outcome(format('bitmap_import(%L, ''roaring64'')', substr(bytes, 1, n))) LIKE '22P03%') AS cuts_refused
FROM bitmap_export('{-1,3,100..200,70000,140000,210000}', 'roaring64') bytes, generate_series(0, length(bytes) - 1) n;

SELECT outcome(format('bitmap_export(%L, %L)', b, format)) FROM (VALUES ('{-8,1}', 'roaring_uint32'),
	('{4294967296}', 'roaring_uint32'), ('{2147483648}', 'roaring_int32'), ('{-2147483649}', 'roaring_int32'),
	('{-1}', 'redis'), ('{4294967295}', 'redis'), ('{2147483648}', 'bitset')) v (b, format);

\set ECHO none
\i test/sql/include/bitmap_end.sql
