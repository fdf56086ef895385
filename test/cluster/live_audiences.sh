#!/usr/bin/env bash
# The recipe for keeping audiences current, under concurrent writers, merges and readers.
set -euo pipefail
# shellcheck source=scripts/lib/cluster.sh
source scripts/lib/cluster.sh

sql() {
	psql -XAtq -v ON_ERROR_STOP=1 "$@"
}

start_cluster live
sql -c 'CREATE EXTENSION bitbloom' -f examples/live_audiences.sql -f test/examples/helpers.sql >/dev/null
sql -c 'VACUUM ANALYZE' -c CHECKPOINT
start=$(sql -c 'SELECT pg_current_wal_insert_lsn()')
pgbench -n -c 4 -t 10000 --random-seed=1 -M prepared -f test/examples/pgbench/toggle.sql@2000 \
	-f test/examples/pgbench/merge.sql@4 -f test/examples/pgbench/read.sql@1 >"$SCRATCH/pgbench"
echo "ok reads are exact during concurrent changes and merges"

# This counts all WAL: that of the table of tags too, and whole pages after the checkpoint.
changes=$(awk '/transactions \(/ { print $2; exit }' "$SCRATCH/pgbench")
bytes=$(sql -c "SELECT round((pg_current_wal_insert_lsn() - '$start') / $changes)")
echo "# $bytes bytes of WAL for each of $changes changes"
sql -c "SELECT same('no change is lost', 'SELECT tag, unnest(members) FROM audiences', 'TABLE user_tags')" \
	-c "SELECT same('a change costs under 1 kB of WAL', 'SELECT $bytes < 1000', 'SELECT true')"
