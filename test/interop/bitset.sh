#!/usr/bin/env bash
# The bitset format, both ways, against java.util.BitSet.
set -euo pipefail
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages default-jdk-headless
javac -d "$WORK" test/interop/BitSetPeer.java

write_ids "$WORK/mixed" 0 3000001
: >"$WORK/empty"
for ids in mixed empty; do
	java -cp "$WORK" BitSetPeer write <"$WORK/$ids" >"$WORK/bytes"
	check "bitset from Java: $ids" imports_as bitset "$WORK/bytes" "$WORK/$ids"
	check "bitset is byte for byte Java's: $ids" exports_as bitset "$WORK/bytes" "$WORK/$ids"
	check "Java reads bitset: $ids" peer_reads bitset "$WORK/$ids" java -cp "$WORK" BitSetPeer read
done
