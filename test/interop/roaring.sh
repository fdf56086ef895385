#!/usr/bin/env bash
# The three Roaring formats, both ways, against CRoaring.
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages g++ libroaring-dev
g++ -O1 -o "$SCRATCH/peer" test/interop/roaring_peer.cpp -lroaring

while read -r format least most; do
	write_ids "$SCRATCH/mixed" "$least" "$most"
	seq 5 300 >"$SCRATCH/one-run"
	: >"$SCRATCH/empty"
	for ids in mixed one-run empty; do
		succeeds "CRoaring reads $format: $ids" peer_reads "$format" "$SCRATCH/$ids" "$SCRATCH/peer" "$format" read
		for action in write write-runs; do
			"$SCRATCH/peer" "$format" "$action" <"$SCRATCH/$ids" >"$SCRATCH/bytes"
			succeeds "$format from CRoaring: $ids, $action" imports_as "$format" "$SCRATCH/bytes" "$SCRATCH/$ids"
		done
	done
done <<-FORMATS
	roaring_uint32 0 4294967295
	roaring_int32 -2147483648 2147483647
	roaring64 -9223372036854775808 9223372036854775807
FORMATS
