#!/usr/bin/env bash
# The redis format, both ways, against a server on a private socket.
set -euo pipefail
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages redis-server redis-tools
redis-server --port 0 --unixsocket "$WORK/socket" --dir "$WORK" --save '' >"$WORK/log" &
server=$!
trap 'kill "$server"; wait "$server"; rm -rf "$WORK"' EXIT
until [[ -S $WORK/socket ]]; do
	kill -0 "$server"
	sleep 0.05
done

redis() {
	redis-cli -s "$WORK/socket" "$@"
}

# get KEY: redis-cli ends a raw reply with a newline.
get() {
	redis --raw GET "$1" | head -c -1
}

# reads_bits KEY IDS_FILE: the key has those bits and no others.
reads_bits() {
	[[ $(sed "s/^/GETBIT $1 /" "$2" | redis | sort -u) == 1 && $(redis BITCOUNT "$1") == $(wc -l <"$2") ]]
}

write_ids "$WORK/a" 0 3000000
sed 's/.*/SETBIT a & 1/' "$WORK/a" | redis >/dev/null
get a >"$WORK/bytes"
check "redis from SETBIT" imports_as redis "$WORK/bytes" "$WORK/a"
check "redis is byte for byte SETBIT's" exports_as redis "$WORK/bytes" "$WORK/a"

seq 0 7 100000 >"$WORK/b"
export_ids redis <"$WORK/b" | redis -x SET b >/dev/null
check "Redis reads redis" reads_bits b "$WORK/b"

# BITOP pads its result with zeros to the length of the longer operand.
while read -r operation operator; do
	redis BITOP "$operation" result a b >/dev/null
	get result >"$WORK/bytes"
	echo "SELECT unnest('$(paste -sd, "$WORK/a")'::bitmap $operator '$(paste -sd, "$WORK/b")')" |
		query >"$WORK/wanted"
	check "BITOP $operation agrees with $operator" imports_as redis "$WORK/bytes" "$WORK/wanted"
done <<-OPERATIONS
	AND &
	OR |
	XOR #
OPERATIONS
