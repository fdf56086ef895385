#!/usr/bin/env bash
# The three Roaring formats, both ways, against CRoaring.
set -euo pipefail
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

need_packages g++ libroaring-dev
g++ -O1 -o "$WORK/peer" test/interop/roaring_peer.cpp -lroaring

while read -r format least most; do
	write_ids "$WORK/mixed" "$least" "$most"
	seq 5 300 >"$WORK/one-run"
	: >"$WORK/empty"
	for ids in mixed one-run empty; do
		check "CRoaring reads $format: $ids" peer_reads "$format" "$WORK/$ids" "$WORK/peer" "$format" read
		for action in write write-runs; do
			"$WORK/peer" "$format" "$action" <"$WORK/$ids" >"$WORK/bytes"
			check "$format from CRoaring: $ids, $action" imports_as "$format" "$WORK/bytes" "$WORK/$ids"
		done
	done
done <<-FORMATS
	roaring_uint32 0 4294967295
	roaring_int32 -2147483648 2147483647
	roaring64 -9223372036854775808 9223372036854775807
FORMATS
