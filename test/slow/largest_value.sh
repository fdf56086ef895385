#!/usr/bin/env bash
# A value just under the 500 MB limit can be stored, used, copied and dumped; one over it is refused.
# It needs about 5 GB of memory and as much disk.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

use_database largest

# The letter Z has four bits set, so each byte gives four members.
sql "CREATE TABLE large AS SELECT bitmap_import(repeat('Z', 495000000)::bytea, 'redis') AS b"
summary='SELECT pg_column_size(b) > 495000000, bitmap_cardinality(b), b @> 3959999998,
	bitmap_cardinality(b & int8range(3000000000, NULL)), md5(b::bytea) FROM large'
expected=$(sql "$summary")
check 'stored and read' 't|1980000000|t|480000000' "${expected%|*}"
check 'a larger one is refused' 'ERROR:  54000' \
	"$(sql 'SELECT bitmap_min(b | bitmap_shift(b, 4000000000)) FROM large')"
check 'scanned against' 5000 "$(sql 'CREATE TABLE ids AS SELECT generate_series(1, 10000) AS id' \
	'SELECT count(*) FROM ids WHERE id <@ (SELECT b FROM large)')"
check "a worker's state can be larger than a value" 1100000000 "$(sql \
	"CREATE TABLE tagged WITH (parallel_workers = 2) AS
		SELECT tag, b & int8range(0, 2200000000) AS b FROM large, unnest('{a,b}'::text[]) tag" \
	'SET parallel_setup_cost = 0' 'SET parallel_tuple_cost = 0' \
	"SELECT bitmap_cardinality(bitmap_segment_agg(tag, b, 'a & b')) FROM tagged" 'DROP TABLE tagged')"

createdb restored
pg_dump | PGDATABASE=restored sql >/dev/null
check 'dumped and restored' "$expected" "$(PGDATABASE=restored sql "$summary")"

PGDATABASE=restored sql 'TRUNCATE large'
psql -Xqc 'COPY large TO STDOUT (FORMAT binary)' |
	psql -Xqc 'COPY large FROM STDIN (FORMAT binary)' restored
check 'copied in binary' "$expected" "$(PGDATABASE=restored sql "$summary")"
