#!/usr/bin/env bash
# A build that would store other bytes than every other build is refused by the compiler.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh

# compile HEADER [OPTION...]: prints "compiles", or else our reason for refusing.
compile() {
	local errors
	if errors=$("${CC:-gcc}" -Isrc -fsyntax-only "${@:2}" -include "$1" -x c /dev/null 2>&1); then
		echo compiles
	else
		grep -om1 'bitbloom [^"]*' <<<"$errors"
	fi
}

# with_xxhash MAJOR MINOR RELEASE: compile with the installed xxHash, which claims to be that one.
with_xxhash() {
	{
		echo '#include_next <xxhash.h>'
		printf '#undef XXH_VERSION_%s\n' MAJOR MINOR RELEASE
		printf '#define XXH_VERSION_%s\n' "MAJOR $1" "MINOR $2" "RELEASE $3"
	} >"$SCRATCH/xxhash.h"
	compile core/key/hash.h -isystem "$SCRATCH"
}

check 'xxHash 0.7.4 is refused' 'bitbloom needs xxHash 0.8.0 or later' "$(with_xxhash 0 7 4)"
check 'xxHash 0.8.0 is accepted' compiles "$(with_xxhash 0 8 0)"
check 'xxHash 1.0.0 is accepted' compiles "$(with_xxhash 1 0 0)"

# A freestanding build needs no C library for the target.
check 'this machine is accepted' compiles "$(compile core/base/host.h -ffreestanding)"
if [[ $(compile stdint.h -ffreestanding -m32) == compiles ]]; then
	check 'a 32-bit machine is refused' 'bitbloom passes 64-bit ids by value and does not support 32-bit machines' \
		"$(compile core/base/host.h -ffreestanding -m32)"
else
	echo 'skipped: this compiler has no 32-bit target'
fi
