#!/usr/bin/env bash
# Run the SQL examples of each page of the manual, in order, in a database of its own.
#
# A comment after code states the result of its statement: psql's unaligned output, with rows joined
# by ", ". A comment on a line of its own is prose.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

# examples PAGE: its SQL. For each line N that states a result, this writes $SCRATCH/N.stated, and
# the SQL sends the statement's output to $SCRATCH/N.given.
examples() {
	awk -v scratch="$SCRATCH" '
		/^```/ { inside = $0 == "```sql"; next }
		!inside { next }
		{
			code = $0
			if (match($0, /^([^\047"-]|-[^\047"-]|-?\047[^\047]*\047|-?"[^"]*")*--/))
				code = substr($0, 1, RLENGTH - 2)
			if (code != $0 && code ~ /[^ \t]/) {
				stated = substr($0, RLENGTH + 1)
				sub(/^ +/, "", stated)
				print stated > (scratch "/" FNR ".stated")
				print "\\o " scratch "/" FNR ".given"
			}
			print
			if (code ~ /;[ \t]*$/)
				print "\\o /dev/null"
		}' "$1"
}

shopt -s nullglob
results=0
for page in README.md docs/*.md; do
	grep -qx '```sql' "$page" || continue
	createdb manual
	grep -qx 'CREATE EXTENSION bitbloom;' "$page" || psql -Xq -d manual -c 'CREATE EXTENSION bitbloom'
	if examples "$page" | psql -XAtq -d manual -v ON_ERROR_STOP=1 >/dev/null; then
		echo "ok the examples of $page"
		for stated in "$SCRATCH"/*.stated; do
			check "the result at $page:$(basename "$stated" .stated)" "$(<"$stated")" \
				"$(sed -z 's/\n$//; s/\n/, /g' "${stated%.*}.given")"
			results=$((results + 1))
		done
	else
		echo "not ok the examples of $page"
	fi
	rm -f "$SCRATCH"/*.{stated,given}
	dropdb manual
done
check 'the manual states results' 1 $((results > 0))
