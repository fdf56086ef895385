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
bitmap_bucket('{1..100000000000}', 0, 0.5, 'x')
bitmap_regions(array_fill('{1}'::bitmap, '{100001}'))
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

# The twin differs in its last id, so that a comparison goes through every chunk.
sql <<'SQL'
CREATE UNLOGGED TABLE large AS SELECT
	b, (b - bitmap_max(b)) | bitmap_max(b) + 1 AS twin, '{1..100000000}'::bitmap AS run,
	ids::bitmap AS runs, ids, ids::bitmap::int8multirange AS ranges,
	(SELECT bloom_agg(id, 4e7) FROM (SELECT generate_series(1, 6400000)) keys (id)) AS f,
	bloom_add_all(bloom_empty(4e7), ids) AS listed, countmin_add(countmin_empty(2e-6), 1) AS s,
	repeat('7,', 5000000) || '7' AS digits, repeat('7:1,', 1000000) AS pairs,
	(SELECT bsi_agg(id, id % 1000) FROM generate_series(1, 700000) id) AS v
	FROM bitmap_import(repeat('Z', 48000000)::bytea, 'redis') b,
		(SELECT ARRAY(SELECT generate_series(1, 200000000, 200))) spread (ids);
SQL

# From here on the functions are those of test/modules/cancelling.c. Their arguments are in memory,
# since reading a stored value has checks of its own.
sql <<'SQL'
UPDATE pg_proc SET probin = 'cancelling' WHERE probin = '$libdir/bitbloom';
CREATE FUNCTION cancel_at_check(bigint) RETURNS void LANGUAGE c STRICT AS 'cancelling';
CREATE FUNCTION in_memory(anyelement) RETURNS anyelement LANGUAGE c STRICT STABLE AS 'cancelling';
SELECT format('CREATE VIEW fetched AS SELECT %s FROM large OFFSET 0',
		string_agg(format('in_memory(%I) AS %1$I', attname), ', '))
	FROM pg_attribute WHERE attrelid = 'large'::regclass AND attnum > 0 \gexec
SQL

# A call that checks only as it starts, or between its stages, never comes to an eighth check.
cancelled() {
	sql 'SELECT FROM cancel_at_check(8)' "SELECT ($1) IS NOT NULL FROM fetched"
}

check 'fetching the arguments cancels nothing' t "$(cancelled fetched)"
check 'a short call is not cancelled' t "$(cancelled 'bitmap_slice(b, 0, 10) | 5')"
while read -r call; do
	check "cancels $call" 'ERROR:  57014' "$(cancelled "$call")"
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
bitmap_export(b, 'redis')
bitmap_import(digits::bytea, 'redis')
run::integer[]
runs::int8multirange
ranges::bitmap
b::text
b::bytea::bitmap
digits::bitmap
ids::bitmap
bitmap_bucket(b, 0, 0.5, 'x')
SELECT count(*) FROM bitmap_regions(ARRAY[run, runs])
pairs::bsi
v + v
v & b
v = v
bsi_hash(v)
bsi_sum(v & b)
bsi_where(v, '(5,)')
bsi_top(v, 5)
bsi_percentile(v, 0.5)
f | f
f & f
f::text
f::bytea::bloom
bloom_add_all(f, ids)
listed | listed
listed & f
listed::bytea::bloom
bloom_add_all(listed, ids)
s + s
s::bytea::countmin
CALLS
