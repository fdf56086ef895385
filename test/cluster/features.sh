#!/usr/bin/env bash
# What only some servers have: soft input errors and the JIT compiler.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

use_database features

if (($(sql 'SHOW server_version_num') >= 160000)); then
	while read -r type text state; do
		check "soft error for $type $text" "f|$state" "$(sql "SELECT
			pg_input_is_valid('$text', '$type'), sql_error_code FROM pg_input_error_info('$text', '$type')")"
	done <<'CASES'
bitmap {1,x} 22P02
bitmap {9223372036854775808} 22003
bitmap {0..9000000000000000000} 54000
bitmap \x00 22P03
bloom nonsense 22P02
bloom \x0001 22P03
countmin \xz 22P02
countmin \x0001 22P03
CASES
	check 'soft input accepts good text' 't|t|t' "$(sql "SELECT pg_input_is_valid('{1}', 'bitmap'),
		pg_input_is_valid(bloom_empty(9)::text, 'bloom'),
		pg_input_is_valid(countmin_empty()::text, 'countmin')")"
else
	echo 'skipped: soft input errors need PostgreSQL 16'
fi

if [[ $(sql 'SELECT pg_jit_available()') == t ]]; then
	sql <test/cluster/sample.sql
	sql "CREATE TABLE rows AS SELECT n::text AS label, n AS id FROM generate_series(1, 20000) n" \
		'ALTER TABLE rows ADD extra integer DEFAULT 2' 'CREATE INDEX ON rows (id)' ANALYZE
	query="SELECT sum(id + extra) FROM rows WHERE id <@ '{1..9}'::bitmap AND label <> '3'
		UNION ALL SELECT count(label) FROM rows WHERE extra <@ '{2}'::bitmap AND id > 10"
	expected="$(sql 'SET jit = off' 'TABLE summary') 58 19990"
	export PGOPTIONS='-c jit_above_cost=0 -c jit_inline_above_cost=0 -c jit_optimize_above_cost=0'
	check 'with JIT on' "1 $expected" \
		"$(sql "EXPLAIN $query" | grep -c '^JIT:') $(sql 'TABLE summary' "$query")"
else
	echo 'skipped: this server has no JIT compiler'
fi
