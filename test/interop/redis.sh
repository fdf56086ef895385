#!/usr/bin/env bash
# The redis format, both ways, against a server on a private socket.
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages redis-server redis-tools
redis-server --port 0 --unixsocket "$SCRATCH/socket" --dir "$SCRATCH" --save '' >"$SCRATCH/log" &
server=$!
trap 'kill "$server"; wait "$server"; remove_scratch' EXIT
until [[ -S $SCRATCH/socket ]]; do
	kill -0 "$server"
	sleep 0.05
done

redis() {
	redis-cli -s "$SCRATCH/socket" "$@"
}

# get KEY: redis-cli ends a raw reply with a newline.
get() {
	redis --raw GET "$1" | head -c -1
}

# reads_bits KEY IDS_FILE: the key has those bits and no others.
reads_bits() {
	[[ $(sed "s/^/GETBIT $1 /" "$2" | redis | sort -u) == 1 && $(redis BITCOUNT "$1") == $(wc -l <"$2") ]]
}

write_ids "$SCRATCH/a" 0 3000000
sed 's/.*/SETBIT a & 1/' "$SCRATCH/a" | redis >/dev/null
get a >"$SCRATCH/bytes"
succeeds "redis from SETBIT" imports_as redis "$SCRATCH/bytes" "$SCRATCH/a"
succeeds "redis is byte for byte SETBIT's" exports_as redis "$SCRATCH/bytes" "$SCRATCH/a"

seq 0 7 100000 >"$SCRATCH/b"
export_ids redis <"$SCRATCH/b" | redis -x SET b >/dev/null
succeeds "Redis reads redis" reads_bits b "$SCRATCH/b"

# BITOP pads its result with zeros to the length of the longer operand.
while read -r operation operator; do
	redis BITOP "$operation" result a b >/dev/null
	get result >"$SCRATCH/bytes"
	echo "SELECT unnest('$(paste -sd, "$SCRATCH/a")'::bitmap $operator '$(paste -sd, "$SCRATCH/b")')" |
		sql >"$SCRATCH/wanted"
	succeeds "BITOP $operation agrees with $operator" imports_as redis "$SCRATCH/bytes" "$SCRATCH/wanted"
done <<-OPERATIONS
	AND &
	OR |
	XOR #
OPERATIONS
