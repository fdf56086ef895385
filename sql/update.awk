# usage: awk -f sql/update.awk RELEASE PART...
#
# Prints what the install script's parts define differently from a released script, so that an
# update repeats no definition. A paragraph defines one object, and its COMMENT says which.
#
# A new object is created, and a changed function or aggregate is replaced. Other objects cannot be
# replaced, so changes to them, and all removals, are written by hand in sql/updates.

BEGIN {
	RS = ""
	ORS = "\n\n"
}

!match($0, /COMMENT ON [^']* IS[ \n]/) {
	next
}

{
	object = substr($0, RSTART, RLENGTH - 1)
	gsub(/(^|\n)--[^\n]*/, "")
	sub(/^\n+/, "")
}

FNR == NR {
	released[object] = $0
	next
}

!(object in released) {
	print
	next
}

released[object] != $0 && match($0, /CREATE (FUNCTION|AGGREGATE) /) {
	print substr($0, 1, RSTART + 6) "OR REPLACE " substr($0, RSTART + 7)
}
