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
start_citus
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
		sent=$(sql 'SET search_path = spread, public' 'SET citus.explain_all_tasks = on' "$first" \
			"EXPLAIN (ANALYZE, FORMAT JSON) $query" |
			awk '/"Custom Plan Provider"/ { found = 1 } found && /"Actual Rows"/ { print int($3); exit }')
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
sql 'CREATE TABLE people (id integer, g integer)' "SELECT audience_track('people', 'id', '{g}')" \
	'INSERT INTO people VALUES (1, 5)' >/dev/null
check "a table of the coordinator's own can" '{1}' "$(sql "SELECT audience('people', 'g:5')")"
check 'it is out of date once it has shards' 'ERROR:  55000' "$(sql 'SET citus.enable_unsafe_triggers = on' \
	"SELECT FROM create_distributed_table('people', 'id') WHERE false" 'INSERT INTO people VALUES (2, 5)' \
	"SELECT audience('people', 'g:5')")"
check 'and can be untracked' 2 "$(sql "SELECT FROM audience_untrack('people') WHERE false" 'SELECT count(*) FROM people')"

check 'the recipe' "$(sql <examples/citus/segments.sql | tail -n 2)" "$(sql "
	CREATE TEMPORARY TABLE members AS SELECT count(*) AS events, sum(spend) AS spend FROM events
	GROUP BY user_id HAVING bool_or(tag = 'sport') AND NOT bool_or(tag = 'music')" \
	'SELECT count(*), sum(spend) FROM members' 'SELECT sum(events) FROM members')"
