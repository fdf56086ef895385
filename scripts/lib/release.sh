# shellcheck shell=bash
# The version that packages carry. Source this file from the project's root.

RELEASE=$(sed -n 's/^  "version": "\(.*\)",$/\1/p' META.json)
export RELEASE
