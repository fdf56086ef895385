# shellcheck shell=bash
# For the scripts in test/interop that exchange bitmaps. Source this file from the project's root.

# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

# succeeds NAME COMMAND...
succeeds() {
	local status=0
	"${@:2}" || status=$?
	check "$1" 0 "$status"
}

# write_ids FILE LEAST MOST: ids between the bounds, one to a line, ascending. They take in both
# bounds, and arrays, bitsets and runs on both sides of 0, 2^31 and 2^32.
write_ids() {
	sql >"$1" <<-SQL
		SELECT id FROM (
			SELECT base + step::bigint
			FROM unnest('{-4294967296,-262144,0,2147418112,4294901760}'::bigint[]) base, (
				SELECT i * 700 FROM generate_series(0, 90) i
				UNION SELECT 65536 + (hashint4(i) & 16383) FROM generate_series(1, 9000) i
				UNION SELECT 131072 + i * 16 FROM generate_series(0, 4095) i
				UNION SELECT generate_series(255000, 263000)) s (step)
			UNION SELECT hashint8extended(i, 0) >> (i % 64) FROM generate_series(1, 2000) i
			UNION VALUES ($2), ($3)) s (id)
		WHERE id BETWEEN $2 AND $3 ORDER BY id
	SQL
}

# export_ids FORMAT <IDS >BYTES
export_ids() {
	echo "SELECT encode(bitmap_export('{$(paste -sd,)}', '$1'), 'base64')" | sql | base64 -d
}

# imports_as FORMAT BYTES_FILE IDS_FILE
imports_as() {
	echo "SELECT unnest(bitmap_import(decode('$(base64 "$2")', 'base64'), '$1'))" |
		sql >"$SCRATCH/imported" && cmp "$SCRATCH/imported" "$3"
}

# exports_as FORMAT BYTES_FILE IDS_FILE
exports_as() {
	export_ids "$1" <"$3" | cmp - "$2"
}

# peer_reads FORMAT IDS_FILE COMMAND...: the command turns the exported bytes back into the ids.
peer_reads() {
	export_ids "$1" <"$2" | "${@:3}" | sort -n >"$SCRATCH/read" && cmp "$SCRATCH/read" "$2"
}
