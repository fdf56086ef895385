#!/usr/bin/env bash
# The bitset format, both ways, against java.util.BitSet.
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages default-jdk-headless
javac -d "$SCRATCH" test/interop/BitSetPeer.java

write_ids "$SCRATCH/mixed" 0 3000001
: >"$SCRATCH/empty"
for ids in mixed empty; do
	java -cp "$SCRATCH" BitSetPeer write <"$SCRATCH/$ids" >"$SCRATCH/bytes"
	succeeds "bitset from Java: $ids" imports_as bitset "$SCRATCH/bytes" "$SCRATCH/$ids"
	succeeds "bitset is byte for byte Java's: $ids" exports_as bitset "$SCRATCH/bytes" "$SCRATCH/$ids"
	succeeds "Java reads bitset: $ids" peer_reads bitset "$SCRATCH/$ids" java -cp "$SCRATCH" BitSetPeer read
done
