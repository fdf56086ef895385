#!/usr/bin/env bash
# Tracked audiences come through dumps by an ordinary owner, replication and pg_upgrade.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

readonly EXACT="SELECT exact('things'), exact('grouped')"
readonly WRITE='UPDATE things SET kind = (kind + 1) % 4 WHERE id % 30 = 0'
readonly IDS="SELECT audience_ids('grouped', '{k1,k2,k699}')"
readonly LEFT="SELECT count(*) FROM pg_class WHERE relname ~ 'audience' AND relname <> 'audience_sources'"

works() {
	sql "$IDS" "$EXACT" "$WRITE" "$EXACT" "SELECT FROM audience_merge('things')" "$EXACT"
}

start_cluster origin wal_level=logical jit=off
sql 'CREATE ROLE ordinary LOGIN CREATEDB'
PGUSER=ordinary
use_database origin
sql <test/cluster/audiences/schema.sql
sql 'INSERT INTO things SELECT * FROM rows_between(1, 900)' 'CALL track()' "$WRITE"
expected="$(sql "$IDS") t|t t|t t|t"

pg_dump --format=custom --file="$SCRATCH/dump"
createdb whole
pg_restore --exit-on-error --jobs=2 --dbname=whole "$SCRATCH/dump"
check 'a parallel restore' "$expected" "$(PGDATABASE=whole works)"

# pg_restore cannot clean away a partitioned table's primary key.
PGDATABASE=whole sql 'ALTER TABLE things DROP CONSTRAINT things_pkey'
pg_dump --format=custom --file="$SCRATCH/keyless" whole
pg_restore --exit-on-error --clean --dbname=whole "$SCRATCH/keyless"
check 'a restore that cleans first' "$expected" "$(PGDATABASE=whole works)"
check 'dropping after a restore' 0 "$(PGDATABASE=whole sql 'DROP VIEW grouped' 'DROP TABLE things' "$LEFT")"

for name in halves silenced partial pending subscriber; do
	createdb $name
done
for name in halves silenced subscriber; do
	pg_restore --exit-on-error --schema-only --dbname=$name "$SCRATCH/dump"
done
pg_restore --exit-on-error --data-only --dbname=halves "$SCRATCH/dump"
check 'the schema, and then the data' "$expected" "$(PGDATABASE=halves works)"

rebuilt() {
	sql "SELECT audience('things')" || true
	sql "SELECT FROM audience_rebuild('things') a, audience_rebuild('grouped') b"
	works
}
PGUSER=postgres pg_restore --exit-on-error --data-only --disable-triggers --dbname=silenced "$SCRATCH/dump"
check 'data with triggers disabled' "ERROR:  55000 $expected" "$(PGDATABASE=silenced rebuilt)"
pg_dump --exclude-table-data='*_audience_sets' | PGDATABASE=partial sql >/dev/null
check 'a dump that lacks the sets' "ERROR:  55000 $expected" "$(PGDATABASE=partial rebuilt)"
pg_dump --exclude-table-data='*_changes' | PGDATABASE=pending sql >/dev/null
check 'a dump that lacks the changes' "ERROR:  55000 $expected" "$(PGDATABASE=pending rebuilt)"

for encoding in LATIN1 UTF8; do
	createdb --template=template0 --locale=C --encoding=$encoding $encoding
done
readonly CITY="U&'Z\00FCrich'" KEY="repeat(U&'\00FC', 600)"
PGDATABASE=LATIN1 sql 'CREATE EXTENSION bitbloom' "CREATE TABLE places AS SELECT $KEY AS key, $CITY AS city" \
	"SELECT FROM audience_track('places', 'key', '{city}')"
pg_dump LATIN1 | PGDATABASE=UTF8 sql >/dev/null
check 'a restore into another encoding' '{1}|{1}' \
	"$(PGDATABASE=UTF8 sql "SELECT audience('places', 'city:' || $CITY), audience_ids('places', ARRAY[$KEY])")"

# The publication takes in the tables of tracking too, which each side must keep for itself.
PGUSER=postgres
as_server mkdir "$SCRATCH/standby"
as_server "$SERVER_BIN/pg_basebackup" -D "$SCRATCH/standby/data" -R --checkpoint=fast --no-sync
control_cluster standby start
sql 'CREATE PUBLICATION everything FOR ALL TABLES' \
	"SELECT FROM pg_create_logical_replication_slot('subscriber', 'pgoutput')"
PGDATABASE=subscriber sql "ALTER SYSTEM SET wal_retrieve_retry_interval = '50ms'" 'SELECT FROM pg_reload_conf()' \
	"CREATE SUBSCRIPTION subscriber CONNECTION 'host=$PGHOST dbname=origin' PUBLICATION everything WITH (create_slot = false)"
PGDATABASE=subscriber wait_until "bool_and(srsubstate = 'r') FROM pg_subscription_rel"
sql 'TRUNCATE things_0' "$WRITE" 'DELETE FROM things WHERE id % 11 = 0' "SELECT FROM audience_merge('things')" \
	'INSERT INTO things SELECT * FROM rows_between(1001, 1600)' 'INSERT INTO things VALUES (-1, 1)'
replayed() {
	wait_until 'EXISTS (SELECT FROM things WHERE id = -1)'
	sql "$EXACT"
}
check 'a hot standby' 't|t' "$(PGHOST=$SCRATCH/standby replayed)"
check 'logical replication' 't|t' "$(PGDATABASE=subscriber replayed)"
control_cluster standby stop
PGDATABASE=subscriber sql 'SET client_min_messages = warning' 'DROP SUBSCRIPTION subscriber'
for name in whole halves silenced partial pending subscriber; do
	dropdb $name
done

expected="$(sql "$IDS") t|t t|t t|t 0"
control_cluster origin stop
create_cluster upgraded jit=off
(cd "$SCRATCH" && PGUSER=postgres as_server "$SERVER_BIN/pg_upgrade" -b "$SERVER_BIN" -d "$SCRATCH/origin/data" \
	-D "$SCRATCH/upgraded/data" >"$SCRATCH/upgrade.log") || tail "$SCRATCH/upgrade.log"
control_cluster upgraded start
PGHOST=$SCRATCH/upgraded
check pg_upgrade "$expected" "$(works && sql 'DROP VIEW grouped' 'DROP TABLE things' "$LEFT")"
