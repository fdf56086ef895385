#!/usr/bin/env bash
# Memory stays flat over many calls, whether they succeed or fail.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

use_database memory
sql <test/cluster/sample.sql
sql <<'SQL'
ALTER DATABASE memory SET jit = off;
CREATE TABLE keys AS SELECT generate_series(1, 2000) AS id;
CREATE INDEX ON keys (id);
ANALYZE keys;
CREATE FUNCTION memory() RETURNS numeric LANGUAGE sql
	AS 'SELECT sum(total_bytes - free_bytes) FROM pg_backend_memory_contexts';

-- One allocation left behind by each call comes to several times this.
CREATE FUNCTION verdict(growth numeric) RETURNS text
	RETURN CASE WHEN growth < 16384 THEN 'flat' ELSE 'grew by ' || growth END;

CREATE FUNCTION growth_when_failing(statements text[]) RETURNS numeric LANGUAGE plpgsql AS $$
DECLARE
	before numeric;
	after numeric;
BEGIN
	FOR n IN 1..11000 LOOP
		IF n IN (500, 1000, 11000) THEN
			before := after;
			after := memory();
		END IF;
		BEGIN
			EXECUTE statements[n % cardinality(statements) + 1];
			ASSERT false, 'a statement succeeded';
		EXCEPTION WHEN data_exception OR datatype_mismatch OR program_limit_exceeded THEN
		END;
	END LOOP;
	RETURN after - before;
END $$;
SQL

# flat NAME ROW CALLS EXPRESSION: evaluate it that often in one statement, on that row of the sample.
flat() {
	check "$1" flat "$(sql 'SET bitbloom.cache_size = 0' "SELECT verdict(max(used) - min(used))
		FROM (SELECT n, CASE WHEN ($4) IS NOT NULL AND n % ($3 / 10) = 0 THEN memory() END AS used
			FROM (SELECT generate_series(1, $3) AS n, * FROM sample WHERE id = $2) calls OFFSET 0) uses
		WHERE n > $3 / 10")"
}

flat 'bitmap operators' 5 1000000 "bitmap_cardinality((b | n) - b) + bitmap_rank(b # b, n)"
flat 'bitmap input and output' 1 1000000 "(b | n)::text::bitmap::bigint[]"
flat 'bsi' 5 100000 "bsi_top((v + v) & (b | n), 2) | bsi_where(v::text::bsi, '(0,)') | bsi_get(v, 4)::bigint"
flat 'probes of stored values' 30000 1000000 \
	"ROW(b @> n, f @> n::text, countmin_estimate(s, n))"
flat 'filter changes' 5 1000000 'bloom_add(f, n::text)'
flat 'sketch changes' 5 1000000 'countmin_add(countmin_empty(0.5, 0.5), n)'
flat 'passes over stored values' 30000 20000 'b && int8range(n, n + 9)::bitmap'
flat 'aggregates and rows' 5 50000 '(SELECT ROW(bitmap_agg(id), bloom_agg(id),
	countmin_agg(id, 1, 0.5, 0.5)) FROM unnest(b | n) id)'
flat 'rescans by index' 5 100000 '(SELECT count(*) FROM keys WHERE keys.id <@ (b | n))'
flat 'rescans by pages' 5 10000 "(SELECT keys.id FROM keys
	WHERE keys.id <@ (b | int8range(1, 2000 + n)) LIMIT 1)"

check 'failing calls' flat "$(sql <<'SQL'
SET bitbloom.cache_size = 0;
SELECT verdict(growth_when_failing(ARRAY[
	$$SELECT '{1,2,x}'::bitmap$$, $$SELECT '\x0001'::bloom$$, $$SELECT '\x0001'::countmin$$,
	$$SELECT '{0..9000000000000000000}'::bitmap$$,
	$$SELECT bitmap_shift(b, 9223372036854775807) FROM sample WHERE id = 30000$$,
	$$SELECT bitmap_segment_agg('a', b, 'a & (') FROM sample$$,
	$$SELECT f @> now() FROM sample WHERE id = 30000$$,
	$$SELECT countmin_add(s, 1, -1) FROM sample WHERE id = 5$$,
	$$SELECT count(b @> n / (n - 30)) FROM sample, generate_series(1, 50) n WHERE id = 30000$$,
	$$SELECT 1 / (id - 4) FROM keys WHERE id <@ (SELECT b FROM sample WHERE id = 5)$$]))
SQL
)"

# The hashes that wait for a filter's table take as much as that does, 12.5 MB.
check "a filter's build gives its hashes back" t "$(sql "SELECT held < 20e6 AND f @> 1 FROM (
	SELECT bloom_agg(n, 1e7) AS f, max((SELECT sum(total_bytes) FROM pg_backend_memory_contexts WHERE n > 0))
		FILTER (WHERE n = 2500000) AS held
	FROM (SELECT generate_series(1, 2500000) AS n) keys) built")"
