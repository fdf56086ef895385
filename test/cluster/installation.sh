#!/usr/bin/env bash
# Installing, moving and dropping the extension, in every setting that it promises to work in.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

readonly WORKING='3|1|1|2|4|8|15'

# exercise SCHEMA: build the sample in a schema of its own, with the extension in the one given.
exercise() {
	{
		echo "CREATE SCHEMA work; SET search_path = work, $1;"
		cat test/cluster/sample.sql
		echo 'ANALYZE sample; TABLE summary'
	} | sql | cut -d'|' -f2-
}

sql 'CREATE ROLE ordinary LOGIN' 'CREATE DATABASE ordinary OWNER ordinary'
check 'as a non-superuser, into another schema' "$WORKING" "$(
	export PGUSER=ordinary PGDATABASE=ordinary
	sql 'CREATE SCHEMA "Odd name"' 'CREATE EXTENSION bitbloom SCHEMA "Odd name"'
	exercise '"Odd name"'
)"

# Each decoy fails if it is called, and is first on the path while installing and while planning.
createdb hostile
PGDATABASE=hostile
sql <<'SQL'
CREATE SCHEMA decoys;
CREATE SCHEMA home;
CREATE DOMAIN decoys.bitmap AS text CHECK (false);
CREATE DOMAIN decoys.int8range AS text CHECK (false);
CREATE DOMAIN home.text AS integer CHECK (false);
CREATE FUNCTION decoys.bitbloom_selectivity(integer) RETURNS integer RETURN 1 / $1;
ALTER DATABASE hostile SET search_path = decoys, home, pg_catalog;
SQL
sql 'CREATE EXTENSION bitbloom SCHEMA home' 'SET search_path = pg_catalog' \
	"CREATE FUNCTION decoys.trap() RETURNS bigint LANGUAGE plpgsql AS 'BEGIN RAISE ''trap''; END'" \
	'CREATE FUNCTION decoys.bitmap_min(home.bitmap) RETURNS bigint RETURN decoys.trap()' \
	'CREATE FUNCTION decoys.bitmap_or_cardinality_agg(home.bitmap) RETURNS bigint
		RETURN decoys.trap()' \
	'CREATE FUNCTION decoys.bitmap_evaluate_cardinality(text, home.bitmap, home.bitmap)
		RETURNS bigint RETURN decoys.trap()'
check 'with a hostile search_path' '2 3|4' "$(sql <<'SQL'
CREATE TABLE parts (id integer, b home.bitmap) PARTITION BY RANGE (id);
CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (5);
CREATE TABLE high PARTITION OF parts DEFAULT;
INSERT INTO parts SELECT n, '{1..3}' FROM generate_series(1, 9) n;
SELECT count(*) FROM parts WHERE id <@ (SELECT '{1,2}'::home.bitmap);
SELECT bitmap_cardinality(bitmap_or_agg(b)), max(bitmap_cardinality(b | 7)) FROM parts;
SQL
)"

if [[ $(sql "SELECT count(*) FROM pg_available_extensions WHERE name IN ('bloom', 'intarray')") == 2 ]]; then
	createdb contrib
	PGDATABASE=contrib
	sql 'CREATE EXTENSION bloom' 'CREATE EXTENSION intarray' 'CREATE EXTENSION bitbloom'
	check "beside contrib's bloom and intarray" "$WORKING {2}|t 1" "$(
		exercise public
		sql "SELECT '{1,2}'::integer[] & '{2,3}', '{1,2}'::integer[] @> '{1}'" \
			'CREATE INDEX ON work.sample USING bloom (id)' 'SELECT id FROM work.sample WHERE id = 1'
	)"
else
	echo "skipped: this server does not have contrib's bloom and intarray"
fi

# A string is the same key in every encoding, so a filter can move between databases.
export PGCLIENTENCODING=UTF8
accents="SELECT md5(bloom_agg('café'::text)::bytea), bitbloom_hash('café'::text),
	bitmap_segment_agg('café', '{1}', 'café | thé', true)"
for encoding in UTF8 LATIN1 SQL_ASCII; do
	use_database "$encoding" --encoding="$encoding" --template=template0
	in_utf8=${in_utf8:-$(sql "$accents")}
	check "in $encoding" "$WORKING ${in_utf8%|*}|{1}" "$(exercise public && sql "$accents")"
done

use_database moving
connect user
ask user "CREATE TABLE users AS SELECT generate_series(1, 20000) AS id;
	CREATE INDEX ON users (id); ANALYZE users"
fill='CREATE TABLE sets AS SELECT bitmap_agg(n * 8) AS b FROM generate_series(1, 100000) n'
count='SELECT count(*) FROM users WHERE id <@ (SELECT b FROM sets)'
check 'before moving' '2500 2500' "$(ask user "$fill; PREPARE members AS $count; $count; EXECUTE members")"
sql 'CREATE SCHEMA elsewhere' 'ALTER EXTENSION bitbloom SET SCHEMA elsewhere'
check 'after SET SCHEMA' '2500 100001 1' "$(
	ask user 'SET search_path = public, elsewhere; EXECUTE members;
		SELECT bitmap_cardinality(b | 1) FROM sets'
	ask user "EXPLAIN $count" | grep -c 'Custom Scan'
)"
check 'after DROP EXTENSION' '3' "$(ask user 'DROP TABLE sets; DROP EXTENSION bitbloom;
	SELECT count(*) FROM users WHERE id <@ int4range(1, 4)')"
check 'after creating it again' '2500' "$(ask user "CREATE EXTENSION bitbloom; $fill; EXECUTE members")"
