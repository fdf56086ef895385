#!/usr/bin/env bash
# Run each recipe in a database of its own, and then the file of the same name that checks it.
set -euo pipefail

for recipe in examples/*.sql; do
	name=$(basename "$recipe" .sql)
	psql -Xqc "CREATE DATABASE $name"
	psql -Xq -d "$name" -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION bitbloom' -f "$recipe" >/dev/null
	psql -XAtq -d "$name" -v ON_ERROR_STOP=1 -f test/examples/helpers.sql -f "test/examples/$name.sql"
	psql -Xqc "DROP DATABASE $name"
done
