#!/usr/bin/env bash
# The scan leaves a table to an extension that has its own path for it, in whichever order they load.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

use_database other_hooks
sql 'CREATE TABLE elsewhere (id integer PRIMARY KEY)' \
	'CREATE TABLE ordinary AS SELECT generate_series(1, 1000) AS id' \
	"CREATE TABLE sets AS SELECT '{1..10}'::bitmap AS b"

for order in 'bitbloom other_hook' 'other_hook bitbloom'; do
	for goes_first in on off; do
		start=("LOAD '${order% *}'" "LOAD '${order#* }'" "SET other_hook.goes_first = $goes_first")
		check "loaded as $order, goes_first $goes_first" '10 10 10 10 1' "$(
			sql "${start[@]}" "SELECT count(*) FROM elsewhere WHERE id <@ '{1..10}'::bitmap" \
				'SELECT count(*) FROM elsewhere WHERE id <@ (SELECT bloom_agg(id, NULL, 1e-9) FROM sets, unnest(b) id)' \
				'SELECT max(id) FROM elsewhere WHERE id <@ (TABLE sets)' \
				'SELECT count(*) FROM sets JOIN elsewhere ON id <@ b'
			sql "${start[@]}" 'EXPLAIN SELECT * FROM ordinary WHERE id <@ (TABLE sets)' | grep -c '(Membership)'
		)"
	done
done
