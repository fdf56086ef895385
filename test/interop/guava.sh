#!/usr/bin/env bash
# Classic filters against Guava itself: the same bytes, and the same answers both ways.
set -euo pipefail
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

need_packages default-jdk-headless libguava-java
export PGCLIENTENCODING=UTF8 CLASSPATH=/usr/share/java/guava.jar:build/java
javac -nowarn -d build/java test/interop/Guava.java

# A key for each number i, in SQL. Lengths vary, to reach every size of MurmurHash3's tail.
declare -A KEYS=(
	[long]='(i - 900) * 3037000499987'
	[integer]='((i - 900) * 100003)::integer'
	[string]="i || repeat('é', i::integer % 21) || left('日本x😀', i::integer % 5)"
	[bytes]='substr(sha512(i::text::bytea), 1, i::integer % 50)'
)

# The query goes through standard input, since a filter can be too long for an argument.
sql() {
	psql -XAtq -v ON_ERROR_STOP=1 <<<"$1"
}

# expect NAME ACTUAL WANTED
expect() {
	if [[ -n $2 && $2 == "$3" ]]; then
		echo "ok guava: $1"
	else
		echo "not ok guava: $1"
	fi
}

# check FUNNEL CAPACITY FPP COUNT: a filter of so many keys, probed with those and as many others.
check() {
	local funnel=$1 capacity=$2 fpp=$3 count=$4 name="$1, $4 keys of $2 at $3" ours theirs answers
	local keys="SELECT ${KEYS[$funnel]} AS key FROM generate_series(1::bigint, $count) i"
	local probes="SELECT ${KEYS[$funnel]} AS key FROM generate_series(1::bigint, 2 * $count + 99) i"
	local built="(SELECT bloom_agg(key, $capacity, $fpp, 'classic') FROM ($keys) keys)"

	# SQL hashes integers as longs, except in a filter that was read with the integer funnel.
	if [[ $funnel == integer ]]; then
		built="bloom_to_guava(bloom_empty($capacity, $fpp, 'classic'), 'integer')"
		built="bloom_add_all(bloom_from_guava($built, 'integer'), ARRAY($keys))"
	fi
	ours=$(sql "SELECT encode(bloom_to_guava($built, '$funnel'), 'hex')")
	theirs=$(sql "$keys" | java Guava "$funnel" build "$capacity" "$fpp")
	expect "$name: same bytes" "$ours" "$theirs"

	answers=$({ echo "$ours" && sql "$probes"; } | java Guava "$funnel" probe)
	expect "$name: Guava reads ours" "$answers" "$(sql "SELECT $built @> key FROM ($probes) probes")"
	expect "$name: we read Guava's" \
		"$(sql "SELECT bloom_from_guava('\\x$theirs', '$funnel') @> key FROM ($probes) probes")" \
		"$answers"
}

for funnel in long integer string bytes; do
	check "$funnel" 5000 0.03 5000
	check "$funnel" 777 1e-9 2000
done
check long 1 0.5 1
check string 13 0.25 9
