#!/usr/bin/env bash
# Runtime filters in a database that lacks the extension, and while another connection writes.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

createdb shop
PGDATABASE=shop
sql <<'SQL'
ALTER DATABASE shop SET session_preload_libraries = 'bitbloom';
ALTER DATABASE shop SET bitbloom.runtime_filters = on;
ALTER DATABASE shop SET enable_nestloop = off;
ALTER DATABASE shop SET enable_mergejoin = off;
CREATE TABLE items AS SELECT n AS name, n AS id, n AS loose, 0 AS stock FROM generate_series(1, 20000) n;
CREATE INDEX ON items (id);
CREATE TABLE wanted AS SELECT n AS key, n <= 6 AS is_wanted FROM generate_series(1, 100) n;
ANALYZE;
SQL

filters() {
	sql "SET bitbloom.runtime_filters = $1" "EXPLAIN $2" | grep -c 'Runtime Filter' || true
}

total='SELECT sum(name) FROM items JOIN wanted ON key::text = loose::text AND key = loose WHERE is_wanted'
check 'a database needs no extension' '1 21' "$(filters on "$total") $(sql "$total")"
check 'nor do its workers' 21 "$(sql 'SET parallel_setup_cost = 0' 'SET parallel_tuple_cost = 0' \
	'SET min_parallel_table_scan_size = 0' "$total")"

connect first
connect second

# race STATEMENT: what it returns after waiting for a writer that takes row 1 out of the join, changes
# row 2 and deletes row 3.
race() {
	ask first 'BEGIN;
		UPDATE items SET id = -1, loose = -1 WHERE name = 1;
		UPDATE items SET stock = 5 WHERE name = 2;
		DELETE FROM items WHERE name = 3'
	send second "WITH hit AS ($1) SELECT * FROM hit ORDER BY 1"
	wait_until "EXISTS (SELECT FROM pg_stat_activity
		WHERE application_name = 'second' AND wait_event_type = 'Lock')"
	ask first COMMIT
	receive second
	sql 'DELETE FROM items WHERE name <= 6' 'INSERT INTO items SELECT n, n, n, 0 FROM generate_series(1, 6) n'
}

for column in id loose; do
	test="$column = key AND is_wanted"
	for statement in "UPDATE items SET stock = stock FROM wanted WHERE $test RETURNING name, stock" \
		"DELETE FROM items USING wanted WHERE $test RETURNING name, stock" \
		"SELECT name, stock FROM items, wanted WHERE $test FOR UPDATE OF items"; do
		for setting in 1 0; do
			ask second "SET bitbloom.runtime_filters = $setting"
			check "${statement%% *} rechecks a join on $column, runtime_filters $setting" \
				"$setting 2|5 4|0 5|0 6|0" "$(filters "$setting" "$statement") $(race "$statement")"
		done
	done
done
