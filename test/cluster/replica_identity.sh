#!/usr/bin/env bash
# A subscriber finds rows by their filters and sketches when the table has no key.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

start_cluster identity wal_level=logical
for database in subscriber publisher; do
	use_database "$database"
	sql 'CREATE TABLE keyless (f bloom, s countmin, note text)' \
		'ALTER TABLE keyless REPLICA IDENTITY FULL'
done

# A subscription in the publisher's own cluster needs its slot made beforehand.
sql 'CREATE PUBLICATION keyless FOR TABLE keyless' \
	"SELECT FROM pg_create_logical_replication_slot('keyless', 'pgoutput')" >/dev/null
PGDATABASE=subscriber sql "CREATE SUBSCRIPTION keyless CONNECTION 'host=$PGHOST dbname=publisher'
	PUBLICATION keyless WITH (create_slot = false, copy_data = false)"

sql 'INSERT INTO keyless SELECT bloom_agg(key, size), countmin_agg(key)
		FROM generate_series(1, 3) key, unnest(ARRAY[100, 100000]) size GROUP BY key, size' \
	'DELETE FROM keyless WHERE f @> 2' \
	'UPDATE keyless SET f = bloom_add(f, 9), s = countmin_add(s, 9) WHERE f @> 3' \
	"UPDATE keyless SET note = 'kept' WHERE f @> 1" \
	"INSERT INTO keyless (note) VALUES ('end')"

contents="SELECT count(*), count(note), sum(countmin_estimate(s, 9)),
	md5(string_agg(keyless::text, '' ORDER BY keyless::text)) FROM keyless"
expected=$(sql "$contents")
check 'the changes are as written' '5|3|2' "${expected%|*}"
PGDATABASE=subscriber
wait_until "EXISTS (SELECT FROM keyless WHERE note = 'end')"
check 'updates and deletes find their rows' "$expected" "$(sql "$contents")"
