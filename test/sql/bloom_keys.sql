-- Keys: equal values meet, other families are refused, and hashes never change.
CREATE SCHEMA bloom_keys;
SET search_path = bloom_keys, public;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE weather AS ENUM ('glad', 'wet');
CREATE DOMAIN positive AS integer CHECK (VALUE > 0);
CREATE DOMAIN pair AS integer[];
CREATE TYPE visit AS (tenant integer, gone date, page text);
ALTER TYPE visit DROP ATTRIBUTE gone;

-- In how many of the five kinds a filter of one expression holds another.
CREATE FUNCTION meets(added text, probed text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
	kinds bigint;
BEGIN
	EXECUTE format($q$
		SELECT count(*) FILTER (WHERE f @> (%2$s) AND (%2$s) <@ f)
		FROM (SELECT bloom_agg(%1$s, 1000, 1e-9, kind) AS f
			FROM unnest('{blocked,classic,counting,cuckoo,ribbon}'::text[]) kind GROUP BY kind) s
		$q$, added, probed) INTO kinds;
	RETURN kinds;
END $$;

-- Equal keys with different bytes or types: all five.
SELECT added, probed, meets(added, probed) FROM (VALUES
	('-5::smallint', '-5::bigint'),
	('-5', '-5.000'),
	('5e3', '5000::positive'),
	('1.50', '1.5'),
	('9223372036854775807', '9223372036854775807.0'),
	('1e30', '1000000000000000000000000000000.00'),
	($$'NaN'::numeric$$, $$'nan'$$),
	($$'-0'::float8$$, '0::real'),
	($$'NaN'::real$$, $$-('inf'::float8 - 'inf')$$),
	('0.1::float8', '0.1'),
	('9007199254740992::float8', '9007199254740993'),
	('0.1::real', $$'0.1'$$),
	($$'ab'::char(5)$$, $$'ab'::name$$),
	($$'ab'::varchar$$, $$'ab'::char(9)$$),
	($$'ab'::text$$, $$'ab  '$$),
	($$'ab  '::text$$, $$'ab  '$$),
	('7', $$' 7.0 '$$),
	($$'\x00ff'::bytea$$, $$'\000\377'$$),
	($$'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid$$, $$'A0EEBC999C0B4EF8BB6D6BB9BD380A11'$$),
	('true', $$'yes'$$),
	($$'10.1.0.0/16'::cidr$$, $$'10.1.0.0/16'::inet$$),
	($$'::1'::inet$$, $$'0::1/128'$$),
	($$date '2024-02-29'$$, $$date '2024-03-01' - 1$$),
	($$timestamptz '2024-01-01 12:00+02'$$, $$timestamptz '2024-01-01 10:00Z'$$),
	($$'glad'::mood$$, $$'glad'::weather$$),
	($$'glad'::mood$$, $$'glad'$$),
	($$ROW(1, 'a')$$, $$ROW(1.0, 'a '::char(3))$$),
	($$ROW(1, 'a')::visit$$, $$ROW(1::bigint, 'a')$$),
	('ROW(1, NULL::date)', 'ROW(1, NULL)'),
	('ROW(2::float8, true)', $$ROW(2, 't')$$),
	($$ROW(ROW(1, 'a'), ARRAY[2])$$, $$ROW(ROW(1, 'a')::visit, ARRAY[2.0])$$),
	('ARRAY[1, NULL]::pair', 'ARRAY[1, NULL]::bigint[]'),
	('ARRAY[0.5::real]', 'ARRAY[0.5]'),
	($$'{}'::integer[]$$, '(ARRAY[1])[2:1]')) AS cases (added, probed)
WHERE meets(added, probed) <> 5;

-- Unequal keys that a careless encoding would confuse: none.
SELECT added, probed, meets(added, probed) FROM (VALUES
	('1', '4294967297'),
	('1', '1.0000000000000000000001'),
	('10', '1'),
	('9223372036854775807', '9223372036854775808'),
	('0.1::real', '0.1::float8'),
	($$'a'$$, $$' a'$$),
	($$'\x00'::bytea$$, $$'\x0000'$$),
	($$'10.1.0.0/16'::inet$$, $$'10.1.0.0'$$),
	($$ROW('ab', 'c')$$, $$ROW('a', 'bc')$$),
	($$ROW('', 'a')$$, $$ROW(NULL, 'a')$$),
	('ROW(1, 2)', 'ROW(2, 1)'),
	('ARRAY[1, 2]', 'ARRAY[[1], [2]]'),
	('ARRAY[1, 2]', $$'[0:1]={1,2}'::integer[]$$)) AS cases (added, probed)
WHERE meets(added, probed) <> 0;

-- Nested rows, whose fields a filter does not record: each pair that SQL calls equal meets, in every
-- kind of nesting, and no other pair does.
CREATE FUNCTION equal(a text, b text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	result boolean;
BEGIN
	EXECUTE format('SELECT %s = %s', a, b) INTO result;
	RETURN result;
END $$;
CREATE TABLE fields AS
SELECT 1 AS sort, unnest(ARRAY['2', '2.0::real', '0.1', '0.1::float8', '1152921504606846976', '2::float8 ^ 60',
	$$'NaN'::numeric$$, $$'NaN'::real$$]) AS field
UNION ALL SELECT 2, unnest(ARRAY[$$date '1999-03-01'$$, $$timestamp '1999-03-01'$$, $$timestamp '1999-03-01 20:30'$$,
	$$date '999999-01-01'$$, $$date 'infinity'$$, $$timestamp 'infinity'$$]);
SELECT count(*) FILTER (WHERE is_equal) AS equal_pairs,
	array_agg((added, probed)) FILTER (WHERE meets(added, probed) <> 5 * is_equal::integer) AS wrong
FROM fields a JOIN fields b USING (sort), equal(a.field, b.field) is_equal,
	unnest(ARRAY[$$ROW(1, ROW(%s, 'a', 3))$$, 'ARRAY[ROW(ARRAY[%1$s]), ROW(ARRAY[%1$s])]',
		'ROW(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, ROW(ROW(%s)))']) nesting,
	format(nesting, a.field) added, format(nesting, b.field) probed;
CREATE TYPE two AS (a float8, b integer);
CREATE TYPE five AS (a integer, b integer, c integer, d integer, e float8);
SELECT meets('ROW(ROW(1, 2.5::float8, 3, 4::real))', 'ROW(ROW(1::real, 2.5, 3, 4))') AS mixed,
	meets('ROW(ROW(1, 2)::two)', 'ROW(ROW(1, 2))') AS named,
	meets('ROW(ROW(1, 2, 3, 4, 5))', 'ROW(ROW(1, 2, 3, 4, 5))') AS many,
	meets('ROW(ROW(1, 2, 3, 4, 5)::five)', 'ROW(ROW(1, 2, 3, 4, 6)::five)') AS many_absent,
	meets($$ROW(ROW(1, '/page/1'))$$, $$ROW(ROW(1e999, 'may'))$$) AS strings_absent;
SELECT bloom_remove(bloom_agg(key, 9, 1e-9, 'counting'), ROW(ROW(1))) @> ROW(ROW(1::real)) AS removed,
	countmin_estimate(countmin_agg(key, 3), ROW(ROW(1.0))) AS three
FROM (VALUES (ROW(ROW(1::real)))) v (key);
CREATE TABLE numbers AS SELECT generate_series(1, 2000) AS n;
SELECT count(*) AS scanned FROM numbers
WHERE (SELECT bloom_agg(ROW(n, ROW(n::float8)), NULL, 1e-9) FROM numbers WHERE n <= 700) @> ROW(n, ROW(n));

-- The time zone changes nothing. Here 12:00Z is 13:00 on the clock.
SET TimeZone = 'Europe/Berlin';
SELECT meets($$ROW(1, ROW(timestamptz '2024-01-01 13:00Z'))$$, $$ROW(1, ROW(timestamptz '2024-01-01 12:00Z'))$$) AS absent;
WITH hours (key) AS (SELECT ROW(1, ROW(timestamptz '2024-01-01 12:00Z' + n * interval '1 hour')) FROM generate_series(0, 1) n)
SELECT countmin_estimate((SELECT countmin_agg(key) FROM hours), key) AS one,
	bloom_remove((SELECT bloom_agg(key, 9, 1e-9, 'counting') FROM hours), key) @> key AS kept
FROM hours;
RESET TimeZone;

-- Nested rows of the types that were added are never refused. Named ones keep the stated bounds.
SELECT meets('ROW(1, ROW(1, now(), now()))', 'ROW(1, ROW(2, now(), now()))') AS times,
	meets('ROW(ROW(1, 2, 3, 4, 5))', 'ROW(ROW(1, 2, 3, 4, 6))') AS many;
CREATE TYPE four AS (a integer, b integer, c integer, d integer);
WITH built (f, s) AS MATERIALIZED (
	SELECT bloom_agg(ROW(1, ROW(i, i, i, i)::four)), countmin_agg(ROW(1, ROW(i, i, i, i)::four))
	FROM generate_series(1, 20000) i)
SELECT avg((f @> ROW(1, ROW(-i, i, i, i)::four))::integer) < 0.015 AS within_fpp,
	avg((countmin_estimate(s, ROW(1, ROW(i, i, i, i)::four)) NOT BETWEEN 1 AND 21)::integer) < 0.01 AS within_epsilon,
	avg((countmin_estimate(s, ROW(1, ROW(i, i, i, i))) NOT BETWEEN 1 AND 21)::integer) < 0.01 AS anonymous_too
FROM built, generate_series(1, 5000) i;

-- Where an equal key cannot be ruled out, the answer is an error.
SELECT bloom_agg('ab  '::varchar, 9, 1e-9, 'classic') @> 'ab'::char(3);
SELECT bloom_add(bloom_agg(ROW(ROW(1))), ROW(ROW('2')));
CREATE FUNCTION is_refused(literal text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
	EXECUTE format('SELECT bloom_agg(ARRAY[ROW(%L)])', literal);
	RETURN false;
EXCEPTION WHEN datatype_mismatch THEN
	RETURN true;
END $$;
SELECT bool_and(is_refused(literal)) AS all_refused, bitbloom_hash(ROW(ROW('1'))) = bitbloom_hash(ROW(ROW('1'::text))) AS hashed
FROM unnest(ARRAY[' -.5', 'NaN', '-Infinity', 'inf', 'off', 't ', '\x00', 'fe80::1', '::1', 'today', 'May 8, 1999',
	'2024-01-01', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{1}', '(1)']) literal;

-- Long keys, however they are stored.
CREATE TABLE long_keys AS
SELECT repeat('ab', 5000) AS key UNION ALL SELECT string_agg(md5(i::text), '') FROM generate_series(1, 900) i;
SELECT bool_and((SELECT bloom_agg(key, NULL, 1e-9) FROM long_keys) @> (key || '')) FROM long_keys;

-- The recorded types.
SELECT (bloom_info(f)).key_type FROM (VALUES
	(bloom_empty(1)),
	(bloom_add(bloom_empty(1), 1::positive)),
	(bloom_add(bloom_empty(1), 'a')),
	(bloom_add(bloom_empty(1), ARRAY['sad'::mood])),
	(bloom_add(bloom_empty(1), ROW(now(), ARRAY[1.5::real], ROW(1)))),
	(bloom_add(bloom_empty(1), ROW(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 'a')))) v (f);
SELECT meets('ROW(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)',
	'ROW(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16.0)');

-- Text is read as the filter's type by adds and removals too.
SELECT f @> 2 AS added, f @> 3 AS added_too, f @> 1 AS removed
FROM (SELECT bloom_remove(bloom_add_all(bloom_add(bloom_agg(1, 9, 1e-9, 'cuckoo'), '2'), '{3}'), '1')) s (f);
SELECT bloom_remove(bloom_agg(0.1::real, 9, 1e-9, 'counting'), '0.1') @> 0.1::real AS removed;
SELECT bloom_add(reals, '0.1') @> 0.1::real AS as_real, bloom_add(doubles, '0.1') @> 0.1::float8 AS as_double,
	bloom_add(reals, '1e300') @> 1e300::float8 AS past_real, bloom_add(reals, 0.1::float8) @> '0.1' AS either,
	(reals | doubles) @> 0.5 AND (doubles | reals) @> 0.25 AS united
FROM (SELECT bloom_agg(0.5::real, 10, 1e-9), bloom_agg(0.25::float8, 10, 1e-9)) filters (reals, doubles);

-- One call site meets filters of several types, and rows of several shapes.
SELECT f @> '1' AS found FROM (VALUES (bloom_add(bloom_empty(9), 1)), (bloom_add(bloom_empty(9), true)),
	(bloom_add(bloom_empty(9), 2)), (bloom_empty(9)), (bloom_add(bloom_empty(9, 0.01, 'classic'), '1'))) v (f);
SELECT r <@ (SELECT bloom_agg(ROW(1::float8))) AS found
FROM (VALUES (ROW(1)), (ROW(1.0)), (ROW(2::real)), (ROW(1::real))) v (r);

-- Format version 1: the hash of each family, and the bytes of a filter of it.
SELECT key, bitbloom_hash, md5(filter::bytea) FROM (VALUES
	('number', bitbloom_hash(-42), (SELECT bloom_agg(-42))),
	('fraction', bitbloom_hash(-1.50), (SELECT bloom_agg(-1.50))),
	('float', bitbloom_hash(1.5::float8), (SELECT bloom_agg(1.5::float8))),
	('NaN', bitbloom_hash('NaN'::real), (SELECT bloom_agg('NaN'::real))),
	('string', bitbloom_hash('café '), (SELECT bloom_agg('café '))),
	('bytea', bitbloom_hash('\x00ff'::bytea), (SELECT bloom_agg('\x00ff'::bytea))),
	('uuid', bitbloom_hash(md5('a')::uuid), (SELECT bloom_agg(md5('a')::uuid))),
	('boolean', bitbloom_hash(true), (SELECT bloom_agg(true))),
	('date', bitbloom_hash(date '1999-12-31'), (SELECT bloom_agg(date '1999-12-31'))),
	('timestamp', bitbloom_hash(timestamp '2000-01-01 00:00:01'),
		(SELECT bloom_agg(timestamp '2000-01-01 00:00:01'))),
	('timestamptz', bitbloom_hash(timestamptz '2000-01-01 00:00:02Z'),
		(SELECT bloom_agg(timestamptz '2000-01-01 00:00:02Z'))),
	('inet', bitbloom_hash(inet '10.0.0.1/8'), (SELECT bloom_agg(inet '10.0.0.1/8'))),
	('enum', bitbloom_hash('sad'::mood), (SELECT bloom_agg('sad'::mood))),
	('row', bitbloom_hash(ROW(1, NULL, 'a')), (SELECT bloom_agg(ROW(1, NULL, 'a')))),
	('array', bitbloom_hash(ARRAY[1, NULL]), (SELECT bloom_agg(ARRAY[1, NULL])))
) v (key, bitbloom_hash, filter);

-- A shard's keys are spread over the whole of its filter.
SELECT avg((-i <@ (SELECT bloom_agg(k) FROM generate_series(1, 200000) k
	WHERE bitbloom_hash(k) >> 60 = 0))::integer) < 0.012 AS rate_holds
FROM generate_series(1, 100000) i;

-- Keys that do not fit.
SELECT bloom_agg(md5('a')::uuid) @> 1::bigint;
SELECT bloom_agg(ROW(1, 'a')) @> ROW('a', 1);
SELECT bloom_agg(1) @> 'one';
SELECT bloom_agg(interval '1 day');
\set VERBOSITY sqlstate
SELECT bloom_agg('1'::text) @> 1;
SELECT bloom_agg(1) @> 1::float8;
SELECT bloom_agg(1) @> '1'::varchar;
SELECT bloom_agg(current_date) @> '2024-01-01';
SELECT bloom_agg(now()) @> localtimestamp;
SELECT bloom_agg(ROW(1, 2)) @> ROW(1);
SELECT bloom_agg(ROW(1)) @> ROW(1, 2);
SELECT bloom_agg(ROW(1)) @> 1;
SELECT bloom_agg(ROW(current_date)) @> ROW('2024-01-01');
SELECT bloom_agg(ROW(0.1::real)) @> ROW('0.1');
SELECT bloom_agg(ARRAY[1]) @> ARRAY['1'];
SELECT bloom_agg(r) FROM (VALUES (ROW(1)), (ROW(true))) v (r);
SELECT bloom_add(bloom_agg(1), true);
SELECT bloom_agg('\x00'::bytea) @> '\xzz';
SELECT bloom_agg(1::float8) @> '1e999';
SELECT bloom_empty(1) @> '{}'::jsonb;
SELECT bloom_agg(ROW(1, point(1, 2)));
SELECT bitbloom_hash(ARRAY[time '12:00']);
\set VERBOSITY default

-- The operators leave built-in ones with untyped literals alone.
SELECT ARRAY[1] <@ '{1,2}' AS arrays, '{1,2}' @> ARRAY[1] AS reversed, '[1,9)' @> int4range(1, 2) AS ranges;

SET client_min_messages = warning;
DROP SCHEMA bloom_keys CASCADE;

-- A driver's bytes arrive as text. They are found as they are, and as bytea input reads them.
SELECT kind, bool_and(convert_from(key, 'UTF8') <@ f) AS as_sent, bool_and(key::text <@ f) AS as_hex, bool_or('\x42'::text <@ f) AS other
FROM unnest('{blocked,classic}'::text[]) kind, unnest(ARRAY[convert_to('\\host ', 'UTF8'), convert_to('\x41', 'UTF8'), 'plain']) key,
	bloom_add(bloom_empty(9, 1e-9, kind), key) f
GROUP BY kind ORDER BY kind;
