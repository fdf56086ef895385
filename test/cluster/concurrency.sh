#!/usr/bin/env bash
# The membership scan and the cache, while another connection writes.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

use_database concurrency
sql <<'SQL'
CREATE TABLE items AS SELECT n AS name, n AS id, n AS loose, 0 AS stock FROM generate_series(1, 20000) n;
CREATE INDEX ON items (id);
CREATE INDEX ON items (name);
CREATE TABLE sets AS SELECT '{1..6}'::bitmap AS b;
ANALYZE;
SQL
connect first
connect second

restore_items() {
	sql 'DELETE FROM items WHERE name <= 7' \
		'INSERT INTO items SELECT n, n, n, 0 FROM generate_series(1, 7) n'
}

# race STATEMENT: what it returns after waiting for a writer that takes row 1 out of the set, changes
# row 2, deletes row 3, moves row 4 within the set and brings row 7 into it.
race() {
	ask first 'BEGIN;
		UPDATE items SET id = -1, loose = -1 WHERE name = 1;
		UPDATE items SET stock = 5 WHERE name = 2;
		DELETE FROM items WHERE name = 3;
		UPDATE items SET id = 6, loose = 6 WHERE name IN (4, 7)'
	send second "WITH hit AS ($1) SELECT * FROM hit ORDER BY 1"
	wait_until "EXISTS (SELECT FROM pg_stat_activity
		WHERE application_name = 'second' AND wait_event_type = 'Lock')"
	ask first COMMIT
	receive second
	restore_items
}

uses_scan() {
	ask second "EXPLAIN $1" | grep -c 'Custom Scan (Membership)' || true
}

for test in 'id <@ (TABLE sets)' 'loose <@ (TABLE sets)' 'id <@ b'; do
	for statement in "UPDATE items SET stock = stock FROM sets WHERE $test RETURNING name, stock" \
		"DELETE FROM items USING sets WHERE $test RETURNING name, stock" \
		"SELECT name, stock FROM items, sets WHERE $test FOR UPDATE OF items"; do
		for scan in 1 0; do
			ask second "SET bitbloom.enable_scan = $scan"
			check "${statement%% *} rechecks $test, enable_scan $scan" "$scan 2|5 4|0 5|0 6|0" \
				"$(uses_scan "$statement") $(race "$statement")"
		done
	done
done
ask second 'RESET bitbloom.enable_scan'

# skew TEST WRITE WRITE: both connections read by the test, and each writes what the other has read.
skew() {
	local read="BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT FROM items WHERE $1"
	ask first "$read" >/dev/null
	ask second "$read" >/dev/null
	ask first "$2; COMMIT"
	ask second "$3; COMMIT"
	sql 'DELETE FROM items WHERE name IS NULL'
}

for key in id loose; do
	for members in '{30000,40000}' '{30000..40000}'; do
		check "SERIALIZABLE sees inserts into $key <@ $members" 'ERROR:  40001' \
			"$(skew "$key <@ '$members'::bitmap" "INSERT INTO items ($key) VALUES (30000)" \
				"INSERT INTO items ($key) VALUES (40000)")"
	done
	check "SERIALIZABLE sees updates under $key" 'ERROR:  40001' \
		"$(skew "$key <@ '{10,15000}'::bitmap" 'UPDATE items SET stock = 1 WHERE name = 10' \
			'UPDATE items SET stock = 1 WHERE name = 15000')"
done

# The search gives up at an id with many rows, in the middle of an index page.
sql 'CREATE TABLE crowd AS SELECT n % 2 AS id, n FROM generate_series(1, 20000) n' \
	'CREATE INDEX ON crowd (id)' 'DELETE FROM crowd WHERE n BETWEEN 5000 AND 6000' 'ANALYZE crowd'
ask first "BEGIN; DECLARE open CURSOR FOR SELECT FROM crowd WHERE id <@ (SELECT '{0,1}'::bitmap);
	MOVE 1 IN open"
check 'VACUUM does not wait for an open scan' '' \
	"$(sql "SET statement_timeout = '20s'" 'VACUUM (TRUNCATE false, INDEX_CLEANUP on) crowd')"
ask first COMMIT

sql 'UPDATE sets SET b = (SELECT bitmap_agg(n * 8) FROM generate_series(1, 100000) n)'
last='SELECT bitmap_max(bitmap_shift(b, 1)) - 1 FROM sets'
check 'a set that is read twice is cached' '800000 800000 t' "$(ask first "$last; $last;
	SELECT total_bytes > 100000 FROM pg_backend_memory_contexts WHERE name = 'bitbloom cache'")"
ask second 'BEGIN; UPDATE sets SET b = b | 900000'
check 'an uncommitted change is not seen' '900000 900000 800000' \
	"$(ask second "$last; $last") $(ask first "BEGIN ISOLATION LEVEL REPEATABLE READ; $last")"
ask second COMMIT
check 'a committed change is seen by the next snapshot' '800000 900000' \
	"$(ask first "$last; COMMIT; $last")"
ask second 'UPDATE sets SET b = (b - 900000) | 900001; VACUUM FULL sets'
check 'a rewritten table is seen' '900001 900001' "$(ask first "$last; $last")"
ask second 'CREATE TABLE shifted AS SELECT bitmap_shift(b, 8) FROM sets;
	TRUNCATE sets; INSERT INTO sets TABLE shifted'
check 'a refilled table is seen' 900009 "$(ask first "$last")"

# A transaction that has read a stored set must see its TOAST index swapped, even through a cached plan.
sql 'CREATE TABLE swapped AS SELECT bitmap_agg(hashint4(i)) AS b FROM generate_series(1, 900000) i GROUP BY i % 100'
connect holder
connect reindexer
before=$(ask holder 'SET bitbloom.cache_size = 0; PREPARE q AS SELECT count(*) FROM swapped WHERE b @> hashint4(5); BEGIN; EXECUTE q')
send reindexer 'REINDEX TABLE CONCURRENTLY swapped'
wait_until "EXISTS (SELECT FROM pg_stat_progress_create_index WHERE phase LIKE 'waiting for readers%')"
check 'reads go on during REINDEX CONCURRENTLY' '1 1' "$before $(ask holder 'EXECUTE q; COMMIT')"
receive reindexer
