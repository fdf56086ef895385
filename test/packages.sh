#!/usr/bin/env bash
# The PGXN archive and the Debian package each install away from the checkout, update each release, and
# run the three main jobs. The archive is of the last commit.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/lib/cluster.sh
source scripts/lib/cluster.sh
# shellcheck source=scripts/lib/release.sh
source scripts/lib/release.sh
# shellcheck source=scripts/lib/report.sh
source scripts/lib/report.sh

install_archive() {
	unzip -q -d "$SCRATCH/archive" "$(scripts/dist)"
	make -s -C "$SCRATCH/archive/bitbloom-$RELEASE" -j"$(nproc)" PG_CONFIG="$PG_CONFIG" install DESTDIR="$SCRATCH/stage"
}

# Made after a build, so that what the build leaves must stay out.
archive_again() (
	cd "$SCRATCH/archive/bitbloom-$RELEASE"
	diff <(unzip -Z1 "$OLDPWD/build/bitbloom-$RELEASE.zip") <(unzip -Z1 "$(make -s dist)") &&
		echo 'ok the unpacked archive makes an archive of the same files'
)

install_package() {
	dpkg-deb --extract "$(scripts/deb)" "$SCRATCH/stage"
}

# The names of the installed SQL scripts.
installed_scripts() {
	find "$SCRATCH/stage" -name 'bitbloom--*.sql' -printf '%f\n' | sort
}

# The demo answers its last three jobs twice: with the extension, and in plain SQL.
try() {
	local -a answers
	local release
	find "$SCRATCH/stage" -type f -name 'bitbloom*' -delete
	"install_$1"
	psql -Xqc "CREATE DATABASE $1"
	for release in $(releases); do
		psql -Xq -d "$1" -v ON_ERROR_STOP=1 -c "CREATE EXTENSION bitbloom VERSION '$release'" \
			-c 'ALTER EXTENSION bitbloom UPDATE' -c 'DROP EXTENSION bitbloom' || return
	done
	diff <(installed_scripts) <(echo "$expected_scripts") || return
	psql -XAtq -d "$1" -v ON_ERROR_STOP=1 -c 'CREATE EXTENSION bitbloom' -f scripts/demo.sql >"$SCRATCH/demo"
	mapfile -t answers < <(grep -x '[0-9]\+' "$SCRATCH/demo")
	[[ ${#answers[@]} == 6 && ${answers[0]} == "${answers[1]}" && ${answers[2]} == "${answers[3]}" &&
		${answers[4]} == "${answers[5]}" ]] &&
		echo "ok $1 installs, updates each release and runs the main jobs"
}

need_packages git unzip
need_build_tools

# Staging puts a pg_config with no headers first on the PATH.
PG_CONFIG=$(command -v "$PG_CONFIG")
stage_server
expected_scripts=$(installed_scripts)
start_cluster main
for way in archive package; do
	suite "$way" try "$way"
done
suite archive archive_again
conclude
