#!/usr/bin/env bash
# Values and indexes come through dumps, copies, a crash, replication and an upgrade.
# UPGRADE_TO may name the pg_config of a later version to upgrade to.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

summary() {
	sql 'SET enable_seqscan = off' 'SET jit = off' 'TABLE summary'
}

start_cluster origin wal_level=logical
use_database origin
sql CHECKPOINT
sql <test/cluster/sample.sql
expected=$(summary)
check 'the sample is as written' '3|1|1|2|4|8|15' "${expected#*|}"

# All of the sample is in the log alone, since the checkpoint came before it.
control_cluster origin -m immediate stop
control_cluster origin start
check 'crash and recovery' "1 $expected" "$(grep -c 'redo starts' "$SCRATCH/origin/log") $(summary)"

for format in plain custom; do
	createdb "$format"
	pg_dump --format="$format" --file="$SCRATCH/dump"
	if [[ $format == plain ]]; then
		PGDATABASE=$format sql <"$SCRATCH/dump" >/dev/null
	else
		pg_restore --exit-on-error --dbname="$format" "$SCRATCH/dump"
	fi
	check "pg_dump, $format" "$expected" "$(PGDATABASE=$format summary)"
done

for format in text csv binary; do
	PGDATABASE=plain sql 'TRUNCATE sample'
	psql -Xqc "COPY sample TO STDOUT (FORMAT $format)" |
		psql -Xqc "COPY sample FROM STDIN (FORMAT $format)" plain
	check "COPY, $format" "$expected" "$(PGDATABASE=plain summary)"
done

as_server mkdir "$SCRATCH/standby"
as_server "$SERVER_BIN/pg_basebackup" -D "$SCRATCH/standby/data" -R --checkpoint=fast --no-sync
control_cluster standby start

# A subscription in the publisher's own cluster needs its slot made beforehand.
sql 'CREATE PUBLICATION everything FOR TABLE sample'
for subscriber in plain:false custom:true; do
	name=${subscriber%:*}
	sql "SELECT FROM pg_create_logical_replication_slot('$name', 'pgoutput')" >/dev/null
	PGDATABASE=$name sql "CREATE SUBSCRIPTION $name CONNECTION 'host=$PGHOST dbname=origin'
		PUBLICATION everything WITH (create_slot = false, copy_data = false, binary = ${subscriber#*:})"
done

# The first update leaves the large values as they are, and the second writes them anew.
sql 'UPDATE sample SET id = 30001 WHERE id = 30000' 'DELETE FROM sample WHERE id = 5' \
	"UPDATE sample SET b = b | 64, f = bloom_add(f, 'new'::text), s = countmin_add(s, 1)
		WHERE id < 40000 AND f IS NOT NULL" \
	'INSERT INTO sample SELECT 50000, b, f, s FROM sample WHERE id = 30001'
expected=$(summary)
check 'the changes are as written' '6|0|2|3|3|8|16' "${expected#*|}"
replayed() {
	wait_until 'EXISTS (SELECT FROM sample WHERE id = 50000)'
	summary
}
check 'streaming standby' "$expected" "$(PGHOST=$SCRATCH/standby replayed)"
check 'logical replication, text' "$expected" "$(PGDATABASE=plain replayed)"
check 'logical replication, binary' "$expected" "$(PGDATABASE=custom replayed)"
control_cluster standby stop
for name in plain custom; do
	psql -Xqc 'SET client_min_messages = warning' -c "DROP SUBSCRIPTION $name" "$name"
	dropdb "$name"
done

sql ANALYZE
if (($(sql 'SHOW server_version_num') >= 180000)); then
	sql 'CREATE TABLE posts AS SELECT ARRAY[n % 2, 10 + n]::bitmap AS tags FROM generate_series(1, 1000) n' \
		'ANALYZE posts'
	createdb restored
	rows() {
		sql "EXPLAIN SELECT FROM posts WHERE $1" | grep -oP 'rows=\K[0-9]+'
	}

	# As a share of the table, whose own estimate follows its length in pages.
	estimate() {
		echo "$((100 * $(rows 'tags @> 1') / $(rows true)))%"
	}
	check 'statistics are restored' '50% 50%' "$(estimate
		pg_dump --statistics | PGDATABASE=restored sql | grep -i warning
		PGDATABASE=restored estimate)"
fi
control_cluster origin stop
old_programs=$SERVER_BIN
if [[ -n ${UPGRADE_TO:-} ]]; then
	PG_CONFIG=$UPGRADE_TO stage_server
fi
create_cluster upgraded
(cd "$SCRATCH" && as_server "$SERVER_BIN/pg_upgrade" -b "$old_programs" -d "$SCRATCH/origin/data" \
	-D "$SCRATCH/upgraded/data" >"$SCRATCH/upgrade.log") || tail "$SCRATCH/upgrade.log"
control_cluster upgraded start
check pg_upgrade "$expected" "$(PGHOST=$SCRATCH/upgraded summary)"
