#!/usr/bin/env bash
# On a server with 2 GB of address space: what is past a limit is refused, and long calls can be
# cancelled.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

ulimit -v $((2 * 1024 * 1024))
start_cluster capped jit=off
use_database limits

while read -r call; do
	check "refuses $call" 'ERROR:  54000' "$(sql "SELECT $call")"
done <<'CALLS'
'{0..9000000000000000000}'::bitmap
int8range(0, 9000000000000000000)::bitmap
'{[0,4000000000000000000),[5000000000000000000,9000000000000000000)}'::int8multirange::bitmap
'{1}'::bitmap | int8range(0, 9000000000000000000)
'{1}'::bitmap # int8range(0, 9000000000000000000)
'{1..5000000000}'::bitmap::bigint[]
'{1..2000000000}'::bitmap::integer[]
bitmap_sample('{1..100000000000}', 50000000000)
bitmap_segment_agg('a', '{1}', repeat('(', 101) || 'a' || repeat(')', 101))
bitmap_segment_agg('a', '{1}', (SELECT string_agg('t' || n, ' | ') FROM generate_series(1, 10001) n))
bloom_empty(1e12)
bloom_empty(1e9, 1e-10, 'classic')
bloom_empty(1e9, 0.01, 'counting')
bloom_empty(1e10, 0.01, 'cuckoo')
bloom_agg(1, 1e12)
countmin_empty(1e-9, 0.01)
countmin_agg(1, 1, 1e-9, 0.01)
CALLS
check 'refuses to index a huge set' 'ERROR:  54000' "$(sql 'CREATE TABLE indexed (b bitmap)' \
	'CREATE INDEX ON indexed USING gin (b)' "INSERT INTO indexed VALUES ('{1..5000000000}')")"

sql <<'SQL'
CREATE SEQUENCE finished;
CREATE UNLOGGED TABLE large AS SELECT
	b, b AS twin, '{1..100000000}'::bitmap AS run,
	bloom_add(bloom_empty(4e7), 1) AS f, countmin_add(countmin_empty(2e-6), 1) AS s,
	repeat('7,', 5000000) || '7' AS digits, array_fill(7, '{10000000}') AS ids
	FROM bitmap_import(repeat('Z', 48000000)::bytea, 'redis') b;
SQL

# The sequence moves if the call runs to its end, even if the statement is cancelled after that.
while read -r call; do
	check "cancels $call" 'ERROR:  57014 f' "$(sql 'ALTER SEQUENCE finished RESTART' \
		"SET statement_timeout = ${CANCEL_AFTER_MS:-5}" \
		"SELECT CASE WHEN ($call) IS NOT NULL THEN nextval('finished') END FROM large" || true
		sql 'SELECT is_called FROM finished')"
done <<'CALLS'
b # run
bitmap_cardinality((b | run) - b)
b = twin
b < twin
b <@ twin
bitmap_jaccard(b, twin)
bitmap_hash(b)
bitmap_shift(b, 1)
bitmap_sample(run, 10000000)
bitmap_slice(b, 1, 1000000000)
bitmap_export(b, 'roaring64')
run::integer[]
b::text
b::bytea::bitmap
digits::bitmap
ids::bitmap
f | f
f & f
f::text
f::bytea::bloom
bloom_add_all(f, ids)
s + s
s::bytea::countmin
CALLS
