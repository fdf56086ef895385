-- Formulas over tagged rows.
\set ECHO none
\i test/sql/include/bitmap_begin.sql

CREATE TABLE tags (tag text, b bitmap);
INSERT INTO tags VALUES ('paid', '{1..4}'), ('paid', '{9}'), ('Paid', '{100}'), ('San José', '{3..6}'),
	('city:köln_2.0', '{2,4,6,8}'), ('say "hi"', '{7}'), ('e-mail', '{1,9}'), ('', '{0}'),
	('void', NULL), (NULL, '{50}');

SELECT formula, bitmap_segment_agg(tag, b, formula), bitmap_cardinality(bitmap_segment_agg(tag, b, formula))
FROM tags, unnest(ARRAY['paid', 'Paid', ' ((paid)) ', 'paid&"San José"', 'paid # city:köln_2.0 # "San José"',
	'(paid | "San José") & city:köln_2.0 - "e-mail"', 'paid - "e-mail" & "San José"',
	'paid - ("San José" - city:köln_2.0)', '"say ""hi""" | ""', 'paid | void', 'paid # paid']) WITH ORDINALITY f (formula, n)
GROUP BY n, formula ORDER BY n;
SELECT bitmap_segment_agg(tag, b, E'paid\r\n\t- "e-mail"\r\n') AS pasted FROM tags;
SELECT bitmap_segment_agg(tag, b, 'paid', true) AS no_rows FROM tags WHERE false;
SELECT tag, bitmap_segment_agg(tag, b, 'paid - "e-mail"', true) OVER (ORDER BY tag DESC, b) FROM tags
WHERE tag IN ('paid', 'e-mail');

-- A tag that no row has is an error, unless missing_ok makes it the empty set.
SELECT formula, outcome(format('SELECT bitmap_segment_agg(tag, b, %L) FROM tags', formula)),
	(SELECT ROW(bitmap_segment_agg(tag, b, formula, true),
		bitmap_cardinality(bitmap_segment_agg(tag, b, formula, true))) FROM tags) AS missing_ok
FROM unnest(ARRAY['paid - email', 'PAID - zero']) formula;
SELECT call, outcome('SELECT ' || call || ' FROM tags') FROM unnest(ARRAY[
	$$bitmap_cardinality(bitmap_segment_agg(tag, b, 'x'))$$, $$bitmap_segment_agg(tag, b, 'x', false)$$,
	$$bitmap_segment_agg(tag, b, 'x', NULL)$$, $$bitmap_segment_agg(tag, b, 'paid', tag = 'paid')$$]) call;
SELECT plan_has($$SELECT bitmap_cardinality(bitmap_segment_agg(tag, b, 'x', true)) FROM tags$$,
	'bitmap_segment_cardinality_agg') AS fused;

-- So it is over no rows, and over rows with no tag.
SELECT call, outcome(format('SELECT %s FROM tags WHERE tag = ''none''', call)) AS no_rows,
	outcome(format('SELECT %s FROM tags WHERE tag IS NULL', call)) AS null_tags
FROM unnest(ARRAY[$$bitmap_segment_agg(tag, b, 'x')$$, $$bitmap_cardinality(bitmap_segment_agg(tag, b, 'x'))$$,
	$$bitmap_segment_agg(tag, b, (SELECT 'x'), (SELECT false))$$, $$bitmap_segment_agg(tag, b, 'x', (SELECT true))$$,
	$$bitmap_segment_agg(tag, b, coalesce(tag, 'x'))$$, $$bitmap_segment_agg(tag, b, '(((', true)$$]) call;
SET plan_cache_mode = force_generic_plan;
PREPARE of_no_rows (varchar, boolean) AS SELECT bitmap_segment_agg(tag, b, $1, $2) FROM tags WHERE tag = $1;
EXECUTE of_no_rows('opt_out', true);
EXECUTE of_no_rows('opt_out', false);
RESET plan_cache_mode;

-- Tags match as their collation compares them. Without ICU every collation goes by bytes.
DO $$
BEGIN
	SET LOCAL client_min_messages = warning;
	BEGIN
		CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
	EXCEPTION WHEN feature_not_supported THEN
		RETURN;
	END;
	ASSERT (SELECT bitmap_segment_agg(tag COLLATE caseless, b, 'PAID - "E-Mail" - VOID - "san josé"')
		FROM tags) = '{2,100}';
	ASSERT (SELECT bitmap_segment_agg(tag COLLATE caseless, b, 'paid & PAID & Paid') FROM tags) = '{1..4,9,100}';
	ASSERT outcome($q$SELECT bitmap_segment_agg(tag COLLATE caseless, b, 'paid - páid') FROM tags$q$) ~ '^42704';

	-- Where the formula's collation conflicts, the tag's holds. A window cannot tell it, and refuses.
	CREATE TEMP TABLE conflicting ON COMMIT DROP AS
	SELECT tag COLLATE caseless, tag COLLATE "POSIX" AS exact, b, 'paid'::text COLLATE "C" AS formula FROM tags;
	ASSERT (SELECT bitmap_segment_agg(tag, b, formula) FROM conflicting) = '{1..4,9,100}';
	ASSERT (SELECT bitmap_segment_agg(tag, b, formula::name) FROM conflicting) = '{1..4,9,100}';
	ASSERT (SELECT bitmap_segment_agg(exact, b, formula) OVER () FROM conflicting LIMIT 1) = '{1..4,9}';
	ASSERT outcome('SELECT bitmap_segment_agg(tag, b, formula) OVER () FROM conflicting LIMIT 1') ~ '^42P22';
END $$;

-- Against plain SQL, with each tag spread over many rows.
CREATE TABLE pieces WITH (fillfactor = 10) AS
SELECT name, bitmap_agg(id) AS b FROM members GROUP BY name, id % 23;
ANALYZE pieces;
CREATE VIEW segment AS
SELECT bitmap_segment_agg(name, b, '((packed | runs | ends) - bitset) # (run & "array")') AS b FROM pieces;
CREATE TABLE wanted AS
SELECT ARRAY(SELECT id FROM members GROUP BY id
	HAVING (array_agg(name) && '{packed,runs,ends}' AND NOT array_agg(name) @> '{bitset}')
		<> (array_agg(name) @> '{run,array}') ORDER BY id) AS ids;
SELECT b::bigint[] = ids AS same FROM segment, wanted;
:parallel;
SELECT plan_has('TABLE segment', 'Partial');
SELECT b::bigint[] = ids AS same FROM segment, wanted;
SELECT outcome(format($$SELECT bitmap_segment_agg(name, CASE WHEN name = 'one' THEN b END, %s) FROM pieces$$, rest))
FROM unnest(ARRAY[$$'one - ends'$$, $$'one - end'$$, $$'one - end', true$$]) rest;
SELECT plan_has(query, 'Partial'), outcome(query)
FROM unnest(ARRAY[$$'none'$$, $$'none', false$$, $$'none', true$$]) rest,
	format($$SELECT bitmap_segment_agg(name, b, %s) FROM pieces WHERE name <> name || ''$$, rest) query;
:serial;

-- Words. Each id is in the sets that its bits name, so the server's own AND, OR and NOT are the model.
CREATE TABLE lettered AS
SELECT tag, bitmap_agg(id) AS b FROM generate_series(0, 15) id, unnest('{a,b,c,d}'::text[]) WITH ORDINALITY t (tag, n)
WHERE id & (1 << n::integer - 1) > 0 GROUP BY tag;
\i test/sql/include/draw.sql
CREATE FUNCTION worded(seed integer, place text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
	RETURN draw(seed, place || 'not', ARRAY['', '', '', 'NOT ', 'not Not ']) || CASE
		WHEN length(place) > 3 OR draw(seed, place, ARRAY[true, false, false]) THEN draw(seed, place || 'tag', ARRAY['a', 'b', 'c', 'd'])
		ELSE format(draw(seed, place || 'join', ARRAY['%s AND %s', '%s or %s', '(%s and %s)', '(%s OR %s)']),
			worded(seed, place || 'l'), worded(seed, place || 'r')) END;
END $$;
SELECT count(*) FILTER (WHERE unbounded) > 50 AS some_unbounded, count(*) FILTER (WHERE NOT unbounded) > 50 AS some_bounded,
	array_agg(formula) FILTER (WHERE CASE WHEN unbounded THEN got !~ '^22023' ELSE got <> wanted END) AS wrong
FROM generate_series(1, 400) seed, worded(seed, '') formula,
	outcome(format('SELECT bitmap_segment_agg(tag, b, %L) FROM lettered', formula)) got,
	outcome(format('SELECT bitmap_agg(id) FROM (SELECT id, id & 1 > 0, id & 2 > 0, id & 4 > 0, id & 8 > 0
		FROM generate_series(0, 15) id) bits (id, a, b, c, d) WHERE %s', formula)) wanted,
	LATERAL (SELECT wanted::bitmap @> 0) zero (unbounded);
SELECT outcome($$SELECT bitmap_segment_agg(tag, b, 'a OR NOT b') FROM lettered$$);

SELECT outcome(format('SELECT bitmap_segment_agg(tag, b, %L, true) FROM lettered', formula))
FROM unnest(ARRAY['a AND NOT', 'a AND NOT OR b', 'a AND NOT "not"', 'a - NOT']) formula;

-- Words mix with symbols where either reading is the same, and are tags where no operator can stand.
INSERT INTO lettered VALUES ('OR', '{1,100}'), ('not', '{1,101}'), ('AND', '{1,102}'), ('notable', '{103}');
SELECT formula, bitmap_segment_agg(tag, b, formula), bitmap_formula_tags(formula)
FROM lettered, unnest(ARRAY['a & b OR c & d', 'a - b AND c', 'a & b & NOT c', 'a AND NOT(b | c)', '(NOT a) & b', '"a"AND"b"',
	'(NOT a) # NOT b', 'not', 'not - a', 'OR OR AND', 'not AND OR', 'OR AND NOT AND', 'OR AND NOT not', 'NOT AND AND OR',
	'notable | (not)']) WITH ORDINALITY f (formula, n)
GROUP BY n, formula ORDER BY n;
SELECT bitmap_formula_tags('NOT (zebra OR "a ""b""") AND NOT zebra'), outcome($$bitmap_formula_tags('a b')$$) ~ '^22P02' AS checked;

-- Only the named tags are fetched.
CREATE TABLE audiences AS
SELECT 't' || n AS tag, bitmap_shift(b, n * 65536) AS b
FROM (SELECT bitmap_agg(i * 9) FROM generate_series(1, 80000) i) s (b), generate_series(1, 40) n;
SELECT formula, round(toast_reads('audiences', format('SELECT bitmap_segment_agg(tag, b, %L, true) FROM audiences', formula))
	/ (toast_reads('audiences', 'SELECT bitmap_or_agg(b) FROM audiences') / 40.0)) AS values_read
FROM unnest(ARRAY['other', 't7', 't1 | t2 | t40']) formula;

-- At the limits, and one past them.
SELECT outcome(format('SELECT bitmap_segment_agg(tag, b, %L) FROM tags', formula)) FROM (
	SELECT repeat('void | ', n - 1) || 'paid' FROM generate_series(10000, 10001) n
	UNION ALL SELECT repeat('paid - (', n) || 'paid' || repeat(')', n) FROM generate_series(100, 101) n) f (formula);

-- A position counts characters, not bytes.
SELECT formula, outcome(format('SELECT bitmap_segment_agg(tag, b, %L) FROM tags', formula))
FROM unnest(ARRAY['', 'a & b | c', 'a | b # c', 'a # b - c', 'e-mail', 'a -b', 'köln bonn', 'a NOT b', 'a && b',
	'a &', '(a', 'a)', '()', '"a', '''a''', '- a', 'a, b', 'a AND', 'a | b AND c', 'a AND b # c', 'a OR b - c',
	'NOT a & b']) formula;

-- Errors show the characters in pasted text that cannot be seen, or look like others.
SELECT outcome(format('SELECT bitmap_segment_agg(tag, b, %L) FROM tags', formula))
FROM unnest(ARRAY[U&'\FEFFpaid', U&'paid\00A0& x', U&'\201Cpaid\201D', U&'paid \2013 x', U&'paid - \FF08void\FF09',
	U&'paid - void\200E', E'"paid\t"']) formula;

SELECT bitmap_segment_agg(tag, b, repeat('long', 17) || U&'\200B') FROM tags;

-- missing_ok excuses the words of any script, and quoted tags, but no pasted punctuation.
SELECT outcome(format('SELECT bitmap_segment_agg(tag, b, %L, true) FROM tags', formula))
FROM unnest(ARRAY[U&'paid - void\00A0', U&'\FEFFpaid', U&'paid - \201Cvoid\201D', U&'paid\2013void',
	U&'paid - \FF08void\FF09', U&'paid - void\200B', U&'paid - void\3000',
	U&'paid - "a\2013b"', U&'paid - the\0301 - thé - 北京 - हिन्दी - น้ำ - コーヒー - ٣']) formula;

\set ECHO none
\i test/sql/include/bitmap_end.sql
