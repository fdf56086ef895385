# shellcheck shell=bash
# The version that packages carry, and those before it. Source this file from the project's root.

RELEASE=$(sed -n 's/^  "version": "\(.*\)",$/\1/p' META.json)
export RELEASE

# releases: the versions whose install scripts are frozen.
releases() {
	basename -s .sql sql/releases/*.sql | sed -n 's/^bitbloom--\([0-9.]*\)$/\1/p'
}
