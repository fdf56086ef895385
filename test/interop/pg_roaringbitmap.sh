#!/usr/bin/env bash
# The guide to coming from pg_roaringbitmap, if the server has that: its SQL runs, and each row of its table
# of equivalents gives the same on both sides, for each of the peer's types, over a grid of arguments.
# shellcheck disable=SC2016 # the backticks are Markdown's
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

readonly GUIDE=docs/from-pg_roaringbitmap.md
if [[ $(sql "SELECT count(*) FROM pg_available_extensions WHERE name = 'roaringbitmap'") == 0 ]]; then
	echo "skipped $SUBJECT: the server does not have it"
	exit
fi
use_database guide
sql 'CREATE EXTENSION roaringbitmap'
check "the guide's SQL" "$(sed -En '/^```postgresql/,/^```$/s/^.*; +-- //p' "$GUIDE")" \
	"$(cd "$SCRATCH" && awk '/^```/ { inside = $0 == "```postgresql"; next } inside' "$OLDPWD/$GUIDE" | sql)"
sql <test/interop/equivalents.sql

while IFS=$'\t' read -r theirs ours; do
	check "$theirs" '' "$(sql "SELECT first_difference(\$\$$theirs\$\$, \$\$$ours\$\$)")"
done < <(sed -En 's/\\[|]/¦/g; /^## Equivalents/,/^## Where/s/^[|] `([^`]*)` [|] `([^`]*)`.*/\1\t\2/p' "$GUIDE" | sed 's/¦/|/g')

check "the peer's COPY text is refused with a hint" 1 \
	"$(psql -Xqc "SELECT '{1}'::roaringbitmap::text::bitmap" 2>&1 | grep -c 'HINT.*bytea column')"
check 'an untyped set is a bitmap' 't t' "$(sql "SELECT 2 <@ '{1..3}'" "PREPARE p AS SELECT 2 <@ \$1" "EXECUTE p('{1..3}')")"
