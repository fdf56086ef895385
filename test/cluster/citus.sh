#!/usr/bin/env bash
# On a coordinator and two workers, if the server has Citus. Each line of test/cluster/citus/split.sql
# and others.sql must give what it gives on tables that are not distributed, byte for byte.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh
# shellcheck source=scripts/lib/citus.sh
source scripts/lib/citus.sh

if ! has_citus; then
	echo "skipped $SUBJECT: the server does not have Citus"
	exit
fi
start_citus autovacuum=off
sql <test/cluster/citus/tables.sql >/dev/null

# answer SCHEMA FIRST STATEMENTS: the sum of their output, or an error's code.
answer() {
	local output
	if output=$(sql "SET search_path = $1, public" "$2" "$3"); then
		cksum <<<"$output"
	else
		echo "$output"
	fi
}

# A connection's first statement is planned while the library loads.
for first in '' "LOAD 'bitbloom'"; do
	while read -r query; do
		check "${first:-not loaded}: ${query:0:90}" "$(answer whole "$first" "$query")" \
			"$(answer spread "$first" "$query")"
	done < <(cat test/cluster/citus/{split,others}.sql)
	while read -r query; do
		sent=$(sql 'SET search_path = spread, public' "$first" \
			"EXPLAIN (ANALYZE, FORMAT JSON) $query" |
			awk '/"Custom Plan Provider"/ { found = 1 } found && /"Actual Rows"/ && !done++ { print int($3) }')
		check "${first:-not loaded}: a row for each shard and group: ${query:0:60}" 1 $((sent > 0 && sent <= 40))
	done <test/cluster/citus/split.sql
done
check 'errors are compared too' 'ERROR:  42704' \
	"$(answer spread '' "SELECT bitmap_segment_agg(tag, ids, 'none') FROM parts")"
check 'a worker can coordinate' "$(answer whole '' 'SELECT bloom_agg(key) FROM facts')" \
	"$(PGHOST=$SCRATCH/worker_1 answer spread '' 'SELECT bloom_agg(key) FROM facts')"

for table in facts groups; do
	check "spread.$table cannot be tracked" 'ERROR:  0A000' "$(sql "SELECT audience_track('spread.$table', 'g')")"
done
check "a table of the coordinator's own can, with no warning" ' {1}' "$(sql 'CREATE TABLE people (id integer, g integer)' \
	'SET citus.use_citus_managed_tables = on' "SELECT audience_track('people', 'id', '{g}')" \
	'INSERT INTO people VALUES (1, 5)' "SELECT audience('people', 'g:5')")"
check 'it cannot be distributed while it is tracked' 'ERROR:  XX000' "$(sql "SELECT create_distributed_table('people', 'id')")"
check 'but can afterwards' 1 "$(sql "SELECT audience_untrack('people')" "SELECT create_distributed_table('people', 'id')" \
	'SELECT count(*) FROM people' | tail -n 1)"

check 'the recipe' "$(sql <examples/citus/segments.sql | tail -n 2)" "$(sql "
	CREATE TEMPORARY TABLE members AS SELECT count(*) AS events, sum(spend) AS spend FROM events
	GROUP BY user_id HAVING bool_or(tag = 'sport') AND NOT bool_or(tag = 'music')" \
	'SELECT count(*), sum(spend) FROM members' 'SELECT sum(events) FROM members')"
