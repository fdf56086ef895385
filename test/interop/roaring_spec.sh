#!/usr/bin/env bash
# The test files of RoaringBitmap/RoaringFormatSpec import to the sets that it describes.
# shellcheck source=scripts/lib/interop.sh
source scripts/lib/interop.sh

{ seq 0 1000 99999 && seq 300000 3 599999 && seq 700000 799999; } >"$SCRATCH/roaring_uint32"
for base in 0 $((1 << 32)); do
	seq "$base" $((base + 0x9000))
	seq $((base + 0xA000)) $((base + 0x10000))
	seq $((base + 0x20000)) 5 $((base + 0x20005))
	seq $((base + 0x80000)) 2 $((base + 0x8FFFF))
done >"$SCRATCH/roaring64"

while read -r file format; do
	if [[ -n ${BITBLOOM_DATA:-} ]]; then
		succeeds "$file imports" imports_as "$format" "$BITBLOOM_DATA/$file" "$SCRATCH/$format"
	else
		echo "skipped $file: set BITBLOOM_DATA to the folder that has it"
	fi
done <<-FILES
	bitmapwithruns.bin roaring_uint32
	bitmapwithoutruns.bin roaring_uint32
	portable_bitmap64.bin roaring64
FILES
