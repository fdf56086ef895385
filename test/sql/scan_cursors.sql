-- The membership scan under cursors, and under statements that write.
\set ECHO none
\i test/sql/include/plans.sql
\set ECHO all

CREATE TABLE items AS SELECT id, id AS loose, 0 AS stock FROM generate_series(1, 20000) id;
ALTER TABLE items ADD PRIMARY KEY (id);
ANALYZE items;

-- Moves a cursor back and forth, past both ends, and checks each row against an array.
CREATE FUNCTION wander(key text, b bitmap, OUT methods text, OUT rows_seen integer)
LANGUAGE plpgsql AS $$
DECLARE
	query CONSTANT text := format('SELECT id FROM items WHERE %I <@ %L::bitmap', key, b);
	ids CONSTANT bigint[] := b::bigint[];
	rows refcursor;
	place integer := 0;
	step integer;
	id integer;
BEGIN
	methods := methods(query);
	rows_seen := 0;
	OPEN rows SCROLL FOR EXECUTE query;
	FOR turn IN 1..600 LOOP
		step := hashint4(turn) % (cardinality(ids) / 2 + 2);
		CONTINUE WHEN step = 0;
		IF turn % 50 = 0 THEN
			FETCH FIRST FROM rows INTO id;
			place := 1;
		ELSE
			FETCH RELATIVE step FROM rows INTO id;
			place := least(greatest(place + step, 0), cardinality(ids) + 1);
		END IF;
		ASSERT id IS NOT DISTINCT FROM ids[place], format('move %s gave %s', turn, id);
		rows_seen := rows_seen + (id IS NOT NULL)::integer;
	END LOOP;
	CLOSE rows;
END $$;
SELECT key, b, methods, rows_seen > 100 AS saw_rows FROM unnest('{id,loose}'::text[]) key,
	unnest('{"{1,2,185,186,187,9000,20000}","{300..700,15000..15100}"}'::bitmap[]) b,
	wander(key, b)
ORDER BY 1, 2;

BEGIN;
DECLARE held SCROLL CURSOR WITH HOLD FOR SELECT id FROM items WHERE loose <@ '{5,900,9000}'::bitmap;
FETCH 2 FROM held;
COMMIT;
FETCH ALL FROM held;
FETCH BACKWARD ALL FROM held;
CLOSE held;

-- A cursor sees nothing that is written after it opens, and can name its row.
BEGIN;
DECLARE by_index CURSOR FOR SELECT id, stock FROM items WHERE id <@ '{7,8,9000}'::bitmap;
DECLARE by_pages CURSOR FOR SELECT id, stock FROM items WHERE loose <@ '{7,8,9000}'::bitmap;
MOVE 1 IN by_index;
MOVE 2 IN by_pages;
UPDATE items SET stock = 1 WHERE CURRENT OF by_index;
UPDATE items SET stock = 2 WHERE CURRENT OF by_pages;
DELETE FROM items WHERE id = 9000;
FETCH ALL FROM by_index;
FETCH ALL FROM by_pages;
SELECT id, stock FROM items WHERE stock > 0 ORDER BY id;
ROLLBACK;

-- Each row is changed once, even when its new key is a member too.
SELECT methods($$UPDATE items SET loose = loose + 1, stock = stock + 1
	WHERE loose <@ '{1..1000}'::bitmap$$);
SELECT methods($$UPDATE items SET id = -id, stock = stock + 10 WHERE id <@ '{-3..3}'::bitmap$$);
SELECT methods($$DELETE FROM items WHERE id <@ '{-1,500,19999}'::bitmap$$);
SELECT stock, count(*), min(id), max(id) FROM items GROUP BY 1 ORDER BY 1;
SELECT * FROM compare($$SELECT * FROM items WHERE id <@ (SELECT '{1..9}'::bitmap) FOR UPDATE$$);

DROP SCHEMA scratch CASCADE;
