#!/usr/bin/env bash
# The cache knows a value by its TOAST table and value id. Once a value is gone, its id can come to
# name another of the same size, while a connection still has the first.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

# Nothing else may draw an OID, or keep a deleted value from being vacuumed.
start_cluster quiet autovacuum=off
use_database reused
sql <<'SQL'
CREATE FUNCTION set_next_oid(oid) RETURNS void LANGUAGE c STRICT AS 'oid_counter';
CREATE ROLE stranger;

-- The two sets differ only in their last ids, far from the chunk that the cache compares.
CREATE TABLE models AS SELECT mark,
	(SELECT bitmap_agg(n * 8) FROM generate_series(1, 100000) n) | 900000 + mark AS bitmap,
	bloom_add(bloom_empty(1e5, 0.01, 'classic'), mark) AS bloom,
	countmin_add(countmin_empty(), mark) AS countmin
	FROM generate_series(1, 2) mark;
UPDATE models SET bloom = bloom_add_all(bloom, ARRAY(SELECT generate_series(10, 100000))),
	countmin = countmin + (SELECT countmin_agg(n) FROM generate_series(10, 100000) n);

CREATE FUNCTION toast_of_kept(OUT relation regclass, OUT id oid, OUT bytes bigint)
LANGUAGE plpgsql AS $$
BEGIN
	SELECT reltoastrelid INTO relation FROM pg_class WHERE oid = 'kept'::regclass;
	EXECUTE format('SELECT chunk_id, sum(length(chunk_data)) FROM %s GROUP BY 1', relation)
		INTO STRICT id, bytes;
END $$;

-- Puts the second model where the first was. The deleted value must have been removed.
CREATE PROCEDURE refill(id oid, model text) LANGUAGE plpgsql AS $$
BEGIN
	PERFORM set_next_oid(id);
	EXECUTE format('INSERT INTO kept SELECT mark, %I FROM models WHERE mark = 2', model);
END $$;

-- Whether the query gets its answer without reading most of the value.
CREATE FUNCTION is_cached(query text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
	chunks CONSTANT oid := (SELECT reltoastrelid FROM pg_class WHERE oid = 'kept'::regclass);
	before CONSTANT bigint := pg_stat_get_xact_tuples_fetched(chunks);
BEGIN
	EXECUTE query;
	RETURN pg_stat_get_xact_tuples_fetched(chunks) - before <= 1;
END $$;
SQL

# Each query makes a pass over the value, and tells which model it is.
declare -A WHICH=(
	[bitmap]='SELECT bitmap_max(bitmap_shift(value, -900000)) FROM kept'
	[bloom]='SELECT 1 + ((value | value) @> 2)::integer FROM kept'
	[countmin]='SELECT 1 + (countmin_estimate(s, 2) > countmin_estimate(s, 1))::integer
		FROM (SELECT value + value FROM kept) sums (s)'
)
connect reader

# keep TYPE: a table with the first model, which the reader has cached. Sets POINTER and QUERY.
keep() {
	sql 'SET client_min_messages = warning' 'DROP TABLE IF EXISTS kept' \
		"CREATE TABLE kept AS SELECT mark, $1 AS value FROM models WHERE mark = 1"
	POINTER=$(sql 'SELECT * FROM toast_of_kept()')
	QUERY=${WHICH[$1]}
	check "the first $1 is cached" '1 1 t' "$(ask reader "$QUERY; $QUERY; SELECT is_cached('$QUERY')")"
}

# replace TYPE: another connection gives the value's id to the second model.
replace() {
	sql 'DELETE FROM kept' 'VACUUM (INDEX_CLEANUP on) kept' \
		"CALL refill($(cut -d'|' -f2 <<<"$POINTER"), '$1')"
	check "the second $1 has the same table, id and size" "$POINTER" "$(sql 'SELECT * FROM toast_of_kept()')"
}

for type in bitmap bloom countmin; do
	keep "$type"
	replace "$type"
	check "the second $type is read, and then cached" '2 2 2 t' \
		"$(ask reader "$QUERY; $QUERY; $QUERY; SELECT is_cached('$QUERY')")"
done

keep bitmap
sql 'GRANT SELECT ON kept TO stranger' 'ALTER TABLE kept ENABLE ROW LEVEL SECURITY' \
	'CREATE POLICY second ON kept USING (mark = 2)'
replace bitmap
check "a role's probes do not reach the cached set of a row that was hidden from it" 'f|t' \
	"$(ask reader 'SET ROLE stranger; SELECT value @> 900001, value @> 900002 FROM kept; RESET ROLE')"

# TRUNCATE removes a value at once, so an id can change hands between two commands of a statement.
keep bitmap
check 'within one statement' "NOTICE:  1 2 $POINTER" "$(ask reader "\\set VERBOSITY terse
	DO \$\$ DECLARE
		id CONSTANT oid := (toast_of_kept()).id;
		first CONSTANT bigint := ($QUERY);
	BEGIN
		TRUNCATE kept;
		CALL refill(id, 'bitmap');
		RAISE NOTICE '% % %', first, ($QUERY),
			(SELECT concat_ws('|', relation, t.id, bytes) FROM toast_of_kept() t);
	END \$\$")"
