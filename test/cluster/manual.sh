#!/usr/bin/env bash
# Run the SQL examples of each page of the manual, in order, in a database of its own.
set -euo pipefail

for page in README.md docs/*.md; do
	grep -qx '```sql' "$page" || continue
	psql -Xqc 'CREATE DATABASE manual'
	grep -qx 'CREATE EXTENSION bitbloom;' "$page" || psql -Xq -d manual -c 'CREATE EXTENSION bitbloom'
	if awk '/^```/ { inside = $0 == "```sql"; next } inside' "$page" |
		psql -Xq -d manual -v ON_ERROR_STOP=1 >/dev/null; then
		echo "ok the examples of $page"
	else
		echo "not ok the examples of $page"
	fi
	psql -Xqc 'DROP DATABASE manual'
done
