-- The arguments that the guide's equivalents name, with no negative ids in the sets.
CREATE TABLE grid AS
SELECT a::integer[] AS a_ids, b::integer[] AS ids, id, n, lo, hi, back
FROM unnest(ARRAY['{}', '{2,9}', NULL]) a, unnest(ARRAY['{}', '{0,2,3,4,70000,2147483647}', NULL]) b,
	(VALUES (2, 1, false), (5, 3, true), (NULL, NULL, NULL), (0, 0, true), (70000, 9, false)) one (id, n, back),
	unnest('{NULL,-5,0,3,70000}'::bigint[]) lo, unnest('{NULL,-2,0,3,4,70001}'::bigint[]) hi;
INSERT INTO grid VALUES ('{}', '{1}', 1, 1, 4294967290, 4294967300, false);

-- NULL if there is none. Sets are compared as ids, with those of 32 bits unsigned.
CREATE FUNCTION first_difference(theirs text, ours text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
	peer record;
	expression text;
	gives text;
	rows_of text := 'SELECT *, a_ids::text::%1$s AS a, ids::text::%1$s AS b, 1::bigint AS skip, n::bigint AS take FROM grid';
	wanted text[];
	got text[];
	runs text := 'true';
BEGIN
	FOR peer IN VALUES ('rb_', 'roaringbitmap', 'roaring_uint32', 'span'), ('rb64_', 'roaringbitmap64', 'roaring64', 'span64') LOOP
		expression := replace(theirs, 'rb_', peer.column1);

		-- In 64 bits these would make more ids than any value holds.
		IF peer.column1 = 'rb64_' AND theirs ~ 'fill|flip' THEN
			runs := '(lo >= 0 AND hi <= 0) IS NOT TRUE';
		END IF;
		EXECUTE format('SELECT pg_typeof(%s) FROM (%s) grid LIMIT 1', expression, format(rows_of, peer.column2)) INTO gives;
		IF gives = peer.column2 THEN
			expression := format('bitmap_import((%s)::bytea, %L)', expression, peer.column3);
		END IF;
		EXECUTE format('SELECT ARRAY(SELECT (%s)::text FROM (%s) grid WHERE %s)', expression, format(rows_of, peer.column2), runs) INTO wanted;
		EXECUTE format('SELECT ARRAY(SELECT (%s)::text FROM (%s) grid WHERE %s)', replace(ours, 'span(', peer.column4 || '('),
			format(rows_of, 'bitmap'), runs) INTO got;
		IF wanted <> got OR cardinality(got) = 0 THEN
			RETURN (SELECT format('%s row %s: %s, not %s', peer.column1, i, wanted[i], got[i])
				FROM generate_series(1, 1 + cardinality(wanted)) i ORDER BY wanted[i] IS NOT DISTINCT FROM got[i], i LIMIT 1);
		END IF;
	END LOOP;
	RETURN NULL;
END $$;
