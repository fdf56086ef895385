#!/usr/bin/env bash
# An update from a release ends where a new install does, and keeps every answer. Until the update,
# the release's catalog works with this library.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh
# shellcheck source=scripts/lib/release.sh
source scripts/lib/release.sh

readonly FILES=test/cluster/upgrade
readonly CREATE='CREATE EXTENSION bitbloom' UPDATE='ALTER EXTENSION bitbloom UPDATE'

check 'the released scripts are unchanged' "$(<$FILES/releases.sha256)" \
	"$(cd sql/releases && sha256sum -- *.sql)"

# catalog STATEMENT...: what the catalogs hold after these, which are then taken back.
catalog() {
	PGDATABASE=catalogs sql BEGIN "$@" 'RESET ROLE' "$(<$FILES/catalog.sql)"
}

# same NAME EXPECTED ACTUAL: as check, for long texts. An error is not the same as anything.
same() {
	check "$1" '' "$(grep ERROR: <<<"$2" || diff <(echo "$2") <(echo "$3") | head -n 20)"
}

sql 'CREATE ROLE updater' 'CREATE DATABASE catalogs OWNER updater'
PGDATABASE=catalogs sql 'CREATE SCHEMA "Odd name" AUTHORIZATION updater' 'GRANT ALL ON SCHEMA public TO updater'
readonly ODD='SCHEMA "Odd name"' MOVE='ALTER EXTENSION bitbloom SET SCHEMA "Odd name"'
new=$(catalog "$CREATE")
new_elsewhere=$(catalog "$CREATE $ODD")

# For each of our names, a user's functions that take other arguments.
namesakes=$(PGDATABASE=catalogs sql BEGIN "$CREATE" "
	SELECT DISTINCT format('CREATE FUNCTION %I(%s) RETURNS integer RETURN 1;', proname, type)
	FROM pg_proc, unnest('{integer,point}'::text[]) type
	WHERE pronamespace = 'public'::regnamespace AND to_regprocedure(format('%I(%s)', proname, type)) IS NULL")
same "installing beside a user's functions of the same names" "$new" "$(catalog "$namesakes" "$CREATE")"

for release in $(releases); do
	old="$CREATE VERSION '$release'"
	same "$release updated is as new" "$new" "$(catalog "$old" "$UPDATE")"
	same "$release updated by a non-superuser, in another schema" \
		"$(catalog 'SET ROLE updater' "$CREATE $ODD")" "$(catalog 'SET ROLE updater' "$old $ODD" "$UPDATE")"
	same "$release moved, then updated" "$new_elsewhere" "$(catalog "$old" "$MOVE" "$UPDATE")"
	same "$release updated, then moved" "$new_elsewhere" "$(catalog "$old" "$UPDATE" "$MOVE")"
	same "$release updated beside a user's functions of the same names" "$new" \
		"$(catalog "$old" "$namesakes" "$UPDATE")"
done

# The comparison sees each kind of difference. FACT is in the line that shows it.
changes=() facts=()
while IFS='|' read -r fact change; do
	facts+=("$fact") changes+=("$change")
done <<'CHANGES'
"procost": 77|ALTER FUNCTION bitmap_min(bitmap) COST 77
updater=X|GRANT EXECUTE ON FUNCTION bitmap_max(bitmap) TO updater
DEFAULT 0.77|CREATE OR REPLACE FUNCTION bloom_empty(capacity float8, fpp float8 = 0.77, kind text = '') RETURNS bloom RETURN NULL::bloom
"aggtransspace": 77|UPDATE pg_aggregate SET aggtransspace = 77 WHERE aggfnoid = 'bitmap_or_agg(bitmap)'::regprocedure
function areasel|ALTER OPERATOR && (bitmap, bitmap) SET (RESTRICT = areasel)
"castcontext": "i"|UPDATE pg_cast SET castcontext = 'i' WHERE casttarget = 'bloom'::regtype
"typstorage": "m"|ALTER TYPE countmin SET (STORAGE = main)
"amopstrategy": 77|ALTER OPERATOR FAMILY bitmap_ops USING gin ADD OPERATOR 77 = (bitmap, bitmap)
comment 0 changed|COMMENT ON CAST (bytea AS bitmap) IS 'changed'
x extension plpgsql|ALTER FUNCTION bitmap_min(bitmap) DEPENDS ON EXTENSION plpgsql
CHANGES
differences=$(comm -13 <(sort <<<"$new") <(catalog "$CREATE" "${changes[@]}" | sort))
for fact in "${facts[@]}"; do
	check "the comparison sees $fact" "$fact" "$(grep -oFm1 "$fact" <<<"$differences")"
done

# restore DATABASE [STATEMENT]: run the statement and then standard input in a new database.
restore() {
	createdb "$1"
	PGDATABASE=$1
	sql 'SET client_min_messages = warning' "${2:-}" "$(cat)" | grep . || true
}

# answers NAME: the default database says what 1.0 said.
answers() {
	same "$1" "$(<$FILES/answers-1.0.out)" "$(sql <$FILES/answers.sql)"
}

restore restored <$FILES/dump-1.0.sql
answers 'a dump of 1.0 restores into a new install'

restore updated "$CREATE VERSION '1.0'" <$FILES/dump-1.0.sql
check 'the dump has values of each type out of line' '1.0 t' "$(sql "
	SELECT extversion FROM pg_extension WHERE extname = 'bitbloom'" "
	SELECT bool_and(pg_relation_size(reltoastrelid) > 0) FROM pg_class
	WHERE oid = ANY ('{sets,filters,sketches}'::regclass[])")"
answers 'a 1.0 catalog gives its answers'
check 'a 1.0 catalog finds every symbol' t "$(sql "
	SELECT count(fmgr_c_validator(oid)) > 100 FROM pg_proc WHERE probin = '\$libdir/bitbloom'")"
check 'a 1.0 catalog runs every function, operator and aggregate' '' \
	"$(psql -XAtq -v ON_ERROR_STOP=1 -f $FILES/calls.sql 2>&1)"
check 'a 1.0 catalog is fused, scanned, pruned and estimated' '' \
	"$(psql -XAtq -v ON_ERROR_STOP=1 -f $FILES/plans.sql 2>&1)"

# This connection has the library's and the server's caches filled from before the update.
connect across
ask across "$(<$FILES/answers.sql)" >/dev/null
check 'the update runs under tables, indexes and views' '' "$(sql "$UPDATE")"
answers 'an updated catalog gives the same answers'
same 'so does a connection from before the update' "$(<$FILES/answers-1.0.out)" \
	"$(ask across "$(<$FILES/answers.sql)")"

pg_dump >"$SCRATCH/dump"
restore dumped_again <"$SCRATCH/dump"
answers 'so does a dump of the updated database'
