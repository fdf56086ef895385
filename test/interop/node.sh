#!/usr/bin/env bash
# node-postgres, which sends parameters with no types.
# shellcheck source=scripts/lib/checks.sh
source scripts/lib/checks.sh
# shellcheck source=scripts/lib/snippets.sh
source scripts/lib/snippets.sh

command -v npm >/dev/null || need_packages npm
npm install --silent --ignore-scripts --no-audit --prefix "$SCRATCH" pg@8
snippet javascript >"$SCRATCH/snippet.mjs"
check_snippet javascript node "$SCRATCH/snippet.mjs"
