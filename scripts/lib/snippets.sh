# shellcheck shell=bash
# Running the snippets of docs/drivers.md. Source this file after checks.sh.

# snippet LANGUAGE: that block of the page.
snippet() {
	awk -v fence='```'"$1" '/^```/ { inside = $0 == fence; next } inside' docs/drivers.md
}

# check_snippet LANGUAGE COMMAND...: with the page's table, it prints what the comments after its code say.
check_snippet() {
	snippet sql | sql
	check "the manual's snippet" "$(snippet "$1" | sed -En 's,^.*[^ ] +(#|//) ,,p')" "$(timeout 60 "${@:2}" 2>&1)"
	sql 'DROP TABLE tags'
}
